#version 460
layout(triangles) in;
layout(location = 0) in vec4 corner_color[];
layout(location = 1) patch in vec2 center;
layout(location = 0) out vec4 color;
layout(location = 1) out vec2 place;

void main()
{
    gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position) * gl_TessCoord;
    color = mat3x4(corner_color[0], corner_color[1], corner_color[2]) * gl_TessCoord;
    place = center + gl_TessCoord.xy * gl_TessLevelInner[0];
}
