#version 460
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { uint operands[]; };
layout(binding = 1) writeonly buffer Out { uint results[]; };

void main()
{
    uint id = gl_LocalInvocationIndex, x = operands[id], table[96];
    for (uint i = 0; i < 96; i++)
        table[i] = i * x;
    table[x % 96] = id;
    results[id] = table[(x + id) % 96];
}
