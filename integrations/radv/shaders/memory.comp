#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 128) in;
layout(buffer_reference) buffer Words { uvec4 words[]; };
layout(buffer_reference) coherent buffer Coherent { uvec2 words[]; };
layout(push_constant) uniform Pointers { Words plain; Coherent coherent_words; };
layout(binding = 0) readonly buffer In { uint operands[]; };
layout(binding = 1) writeonly buffer Out { uint results[][8]; };
layout(binding = 2) buffer Narrow { u8vec3 bytes[128]; u16vec2 halves[128]; };
layout(binding = 3) buffer Counters { uint counters[][4]; };
shared uint tile[256];
shared uint total;
const uint PRIMES[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71};

void main()
{
    uint id = gl_LocalInvocationIndex, x = operands[id];
    tile[id] = x;
    tile[id + 128] = x + 1;
    if (id == 0)
        total = 0;
    barrier();
    atomicAdd(total, x);
    results[id][0] = tile[127 - id] * tile[255 - id];
    results[id][1] = PRIMES[x % 20];
    results[id][2] = atomicMax(counters[id][0], x) + atomicCompSwap(counters[id][1], x & 3, id);
    bytes[id] += u8vec3(x, x >> 8, id);
    halves[id].y = uint16_t(x);
    plain.words[id].xzw += x;
    coherent_words.words[id] ^= x;
    barrier();
    results[id][3] = total;
}
