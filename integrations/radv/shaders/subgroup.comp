#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { uint operands[]; };
layout(binding = 1) writeonly buffer Out { uint results[][32]; };

void main()
{
    uint id = gl_LocalInvocationIndex, n = 0, x = operands[id];
#define PUT(value) results[id][n++] = uint(value)
    PUT(subgroupShuffleXor(x, 1)); PUT(subgroupShuffleXor(x, 8)); PUT(subgroupShuffleXor(x, 16));
    PUT(subgroupQuadBroadcast(x, 2)); PUT(subgroupQuadSwapVertical(x)); PUT(subgroupQuadSwapDiagonal(x));
    PUT(subgroupQuadSwapHorizontal(x)); PUT(subgroupBroadcast(x, 5)); PUT(subgroupClusteredAdd(x, 8));
    PUT(subgroupShuffle(x, gl_SubgroupInvocationID & ~15 | gl_SubgroupInvocationID + 3 & 15));
    // Each iteration's lanes are summed apart.
    while (true) {
        if (x % 5 == subgroupBroadcastFirst(x % 5)) {
            PUT(subgroupAdd(x));
            break;
        }
    }
    if (x % 3 == 0)
        return;
    PUT(subgroupAdd(x)); PUT(subgroupMin(int(x))); PUT(subgroupInclusiveXor(x)); PUT(subgroupExclusiveAdd(x));
    PUT(subgroupElect()); PUT(subgroupBroadcastFirst(x)); PUT(subgroupAll(x > 1)); PUT(subgroupAny(x == 7));
    uvec4 mask = subgroupBallot((x & 4) != 0);
    PUT(mask.x ^ mask.y); PUT(subgroupBallotExclusiveBitCount(mask)); PUT(subgroupInverseBallot(mask ^ 0xff));
}
