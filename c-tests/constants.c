// Constant buffers behind a descriptor table, and constant data in the shader.

#include "harness.h"

enum { BUFFERS = 3, DWORDS = 2048, SLOTS = 6 };

static uint32_t constants[BUFFERS][DWORDS], table[BUFFERS][4];
static uint32_t found[MAX_LANES][SLOTS], expected[MAX_LANES][SLOTS];

struct shader {
    struct compute compute;
    amdgcn_value table, uniform;
};

// s[0:1] is RADV's pointer to its rings, s2 the table, s3 a number, and s[4:7] the output.
static struct shader begin_shader(void)
{
    memset(found, 0, sizeof found);
    memset(expected, 0, sizeof expected);
    amdgcn_layout *layout = amdgcn_layout_create(chip, AMDGCN_STAGE_CS, NULL);
    amdgcn_layout_add(layout, "rings", AMDGCN_SGPR_KIND_POINTER, NULL);
    amdgcn_layout_add(layout, "output", AMDGCN_SGPR_KIND_BUFFER, NULL);
    amdgcn_layout_add(layout, "table", AMDGCN_SGPR_KIND_POINTER32, NULL);
    amdgcn_layout_add(layout, "uniform", AMDGCN_SGPR_KIND_INT, NULL);

    struct shader shader;
    amdgcn_set_abi(b, AMDGCN_ABI_MESA3D);
    amdgcn_begin_function(b, "main", AMDGCN_STAGE_CS, wave_size);
    amdgcn_add_layout_args(b, layout);
    shader.table = amdgcn_sgpr_arg(b, amdgcn_layout_find(layout, "table"));
    shader.uniform = amdgcn_sgpr_arg(b, amdgcn_layout_find(layout, "uniform"));
    shader.compute.output = amdgcn_sgpr_arg(b, amdgcn_layout_find(layout, "output"));
    shader.compute.id = amdgcn_add_arg(b, AMDGCN_I32, AMDGCN_ARG_VGPR);
    amdgcn_layout_destroy(layout);
    return shader;
}

static void run_shader(uint32_t uniform)
{
    for (uint32_t i = 0; i < BUFFERS; i++) {
        for (uint32_t dword = 0; dword < DWORDS; dword++)
            constants[i][dword] = 10000 * (i + 1) + dword;
        map_buffer(constants[i], sizeof constants[i], table[i]);
    }
    uint32_t sgprs[8];
    map_pointer(table, sizeof table, &sgprs[0]);
    sgprs[2] = sgprs[0];
    sgprs[3] = uniform;
    map_buffer(found, sizeof found, &sgprs[4]);

    amdgcn_set_attribute(b, AMDGCN_ATTRIBUTE_ADDRESS_HIGH_BITS, sgprs[1]);
    amdgcn_build_return(b, NULL, 0);
    compile_and_load(AMDGCN_SIM_STAGE_GENERAL);
    add_wave(all_lanes(), sgprs, COUNT(sgprs), 0);
    run();
}

static amdgcn_value load(struct shader shader, amdgcn_type type, amdgcn_value buffer, amdgcn_value dword)
{
    amdgcn_value descriptor = amdgcn_build_load_entry(b, V4I32, shader.table, buffer);
    return amdgcn_build_load_const(b, type, descriptor, OP2(SHL, dword, I32(2)));
}

static size_t listed(const char *mnemonic)
{
    size_t count = 0;
    for (const char *at = amdgcn_result_listing(result); (at = strstr(at, mnemonic)); at++)
        count++;
    return count;
}

static void uniform_neighbours_are_one_scalar_load(void)
{
    struct shader shader = begin_shader();
    amdgcn_value dwords[4];
    for (uint32_t i = 0; i < 4; i++)
        dwords[i] = load(shader, AMDGCN_I32, I32(1), I32(8 + i));
    store_slot(shader.compute, amdgcn_build_vector(b, dwords, 4), 0, SLOTS);
    run_shader(0);
    for (uint32_t i = 0; i < 4 * wave_size; i++)
        expected[i / 4][i % 4] = 20008 + i % 4;
    CHECK_SAME(found, expected);
    CHECK(listed("buffer_load") == 1 && listed("s_buffer_load_dwordx4") + listed("s_buffer_load_b128") == 1);
}

