#!/bin/bash
# prepare.sh [--drivers]: in a copy of files/, makes the other files and programs that the manual takes for granted.
set -euo pipefail

mkdir bin shaders
ln -s "$(command -v clang-19)" bin/clang
cp shader.ll shaders/
amdgcn compile shaders/shader.ll --mcpu gfx1030 --out-dir shaders
cp tools/../crates/llvm-plugin/tests/kernel.cl .
llvm-as-22 scale.ll -o kernel.bc
python3 -c 'import struct, sys; sys.stdout.buffer.write(struct.pack("1024f", *(x * x for x in range(1024))))' > in.bin
[ "${1:-}" = --drivers ] || exit 0

# These stand for programs that need a display and a GPU. Each has its driver compile a shader.
cc tools/corpus/graphics/probe.c -lvulkan -o bin/probe
glslc double.comp -o double.spv
printf 'stage 32 double.spv\nbinding 0 0 7 1\n' > double.job
cat > vulkan-program << END
#!/bin/sh
export VK_ICD_FILENAMES=$(echo /usr/share/vulkan/icd.d/radeon_icd*.json) RADV_FORCE_FAMILY=\${RADV_FORCE_FAMILY:-navi21}
MESA_SHADER_CACHE_DISABLE=true exec probe - double.job
END
cat > egl-program << END
#!/bin/sh
export MESA_SHADER_CACHE_DISABLE=true PIGLIT_PLATFORM=surfaceless_egl
exec $(echo /usr/lib/*/piglit/bin/shader_runner) white.shader_test -auto -fbo
END
cat > bin/glxgears << 'END'
#!/bin/sh
AMDGPU_GPU_ID=navi21 LD_PRELOAD=libamdgpu_noop_drm_shim.so:$LD_PRELOAD exec ./egl-program
END
chmod +x vulkan-program egl-program bin/glxgears
cp vulkan-program bin/vkcube
