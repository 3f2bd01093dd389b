#version 460
layout(vertices = 3) out;
layout(location = 0) in vec4 color[];
layout(location = 1) in vec2 place[];
layout(location = 0) out vec4 next_color[];
layout(location = 1) patch out vec2 center;
layout(binding = 0) uniform Scene { mat4 view; vec4 levels; } scene;

void main()
{
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    next_color[gl_InvocationID] = color[gl_InvocationID] * 2;
    gl_TessLevelOuter[gl_InvocationID] = scene.levels[gl_InvocationID];
    if (gl_InvocationID == 0) {
        center = place[0] + place[1] + place[2];
        gl_TessLevelInner[0] = scene.levels.w;
    }
}
