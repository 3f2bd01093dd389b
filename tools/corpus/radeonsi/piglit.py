"""Chooses tests from Debian's piglit, and turns them into commands."""

import ast
import gzip
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

LIBRARIES = next(Path("/usr/lib").glob("*-linux-*/libc.so.6")).parent
PIGLIT = LIBRARIES / "piglit"
# Tests in one process of shader_runner.
BATCH = 60
# What shader tests cannot reach: the prologs and epilogs of fixed-function state, and most operations on images.
OTHER_PROGRAMS = r"$^"

Command = list[str]


def profile(name: str) -> Iterator[Command]:
    for _, element in ElementTree.iterparse(gzip.open(PIGLIT / "tests" / f"{name}.xml.gz")):
        if element.get("name") == "command":
            yield ast.literal_eval(element.attrib["value"])


def spread(count: int) -> list[Command]:
    """So many shader tests: as many of each specification as of any other that has them, evenly spaced in it."""
    groups = defaultdict(list)
    for command in sorted(profile("shader")):
        groups[Path(command[1]).parent.parts[:3]].append(command)
    chosen = []
    for done, group in enumerate(sorted(groups.values(), key=len)):
        share = min(len(group), (count - len(chosen)) // (len(groups) - done))
        chosen += [group[index * len(group) // share] for index in range(share)]
    return sorted(chosen)


def batches(tests: list[Command]) -> Iterator[Command]:
    files = defaultdict(list)
    for runner, file, *_ in tests:
        files[runner].append(file)
    for runner, all_files in files.items():
        yield from ([runner, *all_files[start : start + BATCH]] for start in range(0, len(all_files), BATCH))


def programs() -> list[Command]:
    """Each transform-feedback program with each of its lists of arguments, and a few others."""
    commands = sorted(profile("opengl"))
    feedback = [command for command in commands if re.search(r"transform.?feedback|xfb", command[0])]
    return feedback + [command for command in commands if re.fullmatch(OTHER_PROGRAMS, " ".join(command))]
