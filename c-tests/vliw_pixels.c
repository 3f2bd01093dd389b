// Pixel shaders on the VLIW chips: interpolation, sampling in its forms, and kills.

#include "vliw.h"

enum { COLOUR = AMDGCN_TARGET_MRT0, IMAGE = 17, SAMPLER = 3, SIZE = 16, LAYERS = 6 };

// The wave covers a square of pixels, a quad after a quad.
static uint32_t column(uint32_t lane)
{
    return lane % 2 + lane / 4 % 4 * 2;
}

static uint32_t row(uint32_t lane)
{
    return lane / 2 % 2 + lane / 16 * 2;
}

// Attribute 0 is the middle of the pixel's own texel, as (u, v, u + v, 1). Attribute 2 is flat.
static const float CORNERS[4][3] = {{0, 1, 0}, {0, 0, 1}, {0, 1, 1}, {1, 1, 1}};
static const float FLAT = 42.5;

static float smooth(uint32_t lane, uint32_t channel)
{
    const float *at = CORNERS[channel];
    return at[0] + (at[1] - at[0]) * (column(lane) + 0.5f) / SIZE + (at[2] - at[0]) * (row(lane) + 0.5f) / SIZE;
}

static amdgcn_value primitive_mask, weights;

static void begin_pixel_shader(void)
{
    amdgcn_begin_function(b, "main", AMDGCN_STAGE_PS, 0);
    primitive_mask = amdgcn_add_arg(b, AMDGCN_I32, AMDGCN_ARG_SGPR);
    weights = amdgcn_add_arg(b, V2F32, AMDGCN_ARG_VGPR);
}

static amdgcn_value interpolated(uint32_t channel)
{
    return amdgcn_build_fs_interp(b, 0, channel, primitive_mask, weights);
}

// Ends the shader and loads it, with a wave as the hardware would start it.
static void load_pixel_shader(void)
{
    amdgcn_build_return(b, NULL, 0);
    compile_and_load(AMDGCN_SIM_STAGE_PIXEL_DISCARDING);
    amdgcn_sim_add_wave(gpu, all_lanes());
    for (uint32_t channel = 0; channel < 4; channel++) {
        uint32_t values[MAX_LANES], flat[MAX_LANES];
        for (uint32_t lane = 0; lane < wave_size; lane++) {
            values[lane] = bits_of(smooth(lane, channel));
            flat[lane] = bits_of(FLAT + channel);
        }
        // From Evergreen on R0.xy are the weights, which here equal u and v.
        if (IS_EVERGREEN_OR_LATER ? channel < 2 : config.attributes > 0)
            amdgcn_sim_set_vgpr(gpu, 0, channel, values, wave_size);
        if (!IS_EVERGREEN_OR_LATER && config.attributes > 2)
            amdgcn_sim_set_vgpr(gpu, 0, 8 + channel, flat, wave_size);
        amdgcn_sim_set_attribute(gpu, 0, 0, channel, CORNERS[channel][0], CORNERS[channel][1], CORNERS[channel][2]);
        amdgcn_sim_set_attribute(gpu, 0, 2, channel, FLAT + channel, 0, 0);
    }
}

static void smooth_and_flat_inputs(void)
{
    begin_pixel_shader();
    amdgcn_value channels[] = {interpolated(0), interpolated(1), interpolated(2), interpolated(3)};
    amdgcn_build_export(b, COLOUR, channels, 4, 0);
    amdgcn_value others[] = {amdgcn_build_fs_constant(b, 2, 3, primitive_mask), F32(0), F32(1), F32(7)};
    amdgcn_build_export(b, COLOUR + 1, others, 4, 0);
    amdgcn_build_export(b, AMDGCN_TARGET_MRTZ, &channels[1], 1, AMDGCN_EXPORT_DONE);
    load_pixel_shader();
    run();
    for (uint32_t i = 0; i < 4; i++) {
        CHECK_FLOATS(COLOUR, i, smooth(lane, i));
        CHECK_FLOATS(COLOUR + 1, i, ((float[]){FLAT + 3, 0, 1, 7}[i]));
    }
    CHECK_FLOATS(AMDGCN_TARGET_MRTZ, 0, smooth(lane, 1));
    CHECK(config.attributes == 3 && config.flat_attributes == 4 && !config.discards);
}

static void killed_pixels_export_nothing(void)
{
    begin_pixel_shader();
    amdgcn_value u = interpolated(0);
    amdgcn_build_if(b, FCMP(OGT, interpolated(1), F32(1.0f / SIZE)));
    amdgcn_build_kill_unless(b, FCMP(OLT, u, F32(3.0f / SIZE)));
    amdgcn_build_endif(b);
    amdgcn_build_export(b, COLOUR, &u, 1, AMDGCN_EXPORT_DONE);
    load_pixel_shader();
    run();
    uint64_t alive = 0;
    for (uint32_t lane = 0; lane < wave_size; lane++)
        alive |= (uint64_t)(row(lane) == 0 || column(lane) < 3) << lane;
    CHECK(exported(COLOUR)->lanes == alive && config.discards);
}

