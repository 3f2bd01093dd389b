#version 460
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) centroid in vec2 inside;
layout(location = 1) noperspective in vec2 screen;
layout(location = 0) out uvec4 result;

void main()
{
    if (inside.x < 0)
        demote;
    result = floatBitsToUint(vec4(dFdxFine(inside.y), dFdyCoarse(screen.x), screen.y, gl_FrontFacing));
    if (screen.x > 2)
        discard;
    gl_FragDepth = gl_FragCoord.z * inside.x;
}
