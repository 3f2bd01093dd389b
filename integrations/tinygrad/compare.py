"""Runs cases.py on tinygrad's null device, made to execute its kernels on the emulator, and compares libamdgcn with
tinygrad's libLLVM path. `test` starts this in an environment that has tinygrad."""

import argparse
import re
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

import numpy as np
from amdgcn_tinygrad import AMDGCNCompiler, install
from cases import CASES, Case
from emulated import Ids, Kernel
from tinygrad import Context
from tinygrad.device import CompileError, TinyELF
from tinygrad.runtime import ops_null
from tinygrad.runtime.ops_python import PythonAllocator
from tinygrad.runtime.support import compiler_llvm

sys.path.append(str(Path(__file__).resolve().parents[1]))

from product import Goals, command_line  # noqa: E402, I001
from peers import write_table  # noqa: E402

LLVMCompiler = compiler_llvm.AMDLLVMCompiler
SIDES = "amdgcn", "llvm"


@dataclass
class Record:
    """One kernel, with a figure for each side."""

    source: str
    name: str = ""
    objects: dict[str, bytes] = field(default_factory=dict)
    executed: dict[str, int] = field(default_factory=dict)
    nanoseconds: dict[str, int] = field(default_factory=dict)


# By our object.
records: dict[bytes, Record] = {}


class RecordingCompiler(AMDGCNCompiler):
    def __init__(self, arch: str) -> None:
        super().__init__(arch)
        self.llvm = LLVMCompiler(arch)

    def compile(self, src: str) -> bytes:
        ours = super().compile(src)
        if ours not in records:
            records[ours] = Record(src, objects={"amdgcn": ours, "llvm": self.llvm.compile(src)})
        return ours


class EmulatedProgram:
    """Runs our code on the buffers. The first time, it runs LLVM's on copies too, to count its instructions."""

    def __init__(self, _: object, elf: TinyELF) -> None:
        self.record = records[elf.lib]
        self.kernels = {
            side: Kernel(replace(elf, lib=self.record.objects[side]), elf.target.arch, side == "llvm") for side in SIDES
        }

    def __call__(self, *buffers: memoryview, global_size: Ids, local_size: Ids, vals: Ids = (), **_: object) -> None:
        if not self.record.executed:
            copies = [memoryview(bytearray(buffer)) for buffer in buffers]
            self.record.executed["llvm"] = self.kernels["llvm"].run(copies, global_size, local_size, vals)
        self.record.executed.setdefault("amdgcn", self.kernels["amdgcn"].run(buffers, global_size, local_size, vals))


def fault_of(case: Case) -> str | None:
    """Runs a case, and names its new kernels after it."""
    try:
        found, expected = case.computed(), case.expected()
    except (CompileError, RuntimeError) as error:
        return str(error)
    finally:
        new = [record for record in records.values() if not record.name]
        for number, record in enumerate(new):
            record.name = f"{case.name}.{number}"
    if case.has_wmma and not any("llvm.amdgcn.wmma" in record.source for record in new):
        return "tinygrad did not use WMMA"
    if np.issubdtype(expected.dtype, np.integer):
        return None if np.array_equal(found, expected) else "the integers differ from numpy's"
    error_size = np.abs(found - expected).max() / np.abs(expected).max()
    return None if error_size <= case.tolerance else f"{error_size:.2g} off numpy's result"


def cpu_time(compile_text: Callable[[str], bytes], source: str) -> int:
    start = time.thread_time_ns()
    compile_text(source)
    return time.thread_time_ns() - start


