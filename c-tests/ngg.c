// NGG: one caller exports primitives and parameters, and orders its stream output, on every chip that can.

#include "harness.h"

enum { SYSTEM_SGPRS = 8, BUFFERS = 2, UNTOUCHED = 0x5a };

static struct {
    int32_t buffers[BUFFERS], state, group_info, ring_offset;
    uint32_t count;
} sgpr;

// Gives the lane's number in the group. The group info has the ordered id, and the counts of vertices and primitives.
static amdgcn_value begin_shader(void)
{
    static const char *const system_names[] = {"low", "high", "group_info", "wave_info", "tess_offset", "ring_offset"};
    amdgcn_begin_function(b, "main", AMDGCN_STAGE_GS, wave_size);
    amdgcn_layout *layout = amdgcn_layout_create(chip, AMDGCN_STAGE_GS, NULL);
    sgpr.buffers[0] = amdgcn_layout_add(layout, "first", AMDGCN_SGPR_KIND_BUFFER, NULL);
    sgpr.buffers[1] = amdgcn_layout_add(layout, "second", AMDGCN_SGPR_KIND_BUFFER, NULL);
    sgpr.state = amdgcn_layout_add(layout, "state", AMDGCN_SGPR_KIND_POINTER, NULL);
    for (size_t i = 0; i < COUNT(system_names); i++)
        amdgcn_layout_add(layout, system_names[i], AMDGCN_SGPR_KIND_SYSTEM, NULL);
    sgpr.group_info = amdgcn_layout_find(layout, "group_info");
    sgpr.ring_offset = amdgcn_layout_find(layout, "ring_offset");
    sgpr.count = SYSTEM_SGPRS + amdgcn_layout_user_sgprs(layout);
    amdgcn_add_layout_args(b, layout);
    amdgcn_layout_destroy(layout);
    return amdgcn_add_arg(b, AMDGCN_I32, AMDGCN_ARG_VGPR);
}

static uint32_t group_info(uint32_t ordered_id, uint32_t vertices, uint32_t primitives)
{
    return ordered_id | vertices << 12 | primitives << 22;
}

static amdgcn_value group_field(uint32_t at, uint32_t bits)
{
    return OP3(UBFE, amdgcn_sgpr_arg(b, sgpr.group_info), I32(at), I32(bits));
}

enum { PARAMETERS = 2, CULLED = 3, RING_UNITS = 3, RING_START = RING_UNITS * 512 / 4 };

static uint32_t parameter_of(uint32_t vertex, uint32_t parameter, uint32_t channel)
{
    return 100 * vertex + 10 * parameter + channel;
}

// The first parameter has four channels, and the second two.
static void build_strip(amdgcn_value id)
{
    amdgcn_value vertices = group_field(12, 9), primitives = group_field(22, 9);
    amdgcn_build_ngg_allocate(b, vertices, primitives);
    amdgcn_build_if(b, ICMP(ULT, id, primitives));
    const amdgcn_value corners[3] = {id, OP2(ADD, id, I32(1)), OP2(ADD, id, I32(2))};
    amdgcn_build_export_primitive(b, corners, 3, ICMP(EQ, id, I32(CULLED)));
    amdgcn_build_endif(b);

    amdgcn_build_if(b, ICMP(ULT, id, vertices));
    amdgcn_value channels[4];
    for (uint32_t parameter = 0; parameter < PARAMETERS; parameter++) {
        for (uint32_t i = 0; i < 4; i++)
            channels[i] = OP2(ADD, OP2(MUL, id, I32(100)), I32(parameter_of(0, parameter, i)));
        amdgcn_build_export_parameter(b, parameter, channels, 4 >> parameter, amdgcn_sgpr_arg(b, sgpr.buffers[0]),
                                      amdgcn_sgpr_arg(b, sgpr.ring_offset), id);
    }
    amdgcn_build_export(b, AMDGCN_TARGET_POS0, channels, 4, AMDGCN_EXPORT_DONE);
    amdgcn_build_endif(b);
    amdgcn_build_return(b, NULL, 0);
}

static void a_strip_with_parameters(void)
{
    // Each parameter of 32 vertices lies together.
    static uint32_t ring[RING_START + MAX_LANES * PARAMETERS * 4];
    const uint32_t vertices = wave_size - 3, primitives = vertices - 2;
    build_strip(begin_shader());
    if (is_refused(chip_info.has_ngg, "AMDGCN_STAGE_VS"))
        return;
    compile_and_load(AMDGCN_SIM_STAGE_VERTEX);
    uint32_t sgprs[32] = {0};
    sgprs[sgpr.group_info] = group_info(0, vertices, primitives);
    sgprs[sgpr.ring_offset] = 0xffff8000 | RING_UNITS;
    if (chip_info.needs_ngg)
        encode_buffer((amdgcn_buffer_descriptor){.address = map(ring, sizeof ring), .records = sizeof ring,
                                                 .stride = 16 * PARAMETERS, .index_stride = 32, .element_size = 16},
                      &sgprs[sgpr.buffers[0]]);
    add_wave(all_lanes(), sgprs, sgpr.count, 0);
    run();

    amdgcn_sim_message request;
    CHECK(amdgcn_sim_get_message(gpu, 0, &request) == AMDGCN_SIM_OK);
    CHECK(request.message == 9 && request.m0.bits == (primitives << 12 | vertices));
    const uint32_t stride = chip_info.generation >= 120 ? 9 : 10;
    const amdgcn_sim_export *primitive = exported(AMDGCN_TARGET_PRIM);
    CHECK(primitive->done && primitive->lanes == all_lanes() >> (wave_size - primitives));
    for (uint32_t i = 0; i < primitives; i++) {
        const uint32_t corners = i | (i + 1) << stride | (i + 2) << 2 * stride;
        CHECK(channel_of(primitive, 0, i) == (i == CULLED ? corners | 1u << 31 : corners));
    }
    for (uint32_t parameter = 0; parameter < PARAMETERS; parameter++)
        for (uint32_t vertex = 0; vertex < vertices; vertex++)
            for (uint32_t i = 0; i < 4u >> parameter; i++) {
                uint32_t in_ring = RING_START + ((vertex / 32 * PARAMETERS + parameter) * 32 + vertex % 32) * 4 + i;
                uint32_t target = AMDGCN_TARGET_PARAM0 + parameter;
                uint32_t found = chip_info.needs_ngg ? ring[in_ring] : channel_of(exported(target), i, vertex);
                CHECK(found == parameter_of(vertex, parameter, i));
            }
}

