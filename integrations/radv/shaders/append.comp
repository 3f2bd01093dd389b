#version 460
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer In { uint operands[]; };
layout(binding = 1) writeonly buffer Out { uint count, kept[]; };
shared uint next;

void main()
{
    uint x = operands[gl_LocalInvocationIndex];
    if (gl_LocalInvocationIndex == 0)
        next = 0;
    barrier();
    if (x % 3 == 0)
        kept[atomicAdd(next, 1)] = x;
    barrier();
    if (gl_LocalInvocationIndex == 0)
        count = next;
}
