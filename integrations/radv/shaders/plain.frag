#version 460
layout(location = 0) in vec4 color;
layout(location = 1) in vec2 place;
layout(location = 0) out vec4 result;

void main()
{
    result = color + place.xyxy;
}
