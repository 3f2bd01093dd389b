#version 460
#extension GL_EXT_nonuniform_qualifier : require
layout(location = 0) in vec4 at;
layout(location = 1) flat in int index;
layout(location = 0) out uvec4 first;
layout(location = 1) out uvec4 second;
layout(binding = 0) uniform sampler2D plain;
layout(binding = 1) uniform sampler2DArrayShadow shadow;
layout(binding = 2) uniform samplerCubeArray cubes;
layout(binding = 3) uniform sampler2D many[4];

void main()
{
    first = floatBitsToUint(vec4(textureOffset(plain, at.xy, ivec2(-1, 2), at.z).y, texture(shadow, at),
                                 textureLod(cubes, at, 1).x, textureQueryLod(plain, at.zw).y));
    second = floatBitsToUint(vec4(textureGather(plain, at.yx, 2).w, textureGrad(plain, at.xy, at.zw, at.wz).x,
                                  textureLod(many[nonuniformEXT(index & 3)], at.xy, 0).z,
                                  texelFetch(plain, ivec2(gl_FragCoord), index & 1).w));
}
