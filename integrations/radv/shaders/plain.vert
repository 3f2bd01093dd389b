#version 460
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 normal;
layout(location = 2) in vec3 offset;
layout(location = 3) in vec4 tint;
layout(location = 0) out vec4 color;
layout(location = 1) out vec2 place;
layout(binding = 0) uniform Scene { mat4 view; vec4 levels; } scene;

void main()
{
    gl_Position = scene.view * (position + vec4(offset, gl_InstanceIndex));
    color = tint * max(normal, 0);
    place = offset.xy + gl_VertexIndex;
}
