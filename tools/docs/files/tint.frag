#version 450
layout(binding = 0) uniform sampler2D image;
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 colour;
void main() { colour = texture(image, place) * vec4(1, 0.5, 0.25, 1); }
