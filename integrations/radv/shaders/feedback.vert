#version 460
layout(location = 0) in vec4 position;
layout(location = 0, xfb_buffer = 0, xfb_offset = 0) out vec4 color;
layout(location = 1, xfb_buffer = 1, xfb_offset = 8) out vec2 place;

void main()
{
    gl_Position = position;
    color = position * 3;
    place = position.wz;
}
