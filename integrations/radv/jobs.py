"""The probe's jobs for shaders/: what the corpus lacks, in stages and in operations."""

import json
from pathlib import Path

from shaders import RGBA8, STAGES, Shader, binding_lines, compile_glsl, format32, make_job, run

SHADERS = Path(__file__).resolve().parent / "shaders"
# A patch has three control points. The first pipeline's control shader keeps that number, and so shares its lanes
# with the vertex shader. "dynamic_patch" leaves the number to the draw.
PIPELINES = {
    "triangles": ["plain.vert", "triangles.tesc", "triangles.tese", "plain.frag"],
    "quads": ["plain.vert", "quads.tesc", "quads.tese", "plain.frag"],
    "dynamic_patch": ["plain.vert", "quads.tesc", "quads.tese", "plain.frag"],
    "strips": ["plain.vert", "strips.geom", "plain.frag"],
    "points": ["plain.vert", "points.geom", "plain.frag"],
    "all_stages": ["plain.vert", "quads.tesc", "quads.tese", "strips.geom", "plain.frag"],
    "feedback": ["feedback.vert", "plain.frag"],
    "culled": ["plain.vert", "plain.frag"],
}
# R8G8B8A8_SNORM, R16G16B16_SFLOAT and A2B10G10R10_UNORM_PACK32 beside plain floats, for the typed loads.
ATTRIBUTES = [format32("float", 4), 38, 90, 64]


def pipeline_job(name: str, files: list[str], folder: Path) -> str:
    lines = [f"attribute {at} {format}" for at, format in enumerate(ATTRIBUTES)] + [f"color 0 {RGBA8}"]
    for file in files:
        stage, spv = file.split(".")[1], folder / f"{file}.spv"
        compile_glsl(Shader(file, stage, SHADERS / file), spv)
        lines += [f"stage {STAGES[stage]} {spv.name}", *binding_lines(json.loads(run("spirv-cross", spv, "--reflect")))]
        lines += ["patch 3"] if stage == "tesc" else []
    lines += [name] if name == "dynamic_patch" else []
    (folder / f"own.{name}").write_text("\n".join(dict.fromkeys(lines)) + "\n")
    return f"own.{name}"


def make_jobs(folder: Path) -> Path:
    """Writes the jobs and an index of their names, unless they are newer than what they are made from."""
    index, sources = folder / "index", sorted(SHADERS.iterdir())
    if index.exists() and all(path.stat().st_mtime < index.stat().st_mtime for path in [*sources, Path(__file__)]):
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    staged = {file for files in PIPELINES.values() for file in files}
    alone = [Shader(path.stem, path.suffix[1:], path) for path in sources if path.name not in staged]
    names = [make_job("own", shader, folder) for shader in alone]
    names += [pipeline_job(name, files, folder) for name, files in PIPELINES.items()]
    index.write_text("\n".join(names) + "\n")
    return folder
