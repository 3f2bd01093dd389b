#include "shader.h"

#define V4F32 AMDGCN_VECTOR(AMDGCN_F32, 4)
#define V4I32 AMDGCN_VECTOR(AMDGCN_I32, 4)

struct inputs lay_out_inputs(const amdgcn_chip *chip)
{
    struct inputs inputs = {.layout = amdgcn_layout_create(chip, AMDGCN_STAGE_VS, NULL)};
    inputs.buffers = amdgcn_layout_add(inputs.layout, "buffers", AMDGCN_SGPR_KIND_POINTER, NULL);
    inputs.heights = amdgcn_layout_add(inputs.layout, "heights", AMDGCN_SGPR_KIND_IMAGE, NULL);
    inputs.sampler = amdgcn_layout_add(inputs.layout, "sampler", AMDGCN_SGPR_KIND_SAMPLER, NULL);
    inputs.first_captured = amdgcn_layout_add(inputs.layout, "first_captured", AMDGCN_SGPR_KIND_INT, NULL);
    return inputs;
}

static amdgcn_value load_buffer(amdgcn_builder *b, const struct inputs *inputs, uint32_t index)
{
    amdgcn_value table = amdgcn_sgpr_arg(b, inputs->buffers);
    return amdgcn_build_load_entry(b, V4I32, table, amdgcn_const_i32(b, index));
}

// No call is checked here: the first error sticks to the builder, and amdgcn_compile reports it.
void build_shader(amdgcn_builder *b, const struct inputs *inputs)
{
    amdgcn_begin_function(b, "main", AMDGCN_STAGE_VS, 0);
    amdgcn_add_layout_args(b, inputs->layout);
    amdgcn_value vertex_id = amdgcn_add_arg(b, AMDGCN_I32, AMDGCN_ARG_VGPR);
    amdgcn_value vertex = amdgcn_build_vs_load_input(b, load_buffer(b, inputs, BUFFER_VERTICES), 0, vertex_id);

    amdgcn_value constants = load_buffer(b, inputs, BUFFER_CONSTANTS);
    amdgcn_value scale =
        amdgcn_build_load_const(b, V4F32, constants, amdgcn_const_i32(b, offsetof(struct constants, scale)));
    amdgcn_value offset =
        amdgcn_build_load_const(b, V4F32, constants, amdgcn_const_i32(b, offsetof(struct constants, offset)));
    amdgcn_value position = amdgcn_build_op3(b, AMDGCN_OP_FMULADD, scale, vertex, offset);

    amdgcn_sample_args fetch = {.dimension = AMDGCN_DIM_2D, .level_zero = true, .dmask = 1};
    fetch.image = amdgcn_sgpr_arg(b, inputs->heights);
    fetch.sampler = amdgcn_sgpr_arg(b, inputs->sampler);
    for (uint32_t i = 0; i < 2; i++)
        fetch.coordinates[i] = amdgcn_build_extract(b, vertex, i);
    amdgcn_value height = amdgcn_build_sample(b, &fetch, sizeof fetch);

    amdgcn_value channels[4];
    for (uint32_t i = 0; i < 4; i++)
        channels[i] = amdgcn_build_extract(b, position, i);
    channels[2] = amdgcn_build_op2(b, AMDGCN_OP_FADD, channels[2], height);
    position = amdgcn_build_vector(b, channels, 4);

    amdgcn_value slot = amdgcn_build_op2(b, AMDGCN_OP_ADD, amdgcn_sgpr_arg(b, inputs->first_captured), vertex_id);
    amdgcn_build_tbuffer_store(b, load_buffer(b, inputs, BUFFER_CAPTURED), position, 4, slot, AMDGCN_NONE, 0,
                               AMDGCN_DFMT_32_32_32_32, AMDGCN_NFMT_FLOAT, /* offen */ false, /* idxen */ true,
                               /* glc */ true, /* slc */ true, /* tfe */ false);

    amdgcn_build_export(b, AMDGCN_TARGET_POS0, channels, 4, AMDGCN_EXPORT_DONE);
    amdgcn_build_return(b, NULL, 0);
}
