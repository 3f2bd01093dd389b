// Pixel shaders on an 8 by 8 screen, over a texture whose texels say where they are.

#include "harness.h"

enum { SIZE = 8, LEVELS = 3, LAYERS = 12 };
enum { SGPR_IMAGE = 0, SGPR_SAMPLER = 8, SGPR_PRIM_MASK = 12 };
enum { PERSP_SAMPLE_ENA = 1 << 0, PERSP_CENTER_ENA = 1 << 1 };

struct color {
    float channel[4];
};

static struct {
    amdgcn_value prim_mask, u, v;
    amdgcn_sample_args sample;
    amdgcn_image_descriptor image;
    amdgcn_sampler_descriptor sampler;
    // The pixels that the primitive covers, and those that the shader keeps.
    uint64_t covered, kept;
} draw;

// Lanes go by quads.
static uint32_t x_of(uint32_t lane)
{
    return lane / 4 % 4 * 2 + lane % 2;
}

static uint32_t y_of(uint32_t lane)
{
    return lane / 16 * 2 + lane / 2 % 2;
}

static struct color texel(float x, float y, uint32_t layer, uint32_t level)
{
    return (struct color){{x / SIZE, y / SIZE, layer, level}};
}

// u and v run from 0 to 1 across the screen, and are the first two coordinates.
static void begin_shader(amdgcn_dim dimension)
{
    memset(&draw, 0, sizeof draw);
    amdgcn_begin_function(b, "main", AMDGCN_STAGE_PS, wave_size);
    draw.sample.image = amdgcn_add_arg(b, AMDGCN_VECTOR(AMDGCN_I32, 8), AMDGCN_ARG_SGPR);
    draw.sample.sampler = amdgcn_add_arg(b, V4I32, AMDGCN_ARG_SGPR);
    draw.prim_mask = amdgcn_add_arg(b, AMDGCN_I32, AMDGCN_ARG_SGPR);
    amdgcn_add_arg(b, V2I32, AMDGCN_ARG_VGPR);
    amdgcn_value center = amdgcn_add_arg(b, V2I32, AMDGCN_ARG_VGPR);
    draw.sample.coordinates[0] = draw.u = amdgcn_build_fs_interp(b, 0, 0, draw.prim_mask, center);
    draw.sample.coordinates[1] = draw.v = amdgcn_build_fs_interp(b, 0, 1, draw.prim_mask, center);
    draw.sample.dimension = dimension;

    draw.image = (amdgcn_image_descriptor){.dimension = dimension, .data_format = AMDGCN_DFMT_32_32_32_32,
                                           .number_format = AMDGCN_NFMT_FLOAT, .width = SIZE, .height = SIZE,
                                           .last_level = LEVELS - 1,
                                           .last_layer = dimension == AMDGCN_DIM_2D ? 0 : LAYERS - 1};
    draw.sampler = (amdgcn_sampler_descriptor){.mip_filter = AMDGCN_MIP_FILTER_NEAREST, .max_lod = 15};
    // Some quads are partly covered, so derivatives need their helper lanes.
    draw.covered = all_lanes() & 0xffff1248ff7bde9f;
    draw.kept = draw.covered;
}

static amdgcn_value sample(void)
{
    return amdgcn_build_sample(b, &draw.sample, sizeof draw.sample);
}

static void bind_texture(uint32_t *sgprs)
{
    map_image(draw.image, &sgprs[SGPR_IMAGE]);
    CHECK_OK(amdgcn_sampler_encode(chip, &draw.sampler, sizeof draw.sampler, &sgprs[SGPR_SAMPLER], &error));
    for (uint32_t level = 0, size = SIZE; level < LEVELS; level++, size /= 2)
        for (uint32_t i = 0; i < size * size * (draw.image.last_layer + 1); i++) {
            uint32_t x = i % size, y = i / size % size, layer = i / size / size;
            *(struct color *)texel_at(&sgprs[SGPR_IMAGE], x, y, layer, level, 0) = texel(x, y, layer, level);
        }
}

