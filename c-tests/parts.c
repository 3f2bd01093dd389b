// A prolog, a main part and an epilog, compiled apart and pasted together, as radeonsi does.

#include "harness.h"

enum { SGPRS = 6, VGPRS = 3, VGPR_FIELD = 0x3f, SGPR_FIELD = 0x3c0 };

// The registers in which the parts meet. The SGPRs come first.
static amdgcn_value registers[SGPRS + VGPRS], *const vgprs = registers + SGPRS;

static void begin_part(const char *name, uint32_t vgpr_count)
{
    amdgcn_builder_reset(b);
    amdgcn_begin_function(b, name, vertex_stage(), wave_size);
    for (uint32_t i = 0; i < SGPRS + vgpr_count; i++)
        registers[i] = i < SGPRS ? amdgcn_add_arg(b, AMDGCN_I32, AMDGCN_ARG_SGPR)
                                 : amdgcn_add_arg(b, AMDGCN_F32, AMDGCN_ARG_VGPR);
}

static amdgcn_value buffer(void)
{
    return amdgcn_build_vector(b, registers, 4);
}

// Fetches the vertex, and leaves loads in flight that the main part knows nothing about.
static void build_prolog(void)
{
    begin_part("prolog", 1);
    amdgcn_value index = OP2(ADD, CAST(BITCAST, vgprs[0], AMDGCN_I32), registers[4]);
    amdgcn_value vertex = amdgcn_build_vs_load_input(b, buffer(), 0, index);
    registers[4] = amdgcn_build_load_const(b, AMDGCN_I32, buffer(), I32(4));
    vgprs[0] = ELEMENT(vertex, 0);
    vgprs[1] = ELEMENT(vertex, 1);
    amdgcn_build_return(b, registers, SGPRS + 2);
}

// Has a branch, and returns its registers swapped.
static void build_main(void)
{
    begin_part("main", 2);
    amdgcn_variable z = amdgcn_add_variable(b, AMDGCN_F32);
    amdgcn_build_set(b, z, F32(-1));
    amdgcn_build_if(b, FCMP(OGT, vgprs[0], F32(10)));
    amdgcn_build_set(b, z, OP2(FMUL, vgprs[0], vgprs[1]));
    amdgcn_build_endif(b);
    const amdgcn_value results[] = {registers[0], registers[1], registers[2], registers[3], registers[5],
                                    registers[4], vgprs[1],     vgprs[0],     amdgcn_build_get(b, z)};
    amdgcn_build_return(b, results, COUNT(results));
}

static void build_epilog(void)
{
    begin_part("epilog", VGPRS);
    amdgcn_value w = OP2(FSUB, CAST(BITCAST, registers[4], AMDGCN_F32), CAST(BITCAST, registers[5], AMDGCN_F32));
    const amdgcn_value position[4] = {vgprs[0], vgprs[1], vgprs[2], w};
    amdgcn_build_export(b, AMDGCN_TARGET_POS0, position, 4, AMDGCN_EXPORT_DONE);
    amdgcn_build_return(b, NULL, 0);
}

static uint32_t greater_field(uint32_t x, uint32_t y, uint32_t field)
{
    return (x & field) > (y & field) ? x & field : y & field;
}

static void three_parts_run_as_one(void)
{
    enum { BASE_VERTEX = 2 };
    void (*const parts[])(void) = {build_prolog, build_main, build_epilog};
    char code[4096];
    uint32_t size = 0, counts = 0;
    for (size_t i = 0; i < COUNT(parts); i++) {
        parts[i]();
        compile();
        CHECK_OK(amdgcn_result_relocate(result, code + size, sizeof code - size, CODE_ADDRESS + size, NULL, 0, &error));
        size += config.code_size;
        counts = greater_field(counts, config.rsrc1, VGPR_FIELD) | greater_field(counts, config.rsrc1, SGPR_FIELD);
    }
    config.rsrc1 = (config.rsrc1 & ~(VGPR_FIELD | SGPR_FIELD)) | counts;
    config.code_size = size;
    load_code(code, size, AMDGCN_SIM_STAGE_VERTEX);

    float vertices[BASE_VERTEX + MAX_LANES][2];
    for (size_t i = 0; i < COUNT(vertices); i++) {
        vertices[i][0] = i;
        vertices[i][1] = 100.0f + i;
    }
    uint32_t sgprs[SGPRS] = {[4] = BASE_VERTEX, [5] = bits_of(1000)};
    encode_buffer((amdgcn_buffer_descriptor){.address = map(vertices, sizeof vertices), .records = COUNT(vertices),
                                             .stride = sizeof *vertices, .data_format = AMDGCN_DFMT_32_32,
                                             .number_format = AMDGCN_NFMT_FLOAT},
                  sgprs);
    add_wave(all_lanes(), sgprs, SGPRS, 0);
    run();

    const amdgcn_sim_export *position = exported(AMDGCN_TARGET_POS0);
    CHECK(position->lanes == all_lanes());
    for (uint32_t lane = 0; lane < wave_size; lane++) {
        const float x = vertices[BASE_VERTEX + lane][0], y = vertices[BASE_VERTEX + lane][1];
        const float expected[4] = {y, x, x > 10 ? x * y : -1, 900};
        for (uint32_t i = 0; i < 4; i++)
            CHECK_THAT(channel_of(position, i, lane) == bits_of(expected[i]), "channel %u of lane %u", i, lane);
    }
}

const struct test_case cases[] = {CASE(three_parts_run_as_one), {0}};
