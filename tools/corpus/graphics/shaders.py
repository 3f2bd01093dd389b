"""Fetches packages, and turns each shader into SPIR-V, a partner stage and a job file for the probe."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
CARGO_HOME = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
# The probe, Mesa's source and its builds.
TOOLS = CACHE / "amdgcn-peers"

# VkShaderStageFlagBits.
STAGES = {"vert": 1, "tesc": 2, "tese": 4, "geom": 8, "frag": 16, "comp": 32}
# VkDescriptorType, for a plain resource and for a texel buffer.
DESCRIPTORS = {
    "separate_samplers": (0, 0),
    "textures": (1, 4),
    "separate_images": (2, 4),
    "images": (3, 5),
    "ubos": (6, 6),
    "ssbos": (7, 7),
    "subpass_inputs": (10, 10),
}
# VkFormat.
R32 = {"uint": 98, "int": 99, "float": 100}
RGBA8 = 37

# What `spirv-cross --reflect` says of a module or of one variable.
Reflection = dict[str, Any]
# The scalar kind and the number of components at one location.
Slot = tuple[str, int]


def run(*command: str | Path, cwd: Path | None = None, stdin: str | None = None) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True, cwd=cwd, input=stdin).stdout


def read(path: Path) -> str:
    return path.read_text(errors="replace")


@dataclass
class Packages:
    """Each method returns the folder of one unpacked package, and fails if that version is not on offer."""

    root: Path

    def deb(self, name: str, version: str) -> Path:
        return self._get(name, ["apt-get", "download", name], f"{name}_{version}-*.deb")

    def source(self, name: str, version: str, *members: str, suite: str = "bookworm") -> Path:
        download = ["apt-get", "source", "--download-only", "--only-source", f"{name}/{suite}"]
        return self._get(name, download, f"{name}_{version}.orig.tar.*z", *members)

    def crate(self, name: str, version: str) -> Path:
        return self._get(name, ["cargo", "info", f"{name}@{version}"], f"{name}-{version}.crate")

    def _get(self, name: str, download: list[str], pattern: str, *members: str) -> Path:
        folder = self.root / name
        if not folder.exists():
            self.root.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.root) as work:
                run(*download, cwd=Path(work))
                archive, *_ = *Path(work).glob(pattern), *CARGO_HOME.glob(f"registry/cache/*/{pattern}")
                tree = Path(work, "tree")
                tree.mkdir()
                if archive.suffix == ".deb":
                    run("dpkg", "-x", archive, tree)
                else:
                    run("tar", "xf", archive, "-C", tree, "--strip-components=1", "--wildcards", *members)
                tree.rename(folder)
        return folder


def mesa() -> Path:
    return Packages(TOOLS / "src").source("mesa", "25.0.7", suite="bookworm-backports")


@dataclass
class Shader:
    """SPIR-V (a .spv path), Vulkan GLSL (another path), or OpenGL GLSL (text, without #version)."""

    name: str
    # vert, frag or comp. SPIR-V says it itself.
    stage: str = ""
    path: Path | None = None
    text: str = ""
    # For glslc.
    flags: list[str] = field(default_factory=list)
    # Specialization constants by id.
    spec: dict[int, int] = field(default_factory=dict)


def opengl(name: str, stage: str, text: str) -> Shader:
    """Any GLSL from 1.00 on, with loose uniforms and without locations."""
    text = re.sub(r"(?m)^\s*#\s*(version|extension).*", "", text).replace("gl_FragColor", "legacy_color")
    head = "#define texture2D texture\n#define attribute in\n#define sampler a_sampler\n"
    if "define varying" not in text:
        head += f"#define varying {'out' if stage == 'vert' else 'in'}\n"
    if "legacy_color" in text:
        head += "out vec4 legacy_color;\n"
    return Shader(name, stage, text=head + text)


def shadertoys(folder: Path) -> Iterator[Shader]:
    head = """uniform vec3 iResolution, iChannelResolution[4]; uniform vec4 iMouse, iDate;
        uniform float iTime, iSampleRate, iChannelTime[4]; uniform sampler2D iChannel0, iChannel1, iChannel2, iChannel3;
        #define iGlobalTime iTime\n"""
    tail = "\nvoid main() { vec4 c = vec4(0); mainImage(c, gl_FragCoord.xy); gl_FragColor = vec4(c.rgb, 1); }\n"
    for path in sorted(folder.rglob("*.frag.glsl")):
        if not path.name.startswith("main_"):
            yield opengl(path.name.split(".")[0], "frag", head + read(path) + tail)


def compile_glsl(shader: Shader, spv: Path) -> None:
    if shader.path is None:
        relaxed = ["-V", "-R", "--aml", "--amb", "--target-env", "vulkan1.2"]
        run(
            "glslangValidator", *relaxed, "--stdin", "-S", shader.stage, "-o", spv, stdin="#version 450\n" + shader.text
        )
    elif shader.path.suffix == ".spv":
        shutil.copyfile(shader.path, spv)
    else:
        run("glslc", f"-fshader-stage={shader.stage}", "--target-env=vulkan1.2", *shader.flags, shader.path, "-o", spv)


def slots(variable: Reflection, types: Reflection) -> list[Slot]:
    """The locations that an input or output takes."""
    kind = variable["type"]
    if kind in types:
        taken = [slot for member in types[kind]["members"] for slot in slots(member, types)]
    elif matrix := re.fullmatch(r"mat(\d)(?:x(\d))?", kind):
        taken = [("float", int(matrix[2] or matrix[1]))] * int(matrix[1])
    else:
        taken = [({"i": "int", "u": "uint"}.get(kind[0], "float"), int(kind[-1]) if "vec" in kind else 1)]
    for length in variable.get("array", []):
        taken *= length
    return taken


def locations(module: Reflection, direction: str) -> dict[int, Slot]:
    return {
        variable.get("location", 0) + index: slot
        for variable in module.get(direction, [])
        for index, slot in enumerate(slots(variable, module.get("types", {})))
    }


def partner(stage: str, varyings: dict[int, Slot]) -> str:
    """The other stage, using every component in a way that Mesa's linker can neither drop nor move across."""
    head = body = ""
    for at, (kind, size) in varyings.items():
        declared = {"float": "vec", "int": "ivec", "uint": "uvec"}[kind] + str(size) if size > 1 else kind
        interpolation, direction = "" if kind == "float" else "flat", "out" if stage == "vert" else "in"
        head += f"layout(location={at}) {interpolation} {direction} {declared} v{at};\n"
        if stage == "vert":
            body += f"v{at} = {declared}(99 * sin(x * (vec4(2, 3, 4, 5) + {4 * at})));\n"
            continue
        # They are used as integers, so that one unwritten output does not fold the rest.
        bits = "floatBitsToUint" if kind == "float" else "uint"
        for component in [f"v{at}[{index}]" for index in range(size)] if size > 1 else [f"v{at}"]:
            body += f"x = sin(uintBitsToFloat(floatBitsToUint(x) ^ {bits}({component})));\n"
    if stage == "vert":
        return f"{head}void main() {{ float x = gl_VertexIndex;\n{body}gl_Position = vec4(x); }}"
    head += "layout(location=0) out vec4 color;\n"
    return f"{head}void main() {{ float x = gl_FragCoord.x;\n{body}color = vec4(x); }}"


def format32(kind: str, components: int) -> int:
    return R32[kind] + 3 * (components - 1)


def binding_lines(module: Reflection) -> list[str]:
    bindings = {}
    for key, (plain, texel_buffer) in DESCRIPTORS.items():
        for variable in module.get(key, []):
            kind = texel_buffer if variable["type"].endswith("Buffer") else plain
            # An array of no fixed length has the length 0.
            count = variable.get("array", [1])[0] or 1024
            bindings[variable.get("set", 0), variable.get("binding", 0)] = f"{kind} {count}"
    return [f"binding {group} {number} {what}" for (group, number), what in bindings.items()]


def make_job(package: str, shader: Shader, folder: Path) -> str:
    """Writes folder/NAME (the job) and its SPIR-V files. Returns NAME, which is package.shader.stage."""
    draft = folder / f"{package}.{shader.name}.{os.getpid()}.{id(shader)}"
    compile_glsl(shader, draft)
    module = json.loads(run("spirv-cross", draft, "--reflect"))
    stage = module["entryPoints"][0]["mode"]
    name = f"{package}.{shader.name}.{stage}"
    draft.rename(folder / f"{name}.spv")

    lines = [f"stage {STAGES[stage]} {name}.spv"]
    lines += [f"spec {number} {value}" for number, value in shader.spec.items()]
    lines += binding_lines(module)
    inputs, outputs = locations(module, "inputs"), locations(module, "outputs")
    if stage == "vert":
        lines += [f"attribute {at} {format32(*slot)}" for at, slot in inputs.items()]
        lines.append(f"color 0 {RGBA8}")
    if stage == "frag":
        lines += [f"color {at} {RGBA8 if kind == 'float' else format32(kind, 4)}" for at, (kind, _) in outputs.items()]
    if stage != "comp":
        other, varyings = ("frag", outputs) if stage == "vert" else ("vert", inputs)
        compile_glsl(Shader(name, other, text=partner(other, varyings)), folder / f"{name}.partner.spv")
        lines.append(f"stage {STAGES[other]} {name}.partner.spv")
    (folder / name).write_text("\n".join(lines) + "\n")
    return name
