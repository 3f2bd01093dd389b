#version 460
layout(quads, fractional_odd_spacing) in;
layout(location = 0) in vec4 corner_color[];
layout(location = 0) out vec4 color;
layout(location = 1) out vec2 place;

void main()
{
    gl_Position = mix(mix(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_TessCoord.x),
                      mix(gl_in[3].gl_Position, gl_in[2].gl_Position, gl_TessCoord.x), gl_TessCoord.y);
    color = corner_color[gl_PrimitiveID & 3];
    place = gl_TessCoord.xy;
}