static const amdgcn_sim_export *rasterize(void)
{
    amdgcn_build_return(b, NULL, 0);
    compile();
    size_t size;
    const void *code = amdgcn_result_code(result, &size);
    load_code(code, size, config.discards ? AMDGCN_SIM_STAGE_PIXEL_DISCARDING : AMDGCN_SIM_STAGE_PIXEL);
    CHECK(config.ps_input_ena & PERSP_CENTER_ENA);

    uint32_t sgprs[SGPR_PRIM_MASK + 1] = {0}, i[MAX_LANES], j[MAX_LANES];
    bind_texture(sgprs);
    add_wave(draw.covered, sgprs, COUNT(sgprs), 0);
    for (uint32_t lane = 0; lane < wave_size; lane++) {
        i[lane] = bits_of((x_of(lane) + 0.5f) / SIZE);
        j[lane] = bits_of((y_of(lane) + 0.5f) / SIZE);
    }
    uint32_t center = config.ps_input_addr & PERSP_SAMPLE_ENA ? 2 : 0;
    amdgcn_sim_set_vgpr(gpu, 0, center, i, wave_size);
    amdgcn_sim_set_vgpr(gpu, 0, center + 1, j, wave_size);
    amdgcn_sim_set_attribute(gpu, 0, 0, 0, 0, 1, 0);
    amdgcn_sim_set_attribute(gpu, 0, 0, 1, 0, 0, 1);
    amdgcn_sim_set_attribute(gpu, 0, 5, 2, 42, 43, 44);
    run();

    const amdgcn_sim_export *export = exported(AMDGCN_TARGET_MRT0);
    CHECK_THAT(export->lanes == draw.kept, "the pixels are %#llx", (unsigned long long)export->lanes);
    return export;
}

// Exports up to four channels, and compares them with what `expect` gives for each pixel.
static void check_color(amdgcn_value color, struct color (*expect)(uint32_t x, uint32_t y))
{
    amdgcn_value channels[4];
    uint32_t lanes = AMDGCN_TYPE_LANES(amdgcn_type_of(b, color)), count = lanes ? lanes : 1;
    for (uint32_t i = 0; i < count; i++)
        channels[i] = ELEMENT(color, i);
    amdgcn_build_export(b, AMDGCN_TARGET_MRT0, channels, count, AMDGCN_EXPORT_DONE | AMDGCN_EXPORT_VALID_MASK);
    const amdgcn_sim_export *export = rasterize();
    CHECK(export->enabled == (1u << count) - 1);
    for (uint32_t lane = 0; lane < wave_size; lane++)
        for (uint32_t i = 0; i < count && draw.kept >> lane & 1; i++) {
            float found = float_of(channel_of(export, i, lane)), expected = expect(x_of(lane), y_of(lane)).channel[i];
            CHECK_THAT(found == expected, "channel %u of lane %u is %g, but should be %g", i, lane, found, expected);
        }
}

static void scale_coordinates(float factor)
{
    draw.sample.coordinates[0] = OP2(FMUL, draw.u, F32(factor));
    draw.sample.coordinates[1] = OP2(FMUL, draw.v, F32(factor));
}

static amdgcn_value column(void)
{
    return OP1(FLOOR, OP2(FMUL, draw.u, F32(SIZE)));
}

static struct color level_0(uint32_t x, uint32_t y)
{
    return texel(x, y, 0, 0);
}

static struct color level_1(uint32_t x, uint32_t y)
{
    return texel(x / 2, y / 2, 0, 1);
}

static struct color level_2(uint32_t x, uint32_t y)
{
    return texel(x / 4, y / 4, 0, 2);
}

static void textured(void)
{
    begin_shader(AMDGCN_DIM_2D);
    check_color(sample(), level_0);
}

static struct color repeated_level_1(uint32_t x, uint32_t y)
{
    return texel(x % 4, y % 4, 0, 1);
}

static void the_level_comes_from_the_neighbours(void)
{
    begin_shader(AMDGCN_DIM_2D);
    scale_coordinates(2);
    check_color(sample(), repeated_level_1);
}

static void level_by_bias(void)
{
    begin_shader(AMDGCN_DIM_2D);
    draw.sample.bias = F32(1);
    check_color(sample(), level_1);
}

static void level_by_lod(void)
{
    begin_shader(AMDGCN_DIM_2D);
    draw.sample.lod = F32(2);
    check_color(sample(), level_2);
}

static void level_by_clamp(void)
{
    begin_shader(AMDGCN_DIM_2D);
    draw.sample.min_lod = F32(1);
    check_color(sample(), level_1);
}

static void level_by_derivatives(void)
{
    begin_shader(AMDGCN_DIM_2D);
    draw.sample.ddx[0] = draw.sample.ddy[1] = F32(4.0f / SIZE);
    draw.sample.ddx[1] = draw.sample.ddy[0] = F32(0);
    check_color(sample(), level_2);
}

