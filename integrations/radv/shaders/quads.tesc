#version 460
layout(vertices = 4) out;
layout(location = 0) in vec4 color[];
layout(location = 1) in vec2 place[];
layout(location = 0) out vec4 next_color[];

void main()
{
    int corner = gl_InvocationID % 3;
    gl_out[gl_InvocationID].gl_Position = gl_in[corner].gl_Position;
    next_color[gl_InvocationID] = color[corner] + gl_PrimitiveID;
    barrier();
    gl_TessLevelOuter[gl_InvocationID] = next_color[(gl_InvocationID + 1) & 3].x + place[corner].y;
    if (gl_InvocationID < 2)
        gl_TessLevelInner[gl_InvocationID] = place[gl_InvocationID].x;
}
