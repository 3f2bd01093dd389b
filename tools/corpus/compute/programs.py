"""OpenCL C programs become modules of LLVM IR."""

import json
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cases import sections, test_case
from host import Skip, run

HERE = Path(__file__).resolve().parent
PIGLIT = Path("/usr/lib/x86_64-linux-gnu/piglit")
REAL_MIN_INSTRUCTIONS = 200
DEFAULT_CLANG, DEFAULT_LEVEL = "19", "2"
# libclc overflows signed integers in these programs, which would make the expected values poison.
OVERFLOWS = r"builtin-(int|long)-(abs|mad_hi|mad_sat|mul24|mul_hi)-"


@dataclass(frozen=True)
class Target:
    """A chip, and how OpenCL C is compiled for it."""

    cpu: str
    clang: str
    level: str

    @property
    def is_r600(self) -> bool:
        return not self.cpu.startswith("gfx")

    @property
    def folder(self) -> str:
        """Such as gfx1030 or gfx1030-clang22-O0: the measures take the chip from what precedes the first dash."""
        clang = [f"clang{self.clang}"] * (self.clang != DEFAULT_CLANG)
        level = [f"O{self.level}"] * (self.level != DEFAULT_LEVEL)
        return "-".join([self.cpu, *clang, *level])


def clang_command(target: Target) -> list[str]:
    """For OpenCL C. It links in the libclc functions that a program needs, and internalises them."""
    if target.is_r600:
        library, flags = f"{target.cpu}-r600--", ["-target", "r600--"]
    else:
        library = "amdgcn--amdhsa"
        flags = ["-target", "amdgcn-amd-amdhsa", "-mcode-object-version=5", "-include", str(HERE / "workitem.h")]
    flags += [f"-mcpu={target.cpu}", "-nogpulib", f"-O{target.level}", "-w"]
    flags += ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", f"/usr/lib/clc/{library}.bc"]
    # libclc has it only as a macro.
    flags.append("-Dmad_hi(a,b,c)=(mul_hi(a,b)+(c))")
    return [f"clang-{target.clang}", "-x", "cl", "-cl-std=CL1.2", *flags]


def compile_opencl(target: Target, source: str, options: Sequence[str] = (), cwd: Path | None = None) -> str:
    return run(*clang_command(target), "-S", "-emit-llvm", *options, "-", "-o", "-", cwd=cwd, stdin=source)


def self_contained(ir: str) -> str:
    if missing := re.search(r"^declare [^@]*@(?!llvm\.)([\w.]+)|^@([\w.]+) = external", ir, re.M):
        raise Skip(f"libclc lacks {missing[1] or missing[2]}")
    return ir


def kernels(ir: str) -> dict[str, str]:
    """Each kernel's body, by name."""
    return dict(re.findall(r"^define [^@]*amdgpu_kernel void @(\w+)[^\n]*\n(.*?)^}", ir, re.M | re.S))


def only_kernel(target: Target, ir: str, name: str) -> str:
    passes = ["-passes=internalize,globaldce,strip-dead-prototypes", f"-internalize-public-api-list={name}"]
    return self_contained(run(f"opt-{target.clang}", "-S", *passes, stdin=ir))


def piglit_source(target: Target, path: Path) -> tuple[str, list[str], list[dict[str, Any]]]:
    """The text, the options that it needs in the folder PIGLIT, and the cases."""
    text = path.read_text(errors="replace")
    header = re.search(r"/\*!(.*)!\*/", text, re.S)
    config, tests, source = sections(header[1] if header and path.suffix == ".cl" else text)
    keys = dict(config)
    if path.suffix == ".cl":
        source = text
    elif source is None:
        source = (path.parent / keys["program_source_file"]).read_text()
    cases = [test_case(config, test) for test in tests]
    options = shlex.split(keys.get("build_options", ""))
    if path.name in ("amdgcn-callee-saved-registers.cl", "call-clobbers-amdgcn.cl"):
        raise Skip("its assembly relies on the calling convention of an older LLVM")
    if path.name == "calls.cl":
        options.append("-U__AMDGCN__")  # its assembly does not suit gfx6
    if int(keys.get("clc_version_min", 0)) >= 20:
        if target.is_r600 or target.cpu.startswith("gfx6"):
            raise Skip("needs the generic address space")
        options.append("-cl-std=CL2.0")
    return source, ["-I.", f"-I{path.parent}", *options], cases


def piglit_program(target: Target, path: Path, folder: Path) -> list[Path]:
    source, options, cases = piglit_source(target, path)
    ir = self_contained(compile_opencl(target, source, options, PIGLIT))
    if not cases or any(case["kernel"] not in kernels(ir) for case in cases):
        raise Skip("no test case, or a kernel is compiled out on this target")
    if re.match(OVERFLOWS, path.name):
        ir = re.sub(r" nsw| range\(i\d+ 0, -\d+\)", "", ir).replace(", i1 true)", ", i1 false)")
    output = folder / f"{path.stem}.ll"
    output.write_text(ir)
    description = {"source": f"piglit/{path.relative_to(PIGLIT)}", "target": target.cpu, "cases": cases}
    output.with_suffix(".json").write_text(json.dumps(description) + "\n")
    return [output]


def real_program(target: Target, path: Path, folder: Path) -> list[Path]:
    """One file for each large kernel of a program that comes without expected values."""
    ir = compile_opencl(target, path.read_text(), ["-I.", "-include", str(HERE / "images.h")], path.parent)
    (folder / "real").mkdir(exist_ok=True)
    written = []
    for name, body in kernels(ir).items():
        if len(re.findall(r"^  \S", body, re.M)) >= REAL_MIN_INSTRUCTIONS:
            written.append(folder / "real" / f"{path.stem}-{name}.ll")
            written[-1].write_text(only_kernel(target, ir, name))
    return written