static struct color shifted(uint32_t x, uint32_t y)
{
    return (struct color){{level_0(x, (y + SIZE - 1) % SIZE).channel[1], 0}};
}

static void offset_and_some_channels(void)
{
    begin_shader(AMDGCN_DIM_2D);
    draw.sample.level_zero = true;
    draw.sample.offset = I32(2 | (-1 & 0x3f) << 8);
    draw.sample.dmask = 0xa;
    check_color(sample(), shifted);
}

static struct color halfway_to_the_left(uint32_t x, uint32_t y)
{
    return texel(x ? x - 0.5f : 0, y, 0, 0);
}

static void linear_filter(void)
{
    begin_shader(AMDGCN_DIM_2D);
    draw.sampler.mag_filter = draw.sampler.min_filter = AMDGCN_FILTER_LINEAR;
    draw.sampler.address_mode[0] = AMDGCN_ADDRESS_MODE_CLAMP_TO_EDGE;
    draw.sample.coordinates[0] = OP2(FSUB, draw.u, F32(0.5f / SIZE));
    check_color(sample(), halfway_to_the_left);
}

static struct color columns_around(uint32_t x, uint32_t y)
{
    float left = level_0(x, y).channel[0], right = level_0((x + 1) % SIZE, y).channel[0];
    return (struct color){{left, right, right, left}};
}

static void gather(void)
{
    begin_shader(AMDGCN_DIM_2D);
    draw.sample.gather = draw.sample.level_zero = true;
    draw.sample.coordinates[0] = OP2(FADD, draw.u, F32(0.5f / SIZE));
    check_color(sample(), columns_around);
}

static struct color right_of_the_diagonal(uint32_t x, uint32_t y)
{
    return (struct color){{x > y}};
}

static void shadow(void)
{
    begin_shader(AMDGCN_DIM_2D);
    draw.sampler.compare = AMDGCN_COMPARE_FUNCTION_LESS;
    draw.sample.compare = draw.v;
    draw.sample.dmask = 1;
    check_color(sample(), right_of_the_diagonal);
}

static struct color layer_by_column(uint32_t x, uint32_t y)
{
    return texel(x, y, x + 2, 0);
}

static void array(void)
{
    begin_shader(AMDGCN_DIM_2D_ARRAY);
    draw.sample.coordinates[2] = OP2(FADD, column(), F32(2));
    check_color(sample(), layer_by_column);
}

// Each column looks at a face, and hits the texel (5, 1) there; the last two look at the second cube.
static struct color face_by_column(uint32_t x, uint32_t y)
{
    (void)y;
    return texel(5, 1, x, 0);
}

static void cube(void)
{
    const float s = 2 * 0.375f, t = 2 * -0.625f;
    const float directions[6][3] = {{2, -t, -s}, {-2, -t, s}, {s, 2, t}, {s, -2, -t}, {s, -t, 2}, {-s, -t, -2}};
    begin_shader(AMDGCN_DIM_CUBE);
    amdgcn_value x = column(), direction[3] = {F32(0), F32(0), F32(0)};
    for (uint32_t i = 0; i < SIZE; i++)
        for (uint32_t axis = 0; axis < 3; axis++)
            direction[axis] = OP3(SELECT, FCMP(OEQ, x, F32(i)), F32(directions[i % 6][axis]), direction[axis]);
    amdgcn_value layer = CAST(UITOFP, FCMP(OGE, x, F32(6)), AMDGCN_F32);
    amdgcn_value projected = amdgcn_build_cube_coordinates(b, direction[0], direction[1], direction[2], layer);
    for (uint32_t i = 0; i < 3; i++)
        draw.sample.coordinates[i] = ELEMENT(projected, i);
    draw.sample.level_zero = true;
    check_color(sample(), face_by_column);
}

static void half_coordinates_and_channels(void)
{
    if (!chip_info.has_d16)
        return;
    begin_shader(AMDGCN_DIM_2D);
    for (uint32_t i = 0; i < 2 && chip_info.has_a16; i++)
        draw.sample.coordinates[i] = CAST(FPTRUNC, draw.sample.coordinates[i], AMDGCN_F16);
    draw.sample.channel_type = AMDGCN_F16;
    check_color(CAST(FPEXT, sample(), V4F32), level_0);
}

static void no_texture_fault(void)
{
    begin_shader(AMDGCN_DIM_2D);
    draw.sample.tfe = true;
    amdgcn_value both = sample(), is_resident = ICMP(EQ, ELEMENT(both, 1), I32(0));
    check_color(OP3(SELECT, is_resident, ELEMENT(both, 0), amdgcn_const_float(b, V4F32, -1)), level_0);
}

