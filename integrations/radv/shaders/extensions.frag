#version 460
#extension GL_ARB_sparse_texture2 : require
#extension GL_EXT_fragment_shader_barycentric : require
#extension GL_KHR_shader_subgroup_quad : require
layout(location = 0) pervertexEXT in float corners[];
layout(location = 1) in vec2 at;
layout(location = 0) out uvec4 result;
layout(binding = 0) uniform sampler2D sparse;

void main()
{
    vec4 sampled, fetched;
    bool has_sample = sparseTexelsResidentARB(sparseTextureLodARB(sparse, at, 1, sampled));
    bool has_texel = sparseTexelsResidentARB(sparseTexelFetchARB(sparse, ivec2(gl_FragCoord), 0, fetched));
    result = floatBitsToUint(vec4(has_sample ? sampled.y : corners[1], has_texel ? fetched.w : corners[0], corners[2],
                                  subgroupQuadSwapVertical(at.x)));
}