static float texel(uint32_t x, uint32_t y, uint32_t layer, uint32_t level, uint32_t channel)
{
    return x + 16 * y + 256 * layer + 4096 * level + channel / 4.0f;
}

// Two levels of floats, each texel of which says where it is.
static void bind_image(amdgcn_dim dimension, amdgcn_sampler_descriptor sampler)
{
    static float memory[2][1 << 15];
    uint32_t layers = dimension == AMDGCN_DIM_2D ? 1 : LAYERS, words[8];
    amdgcn_image_descriptor image = {.address = map(memory, sizeof memory), .dimension = dimension,
                                     .data_format = AMDGCN_DFMT_32_32_32_32, .number_format = AMDGCN_NFMT_FLOAT,
                                     .width = SIZE, .height = SIZE, .last_level = 1, .last_layer = layers - 1};
    CHECK_OK(amdgcn_r600_image_encode(chip, &image, sizeof image, image.address + sizeof *memory, words, &error));
    bind_resource(IMAGE, words);
    for (uint32_t level = 0; level < 2; level++)
        for (uint32_t size = SIZE >> level, at = 0; at < size * size * layers; at++) {
            uint32_t x = at % size, y = at / size % size, layer = at / size / size;
            uint64_t address;
            CHECK(amdgcn_sim_locate_texel(gpu, words, x, y, layer, level, 0, &address) == AMDGCN_SIM_OK);
            CHECK(address - image.address < sizeof memory);
            for (uint32_t i = 0; i < 4; i++)
                ((float *)((char *)memory + (address - image.address)))[i] = texel(x, y, layer, level, i);
        }
    sampler.mip_filter = AMDGCN_MIP_FILTER_NEAREST;
    sampler.max_lod = 15;
    CHECK_OK(amdgcn_r600_sampler_encode(chip, &sampler, sizeof sampler, words, &error));
    amdgcn_sim_bind_sampler(gpu, SAMPLER, words);
}

static amdgcn_sample_args begin_sample(amdgcn_dim dimension)
{
    begin_pixel_shader();
    return (amdgcn_sample_args){.image = SLOT(IMAGE), .sampler = SLOT(SAMPLER), .dimension = dimension,
                                .coordinates = {interpolated(0), interpolated(1)}};
}

static void export_sample(uint32_t target, amdgcn_sample_args args)
{
    export_vector(target, amdgcn_build_sample(b, &args, sizeof args));
}

static void run_with_image(amdgcn_dim dimension, amdgcn_sampler_descriptor sampler)
{
    load_pixel_shader();
    bind_image(dimension, sampler);
    run();
}

static void every_way_to_choose_a_level(void)
{
    amdgcn_sample_args plain = begin_sample(AMDGCN_DIM_2D);
    amdgcn_sample_args zero = plain, biased = plain, fixed = plain, sloped = plain;
    zero.level_zero = true;
    biased.bias = F32(1);
    fixed.lod = F32(0.875);
    sloped.ddx[0] = sloped.ddy[1] = F32(2.0f / SIZE);
    sloped.ddx[1] = sloped.ddy[0] = F32(0);
    const amdgcn_sample_args forms[] = {plain, zero, biased, fixed, sloped};
    for (uint32_t i = 0; i < COUNT(forms); i++)
        export_sample(COLOUR + i, forms[i]);
    run_with_image(AMDGCN_DIM_2D, (amdgcn_sampler_descriptor){0});
    for (uint32_t i = 0; i < 4 * COUNT(forms); i++) {
        uint32_t level = i / 4 >= 2;
        CHECK_FLOATS(COLOUR + i / 4, i % 4, texel(column(lane) >> level, row(lane) >> level, 0, level, i % 4));
    }
}

static void offsets_texel_coordinates_and_a_filter(void)
{
    amdgcn_sample_args moved = begin_sample(AMDGCN_DIM_2D), between = moved;
    moved.offset = I32(3 | (-2 & 63) << 8);
    export_sample(COLOUR, moved);
    between.unnormalized = between.level_zero = true;
    between.coordinates[0] = OP2(FADD, OP2(FMUL, between.coordinates[0], F32(SIZE)), F32(0.5));
    between.coordinates[1] = F32(2.5);
    between.dmask = 0xa;
    amdgcn_value pair = amdgcn_build_sample(b, &between, sizeof between);
    amdgcn_build_export(b, COLOUR + 1, (amdgcn_value[]){ELEMENT(pair, 1), ELEMENT(pair, 0)}, 2, 0);
    run_with_image(AMDGCN_DIM_2D, (amdgcn_sampler_descriptor){.mag_filter = AMDGCN_FILTER_LINEAR});
    CHECK_FLOATS(COLOUR, 2, texel(column(lane) + 3, (row(lane) - 2) % SIZE, 0, 0, 2));
    CHECK_FLOATS(COLOUR + 1, 0, texel(column(lane), 2, 0, 0, 3) + 0.5f);
    CHECK_FLOATS(COLOUR + 1, 1, texel(column(lane), 2, 0, 0, 1) + 0.5f);
}

