// Loads, stores and queries on images. Their atomics are in atomics.c.

#include "harness.h"

enum { SIZE = 8, LAYERS = 2, SAMPLES = 4 };

static uint32_t descriptor[8];
static uint32_t found[MAX_LANES][4], expected[MAX_LANES][4];

// Makes an image whose descriptor is the shader's input. Each lane has a texel of an 8 by 8 level.
static amdgcn_image_args begin_shader(struct compute *shader, amdgcn_image_descriptor image)
{
    memset(found, 0, sizeof found);
    memset(expected, 0, sizeof expected);
    image.width = image.height = SIZE << image.last_level;
    map_image(image, descriptor);
    *shader = begin_compute();
    return (amdgcn_image_args){
        .image = amdgcn_build_load_const(b, AMDGCN_VECTOR(AMDGCN_I32, 8), shader->input, I32(0)),
        .dimension = image.dimension,
        .coordinates = {OP2(UREM, shader->id, I32(SIZE)), OP2(UDIV, shader->id, I32(SIZE))},
    };
}

static uint32_t *texel_of(uint32_t lane, uint32_t layer, uint32_t level, uint32_t sample)
{
    return texel_at(descriptor, lane % SIZE, lane / SIZE, layer, level, sample);
}

static void run_shader(void)
{
    run_compute(all_lanes(), descriptor, sizeof descriptor, found, sizeof found);
}

static void check_loaded(struct compute shader, const amdgcn_image_args *load)
{
    store_slot(shader, amdgcn_build_image(b, load, sizeof *load), 0, 4);
    run_shader();
    CHECK_SAME(found, expected);
}

static void load_from_a_level_and_a_layer(void)
{
    struct compute shader;
    amdgcn_image_args load = begin_shader(&shader, (amdgcn_image_descriptor){
        .dimension = AMDGCN_DIM_2D_ARRAY, .data_format = AMDGCN_DFMT_8_8_8_8, .number_format = AMDGCN_NFMT_SINT,
        .last_level = 1, .last_layer = LAYERS - 1, .swizzle = {AMDGCN_SWIZZLE_W, [3] = AMDGCN_SWIZZLE_ONE}});
    load.coordinates[2] = OP2(AND, shader.id, I32(1));
    load.level = I32(1);
    load.channel_type = AMDGCN_I32;
    for (uint32_t lane = 0; lane < wave_size; lane++) {
        *texel_of(lane, lane % 2, 1, 0) = lane << 24 | 0xfe0709;
        memcpy(expected[lane], (uint32_t[4]){lane, 7, -2, 1}, sizeof expected[lane]);
    }
    check_loaded(shader, &load);
}

static void load_a_sample(void)
{
    struct compute shader;
    amdgcn_image_args load = begin_shader(&shader, (amdgcn_image_descriptor){
        .dimension = AMDGCN_DIM_2D_MSAA, .data_format = AMDGCN_DFMT_32, .number_format = AMDGCN_NFMT_FLOAT,
        .samples = SAMPLES});
    load.coordinates[2] = OP2(UREM, shader.id, I32(SAMPLES));
    load.dmask = 1;
    for (uint32_t lane = 0; lane < wave_size; lane++)
        *texel_of(lane, 0, 0, lane % SAMPLES) = expected[lane][0] = bits_of(lane + 0.5f);
    check_loaded(shader, &load);
}

// From gfx11 on the instruction always gives all four.
static void load_some_of_four_samples(void)
{
    if (chip_info.generation < 103)
        return;
    struct compute shader;
    amdgcn_image_args load = begin_shader(&shader, (amdgcn_image_descriptor){
        .dimension = AMDGCN_DIM_2D_MSAA, .data_format = AMDGCN_DFMT_32, .number_format = AMDGCN_NFMT_FLOAT,
        .samples = SAMPLES});
    load.op = AMDGCN_IMAGE_OP_MSAA_LOAD;
    load.coordinates[2] = I32(0);
    load.dmask = 1 << 1 | 1 << 3;
    for (uint32_t lane = 0; lane < wave_size; lane++)
        for (uint32_t i = 0; i < 2; i++)
            *texel_of(lane, 0, 0, 2 * i + 1) = expected[lane][i] = bits_of(lane + 0.5f * i + 1);
    check_loaded(shader, &load);
}

static void load_without_conversion(void)
{
    struct compute shader;
    amdgcn_image_args load = begin_shader(
        &shader, (amdgcn_image_descriptor){.dimension = AMDGCN_DIM_2D, .data_format = AMDGCN_DFMT_8_8_8_8});
    load.op = AMDGCN_IMAGE_OP_LOAD_PACKED;
    load.dmask = 1;
    for (uint32_t lane = 0; lane < wave_size; lane++)
        *texel_of(lane, 0, 0, 0) = expected[lane][0] = 0x81828300 + lane;
    check_loaded(shader, &load);
}

static void query_the_size(void)
{
    struct compute shader;
    amdgcn_image_args load = begin_shader(&shader, (amdgcn_image_descriptor){
        .dimension = AMDGCN_DIM_2D_ARRAY, .data_format = AMDGCN_DFMT_8, .last_level = 2, .last_layer = LAYERS - 1});
    const amdgcn_image_args query = {.op = AMDGCN_IMAGE_OP_GET_RESINFO, .image = load.image,
                                     .dimension = load.dimension, .level = OP2(AND, shader.id, I32(1))};
    for (uint32_t lane = 0; lane < wave_size; lane++)
        memcpy(expected[lane], (uint32_t[4]){32 >> lane % 2, 32 >> lane % 2, LAYERS, 3}, sizeof expected[lane]);
    check_loaded(shader, &query);
}

static void store_with_conversion(void)
{
    struct compute shader;
    amdgcn_image_args store = begin_shader(&shader, (amdgcn_image_descriptor){
        .dimension = AMDGCN_DIM_3D, .data_format = AMDGCN_DFMT_8_8_8_8, .depth = LAYERS});
    amdgcn_value ramp = OP2(FMUL, CAST(UITOFP, shader.id, AMDGCN_F32), F32(1 / 255.0f));
    store.op = AMDGCN_IMAGE_OP_STORE;
    store.coordinates[2] = I32(1);
    store.data = amdgcn_build_vector(b, (amdgcn_value[]){ramp, F32(2), F32(-1), F32(0.2f)}, 4);
    amdgcn_build_image(b, &store, sizeof store);
    run_shader();
    for (uint32_t lane = 0; lane < wave_size; lane++)
        CHECK(*texel_of(lane, 1, 0, 0) == (51 << 24 | 0xff00 | lane) && *texel_of(lane, 0, 0, 0) == 0);
}

const struct test_case cases[] = {
    CASE(load_from_a_level_and_a_layer),
    CASE(load_a_sample),
    CASE(load_some_of_four_samples),
    CASE(load_without_conversion),
    CASE(query_the_size),
    CASE(store_with_conversion),
    {0},
};
