"""What the measures need to know of the VLIW chips, where LLVM compiles only some programs."""

from pathlib import Path

from peers import read_table


def is_vliw(cpu: str) -> bool:
    return not cpu.startswith("gfx")


def llc_kernels(folder: Path) -> dict[str, list[dict[str, str]]]:
    """The rows of peers.tsv for each module of a compute folder that llc compiles."""
    top, prefix = (folder.parent, "real/") if folder.name == "real" else (folder, "")
    kernels: dict[str, list[dict[str, str]]] = {}
    for row in read_table(top / "peers.tsv"):
        if row["function"] != "-" and row["program"].startswith(prefix):
            kernels.setdefault(row["program"].removeprefix(prefix), []).append(row)
    return kernels
