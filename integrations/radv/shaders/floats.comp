#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { vec4 operands[]; };
layout(binding = 1) writeonly buffer Out { uint results[][32]; };

void main()
{
    uint id = gl_LocalInvocationIndex, n = 0;
    // The sign of a NaN is undefined.
    vec4 f = mix(operands[id], vec4(1.5), isnan(operands[id]));
    int exponent;
#define PUT(value) results[id][n++] = uint(value)
#define PUT_FLOAT(value) PUT(floatBitsToUint(value))
    precise float unfused = f.x * f.y + f.z;
    PUT_FLOAT(unfused); PUT_FLOAT(sign(f.x) + 2); PUT_FLOAT(fract(f.y)); PUT_FLOAT(roundEven(f.z) + ceil(f.w));
    PUT_FLOAT(frexp(f.x, exponent)); PUT(exponent); PUT_FLOAT(ldexp(f.y, exponent));
    PUT_FLOAT(inversesqrt(abs(f.x))); PUT_FLOAT(exp2(f.y)); PUT_FLOAT(log2(abs(f.z))); PUT_FLOAT(clamp(f.w, 0, 1));
    PUT(packSnorm2x16(f.xy)); PUT(packUnorm2x16(f.zw)); PUT(packUnorm4x8(f));
    PUT_FLOAT(unpackHalf2x16(floatBitsToUint(f.x)).y); PUT(isnan(operands[id].x) || isinf(f.y) || f.z >= f.w); PUT(int(f.x));
    precise f16vec2 halves = f16vec2(f.xy) * f16vec2(f.zw) + sign(f16vec2(f.yx));
    PUT(packFloat2x16(halves));
    precise double wide = double(f.x) * f.y + floor(double(f.z)) + sign(double(f.w));
    PUT(unpackDouble2x32(wide).x); PUT(unpackDouble2x32(wide).y); PUT_FLOAT(float(wide));
}
