#version 460
layout(triangles) in;
layout(points, max_vertices = 1) out;
layout(location = 0) in vec4 corner_color[];
layout(location = 0) out vec4 color;
layout(location = 1) out vec2 place;

void main()
{
    gl_Position = gl_in[0].gl_Position * 2;
    color = corner_color[0];
    place = vec2(gl_PrimitiveIDIn, 1);
    EmitVertex();
}