static struct color clamped_and_unclamped(uint32_t x, uint32_t y)
{
    (void)x, (void)y;
    return (struct color){{LEVELS - 1, 4}};
}

static void level_query(void)
{
    begin_shader(AMDGCN_DIM_2D);
    scale_coordinates(16);
    const amdgcn_image_args query = {.op = AMDGCN_IMAGE_OP_GET_LOD, .dimension = AMDGCN_DIM_2D,
                                     .image = draw.sample.image, .sampler = draw.sample.sampler,
                                     .coordinates = {draw.sample.coordinates[0], draw.sample.coordinates[1]}};
    check_color(amdgcn_build_image(b, &query, sizeof query), clamped_and_unclamped);
}

// Of (x + 0.5) * (y + 0.5).
static struct color slopes(uint32_t x, uint32_t y)
{
    return (struct color){{(y & ~1u) + 0.5f, (x & ~1u) + 0.5f, y + 0.5f, x + 0.5f}};
}

static void derivatives(void)
{
    begin_shader(AMDGCN_DIM_2D);
    const amdgcn_derivative kinds[4] = {AMDGCN_DERIVATIVE_COARSE_X, AMDGCN_DERIVATIVE_COARSE_Y,
                                        AMDGCN_DERIVATIVE_FINE_X, AMDGCN_DERIVATIVE_FINE_Y};
    amdgcn_value product = OP2(FMUL, OP2(FMUL, draw.u, draw.v), F32(SIZE * SIZE)), channels[4];
    for (uint32_t i = 0; i < 4; i++)
        channels[i] = amdgcn_build_derivative(b, kinds[i], product);
    check_color(amdgcn_build_vector(b, channels, 4), slopes);
}

static amdgcn_value is_not_column_3(void)
{
    for (uint32_t lane = 0; lane < wave_size; lane++)
        draw.kept &= ~((uint64_t)(x_of(lane) == 3) << lane);
    return FCMP(UNE, column(), F32(3));
}

static void kill(void)
{
    begin_shader(AMDGCN_DIM_2D);
    amdgcn_value color = sample();
    amdgcn_build_kill_unless(b, is_not_column_3());
    check_color(color, level_0);
    CHECK(config.discards);
}

static void demoted_pixels_still_serve_derivatives(void)
{
    begin_shader(AMDGCN_DIM_2D);
    amdgcn_build_demote_unless(b, is_not_column_3());
    scale_coordinates(2);
    check_color(sample(), repeated_level_1);
}

static void flat_input_and_compressed_export(void)
{
    begin_shader(AMDGCN_DIM_2D);
    amdgcn_value flat = amdgcn_build_fs_constant(b, 5, 2, draw.prim_mask);
    amdgcn_value x = CAST(FPTOUI, column(), AMDGCN_I32);
    amdgcn_value pairs[2] = {OP2(PACK_F16, flat, F32(-2)), OP2(PACK_U16, x, I32(1 << 20))};
    amdgcn_build_export(b, AMDGCN_TARGET_MRT0, pairs, 2,
                        AMDGCN_EXPORT_COMPRESSED | AMDGCN_EXPORT_DONE | AMDGCN_EXPORT_VALID_MASK);
    const amdgcn_sim_export *export = rasterize();
    // From gfx11 on the format of the target says that the two words are pairs.
    CHECK(chip_info.generation >= 110 ? export->enabled == 0x3 : export->compressed && export->enabled == 0xf);
    for (uint32_t lane = 0; lane < wave_size; lane++)
        if (draw.kept >> lane & 1) {
            CHECK(channel_of(export, 0, lane) == 0xc0005140);
            CHECK(channel_of(export, 1, lane) == (0xffff0000 | x_of(lane)));
        }
}

const struct test_case cases[] = {
    CASE(textured),
    CASE(the_level_comes_from_the_neighbours),
    CASE(level_by_bias),
    CASE(level_by_lod),
    CASE(level_by_clamp),
    CASE(level_by_derivatives),
    CASE(offset_and_some_channels),
    CASE(linear_filter),
    CASE(gather),
    CASE(shadow),
    CASE(array),
    CASE(cube),
    CASE(half_coordinates_and_channels),
    CASE(no_texture_fault),
    CASE(level_query),
    CASE(derivatives),
    CASE(kill),
    CASE(demoted_pixels_still_serve_derivatives),
    CASE(flat_input_and_compressed_export),
    {0},
};
