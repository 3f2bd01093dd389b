// Buffers, global memory, LDS and scratch, and the relocations that go with the last two.

#include "harness.h"

enum { SLOTS = 4, WAVES = 2 };

static uint32_t found[WAVES * MAX_LANES][SLOTS], expected[WAVES * MAX_LANES][SLOTS];

static struct compute begin_shader(void)
{
    memset(found, 0, sizeof found);
    memset(expected, 0, sizeof expected);
    return begin_compute();
}

static void formatted_loads(void)
{
    uint8_t colors[MAX_LANES][4];
    uint32_t descriptor[4];
    encode_buffer((amdgcn_buffer_descriptor){.address = map(colors, sizeof colors), .records = wave_size - 1,
                                             .stride = 4, .data_format = AMDGCN_DFMT_8_8_8_8,
                                             .number_format = AMDGCN_NFMT_USCALED},
                  descriptor);
    struct compute shader = begin_shader();
    amdgcn_value buffer = amdgcn_build_load_const(b, V4I32, shader.input, I32(0));
    amdgcn_value scaled = amdgcn_build_buffer_load(b, V2F32, buffer, shader.id, AMDGCN_NONE, AMDGCN_NONE, true, 0);
    store_slot(shader, scaled, 0, SLOTS);
    store_slot(shader, amdgcn_build_tbuffer_load(b, V2I32, buffer, shader.id, I32(2), AMDGCN_NONE, AMDGCN_DFMT_8_8,
                                                 AMDGCN_NFMT_SINT, AMDGCN_CACHE_GLC | AMDGCN_CACHE_DLC),
               2, SLOTS);
    // The last lane is out of bounds, and gets zeros.
    for (uint32_t lane = 0; lane < wave_size; lane++) {
        memcpy(colors[lane], (uint8_t[4]){lane, 200, 253, lane + 1}, 4);
        if (lane < wave_size - 1)
            memcpy(expected[lane], (uint32_t[SLOTS]){bits_of(lane), bits_of(200), -3, lane + 1}, sizeof expected[lane]);
    }
    run_compute(all_lanes(), descriptor, sizeof descriptor, found, sizeof found);
    CHECK_SAME(found, expected);
}

static void a_formatted_store(void)
{
    uint32_t descriptor[4];
    struct compute shader = begin_shader();
    encode_buffer((amdgcn_buffer_descriptor){.address = map(found, sizeof found), .records = wave_size,
                                             .stride = sizeof *found, .data_format = AMDGCN_DFMT_16_16,
                                             .number_format = AMDGCN_NFMT_SINT},
                  descriptor);
    amdgcn_value buffer = amdgcn_build_load_const(b, V4I32, shader.input, I32(0));
    amdgcn_value data = amdgcn_build_vector(b, (amdgcn_value[]){shader.id, I32(-2)}, 2);
    amdgcn_build_buffer_store(b, buffer, data, shader.id, I32(8), AMDGCN_NONE, true, AMDGCN_CACHE_SLC);
    run_compute(all_lanes(), descriptor, sizeof descriptor, NULL, 0);
    for (uint32_t lane = 0; lane < wave_size; lane++)
        expected[lane][2] = 0xfffe0000 | lane;
    CHECK_SAME(found, expected);
}

// The input ends with the last vector, so a load that is widened to four dwords would be a stray access.
static void global_memory(void)
{
    uint32_t inputs[MAX_LANES][3], pointers[4];
    struct compute shader = begin_shader();
    map_pointer(inputs, wave_size * sizeof *inputs, &pointers[0]);
    map_pointer(found, sizeof found, &pointers[2]);
    amdgcn_value words = amdgcn_build_load_const(b, V4I32, shader.input, I32(0));
    amdgcn_value addresses = CAST(BITCAST, words, AMDGCN_VECTOR(AMDGCN_I64, 2));
    amdgcn_value from = CAST(INTTOPTR, ELEMENT(addresses, 0), AMDGCN_PTR_GLOBAL);
    amdgcn_value to = CAST(INTTOPTR, ELEMENT(addresses, 1), AMDGCN_PTR_GLOBAL);
    amdgcn_value own = amdgcn_build_gep(b, amdgcn_array_type(b, AMDGCN_I32, 3), from, shader.id);
    amdgcn_value triple = amdgcn_build_load(b, AMDGCN_VECTOR(AMDGCN_I32, 3), own, 0, AMDGCN_FLAG_NONTEMPORAL);
    amdgcn_value shared = amdgcn_build_atomic_load(b, AMDGCN_I32, from, AMDGCN_ORDERING_ACQUIRE, AMDGCN_SCOPE_DEVICE);
    to = amdgcn_build_gep(b, V4I32, to, shader.id);
    amdgcn_build_store(b, to, triple, 16, 0);
    amdgcn_build_fence(b, AMDGCN_ORDERING_RELEASE, AMDGCN_SCOPE_DEVICE);
    amdgcn_build_atomic_store(b, amdgcn_build_gep(b, AMDGCN_I8, to, I32(13)), CAST(TRUNC, shared, AMDGCN_I8),
                              AMDGCN_ORDERING_RELAXED, AMDGCN_SCOPE_DEVICE);
    for (uint32_t lane = 0; lane < wave_size; lane++) {
        for (uint32_t i = 0; i < 3; i++)
            expected[lane][i] = inputs[lane][i] = 0x199 + 3 * lane + i;
        expected[lane][3] = 0x9900;
    }
    run_compute(all_lanes(), pointers, sizeof pointers, NULL, 0);
    CHECK_SAME(found, expected);
}

