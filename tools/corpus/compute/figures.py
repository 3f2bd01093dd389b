"""The rows of peers.tsv: what llc makes of each function."""

import re
import tempfile
import time
from pathlib import Path

from host import Skip, run
from programs import Target

STATISTICS = ["codeLenInByte =", "NumVgprs:", "NumSgprs:", "ScratchSize:", "Occupancy:"]
COLUMNS = "program function compiler program_ms instructions code_bytes vgprs sgprs scratch occupancy"


def r600_figures(llc: str, target: Target, path: Path, assembly: str) -> dict[str, list[str]]:
    """Code bytes and register count of each kernel, which R600 assembly does not print as comments."""
    with tempfile.NamedTemporaryFile() as elf:
        run(llc, "-O2", f"-mcpu={target.cpu}", "-filetype=obj", path, "-o", elf.name)
        symbols = run("llvm-nm-19", "--format=posix", "--radix=d", "--defined-only", elf.name)
    sizes = {name: size for name, _, _, size in map(str.split, symbols.splitlines())}
    resources = re.findall(r"\.AMDGPU\.config.*\n.*\n\t\.long\t(\d+)(?s:.*?)Begin function (\S+)", assembly)
    return {name: [sizes[name], str(int(word) & 255), "-", "-", "-"] for word, name in resources}


def peer_rows(target: Target, path: Path, program: str) -> list[str]:
    """What llc makes of each function. llc-22 fails on some R600 code; llc-19 then stands in."""
    failures = []
    for llc in ["llc-22", "llc-19"] if target.is_r600 else ["llc-22"]:
        started = time.monotonic()
        try:
            assembly = run(llc, "-O2", f"-mcpu={target.cpu}", path, "-o", "-")
            milliseconds = round(1000 * (time.monotonic() - started))
            r600 = r600_figures(llc, target, path, assembly) if target.is_r600 else {}
        except Skip as failure:
            failures.append(f"{program}\t-\t{failure}")
            continue
        rows = []
        for text in assembly.split("; -- Begin function ")[1:]:
            name, code = text.split()[0], text.split(".Lfunc_end")[0]
            instructions = len(re.findall(r"^\t *(?!\w+ clause starting)[A-Za-z]", code, re.M))
            found = [re.search(rf"^; (?:Total)?{label} (\d+)$", text, re.M) for label in STATISTICS]
            figures = r600.get(name) or [match[1] if match else "-" for match in found]
            rows.append("\t".join(map(str, [program, name, llc, milliseconds, instructions, *figures])))
        return failures + rows
    return failures
