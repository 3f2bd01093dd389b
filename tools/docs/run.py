"""Holds every Markdown page to the product. tools/test-docs runs this.

- Each line of an `sh` block, and each cell of a table that is a command, must succeed in a copy of `files/`.
  A line that starts one of the project's own tests or measures is not run: its script must exist and know its options.
- A `c` block with a `main` must compile without a warning, and succeed.
- A `python` block is run by its integration's own test, and a diagram by nothing.
- Any other block must stand in a source file that the tests build, or, its numbers aside, in what the commands print.
- Each link, and each path of the checkout that a page names, must lead somewhere.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
TOP = HERE.parent.parent
PAGES = "*.md", "docs/*.md", "tools/**/*.md", "integrations/**/*.md"
SOURCES = "src/**/*.rs", "crates/*/tests/**/*.rs", "c-tests/*.c", "tools/docs/files/*"

BLOCK = re.compile(r"(?ms)^ *```(\w*)\n(.*?)^ *```$")
COMMAND_CELL = re.compile(r"(?m)\| `((?:amdgcn exec --|llc-\d+|clang-\d+) [^`A-Z][^`]*)` \|$")
NEEDS_DRIVER = re.compile(r"glsl-to-ir|vkcube|glxgears|vulkan-program|egl-program")
BUILDS = re.compile(r"(meson|cargo|mkdir \.cargo) ")
OWN_SCRIPT = re.compile(r"export AMDGCN=|(tools|integrations)/(?!\S*glsl-to-ir)")
USES_PLUGIN = re.compile(r"amdgcn exec|libamdgcn-llvm")
LINK = re.compile(r"\]\((?!https?:)([^)#]*)[^)]*\)")
# src/amd is Mesa's.
OWN_PATH = re.compile(r"`(?!src/amd)((?:src|crates|tools|c-tests|docs|include)/[\w./*-]+)[` ]")


def found(patterns: tuple[str, ...]) -> list[Path]:
    return sorted(path for pattern in patterns for path in TOP.glob(pattern) if path.is_file())


def squeezed(text: str) -> str:
    return "".join(text.split())


def without_numbers(text: str) -> str:
    return squeezed(re.sub(r"0x[0-9a-f]+|-?\d[\d.]*", "0", text))


class Manual:
    def __init__(self, options: argparse.Namespace, work: Path) -> None:
        self.options, self.work, self.log = options, work, work / "plugin.log"
        self.counts: Counter[str] = Counter()
        self.faults: list[str] = []
        self.printed = ""
        # Each with its page.
        self.excerpts: list[tuple[Path, str]] = []
        prefix = options.prefix.resolve()
        libraries = next(prefix.rglob("amdgcn.pc")).parent.parent
        self.environment = os.environ | {
            "PATH": os.pathsep.join([str(prefix / "bin"), str(work / "files/bin"), os.environ["PATH"]]),
            "PKG_CONFIG_PATH": str(libraries / "pkgconfig"),
            "LD_LIBRARY_PATH": str(libraries),
            "P": str(prefix / "lib/amdgcn"),
            "AMDGCN_LOG": str(self.log),
            "BROWSER": "true",
        }

    def run(self, where: Path, command: str, folder: Path) -> None:
        self.log.write_text("")
        done = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", re.sub(r"(amdgcn fuzz .*--count) \d+", r"\1 3", command)],
            cwd=folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        self.printed += done.stdout
        self.counts["commands run"] += 1
        if done.returncode or re.search(r"(?m)^inconclusive ", done.stdout):
            self.faults.append(f"{where}: {command}\n{done.stdout[-2000:]}")
        elif USES_PLUGIN.search(command) and not re.search(r"(?m)^compiled ", self.log.read_text() + done.stdout):
            self.faults.append(f"{where}: the plugin compiled nothing for: {command}")

    def script(self, page: Path, line: str) -> None:
        name, *arguments = line.split()
        if name == "export":
            return
        self.counts["scripts looked up"] += 1
        path = TOP / name
        if not os.access(path, os.X_OK):
            self.faults.append(f"{page}: there is no script {name}")
            return
        usage = path.read_text()
        if usage.startswith("#!/usr/bin/env python3"):
            usage = subprocess.run([sys.executable, "-B", path, "--help"], capture_output=True, text=True).stdout
        self.faults += [f"{page}: {name} has no {word}" for word in arguments if word[:2] == "--" and word not in usage]

    def commands(self, page: Path, block: str, folder: Path) -> None:
        lines = [re.sub(r"\s+# .*", "", line).strip() for line in block.replace("\\\n", "").splitlines()]
        for line in filter(None, lines):
            if OWN_SCRIPT.match(line):
                self.script(page, line)
            elif BUILDS.match(line) and not self.options.builds:
                self.counts["left to --builds"] += 1
            elif NEEDS_DRIVER.search(block) and not self.options.drivers:
                self.counts["left to --drivers"] += 1
            else:
                self.run(page, line, TOP if BUILDS.match(line) else folder)

    def page(self, page: Path) -> None:
        text = (TOP / page).read_text()
        folder = shutil.copytree(self.work / "files", self.work / "pages" / page, symlinks=True)
        for language, block in [*BLOCK.findall(text), *(("sh", cell) for cell in COMMAND_CELL.findall(text))]:
            if language == "sh" and not block.lstrip().startswith("#!"):
                self.commands(page, block, folder)
            elif language == "c" and "int main(" in block:
                (folder / "program.c").write_text(block)
                compiler = "cc -std=c99 -Wall -Wextra -pedantic -Werror"
                self.run(page, f"{compiler} program.c $(pkg-config --cflags --libs amdgcn) && ./a.out", folder)
            elif language != "python" and "─" not in block:
                self.excerpts.append((page, block))
        lost = [link for link in LINK.findall(text) if not (TOP / page.parent / link).exists()]
        lost += [path for path in OWN_PATH.findall(text) if not any(TOP.glob(path.rstrip("/")))]
        self.faults += [f"{page}: there is no {name}" for name in lost]

    def lost_excerpts(self) -> Iterator[str]:
        sources, printed = squeezed("".join(map(Path.read_text, found(SOURCES)))), without_numbers(self.printed)
        for page, block in self.excerpts:
            self.counts["excerpts"] += 1
            if squeezed(block) not in sources and without_numbers(block) not in printed:
                yield f"{page}: no source has this, and no command prints it:\n{block}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("--drivers", action="store_true")
    parser.add_argument("--builds", action="store_true")
    with tempfile.TemporaryDirectory() as work:
        manual = Manual(parser.parse_args(), Path(work))
        files = shutil.copytree(HERE / "files", Path(work, "files"))
        (files / "tools").symlink_to(TOP / "tools")
        manual.run(HERE, f"bash {HERE / 'prepare.sh'} {'--drivers' * manual.options.drivers}", files)
        for page in found(PAGES):
            manual.page(page.relative_to(TOP))
        manual.run(HERE, f"bash {HERE / 'claims.sh'}", files)
        manual.faults += manual.lost_excerpts()
    print(*manual.faults, ", ".join(f"{count} {what}" for what, count in manual.counts.items()), sep="\n")
    sys.exit(bool(manual.faults))


if __name__ == "__main__":
    main()
