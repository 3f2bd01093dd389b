// Kernels in Mesa's classic compute layout, and the one call that compiles IR text.

#include "harness.h"

#include <stdio.h>

enum { GROUPS = 3, LENGTH = 160 };

static amdgcn_value system_value(const char *name)
{
    return amdgcn_build_intrinsic(b, name, AMDGCN_VOID, NULL, 0);
}

// out[i] = table[in[i]] - step, where a loop fills the private table with table[k] = k * k + i.
static void build_kernel(void)
{
    amdgcn_begin_function(b, "kernel", AMDGCN_STAGE_KERNEL, wave_size);
    amdgcn_set_group_size(b, wave_size, 1, 1);
    amdgcn_value out = amdgcn_add_arg(b, AMDGCN_PTR_GLOBAL, AMDGCN_ARG_NOALIAS);
    amdgcn_value in = amdgcn_add_arg(b, AMDGCN_PTR_GLOBAL, AMDGCN_ARG_NOALIAS | AMDGCN_ARG_READONLY);
    amdgcn_value step = amdgcn_add_arg(b, AMDGCN_F64, 0);
    amdgcn_value first = OP2(MUL, system_value("llvm.amdgcn.workgroup.id.x"), I32(wave_size));
    amdgcn_value i = OP2(ADD, first, system_value("llvm.amdgcn.workitem.id.x"));
    amdgcn_value table = amdgcn_build_alloca(b, amdgcn_array_type(b, AMDGCN_F64, LENGTH));

    amdgcn_variable counter = amdgcn_add_variable(b, AMDGCN_I32);
    amdgcn_build_set(b, counter, I32(0));
    amdgcn_build_loop(b);
    amdgcn_value k = amdgcn_build_get(b, counter), next = OP2(ADD, k, I32(1));
    amdgcn_value entry = CAST(UITOFP, OP2(ADD, OP2(MUL, k, k), i), AMDGCN_F64);
    amdgcn_build_store(b, amdgcn_build_gep(b, AMDGCN_F64, table, k), entry, 0, 0);
    amdgcn_build_set(b, counter, next);
    amdgcn_build_if(b, ICMP(EQ, next, I32(LENGTH)));
    amdgcn_build_break(b);
    amdgcn_build_endif(b);
    amdgcn_build_endloop(b);

    amdgcn_value index = amdgcn_build_load(b, AMDGCN_I32, amdgcn_build_gep(b, AMDGCN_I32, in, i), 0, 0);
    amdgcn_set_range(b, index, 0, LENGTH);
    amdgcn_value chosen = amdgcn_build_load(b, AMDGCN_F64, amdgcn_build_gep(b, AMDGCN_F64, table, index), 0, 0);
    amdgcn_build_store(b, amdgcn_build_gep(b, AMDGCN_F64, out, i), OP2(FSUB, chosen, step), 0, 0);
    amdgcn_build_return(b, NULL, 0);
}

static void a_private_array_of_doubles(void)
{
    enum { SCRATCH_EN = 1, USER_SGPRS = 31 << 1, TGID_X_EN = 1 << 7, SGPR_FIELDS = 0x7bf, HEADER_DWORDS = 9 };
    enum { TTMP9 = 117 };
    static double found[GROUPS * MAX_LANES], expected[GROUPS * MAX_LANES];
    static uint32_t indices[GROUPS * MAX_LANES];
    const double step = 0x1.000000001p0;
    build_kernel();
    compile_and_load(AMDGCN_SIM_STAGE_GENERAL);
    // Some chips need the user SGPRs padded, and those with architected scratch have no pointer to it.
    const uint32_t user_sgprs = (config.rsrc2 & USER_SGPRS) >> 1;
    CHECK((config.rsrc2 & SGPR_FIELDS & ~USER_SGPRS) == (SCRATCH_EN | TGID_X_EN));
    CHECK(chip_info.has_architected_scratch ? user_sgprs >= 2 : user_sgprs == 4);

    uint32_t arguments[HEADER_DWORDS + 6] = {GROUPS, 1, 1, GROUPS * wave_size, 1, 1, wave_size, 1, 1};
    uint32_t sgprs[18] = {0};
    CHECK(config.kernarg_size == sizeof arguments);
    map_pointer(found, sizeof found, &arguments[HEADER_DWORDS]);
    map_pointer(indices, sizeof indices, &arguments[HEADER_DWORDS + 2]);
    memcpy(&arguments[HEADER_DWORDS + 4], &step, sizeof step);
    map_pointer(arguments, sizeof arguments, &sgprs[0]);
    map_pointer(NULL, GROUPS * config.scratch_per_wave, &sgprs[2]);
    const uint64_t scratch = (uint64_t)sgprs[3] << 32 | sgprs[2];
    for (uint32_t group = 0; group < GROUPS; group++) {
        sgprs[user_sgprs] = group;
        sgprs[user_sgprs + 1] = group * config.scratch_per_wave;
        const bool has_id_in_ttmp = chip_info.generation >= 120;
        add_wave(all_lanes(), sgprs, user_sgprs + !has_id_in_ttmp + !chip_info.has_architected_scratch, 0);
        if (has_id_in_ttmp)
            amdgcn_sim_set_sgprs(gpu, group, TTMP9, &group, 1);
        if (chip_info.has_architected_scratch)
            amdgcn_sim_set_scratch(gpu, group, scratch + group * config.scratch_per_wave);
    }
    for (uint32_t i = 0; i < GROUPS * wave_size; i++) {
        indices[i] = i * 37 % LENGTH;
        expected[i] = indices[i] * indices[i] + i - step;
    }
    run();
    CHECK_SAME(found, expected);
}

