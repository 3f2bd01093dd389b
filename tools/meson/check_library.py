"""check_library.py HEADER LIBRARY: the library gives exactly the header's functions, and needs only the C runtime."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import header

C_RUNTIME = re.compile(r"(libc|libm|libdl|libpthread|libgcc_s|libc\.musl-\w+|ld-[\w-]+)\.so(\.\d+)?")


def readelf(option: str, library: Path) -> str:
    return subprocess.run(["readelf", "--wide", option, library], check=True, capture_output=True, text=True).stdout


def defined(table: str) -> set[str]:
    """The global symbols of a table, with their versions. A version's own symbol is absolute."""
    return set(re.findall(r"(?m) (?:GLOBAL|WEAK|UNIQUE) +\w+ +\d+ (\S+)$", table))


def differences(wanted: set[str], found: set[str]) -> Iterator[str]:
    yield from (f"lacks {name}" for name in sorted(wanted - found))
    yield from (f"should not have {name}" for name in sorted(found - wanted))


def shared_faults(name: str, functions: set[str], library: Path) -> Iterator[str]:
    version = name.upper().replace("-", "_") + "_0"
    yield from differences(
        {f"{function}@@{version}" for function in functions}, defined(readelf("--dyn-syms", library))
    )
    dynamic = readelf("--dynamic", library)
    yield from differences({f"lib{name}.so.0"}, set(re.findall(r"\(SONAME\).*\[(.*)\]", dynamic)))
    needed = re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic)
    yield from (f"needs {other}" for other in needed if not C_RUNTIME.fullmatch(other))


def main() -> None:
    declarations, library = map(Path, sys.argv[1:])
    name = declarations.stem
    functions = header.functions(declarations)
    faults = [] if functions else ["has a header with no function"]
    if library.suffix != ".a":
        faults += shared_faults(name, functions, library)
    # Meson names only the shared library when it builds both.
    if (archive := library.with_name(f"lib{name}.a")).exists():
        faults += (f"{fault} when static" for fault in differences(functions, defined(readelf("--syms", archive))))
    sys.exit("\n".join(f"lib{name} {fault}" for fault in faults) or None)


if __name__ == "__main__":
    main()
