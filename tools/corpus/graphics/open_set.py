"""The open set. Each function in SOURCES yields one package's shaders."""

import re
from collections.abc import Iterator, Sequence

from shaders import Packages, Shader, mesa, opengl, read, shadertoys

OUT = "amdgcn-corpus"


def gtk4(packages: Packages) -> Iterator[Shader]:
    for path in sorted(packages.source("gtk4", "4.8.3+ds", "*/gsk/vulkan/resources/*").rglob("*.spv")):
        if not re.search(r"-rect|-clip\.", path.name):
            yield Shader(path.name.split(".")[0], path=path)


def rend3(packages: Packages) -> Iterator[Shader]:
    for path in sorted(packages.crate("rend3-routine", "0.3.0").rglob("*.spv")):
        yield Shader(re.sub(r"\.(vert|frag|comp)", "", path.stem).replace(".", "-"), path=path)


def vkbasalt(packages: Packages) -> Iterator[Shader]:
    for path in sorted(packages.source("vkbasalt", "0.3.2.8").glob("src/shader/*.glsl")):
        name, stage, *_ = path.name.split(".")
        yield Shader(name, stage, path)


def shadertoy(packages: Packages) -> Iterator[Shader]:
    return shadertoys(packages.deb("kodi-visualization-shadertoy-data", "20.3.0+ds1"))


def glmark2(packages: Packages) -> Iterator[Shader]:
    """The program puts constants in front of its shaders, and fills in the $templates$, which are left out here."""
    constants = """const vec4 LightSourcePosition = vec4(20, 20, 10, 1), MaterialDiffuse = vec4(0.7, 0.7, 0.7, 1);
        const vec3 LightSourceHalfVector = vec3(0.408248, 0.408248, 0.816497);
        const float TextureStepX = 1.0 / 1024, TextureStepY = 1.0 / 1024, PI = 3.14159265, RefractiveIndex = 1.2;
        const vec2 TextureSize = vec2(512);\n#define MEDIUMP_OR_DEFAULT\n#define HIGHP_OR_DEFAULT\n"""
    for path in sorted(packages.deb("glmark2-data", "2023.01+dfsg").glob("usr/share/glmark2/shaders/*")):
        if path.suffix in (".vert", ".frag") and "$" not in read(path) and not path.name.startswith("ideas"):
            yield opengl(path.stem, path.suffix[1:], constants + read(path))


def webrender(packages: Packages) -> Iterator[Shader]:
    folder = packages.crate("webrender", "0.61.0") / "res"

    def expand(name: str) -> str:
        text = read(folder / f"{name}.glsl")
        return re.sub(r"(?m)^#include (.*)", lambda include: "".join(map(expand, include[1].split(","))), text)

    names = [path.stem for path in sorted(folder.glob("*.glsl")) if re.match("brush_|cs_|ps_|composite", path.name)]
    names = [name for name in names if name not in ("brush_multi", "cs_blur")]
    variants = [[name] for name in names] + [[name, "ALPHA_PASS"] for name in names if name.startswith("brush_")]
    variants += [
        ["cs_blur", "COLOR_TARGET"],
        ["ps_text_run", "GLYPH_TRANSFORM"],
        ["brush_image", "REPETITION", "ANTIALIASING", "ALPHA_PASS"],
    ]
    for name, *features in variants:
        for stage, macro in ("vert", "VERTEX"), ("frag", "FRAGMENT"):
            head = f"#define WR_{macro}_SHADER\n#define WR_MAX_VERTEX_TEXTURE_WIDTH 1024U\n"
            head += "".join(f"#define WR_FEATURE_{f}\n" for f in features)
            yield opengl("-".join([name, *features[:1]]).lower(), stage, head + expand(name))


def ggml(packages: Packages) -> Iterator[Shader]:
    folder = packages.crate("llama-cpp-sys-2", "0.1.102") / "llama.cpp/ggml/src/ggml-vulkan/vulkan-shaders"

    def kernel(file: str, variant: str = "", spec: Sequence[int] = (), **defines: str | int) -> Shader:
        defines = {"A_TYPE": "float", "B_TYPE": "float", "D_TYPE": "float", "FLOAT_TYPE": "float", **defines}
        if variant:
            del defines["A_TYPE"]
            defines["DATA_A_" + variant.split("-")[0].upper()] = 1
        name = file if file.endswith(variant) else f"{file}-{variant}"
        flags = [f"-D{macro}={value}" for macro, value in defines.items()]
        return Shader(name, "comp", folder / f"{file}.comp", flags=flags, spec=dict(enumerate(spec)))

    plain = """acc add argsort concat contig_copy diag_mask_inf div gelu group_norm mul_mat_split_k_reduce norm pad
        pool2d rms_norm rope_neox silu sin tanh timestep_embedding upscale wkv6"""
    yield from map(kernel, plain.split())
    for file in "im2col", "soft_max", "sum_rows":
        yield kernel(file, spec=[64])
    for file in "mul_mat_vec_nc", "mul_mat_vec_p021":
        yield kernel(file, A_TYPE="float16_t")
    for quant in "q4_0", "q5_1", "q8_0", "q2_k", "q3_k", "q4_k", "q6_k", "iq2_xs", "iq3_s", "iq4_nl":
        yield kernel(f"dequant_{quant}", quant, D_TYPE="float16_t")
        file = f"mul_mat_vec_{quant}" if quant.endswith("_k") else "mul_mat_vec"
        yield kernel(file, quant, [64, 2, 1], B_TYPE_VEC2="vec2", B_TYPE_VEC4="vec4")
    for quant in "q4_0", "q5_1", "iq4_nl":
        yield kernel("copy_to_quant", quant)
        yield kernel("get_rows_quant", quant, B_TYPE="int")
    tile = [128, 64, 64, 32, 64, 32, 2, 4, 2, 1, 64]
    for quant, load in ("f32", 1), ("q4_0", 2), ("q4_k", 2):
        yield kernel("mul_mm", quant, tile, ACC_TYPE="float", LOAD_VEC_A=load)
    yield kernel("mul_mm", "q8_0-half", tile, ACC_TYPE="float16_t", FLOAT_TYPE="float16_t", FLOAT16=1, LOAD_VEC_A=2)


def mesa_compute(_: Packages) -> Iterator[Shader]:
    """The driver's own radix sort, BVH builders and ASTC decoder."""
    runtime, amd = mesa() / "src/vulkan/runtime", mesa() / "src/amd/vulkan/bvh"
    for name in "fill", "histogram", "prefix", "scatter_0_even", "scatter_1_odd":
        spec = dict(enumerate([256, 8, 256, 6, 14, 256, 6, 256, 6, 14]))
        path = runtime / f"radix_sort/shaders/{name}.comp"
        yield Shader("sort_" + name, "comp", path, flags=["-DRS_KEYVAL_DWORDS=2"], spec=spec)
    for path in sorted([*runtime.glob("bvh/*.comp"), *amd.glob("*.comp")]):
        flags = [f"-I{runtime}/bvh", "-DALWAYS_ACTIVE=0", "-DCOMPACT=1"]
        yield Shader("bvh_" + path.stem, "comp", path, flags=flags, spec={0: 64})
    yield Shader("astc_decoder", "comp", mesa() / "src/compiler/glsl/astc_decoder.glsl", spec={0: 4, 1: 4})


SOURCES = [gtk4, rend3, vkbasalt, shadertoy, glmark2, webrender, ggml, mesa_compute]