enum { CAPACITY = 30 };

// Each vertex has a dword in the first buffer and two in the second. What does not fit is given back.
static void build_capture(amdgcn_value id)
{
    amdgcn_value ordered_id = group_field(0, 12), vertices = group_field(12, 9);
    amdgcn_value address = CAST(PTRTOINT, amdgcn_sgpr_arg(b, sgpr.state), AMDGCN_I64);
    amdgcn_value state = CAST(INTTOPTR, address, AMDGCN_PTR_GLOBAL);
    const amdgcn_value wanted[BUFFERS] = {OP2(MUL, vertices, I32(4)), OP2(MUL, vertices, I32(8))};
    amdgcn_value starts = amdgcn_build_streamout_reserve(b, ordered_id, state, amdgcn_build_vector(b, wanted, BUFFERS));
    amdgcn_value fitting = OP2(UMIN, vertices, OP2(SUB, I32(CAPACITY), OP2(LSHR, ELEMENT(starts, 0), I32(2))));
    const amdgcn_value excess[BUFFERS] = {OP2(SUB, wanted[0], OP2(MUL, fitting, I32(4))),
                                          OP2(SUB, wanted[1], OP2(MUL, fitting, I32(8)))};
    amdgcn_build_streamout_release(b, state, amdgcn_build_vector(b, excess, BUFFERS));

    amdgcn_build_if(b, ICMP(ULT, id, fitting));
    const amdgcn_value pair[2] = {ordered_id, id};
    for (uint32_t i = 0; i < BUFFERS; i++)
        amdgcn_build_buffer_store(b, amdgcn_sgpr_arg(b, sgpr.buffers[i]), amdgcn_build_vector(b, pair, i + 1),
                                  AMDGCN_NONE, OP2(MUL, id, I32(4 << i)), ELEMENT(starts, i), false,
                                  AMDGCN_CACHE_GLC | AMDGCN_CACHE_SLC);
    amdgcn_build_endif(b);
    amdgcn_build_return(b, NULL, 0);
}

// Each wave stands for a group. The third overflows, and unless it gives that back the fourth writes past the end.
static void stream_output_keeps_the_order_of_the_draw(void)
{
    static const uint32_t vertices[] = {7, 12, 20, 5};
    static struct {
        uint32_t ids[2 * CAPACITY], pairs[2 * CAPACITY][2];
    } found, expected;
    static uint32_t state[4][2];
    build_capture(begin_shader());
    if (is_refused(chip_info.needs_ngg, "amdgcn_build_tbuffer_store"))
        return;
    compile_and_load(AMDGCN_SIM_STAGE_GENERAL);
    memset(&found, UNTOUCHED, sizeof found);
    expected = found;
    uint32_t sgprs[32] = {0}, written = 0;
    map_buffer(found.ids, sizeof found.ids, &sgprs[sgpr.buffers[0]]);
    map_buffer(found.pairs, sizeof found.pairs, &sgprs[sgpr.buffers[1]]);
    map_pointer(state, sizeof state, &sgprs[sgpr.state]);
    for (uint32_t group = 0; group < COUNT(vertices); group++) {
        sgprs[sgpr.group_info] = group_info(group, vertices[group], 0);
        add_wave(all_lanes(), sgprs, sgpr.count, 0);
        for (uint32_t i = 0; i < vertices[group] && written < CAPACITY; i++, written++) {
            expected.ids[written] = expected.pairs[written][0] = group;
            expected.pairs[written][1] = i;
        }
    }
    run();
    CHECK_SAME(found.ids, expected.ids);
    CHECK_SAME(found.pairs, expected.pairs);
    if (chip_info.generation >= 120) {
        const uint32_t final_state[4][2] = {{COUNT(vertices), 4 * CAPACITY}, {COUNT(vertices), 8 * CAPACITY}};
        CHECK_SAME(state, final_state);
    }
}

static void what_ngg_replaced_is_refused(void)
{
    amdgcn_begin_function(b, "main", AMDGCN_STAGE_VS, wave_size);
    if (!is_refused(!chip_info.needs_ngg, "AMDGCN_STAGE_GS"))
        CHECK_OK(amdgcn_builder_check(b, &error));
    start_over();
    amdgcn_value id = begin_shader();
    amdgcn_build_export(b, AMDGCN_TARGET_PARAM0, &id, 1, 0);
    if (!is_refused(!chip_info.needs_ngg, "amdgcn_build_export_parameter"))
        CHECK_OK(amdgcn_builder_check(b, &error));
}

const struct test_case cases[] = {
    CASE(a_strip_with_parameters),
    CASE(stream_output_keeps_the_order_of_the_draw),
    CASE(what_ngg_replaced_is_refused),
    {0},
};