static void shadows(void)
{
    amdgcn_sample_args plain = begin_sample(AMDGCN_DIM_2D);
    plain.compare = F32(34.5);
    amdgcn_sample_args fixed = plain;
    fixed.compare = F32(4096 + 17.5);
    fixed.lod = F32(1);
    export_sample(COLOUR, plain);
    export_sample(COLOUR + 1, fixed);
    run_with_image(AMDGCN_DIM_2D, (amdgcn_sampler_descriptor){.compare = AMDGCN_COMPARE_FUNCTION_LESS});
    CHECK_FLOATS(COLOUR, 0, 34.5 < texel(column(lane), row(lane), 0, 0, 0));
    CHECK_FLOATS(COLOUR + 1, 0, 17.5 < texel(column(lane) / 2, row(lane) / 2, 0, 0, 0));
}

static void layers_loads_and_sizes(void)
{
    amdgcn_sample_args layered = begin_sample(AMDGCN_DIM_2D_ARRAY);
    layered.coordinates[2] = F32(2.75);
    export_sample(COLOUR, layered);
    amdgcn_value x = CAST(FPTOSI, OP2(FMUL, layered.coordinates[0], F32(SIZE)), AMDGCN_I32);
    amdgcn_image_args load = {.image = SLOT(IMAGE), .dimension = AMDGCN_DIM_2D_ARRAY,
                              .coordinates = {x, I32(5), I32(4)}, .level = I32(1)};
    export_vector(COLOUR + 1, amdgcn_build_image(b, &load, sizeof load));
    amdgcn_image_args query = {.op = AMDGCN_IMAGE_OP_GET_RESINFO, .image = SLOT(IMAGE),
                               .dimension = AMDGCN_DIM_2D_ARRAY, .level = I32(1)};
    export_vector(COLOUR + 2, amdgcn_build_image(b, &query, sizeof query));
    run_with_image(AMDGCN_DIM_2D_ARRAY, (amdgcn_sampler_descriptor){0});
    CHECK_FLOATS(COLOUR, 1, texel(column(lane), row(lane), 3, 0, 1));
    CHECK_FLOATS(COLOUR + 1, 3, texel(column(lane), 5, 4, 1, 3));
    for (uint32_t i = 0; i < 3; i++)
        CHECK_WORDS(COLOUR + 2, i, i < 2 ? SIZE / 2 : LAYERS);
}

// On the face +Z, s grows with x and t falls with y.
static void a_cube(void)
{
    amdgcn_sample_args args = begin_sample(AMDGCN_DIM_CUBE);
    amdgcn_value x = OP2(FSUB, args.coordinates[0], F32(0.5)), y = OP2(FSUB, F32(0.5), args.coordinates[1]);
    amdgcn_value projected = amdgcn_build_cube_coordinates(b, x, y, F32(0.5), AMDGCN_NONE);
    for (uint32_t i = 0; i < 3; i++)
        args.coordinates[i] = ELEMENT(projected, i);
    args.level_zero = true;
    export_sample(COLOUR, args);
    run_with_image(AMDGCN_DIM_CUBE, (amdgcn_sampler_descriptor){0});
    CHECK_FLOATS(COLOUR, 0, texel(column(lane), row(lane), 4, 0, 0));
    CHECK(listed("CUBE") == 4);
}

static void a_gather(void)
{
    amdgcn_sample_args args = begin_sample(AMDGCN_DIM_2D);
    for (uint32_t i = 0; i < 2; i++)
        args.coordinates[i] = OP2(FADD, args.coordinates[i], F32(0.5f / SIZE));
    args.gather = args.level_zero = true;
    args.dmask = 4;
    export_sample(COLOUR, args);
    if (!IS_EVERGREEN_OR_LATER) {
        check_unsupported("gather4");
        return;
    }
    run_with_image(AMDGCN_DIM_2D, (amdgcn_sampler_descriptor){0});
    for (uint32_t i = 0; i < 4; i++)
        CHECK_FLOATS(COLOUR, i, texel(column(lane) + (i == 1 || i == 2), row(lane) + (i < 2), 0, 0, 2));
}

const struct test_case cases[] = {
    CASE(smooth_and_flat_inputs),
    CASE(killed_pixels_export_nothing),
    CASE(every_way_to_choose_a_level),
    CASE(offsets_texel_coordinates_and_a_filter),
    CASE(shadows),
    CASE(layers_loads_and_sizes),
    CASE(a_cube),
    CASE(a_gather),
    {0},
};
