"""What the measures share. They see the product only through its command line."""

import argparse
import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

# The measures take their tables and their peers from the corpus tools.
sys.path.append(str(Path(__file__).resolve().parents[1] / "corpus/graphics"))

AMDGCN = os.environ.get("AMDGCN") or str(Path("target/release/amdgcn").resolve())
WORKERS = 2
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "amdgcn-corpus"


def command_line(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=lambda text: Path(text).resolve(), help="a corpus folder, named for its target")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth module")
    return parser


def target_of(folder: Path) -> str:
    """gfx1030 for .../gfx1030-cull and for .../compute/gfx1030/real."""
    while folder.name in ("real", "random"):
        folder = folder.parent
    return folder.name.split("-")[0]


def modules(folder: Path, every: int) -> list[Path]:
    return sorted(folder.glob("*.ll"))[::every] or sys.exit(f"no .ll file in {folder}: build the corpus first")


def run(*command: str | Path, stdin: str | None = None, timeout: float = 600) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(command, input=stdin, capture_output=True, text=True, errors="replace", timeout=timeout)
    except FileNotFoundError:
        sys.exit(f"{Path(command[0]).name} is not built or not installed")
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 124, "", f"no answer in {timeout} s")


def excerpt(output: str) -> str:
    """The start of what a program said, on one line."""
    return " ".join(output.split())[:200]


def compile_all(files: Sequence[Path], cpu: str, out: Path, *options: str | Path) -> list[Path]:
    """The product's object for each file. A file that it could not compile has none."""
    done = run(AMDGCN, "compile", *files, "--mcpu", cpu, "--out-dir", out, *options)
    if done.returncode:
        print(done.stderr[:2000], file=sys.stderr)
    return [out / f"{file.stem}.o" for file in files]


def llc_object(cpu: str, file: Path, path: Path, llc: str = "llc-22") -> subprocess.CompletedProcess[str]:
    return run(llc, "-O2", f"-mcpu={cpu}", "-filetype=obj", file, "-o", path)


def kept_llc_object(cpu: str, file: Path, llc: str) -> Path | None:
    """The object that llc makes of a module, or None if it fails. Both answers are kept for the next run."""
    key = hashlib.sha256(file.read_bytes()).hexdigest()[:16]
    path = CACHE / "objects" / Path(llc).name / cpu / f"{file.stem}-{key}.o"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}")
        # On some R600 programs llc never stops, and takes all the memory there is.
        limits = ["prlimit", f"--as={3 << 30}", "--cpu=10"] * (not cpu.startswith("gfx"))
        program = shutil.which(llc) or sys.exit(f"{llc} is not installed")
        options = ["-O2", f"-mcpu={cpu}", "-filetype=obj", "-disable-symbolication"]
        if run(*limits, program, *options, file, "-o", partial).returncode:
            partial.write_bytes(b"")
        partial.rename(path)
    return path if path.stat().st_size else None


def assemble(cpu: str, module: Path, listing: str, path: Path) -> subprocess.CompletedProcess[str]:
    """Has llvm-mc make an object of a listing, for the triple and the wave size of the module that it came from."""
    source = module.read_text()
    triple = re.findall(r'target triple = "(.*)"', source)[0]
    wave = [f"-mattr={feature}" for feature in re.findall(r"\+wavefrontsize\d\d", source)[:1]]
    return run("llvm-mc-22", f"-triple={triple}", f"-mcpu={cpu}", *wave, "-filetype=obj", "-o", path, stdin=listing)


def section(path: Path, name: str) -> bytes:
    dump = run("llvm-readelf-22", "-x", name, path).stdout
    return bytes.fromhex("".join(re.findall(r"(?m)^0x\w+ (.{35})", dump)))


def function_spans(path: Path) -> list[tuple[int, int]]:
    """The address and the size of each function of an object, in order."""
    spans = re.findall(r"(?m)^\s*\d+: (\w+)\s+(\d+) FUNC", run("llvm-readelf-22", "-s", path).stdout)
    return sorted({(int(address, 16), int(size)) for address, size in spans})
