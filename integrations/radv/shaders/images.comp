#version 460
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba32f) uniform readonly image3D volume;
layout(binding = 1, rgba32f) uniform writeonly image2DArray layers;
layout(binding = 2, r32ui) uniform uimage2D counters;
layout(binding = 3) uniform samplerBuffer table;
layout(binding = 4, rgba32f) uniform writeonly imageBuffer list;
layout(binding = 5) uniform sampler2DMS samples;

void main()
{
    ivec2 at = ivec2(gl_LocalInvocationID);
    int id = int(gl_LocalInvocationIndex);
    imageStore(layers, ivec3(at, 1), imageLoad(volume, ivec3(at, 2)).wzyx);
    uint old = imageAtomicAdd(counters, at, id);
    imageStore(list, id, vec4(texelFetch(table, id).xz, texelFetch(samples, at, id & 3).y, old));
}
