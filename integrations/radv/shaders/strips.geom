#version 460
layout(triangles, invocations = 2) in;
layout(triangle_strip, max_vertices = 4) out;
layout(location = 0) in vec4 corner_color[];
layout(location = 1) in vec2 corner_place[];
layout(location = 0) out vec4 color;
layout(location = 1) out vec2 place;

void main()
{
    int count = 3 + (gl_PrimitiveIDIn & 1);
    for (int i = 0; i < count; i++) {
        gl_Position = gl_in[i % 3].gl_Position + gl_InvocationID;
        color = corner_color[i % 3];
        place = corner_place[i % 3] + gl_PrimitiveIDIn;
        EmitVertex();
    }
    EndPrimitive();
}