def compare_times(arch: str, kernels: list[Record], runs: int, goals: Goals) -> None:
    """Each side's `Compiler.compile`, warm. The sides take turns, and each kernel counts with its least CPU time."""
    compilers = {"amdgcn": AMDGCNCompiler(arch), "llvm": LLVMCompiler(arch)}
    for _ in range(runs):
        for side, compiler in compilers.items():
            for kernel in kernels:
                taken = cpu_time(compiler.compile, kernel.source)
                kernel.nanoseconds[side] = min(taken, kernel.nanoseconds.get(side, taken))
    ours, theirs = (sum(kernel.nanoseconds[side] for kernel in kernels) for side in SIDES)
    ratios = [kernel.nanoseconds["llvm"] / kernel.nanoseconds["amdgcn"] for kernel in kernels]
    goals.tell(
        min(theirs / ours, geometric_mean(ratios)) >= 30,
        f"{arch}: {ours / 1e6:.1f} ms against libLLVM's {theirs / 1e6:.0f} ms: {theirs / ours:.0f} times as fast in "
        f"total, {geometric_mean(ratios):.0f} times in the geometric mean, {min(ratios):.0f} times at worst",
    )


def slow_accesses(arch: str, kernel: Record, side: str, folder: Path) -> set[str]:
    """Which of scratch and flat instructions a side's code has."""
    path = folder / f"{kernel.name}.{side}.o"
    path.write_bytes(kernel.objects[side])
    listing = subprocess.run(["llvm-objdump-22", "-d", f"--mcpu={arch}", path], check=True, capture_output=True).stdout
    return set(re.findall(r"(?m)^\t(scratch|flat)_", listing.decode()))


def compare_code(arch: str, kernels: list[Record], folder: Path, goals: Goals) -> None:
    slower = [
        kernel.name
        for kernel in records.values()
        if slow_accesses(arch, kernel, "amdgcn", folder) - slow_accesses(arch, kernel, "llvm", folder)
    ]
    goals.tell(
        not slower, f"{arch}: {len(slower)} kernels have scratch or flat accesses that LLVM's lack {slower or ''}"
    )
    ratios = {kernel.name: kernel.executed["amdgcn"] / kernel.executed["llvm"] for kernel in kernels}
    ours, theirs = (sum(kernel.executed[side] for kernel in kernels) for side in SIDES)
    over = sum(ratio > 1.1 for ratio in ratios.values())
    typical, worst = geometric_mean(ratios.values()), max(ratios, key=lambda name: ratios[name])
    goals.tell(
        max(typical, ours / theirs) <= 1.1,
        f"{arch}: {ours / theirs:.3f} times LLVM's executed instructions in total, {typical:.3f} in the geometric "
        f"mean; {over} kernels are over 1.1, and {worst} has {ratios[worst]:.2f}",
    )


def test_target(arch: str, options: argparse.Namespace, folder: Path, goals: Goals) -> None:
    cases = [case for case in CASES if options.only in case.name][:: options.every]
    records.clear()
    with Context(DEV=f"NULL:AMDLLVM:{arch}"):
        faults = {case.name: fault for case in cases if (fault := fault_of(case))}
    for name, fault in faults.items():
        print(f"{name}: {fault}")
    folder.mkdir(parents=True, exist_ok=True)
    for record in records.values():
        (folder / f"{record.name}.ll").write_text(record.source)
    kernels = [record for record in records.values() if "amdgcn" in record.executed]
    goals.tell(
        not faults,
        f"{arch}: {len(cases) - len(faults)} of {len(cases)} programs, in {len(kernels)} kernels, give numpy's results",
    )
    if kernels:
        compare_code(arch, kernels, folder, goals)
    if kernels and options.runs:
        compare_times(arch, kernels, options.runs, goals)
    rows = [{"name": k.name, **k.executed, **{f"{side}_ns": ns for side, ns in k.nanoseconds.items()}} for k in kernels]
    write_table(folder / "kernels.tsv", rows)


def main() -> None:
    options, goals = command_line(__doc__, "gfx1100,gfx1200").parse_args(), Goals()
    install(RecordingCompiler)
    ops_null.NullAllocator, ops_null.NullProgram = PythonAllocator, EmulatedProgram
    with TemporaryDirectory() as scratch:
        for arch in options.targets:
            test_target(arch, options, (options.keep or Path(scratch)) / arch, goals)
    sys.exit(goals.missed)


if __name__ == "__main__":
    main()
