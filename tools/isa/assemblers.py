"""llvm-mc and our own assembler, each asked about many lines in one process."""

import json
import re
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
# An instruction that every chip has and no test uses. It parts the answers to one line from those to the next.
FENCE_TEXT, FENCE_CODE = "s_movk_i32 s77, 0x7e57", bytes.fromhex("577e4db0")


class Target(NamedTuple):
    chip: str
    lanes: int = 64


class Instruction(NamedTuple):
    text: str
    code: bytes


def _llvm(tool: str, target: Target, lines: Sequence[str], fence: str, *options: str) -> list[Instruction | None]:
    features = [f"-mattr=+wavefrontsize{target.lanes}"] * target.chip.startswith("gfx1")
    features += ["-mattr=+real-true16"] * target.chip.startswith(("gfx11", "gfx12"))
    command = [tool, "-triple=amdgcn", f"-mcpu={target.chip}", "-show-encoding", *features, *options]
    source = "".join(f"{line}\n{fence}\n" for line in lines)
    output = subprocess.run(command, input=source, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True).stdout
    answers = output.split(FENCE_TEXT)[:-1]
    if len(answers) != len(lines):
        raise SystemExit(f"{tool} stopped at: {lines[min(len(answers), len(lines) - 1)]}")
    found = (re.search(r"(?m)^\t(\S.*?)\s*; encoding: \[([0-9a-fx,]*)\]", answer) for answer in answers)
    return [match and Instruction(match[1], bytes.fromhex(re.sub("0x|,", "", match[2]))) for match in found]


def llvm_assemble(tool: str, target: Target, lines: Sequence[str]) -> list[Instruction | None]:
    """For each line, LLVM's own spelling and the bytes, if it takes the line."""
    return _llvm(tool, target, lines, FENCE_TEXT)


def llvm_disassemble(tool: str, target: Target, codes: Sequence[bytes]) -> list[Instruction | None]:
    """The first instruction of each piece of code, with the bytes that LLVM would give it."""
    fence, *lines = ("[" + ",".join(map(hex, code)) + "]" for code in [FENCE_CODE, *codes])
    return _llvm(tool, target, lines, fence, "-disassemble")


@cache
def _batch_program() -> str:
    command = ["cargo", "build", "--quiet", "--example", "isa-batch", "--message-format=json-render-diagnostics"]
    messages = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    return next(str(path) for message in messages if (path := json.loads(message).get("executable")))


def _ours(target: Target, mode: str, lines: Sequence[str]) -> list[str]:
    command = [_batch_program(), target.chip, str(target.lanes), mode]
    source = "".join(f"{line}\n" for line in lines)
    return subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()


def assemble(target: Target, lines: Sequence[str]) -> list[bytes | str]:
    """The bytes of each line, or the error."""
    return [answer if answer.startswith("error:") else bytes.fromhex(answer) for answer in _ours(target, "asm", lines)]


def disassemble(target: Target, codes: Sequence[bytes]) -> list[Instruction]:
    """The first instruction of each piece of code. Where there is none, the text is the error and has no bytes."""
    answers = (answer.rpartition("\t") for answer in _ours(target, "disasm", [code.hex() for code in codes]))
    return [Instruction(text, bytes.fromhex(code)) for code, _, text in answers]