static void an_hsa_code_object(void)
{
    enum { ELF_TYPE = 16, RELOCATABLE = 1, SHARED = 3 };
    amdgcn_set_abi(b, AMDGCN_ABI_HSA);
    build_kernel();
    compile();
    size_t size;
    const char *hsaco = amdgcn_result_hsaco(result, &size, &error), *elf = amdgcn_result_elf(result, NULL);
    CHECK_THAT(hsaco, "%s", error.message);
    CHECK(hsaco[ELF_TYPE] == SHARED && elf[ELF_TYPE] == RELOCATABLE && config.kernarg_size == 24);
    const amdgcn_sim_config launch = {.size = sizeof launch, .wave_size = wave_size};
    amdgcn_sim_load_elf(gpu, CODE_ADDRESS, hsaco, size, "kernel", &launch);
    CHECK_THAT(amdgcn_sim_get_status(gpu) == AMDGCN_SIM_OK, "%s", amdgcn_sim_get_error(gpu));
}

// The text is in the names of 2013, and is run from its ELF object.
static void compile_text(void)
{
    char text[1024];
    int length = snprintf(text, sizeof text,
        "define amdgpu_cs void @tripled(<16 x i8> inreg %%out, i32 %%id) #0 {\r\n"
        "  %%value = mul i32 %%id, 3\r\n"
        "  %%offset = shl i32 %%id, 2\r\n"
        "  call void @llvm.SI.tbuffer.store.i32(<16 x i8> %%out, i32 %%value, i32 1, i32 %%offset, i32 0, i32 0,\r\n"
        "                                       i32 4, i32 4, i32 1, i32 0, i32 0, i32 0, i32 0)\r\n"
        "  ret void\r\n"
        "}\r\n"
        "attributes #0 = { \"target-features\"=\"+wavefrontsize%u\" }", wave_size);
    result = amdgcn_compile_text(compiler, text, length, &error);
    CHECK_THAT(result, "%s", error.message);
    amdgcn_statistics statistics;
    CHECK(amdgcn_result_entry_count(result) == 1);
    CHECK_OK(amdgcn_result_get_statistics(result, 0, &statistics, sizeof statistics, &error));
    CHECK(!strcmp(statistics.name, "tripled") && statistics.instructions >= 4 && statistics.waves >= 8);

    size_t size;
    const void *elf = amdgcn_result_elf(result, &size);
    const amdgcn_sim_config launch = {.size = sizeof launch, .wave_size = wave_size};
    amdgcn_sim_load_elf(gpu, CODE_ADDRESS, elf, size, NULL, &launch);
    uint32_t found[MAX_LANES] = {0}, expected[MAX_LANES] = {0}, sgprs[4];
    map_buffer(found, sizeof found, sgprs);
    add_wave(all_lanes(), sgprs, COUNT(sgprs), 0);
    run();
    for (uint32_t lane = 0; lane < wave_size; lane++)
        expected[lane] = 3 * lane;
    CHECK_SAME(found, expected);
}

static void printed_text_compiles_to_the_same_code(void)
{
    build_kernel();
    compile();
    const char *text = amdgcn_builder_print(b, &error);
    amdgcn_result *again = amdgcn_compile_text(compiler, text, strlen(text), &error);
    CHECK_THAT(again, "%s", error.message);
    size_t size, size_again;
    const void *code = amdgcn_result_code(result, &size), *code_again = amdgcn_result_code(again, &size_again);
    bool is_same = size == size_again && !memcmp(code, code_again, size);
    amdgcn_result_destroy(again);
    CHECK(is_same);
}

const struct test_case cases[] = {
    CASE(a_private_array_of_doubles),
    CASE(an_hsa_code_object),
    CASE(compile_text),
    CASE(printed_text_compiles_to_the_same_code),
    {0},
};
