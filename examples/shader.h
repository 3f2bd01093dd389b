// The example's vertex shader. It scales a position and moves it up by a height map, then captures it:
//
//     position = scale * vertex + offset;
//     position.z += textureLod(heights, vertex.xy, 0).r;
//     captured[first_captured + vertex_id] = position;

#ifndef SHADER_H
#define SHADER_H

#include <amdgcn.h>

// What the constant buffer holds.
struct constants {
    float scale[4];
    float offset[4];
};

// The buffer descriptors that the user SGPRs "buffers" point at.
enum { BUFFER_VERTICES, BUFFER_CONSTANTS, BUFFER_CAPTURED, BUFFER_COUNT };

// The first SGPR of each input.
struct inputs {
    amdgcn_layout *layout;
    int32_t buffers, first_captured, heights, sampler;
};

// The caller destroys the layout.
struct inputs lay_out_inputs(const amdgcn_chip *chip);

void build_shader(amdgcn_builder *b, const struct inputs *inputs);

#endif
