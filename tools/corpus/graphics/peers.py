"""What `build`, `time-peers` and the measures share: the command line, the drivers, the probe and the tables."""

import argparse
import csv
import os
import runpy
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from pathlib import Path

from shaders import CACHE, TOOLS, mesa, run

HERE = Path(__file__).resolve().parent
JOBS = int(os.environ.get("JOBS", 2))
FAMILIES = {
    "gfx600": "tahiti",
    "gfx803": "polaris10",
    "gfx900": "vega10",
    "gfx1010": "navi10",
    "gfx1030": "navi21",
    "gfx1100": "navi31",
    "gfx1200": "gfx1200",
    "gfx1030-cull": "navi21",
    "gfx1030-wave32": "navi21",
    "gfx1100-wave32": "navi31",
}
# Debian's RADV has LLVM 15: no gfx12, and no inverse.ballot for NGG culling.
NEED_LLVM19 = "gfx1200", "gfx1030-cull"


def command_line(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("out", nargs="?", type=Path)
    parser.add_argument("--set", default=HERE / "open_set.py", help="a Python file that defines SOURCES and OUT")
    parser.add_argument("--targets", default=",".join(FAMILIES), type=lambda text: text.split(","))
    return parser


def start(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Parses the command line, installs what is missing and builds the probe."""
    options = parser.parse_args()
    options.set = runpy.run_path(str(options.set))
    options.out = (options.out or CACHE / options.set["OUT"]).resolve()
    build_probe()
    return options


@cache
def build_probe() -> Path:
    subprocess.run(["bash", HERE / "setup"], check=True)
    return tool("probe", "cc", "-O2", HERE / "probe.c", "-lvulkan")


def tool(name: str, compiler: str, level: str, source: Path, *flags: str) -> Path:
    """Builds a program once for each version of its source, since other checkouts share the folder."""
    program = TOOLS / f"{name}-{sha256(source.read_bytes()).hexdigest()[:12]}"
    TOOLS.mkdir(parents=True, exist_ok=True)
    if not program.exists():
        run(compiler, level, source, *flags, "-o", program)
    return program


def llvm_timer() -> Path:
    flags = run("llvm-config-22", "--cxxflags", "--ldflags", "--libs").split()
    return tool("codegen", "c++", "-O1", HERE / "codegen.cpp", *flags)


def driver(target: str, timed: bool = False) -> Path:
    """The ICD file of Debian's RADV, or of one that is built here with timers in it."""
    if target not in NEED_LLVM19 and not timed:
        return next(Path("/usr/share/vulkan/icd.d").glob("radeon_icd*.json"))
    llvm = "19" if target in NEED_LLVM19 else "15"
    folder = TOOLS / f"radv-{llvm}"
    if not (folder / "icd.json").exists():
        subprocess.run(["bash", HERE / "build-radv", mesa(), llvm, folder], check=True)
    return folder / "icd.json"


@dataclass
class Pipeline:
    """What the probe reports of one job."""

    name: str
    statistics: dict[str, int] = field(default_factory=dict)
    # Nanoseconds for each call, by timer.
    times: dict[str, list[int]] = field(default_factory=dict)
    # What the driver logged.
    messages: list[str] = field(default_factory=list)
    error: str | None = None

    def own_time(self, timer: str) -> int:
        """Of the shader and not its partner. RADV compiles the fragment stage first."""
        return self.times[timer][-1 if self.name.endswith(".vert") else 0]


def parse_report(report: str, status: int) -> Pipeline:
    name, *lines = report.splitlines()
    pipeline = Pipeline(name)
    for line in lines:
        match line.split("\t"):
            case ["stat", key, value]:
                pipeline.statistics[key] = int(value)
            case ["time", timer, value]:
                pipeline.times.setdefault(timer, []).append(int(value))
            case [*_, message] if line != "done":
                pipeline.messages.append(message)
    # RADV returns success after an error of LLVM's.
    if "done" not in lines or "compile failed" in report:
        pipeline.error = " ".join(pipeline.messages)[-200:] or f"exit {status}"
    return pipeline


def probe(
    icd: Path,
    target: str,
    backend: str,
    folder: Path,
    names: Sequence[str],
    dump: Path | None = None,
    launcher: Sequence[str] = (),
    **variables: str,
) -> Iterator[Pipeline]:
    """Runs the jobs that lie in the folder, and goes on after one that kills the driver. `variables` are for it."""
    debug = "nocache" + ("" if target.endswith("-cull") else ",nonggc") + (",llvm" if backend == "llvm" else "")
    environment = {
        "VK_ICD_FILENAMES": str(icd),
        "MESA_SHADER_CACHE_DISABLE": "true",
        "RADV_FORCE_FAMILY": FAMILIES[target],
        "RADV_DEBUG": debug,
        "RADV_PERFTEST": "cswave32,pswave32,gewave32" if target.endswith("-wave32") else "",
        "RADV_BACKEND": backend,
        **variables,
    }
    while names:
        done = subprocess.run(
            [*launcher, build_probe(), dump or "-", *names],
            cwd=folder,
            env=environment,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        reports = done.stdout.split("job\t")[1:]
        if not reports:
            raise SystemExit(f"{target} {backend}: the probe did not start: {done.stdout}")
        yield from (parse_report(report, done.returncode) for report in reports)
        names = names[len(reports) :]


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def write_table(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    columns = list(dict.fromkeys(key for row in rows for key in row))
    with path.open("w") as file:
        writer = csv.DictWriter(file, columns, delimiter="\t", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
