#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { uvec4 operands[]; };
layout(binding = 1) writeonly buffer Out { uint results[][32]; };

void main()
{
    uint id = gl_LocalInvocationIndex, n = 0, carry, high, low;
    // The inputs are mostly small, so they are spread over all bits.
    uvec4 u = operands[id] * uvec4(0x9e3779b1, 0x85ebca6b, 1, 1);
    ivec4 s = ivec4(u);
#define PUT(value) results[id][n++] = uint(value)
    PUT(findLSB(u.z)); PUT(findMSB(u.z)); PUT(findMSB(s.x)); PUT(31 - findMSB(u.w));
    PUT(bitCount(u.x)); PUT(bitfieldReverse(u.y));
    PUT(bitfieldExtract(u.x, s.z & 15, s.w & 15)); PUT(bitfieldExtract(s.x, s.z & 15, s.w & 15));
    PUT(bitfieldInsert(u.x, u.y, s.z & 15, s.w & 15));
    PUT(uaddCarry(u.x, u.y, carry)); PUT(carry); PUT(usubBorrow(u.x, u.y, carry)); PUT(carry);
    umulExtended(u.x, u.y, high, low);
    PUT(high); PUT(u.x / (u.z | 1)); PUT(s.x % 7); PUT(sign(s.y) + abs(s.x));
    PUT(u.x << (u.z & 31) ^ s.y >> (u.w & 31)); PUT((u.x >> (u.z & 31) & 1) != 0 ? u.y : u.w);
    uint64_t wide = pack64(u.xy) * u.z + (pack64(u.yx) >> (u.w & 63));
    PUT(wide); PUT(wide >> 32); PUT(int64_t(wide) < int64_t(pack64(u.yx)));
    u16vec2 halves = unpack16(u.x) * unpack16(u.y) + (unpack16(u.y) >> uint16_t(3));
    PUT(pack32(halves)); PUT(pack32(max(unpack16(s.x), unpack16(s.y))));
    PUT(pack32(unpack8(u.x).wzyx + unpack8(u.y))); PUT(int8_t(s.x >> 8) * int16_t(s.y >> 16));
}
