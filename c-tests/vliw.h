// What the tests of the VLIW chips share: slots, and shaders that run one wave.

#ifndef VLIW_H
#define VLIW_H

#include "harness.h"

#define SLOT(number) amdgcn_slot(b, number)
#define IS_EVERGREEN_OR_LATER (chip_info.generation >= 40)

static inline void bind_resource(uint32_t slot, const uint32_t words[8])
{
    CHECK(amdgcn_sim_bind_resource(gpu, slot, words, IS_EVERGREEN_OR_LATER ? 8 : 7) == AMDGCN_SIM_OK);
}

static inline void bind_buffer(uint32_t slot, amdgcn_buffer_descriptor buffer)
{
    uint32_t words[8];
    CHECK_OK(amdgcn_r600_buffer_encode(chip, &buffer, sizeof buffer, words, &error));
    bind_resource(slot, words);
}

// Returns the vertex's id, which counts the lanes.
static inline amdgcn_value begin_vertex_shader(void)
{
    amdgcn_begin_function(b, "main", AMDGCN_STAGE_VS, 0);
    return amdgcn_add_arg(b, AMDGCN_I32, AMDGCN_ARG_VGPR);
}

static inline void export_vector(uint32_t target, amdgcn_value vector)
{
    amdgcn_value channels[4];
    for (uint32_t i = 0; i < 4; i++)
        channels[i] = ELEMENT(vector, i);
    amdgcn_build_export(b, target, channels, 4, 0);
}

// Ends the shader and loads it, with a wave that is ready to run.
static inline void load_vertex_shader(void)
{
    amdgcn_build_return(b, NULL, 0);
    compile_and_load(AMDGCN_SIM_STAGE_VERTEX);
    uint32_t ids[MAX_LANES];
    for (uint32_t lane = 0; lane < wave_size; lane++)
        ids[lane] = lane;
    amdgcn_sim_add_wave(gpu, all_lanes());
    amdgcn_sim_set_vgpr(gpu, 0, 0, ids, wave_size);
}

static inline size_t listed(const char *text)
{
    size_t count = 0;
    for (const char *at = amdgcn_result_listing(result); (at = strstr(at, text)); at++)
        count++;
    return count;
}

// Compares a channel of an export with an expression in `lane`.
#define CHECK_WORDS(target, channel, expected)                                                                  \
    for (uint32_t lane = 0; lane < wave_size; lane++) {                                                         \
        uint32_t found = channel_of(exported(target), channel, lane), wanted = (expected);                      \
        CHECK_THAT(found == wanted, "channel %u of lane %u is %#x (%g), but should be %#x (%g)", channel, lane, \
                   found, float_of(found), wanted, float_of(wanted));                                           \
    }
#define CHECK_FLOATS(target, channel, expected) CHECK_WORDS(target, channel, bits_of(expected))

// Ends the shader, which the chip must refuse by naming itself and the feature.
static inline void check_unsupported(const char *feature)
{
    amdgcn_build_return(b, NULL, 0);
    CHECK(!amdgcn_compile(compiler, b, &error));
    CHECK_THAT(error.status == AMDGCN_STATUS_UNSUPPORTED && strstr(error.message, chip_info.name) &&
                   strstr(error.message, feature),
               "%s", error.message);
    start_over();
}

#endif