// Two waves turn an array in LDS round.
static void build_reversal(struct compute shader, amdgcn_value lds, void (*barrier)(amdgcn_builder *))
{
    amdgcn_set_group_size(b, WAVES * wave_size, 1, 1);
    amdgcn_build_store(b, amdgcn_build_gep(b, AMDGCN_I32, lds, shader.id), OP2(MUL, shader.id, I32(3)), 0, 0);
    barrier(b);
    amdgcn_value mirror = amdgcn_build_gep(b, AMDGCN_I32, lds, OP2(SUB, I32(WAVES * wave_size - 1), shader.id));
    store_slot(shader, amdgcn_build_load(b, AMDGCN_I32, mirror, 0, 0), 0, SLOTS);
    amdgcn_build_return(b, NULL, 0);
    compile();
}

static uint64_t scratch;

static void run_relocated(const amdgcn_symbol_value *symbols, size_t count, uint32_t scratch_step)
{
    static char code[1 << 16];
    size_t size;
    amdgcn_result_code(result, &size);
    CHECK_OK(amdgcn_result_relocate(result, code, sizeof code, CODE_ADDRESS, symbols, count, &error));
    load_code(code, size, AMDGCN_SIM_STAGE_GENERAL);
    uint32_t sgprs[9] = {0};
    map_buffer(found, sizeof found, &sgprs[4]);
    for (uint32_t wave = 0; wave < WAVES; wave++) {
        sgprs[8] = wave * scratch_step;
        add_wave(all_lanes(), sgprs, scratch_step && !chip_info.has_architected_scratch ? 9 : 8, wave * wave_size);
        if (scratch_step && chip_info.has_architected_scratch)
            amdgcn_sim_set_scratch(gpu, wave, scratch + sgprs[8]);
    }
    run();
}

static void check_reversal(uint32_t address, const amdgcn_symbol_value *symbols, size_t count)
{
    run_relocated(symbols, count, 0);
    for (uint32_t id = 0; id < WAVES * wave_size; id++)
        expected[id][0] = 3 * (WAVES * wave_size - 1 - id);
    CHECK_SAME(found, expected);
    amdgcn_sim_word word;
    amdgcn_sim_get_lds(gpu, address + 4 * 5, &word);
    CHECK(word.bits == 3 * 5 && !word.undefined);
}

enum { LDS_SIZE = 4 * WAVES * MAX_LANES, LDS_ADDRESS = 1024 };

static void lds_that_the_compiler_lays_out(void)
{
    struct compute shader = begin_shader();
    build_reversal(shader, amdgcn_add_data(b, AMDGCN_PTR_LDS, NULL, LDS_SIZE, 4), amdgcn_build_barrier);
    CHECK(config.lds_size == LDS_SIZE);
    check_reversal(0, NULL, 0);
}

static void build_lds_barrier(amdgcn_builder *builder)
{
    amdgcn_build_lds_fence(builder);
    amdgcn_build_intrinsic(builder, "llvm.amdgcn.s.barrier", AMDGCN_VOID, NULL, 0);
}

static void lds_at_a_fixed_address(void)
{
    struct compute shader = begin_shader();
    build_reversal(shader, amdgcn_build_lds_pointer(b, I32(LDS_ADDRESS)), build_lds_barrier);
    CHECK(!strstr(amdgcn_builder_print(b, NULL), "fence"));
    config.lds_size = LDS_ADDRESS + LDS_SIZE;
    check_reversal(LDS_ADDRESS, NULL, 0);
}

static void a_counter_in_gds(void)
{
    begin_shader();
    amdgcn_value counter = amdgcn_build_cast(b, AMDGCN_CAST_INTTOPTR, I32(8), AMDGCN_PTR_GDS);
    amdgcn_build_atomic(b, AMDGCN_ATOMIC_ADD, counter, I32(1), AMDGCN_NONE, AMDGCN_ORDERING_RELAXED,
                        AMDGCN_SCOPE_WORKGROUP);
    amdgcn_build_return(b, NULL, 0);
    CHECK(amdgcn_type_of(b, counter) == AMDGCN_PTR_GDS);
    CHECK(strstr(amdgcn_builder_print(b, NULL), "atomicrmw add ptr addrspace(2)"));
}

static void an_argument_with_a_range(void)
{
    struct compute shader = begin_shader();
    amdgcn_set_range(b, shader.id, 0, 64);
    store_slot(shader, OP2(MUL, shader.id, I32(1000)), 0, SLOTS);
    amdgcn_build_return(b, NULL, 0);
    CHECK(strstr(amdgcn_builder_print(b, NULL), "i32 range(i32 0, 64) %"));
    compile();
    CHECK(strstr(amdgcn_result_listing(result), "v_mul_u32_u24"));
}

