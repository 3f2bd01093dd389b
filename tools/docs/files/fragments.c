// The manual's fragments of C, each with what it takes for granted.

#include <amdgcn-sim.h>
#include <amdgcn.h>
#include <assert.h>
#include <stdio.h>
#include <string.h>

static const amdgcn_chip *chip;
static amdgcn_builder *b;
static amdgcn_error error;

static void begin(const char *name, amdgcn_stage stage)
{
    chip = amdgcn_chip_find(name, NULL);
    b = amdgcn_builder_create(chip, NULL);
    amdgcn_begin_function(b, "main", stage, 64);
}

// Returns `value` unless it is AMDGCN_NONE, and compiles.
static amdgcn_result *finish(amdgcn_value value)
{
    amdgcn_build_return(b, &value, value != AMDGCN_NONE);
    amdgcn_compiler *compiler = amdgcn_compiler_create(chip, NULL);
    amdgcn_compiler_set_option(compiler, AMDGCN_OPTION_LISTING, true, NULL);
    amdgcn_result *result = amdgcn_compile(compiler, b, &error);
    if (!result)
        puts(error.message);
    return result;
}

static void finish_with(amdgcn_value value, const char *instruction)
{
    amdgcn_result *result = finish(value);
    assert(result && strstr(amdgcn_result_listing(result), instruction));
}

static void errors(void)
{
    begin("gfx1030", AMDGCN_STAGE_CS);
    amdgcn_value id = amdgcn_add_arg(b, AMDGCN_I32, AMDGCN_ARG_VGPR);
    assert(!finish(amdgcn_build_op2(b, AMDGCN_OP_MUL, id, amdgcn_const_f32(b, 1))));
    begin("gfx1100", AMDGCN_STAGE_VS);
    assert(!finish(AMDGCN_NONE));
}

static void sample(void)
{
    begin("gfx1030", AMDGCN_STAGE_VS);
    amdgcn_value image = amdgcn_add_arg(b, AMDGCN_VECTOR(AMDGCN_I32, 8), AMDGCN_ARG_SGPR);
    amdgcn_value sampler = amdgcn_add_arg(b, AMDGCN_VECTOR(AMDGCN_I32, 4), AMDGCN_ARG_SGPR);
    amdgcn_value u = amdgcn_add_arg(b, AMDGCN_F32, AMDGCN_ARG_VGPR), v = u, depth = u, lod = u;
    amdgcn_sample_args shadow = {
        .dimension = AMDGCN_DIM_2D, .image = image, .sampler = sampler,
        .coordinates = {u, v}, .compare = depth, .lod = lod, .dmask = 1,
    };
    amdgcn_value lit = amdgcn_build_sample(b, &shadow, sizeof shadow);
    finish_with(lit, "image_sample_c_l ");
}

static void matrices(void)
{
    begin("gfx1100", AMDGCN_STAGE_CS);
    amdgcn_value left = amdgcn_add_arg(b, AMDGCN_PTR_GLOBAL, AMDGCN_ARG_SGPR), right = left, out = left;
    amdgcn_value x = amdgcn_build_matrix_load(b, AMDGCN_MATRIX_LEFT, AMDGCN_F16, left, 16, 1);
    amdgcn_value y = amdgcn_build_matrix_load(b, AMDGCN_MATRIX_RIGHT, AMDGCN_F16, right, 16, 1);
    amdgcn_value zero = amdgcn_const_bits(b, amdgcn_matrix_type(b, AMDGCN_MATRIX_SUM, AMDGCN_F32), 0);
    amdgcn_build_matrix_store(b, out, amdgcn_build_matrix_multiply_add(b, x, y, zero, 0), 16, 1);
    finish_with(AMDGCN_NONE, "v_wmma_f32_16x16x16_f16");
}

static void layouts(void)
{
    begin("gfx1030", AMDGCN_STAGE_PS);
    amdgcn_layout *layout = amdgcn_layout_create(chip, AMDGCN_STAGE_PS, NULL);
    int32_t table = amdgcn_layout_add(layout, "table", AMDGCN_SGPR_KIND_POINTER, &error);
    int32_t prim_mask = amdgcn_layout_add(layout, "prim_mask", AMDGCN_SGPR_KIND_SYSTEM, &error);
    amdgcn_add_layout_args(b, layout);
    amdgcn_value pointer = amdgcn_sgpr_arg(b, table);
    assert(prim_mask > table);
    finish_with(amdgcn_build_load_entry(b, AMDGCN_F32, pointer, amdgcn_const_i32(b, 0)), "s_load_dword");
}

static void emulator(void)
{
    begin("gfx1030", AMDGCN_STAGE_CS);
    amdgcn_value buffer = amdgcn_add_arg(b, AMDGCN_VECTOR(AMDGCN_I32, 4), AMDGCN_ARG_SGPR);
    amdgcn_value id = amdgcn_add_arg(b, AMDGCN_I32, AMDGCN_ARG_VGPR);
    amdgcn_build_buffer_store(b, buffer, id, id, AMDGCN_NONE, AMDGCN_NONE, false, 0);
    amdgcn_result *result = finish(AMDGCN_NONE);
    amdgcn_config compiled;
    amdgcn_result_get_config(result, 0, &compiled, sizeof compiled, NULL);
    size_t code_size;
    const void *code = amdgcn_result_code(result, &code_size);
    uint32_t rsrc1 = compiled.rsrc1, vertices[3] = {0}, vertex_ids[3] = {0, 1, 2}, descriptor[4];
    const amdgcn_buffer_descriptor words = {.address = 0x20000, .records = 3, .stride = 4};
    amdgcn_buffer_encode(chip, &words, sizeof words, descriptor, NULL);
    amdgcn_sim *sim = amdgcn_sim_create("gfx1030");
    amdgcn_sim_config config = {.size = sizeof config, .wave_size = 64, .rsrc1 = rsrc1};
    amdgcn_sim_load_code(sim, 0x10000, code, code_size, &config);
    amdgcn_sim_map(sim, 0x20000, vertices, sizeof vertices);
    amdgcn_sim_add_wave(sim, 0x7);
    amdgcn_sim_set_sgprs(sim, 0, 0, descriptor, 4);
    amdgcn_sim_set_vgpr(sim, 0, 0, vertex_ids, 3);
    if (amdgcn_sim_run(sim) != AMDGCN_SIM_OK)
        puts(amdgcn_sim_get_error(sim));
    amdgcn_sim_destroy(sim);
    assert(!memcmp(vertices, vertex_ids, sizeof vertices));
}

int main(void)
{
    errors();
    sample();
    matrices();
    layouts();
    emulator();
}
