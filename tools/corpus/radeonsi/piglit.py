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
# The first limits its process to less memory than LLVM maps. Stock radeonsi crashes on the second if others came first.
LEFT_OUT = "glsl-fs-unroll-explosion", "trivial-tess-gs_no-gs-inputs"
# What shader tests cannot reach: the prologs and epilogs of fixed-function state, and most operations on images.
OTHER_PROGRAMS = {
    "arb_blend_func_extended-dual-src-blending-discard-without-src1": 1,
    "arb_gpu_shader5-interpolateAtOffset-nonconst": 1,
    "arb_gpu_shader5-interpolateAtSample-dynamically-nonuniform": 1,
    "arb_sample_shading-builtin-gl-sample-mask": 3,
    "arb_sample_shading-interpolate-at-sample-position": 2,
    "arb_shader_atomic_counters-semantics": 1,
    "arb_shader_image_load_store-indexing": 1,
    "arb_shader_image_load_store-layer": 1,
    "arb_shader_image_load_store-qualifiers": 1,
    "ext_framebuffer_multisample-interpolation": 3,
    "ext_framebuffer_multisample-polygon-smooth": 2,
    "ext_shader_image_load_store-image_functions": 1,
    "fbo-mrt-alphatest": 1,
    "gl-2.1-polygon-stipple-fs": 1,
    "tex-miplevel-selection": 8,
    "textureGather": 8,
    "vertex-program-two-side": 2,
}

Command = list[str]


def profile(name: str) -> Iterator[Command]:
    tests = ElementTree.fromstring(gzip.decompress((PIGLIT / "tests" / f"{name}.xml.gz").read_bytes()))
    return (ast.literal_eval(option.attrib["value"]) for option in tests.iterfind("Test/option[@name='command']"))


def evenly(commands: list[Command], count: int) -> list[Command]:
    count = min(count, len(commands))
    return [commands[index * len(commands) // count] for index in range(count)]


def spread(count: int) -> list[Command]:
    """So many shader tests: as many of each specification as of any other that has them, evenly spaced in it."""
    groups = defaultdict(list)
    for command in sorted(profile("shader")):
        groups[Path(command[1]).parent.parts[:3]].append(command)
    chosen: list[Command] = []
    for done, group in enumerate(sorted(groups.values(), key=len)):
        chosen += evenly(group, (count - len(chosen)) // (len(groups) - done))
    return sorted(command for command in chosen if Path(command[1]).stem not in LEFT_OUT)


def batches(tests: list[Command]) -> Iterator[Command]:
    files = defaultdict(list)
    for runner, file, *_ in tests:
        files[runner].append(file)
    for runner, all_files in files.items():
        yield from ([runner, *all_files[start : start + BATCH]] for start in range(0, len(all_files), BATCH))


def programs() -> list[Command]:
    """Each transform-feedback program with each of its lists of arguments, and a few others."""
    commands = sorted(profile("opengl"))
    chosen = [command for command in commands if re.search(r"transform.?feedback|xfb", command[0])]
    for name, count in OTHER_PROGRAMS.items():
        chosen += evenly([command for command in commands if command[0] == name], count)
    return chosen