static void lds_that_the_driver_lays_out(void)
{
    struct compute shader = begin_shader();
    build_reversal(shader, amdgcn_add_symbol(b, AMDGCN_PTR_LDS, "ring", LDS_SIZE, 16), amdgcn_build_barrier);
    amdgcn_relocation relocation;
    CHECK(amdgcn_result_relocation_count(result) > 0);
    CHECK_OK(amdgcn_result_get_relocation(result, 0, &relocation, sizeof relocation, &error));
    CHECK(!strcmp(relocation.symbol, "ring") && relocation.symbol_kind == AMDGCN_SYMBOL_KIND_LDS);
    CHECK(relocation.lds_size == LDS_SIZE && relocation.lds_align == 16);

    char code[4096];
    CHECK(amdgcn_result_relocate(result, code, sizeof code, 0, NULL, 0, &error) == AMDGCN_STATUS_INVALID);
    CHECK(strstr(error.message, "ring"));
    config.lds_size = LDS_ADDRESS + LDS_SIZE;
    check_reversal(LDS_ADDRESS, &(amdgcn_symbol_value){"ring", LDS_ADDRESS}, 1);
}

// The array is too large for registers. The wave's offset in scratch memory follows the arguments.
static void a_private_array_in_scratch(void)
{
    enum { LENGTH = 300 };
    struct compute shader = begin_shader();
    amdgcn_value array = amdgcn_build_alloca(b, amdgcn_array_type(b, AMDGCN_I32, LENGTH));
    amdgcn_value indices[2] = {OP2(ADD, shader.id, I32(150)), OP2(AND, shader.id, I32(127))};
    for (uint32_t i = 0; i < 2; i++)
        amdgcn_build_store(b, amdgcn_build_gep(b, AMDGCN_I32, array, indices[i]), OP2(ADD, shader.id, I32(i)), 0, 0);
    amdgcn_build_barrier(b);
    for (uint32_t i = 0; i < 2; i++) {
        amdgcn_value unknown = amdgcn_build_optimization_barrier(b, indices[i], false);
        amdgcn_value element = amdgcn_build_gep(b, AMDGCN_I32, array, unknown);
        store_slot(shader, amdgcn_build_load(b, AMDGCN_I32, element, 0, 0), i, SLOTS);
    }
    amdgcn_build_return(b, NULL, 0);
    compile();
    CHECK(config.scratch_per_wave >= 4 * LENGTH * wave_size);

    uint32_t words[4];
    scratch = map(NULL, WAVES * config.scratch_per_wave);
    encode_buffer((amdgcn_buffer_descriptor){.address = scratch, .index_stride = wave_size, .add_lane = true}, words);
    const amdgcn_symbol_value symbols[] = {{"SCRATCH_RSRC_DWORD0", words[0]}, {"SCRATCH_RSRC_DWORD1", words[1]}};
    run_relocated(symbols, COUNT(symbols), config.scratch_per_wave);
    for (uint32_t i = 0; i < 2 * WAVES * wave_size; i++)
        expected[i / 2][i % 2] = i / 2 + i % 2;
    CHECK_SAME(found, expected);
}

// The emulator has no caches, so this reads the listing.
static void a_coherent_streaming_load_has_the_bits_of_its_chip(void)
{
    struct compute shader = begin_compute();
    const amdgcn_cache cache = AMDGCN_CACHE_GLC | AMDGCN_CACHE_SLC | AMDGCN_CACHE_DLC;
    amdgcn_value offset = shader.id, none = AMDGCN_NONE;
    amdgcn_value value = amdgcn_build_buffer_load(b, AMDGCN_I32, shader.input, none, offset, none, false, cache);
    amdgcn_build_buffer_atomic(b, AMDGCN_ATOMIC_ADD, shader.output, value, none, none, offset, none, 0);
    amdgcn_build_return(b, NULL, 0);
    compile();
    const char *listing = amdgcn_result_listing(result);
    if (chip_info.generation >= 120)
        CHECK(strstr(listing, "offen th:TH_LOAD_NT_RT scope:SCOPE_DEV\n") &&
              strstr(listing, "offen scope:SCOPE_DEV\n"));
    else
        CHECK(strstr(listing, chip_info.generation / 10 == 10 ? "offen glc slc dlc\n" : "offen glc slc\n"));
}

const struct test_case cases[] = {
    CASE(formatted_loads),
    CASE(a_formatted_store),
    CASE(global_memory),
    CASE(lds_that_the_compiler_lays_out),
    CASE(lds_at_a_fixed_address),
    CASE(lds_that_the_driver_lays_out),
    CASE(a_counter_in_gds),
    CASE(an_argument_with_a_range),
    CASE(a_private_array_in_scratch),
    CASE(a_coherent_streaming_load_has_the_bits_of_its_chip),
    {0},
};