static void far_and_variable_offsets(void)
{
    struct shader shader = begin_shader();
    amdgcn_value values[] = {
        load(shader, AMDGCN_I32, I32(0), I32(255)),
        load(shader, AMDGCN_I32, I32(0), I32(DWORDS - 1)),
        load(shader, AMDGCN_I32, shader.uniform, OP2(ADD, shader.uniform, I32(300))),
        load(shader, AMDGCN_I32, I32(1), I32(DWORDS)),
    };
    for (uint32_t i = 0; i < COUNT(values); i++)
        store_slot(shader.compute, OP2(ADD, values[i], I32(1)), i, SLOTS);
    run_shader(2);
    for (uint32_t lane = 0; lane < wave_size; lane++)
        memcpy(expected[lane], (uint32_t[SLOTS]){10256, 10000 + DWORDS, 30303, 1}, sizeof expected[lane]);
    CHECK_SAME(found, expected);
}

static void each_lane_has_its_own_offset(void)
{
    struct shader shader = begin_shader();
    amdgcn_value dword = OP2(ADD, OP2(MUL, shader.compute.id, I32(4)), I32(1500));
    store_slot(shader.compute, load(shader, V4I32, I32(2), dword), 0, SLOTS);
    run_shader(0);
    for (uint32_t i = 0; i < 4 * wave_size; i++)
        expected[i / 4][i % 4] = 31500 + i;
    CHECK_SAME(found, expected);
}

static void each_lane_has_its_own_buffer(void)
{
    struct shader shader = begin_shader();
    amdgcn_value id = shader.compute.id;
    store_slot(shader.compute, load(shader, AMDGCN_I32, OP2(UREM, id, I32(BUFFERS)), id), 0, SLOTS);
    run_shader(0);
    for (uint32_t lane = 0; lane < wave_size; lane++)
        expected[lane][0] = 10000 * (lane % BUFFERS + 1) + lane;
    CHECK_SAME(found, expected);
}

static void a_promised_uniform_index_gives_scalar_loads(void)
{
    struct shader shader = begin_shader();
    amdgcn_value zero = amdgcn_build_readfirstlane(b, OP2(LSHR, shader.compute.id, I32(6)));
    store_slot(shader.compute, load(shader, AMDGCN_I32, zero, OP2(ADD, zero, I32(7))), 0, SLOTS);
    run_shader(0);
    for (uint32_t lane = 0; lane < wave_size; lane++)
        expected[lane][0] = 10007;
    CHECK_SAME(found, expected);
    CHECK(listed("buffer_load") == 1 && listed("s_buffer_load") == 1);
}

static void s0_is_the_ring_pointer(void)
{
    struct shader shader = begin_shader();
    shader.table = amdgcn_sgpr_arg(b, 0);
    store_slot(shader.compute, load(shader, AMDGCN_I32, I32(2), I32(3)), 0, SLOTS);
    run_shader(0);
    for (uint32_t lane = 0; lane < wave_size; lane++)
        expected[lane][0] = 30003;
    CHECK_SAME(found, expected);
}

static void data_that_follows_the_code(void)
{
    static const uint32_t primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};
    struct shader shader = begin_shader();
    amdgcn_value data = amdgcn_add_data(b, AMDGCN_PTR_CONSTANT, primes, sizeof primes, 4);
    amdgcn_value indices[] = {shader.uniform, OP2(AND, shader.compute.id, I32(7))};
    for (uint32_t i = 0; i < COUNT(indices); i++)
        store_slot(shader.compute, amdgcn_build_load_entry(b, AMDGCN_I32, data, indices[i]), i, SLOTS);
    run_shader(5);
    for (uint32_t lane = 0; lane < wave_size; lane++) {
        expected[lane][0] = primes[5];
        expected[lane][1] = primes[lane % 8];
    }
    CHECK_SAME(found, expected);
}

const struct test_case cases[] = {
    CASE(uniform_neighbours_are_one_scalar_load),
    CASE(far_and_variable_offsets),
    CASE(each_lane_has_its_own_offset),
    CASE(each_lane_has_its_own_buffer),
    CASE(a_promised_uniform_index_gives_scalar_loads),
    CASE(s0_is_the_ring_pointer),
    CASE(data_that_follows_the_code),
    {0},
};
