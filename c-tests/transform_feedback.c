// Transform feedback as radeonsi did it in Mesa 10.0, and the other forms of a typed store.

#include "harness.h"

enum { BUFFERS = 4, ATTRIBUTES = 2, BUFFER_DWORDS = 1024, UNTOUCHED = 0x5a };
enum { FIRST_VERTEX = 3, WRITE_INDEX = 2 };

// Some channels of an attribute, and where in a vertex of a buffer they go.
struct output {
    uint32_t attribute, first_channel, channels, buffer, dword;
};

struct streamout {
    struct output outputs[4];
    // In dwords; 0 for a buffer that is not in use.
    uint32_t strides[BUFFERS];
};

static const struct streamout SEPARATE = {
    {{0, 0, 4, 0, 0}, {1, 0, 3, 1, 0}, {1, 2, 2, 2, 0}, {0, 3, 1, 3, 0}},
    {4, 3, 2, 1},
};

// With a gap, which must stay as it was.
static const struct streamout INTERLEAVED = {
    {{0, 0, 4, 0, 0}, {1, 0, 3, 0, 4}, {1, 2, 2, 0, 8}, {0, 3, 1, 0, 10}},
    {11, 0, 0, 0},
};

// The first register of each input.
static struct {
    int32_t vertex_buffers, streamout_buffers, config, write_index, offsets[BUFFERS];
    uint32_t count;
} sgpr;

static void add_inputs(const struct streamout *streamout)
{
    static const char *const offset_names[BUFFERS] = {"offset0", "offset1", "offset2", "offset3"};
    amdgcn_layout *layout = amdgcn_layout_create(chip, AMDGCN_STAGE_VS, NULL);
    amdgcn_layout_add(layout, "constants", AMDGCN_SGPR_KIND_POINTER, NULL);
    amdgcn_layout_add(layout, "samplers", AMDGCN_SGPR_KIND_POINTER, NULL);
    amdgcn_layout_add(layout, "images", AMDGCN_SGPR_KIND_POINTER, NULL);
    sgpr.vertex_buffers = amdgcn_layout_add(layout, "vertex_buffers", AMDGCN_SGPR_KIND_POINTER, NULL);
    sgpr.streamout_buffers = amdgcn_layout_add(layout, "streamout_buffers", AMDGCN_SGPR_KIND_POINTER, NULL);
    amdgcn_layout_add(layout, "start_instance", AMDGCN_SGPR_KIND_INT, NULL);
    sgpr.config = amdgcn_layout_add(layout, "config", AMDGCN_SGPR_KIND_SYSTEM, NULL);
    sgpr.write_index = amdgcn_layout_add(layout, "write_index", AMDGCN_SGPR_KIND_SYSTEM, NULL);
    for (int i = 0; i < BUFFERS && streamout->strides[i]; i++) {
        sgpr.offsets[i] = amdgcn_layout_add(layout, offset_names[i], AMDGCN_SGPR_KIND_SYSTEM, NULL);
        sgpr.count = sgpr.offsets[i] + 1;
    }
    uint32_t user_sgprs = amdgcn_layout_user_sgprs(layout);
    amdgcn_add_layout_args(b, layout);
    amdgcn_layout_destroy(layout);
    CHECK(user_sgprs == 11 && sgpr.streamout_buffers == 8 && sgpr.config == 11);
}

static amdgcn_value descriptor(int32_t table, uint32_t index)
{
    return amdgcn_build_load_entry(b, V4I32, amdgcn_sgpr_arg(b, table), I32(index));
}

static void store_output(const struct output *output, uint32_t stride, amdgcn_value vertex, amdgcn_value attribute)
{
    static const amdgcn_dfmt formats[] = {AMDGCN_DFMT_32, AMDGCN_DFMT_32_32, AMDGCN_DFMT_32_32_32,
                                          AMDGCN_DFMT_32_32_32_32};
    amdgcn_value start = OP2(MUL, amdgcn_sgpr_arg(b, sgpr.offsets[output->buffer]), I32(4));
    amdgcn_value offset = OP2(ADD, OP2(MUL, vertex, I32(4 * stride)), start);
    amdgcn_value channels[4];
    for (uint32_t i = 0; i < 4; i++)
        channels[i] = i < output->channels ? CAST(BITCAST, ELEMENT(attribute, output->first_channel + i), AMDGCN_I32)
                                           : amdgcn_undef(b, AMDGCN_I32);
    // Three channels travel in a vector of four.
    amdgcn_value data = amdgcn_build_vector(b, channels, output->channels == 3 ? 4 : output->channels);
    amdgcn_build_tbuffer_store(b, descriptor(sgpr.streamout_buffers, output->buffer), data, output->channels, offset,
                               I32(0), 4 * output->dword, formats[output->channels - 1], AMDGCN_NFMT_UINT, true, false,
                               true, true, false);
}

static void build_shader(const struct streamout *streamout)
{
    amdgcn_begin_function(b, "main", AMDGCN_STAGE_VS, wave_size);
    add_inputs(streamout);
    amdgcn_value vertex_id = amdgcn_add_arg(b, AMDGCN_I32, AMDGCN_ARG_VGPR);
    for (int i = 0; i < 3; i++)
        amdgcn_add_arg(b, AMDGCN_I32, AMDGCN_ARG_VGPR);

    amdgcn_value attributes[ATTRIBUTES];
    for (uint32_t i = 0; i < ATTRIBUTES; i++)
        attributes[i] = amdgcn_build_vs_load_input(b, descriptor(sgpr.vertex_buffers, 0), 16 * i, vertex_id);
    attributes[0] = OP2(FMUL, attributes[0], amdgcn_const_float(b, V4F32, 0.5));

    amdgcn_value lane = amdgcn_build_lane_id(b);
    amdgcn_value room = OP3(UBFE, amdgcn_sgpr_arg(b, sgpr.config), I32(16), I32(7));
    amdgcn_build_if(b, ICMP(ULT, lane, room));
    amdgcn_value vertex = OP2(ADD, amdgcn_sgpr_arg(b, sgpr.write_index), lane);
    for (size_t i = 0; i < COUNT(streamout->outputs); i++) {
        const struct output *output = &streamout->outputs[i];
        store_output(output, streamout->strides[output->buffer], vertex, attributes[output->attribute]);
    }
    amdgcn_build_endif(b);

    amdgcn_value position[4];
    for (uint32_t i = 0; i < 4; i++)
        position[i] = ELEMENT(attributes[0], i);
    amdgcn_build_export(b, AMDGCN_TARGET_POS0, position, 4, AMDGCN_EXPORT_DONE);
    amdgcn_build_return(b, NULL, 0);
}

static float vertex_input(uint32_t vertex, uint32_t attribute, uint32_t channel)
{
    return 100.0f * vertex + 10.0f * attribute + channel + 1;
}

static float vertex_output(uint32_t lane, uint32_t attribute, uint32_t channel)
{
    return vertex_input(FIRST_VERTEX + lane, attribute, channel) * (attribute == 0 ? 0.5f : 1.0f);
}

static uint32_t start_of(uint32_t buffer)
{
    return 5 + 3 * buffer;
}

// The hardware says that `room` vertices fit, and the descriptors that `capacity` do.
static void draw(const struct streamout *streamout, uint32_t vertices, uint32_t room, uint32_t capacity)
{
    static float inputs[FIRST_VERTEX + MAX_LANES][ATTRIBUTES][4], captured[BUFFERS][BUFFER_DWORDS];
    static float expected[BUFFERS][BUFFER_DWORDS];
    static uint32_t vertex_buffers[1][4], streamout_buffers[BUFFERS][4];
    build_shader(streamout);
    if (is_refused(!chip_info.needs_ngg, "NGG"))
        return;
    compile_and_load(AMDGCN_SIM_STAGE_VERTEX);
    CHECK_THAT((config.rsrc2 >> 1 & 0x1f) == 11, "USER_SGPR must leave out the system's SGPRs");

    for (uint32_t i = 0; i < sizeof inputs / sizeof(float); i++)
        inputs[i / 8][i / 4 % 2][i % 4] = vertex_input(i / 8, i / 4 % 2, i % 4);
    memset(captured, UNTOUCHED, sizeof captured);
    encode_buffer((amdgcn_buffer_descriptor){.address = map(inputs, sizeof inputs), .records = COUNT(inputs),
                                             .stride = sizeof *inputs, .data_format = AMDGCN_DFMT_32_32_32_32,
                                             .number_format = AMDGCN_NFMT_FLOAT},
                  vertex_buffers[0]);
    uint32_t sgprs[17] = {0};
    for (uint32_t i = 0; i < BUFFERS && streamout->strides[i]; i++) {
        uint32_t size = 4 * (start_of(i) + (WRITE_INDEX + capacity) * streamout->strides[i]);
        encode_buffer((amdgcn_buffer_descriptor){.address = map(captured[i], sizeof captured[i]), .records = size},
                      streamout_buffers[i]);
        sgprs[sgpr.offsets[i]] = start_of(i);
    }
    map_pointer(vertex_buffers, sizeof vertex_buffers, &sgprs[sgpr.vertex_buffers]);
    map_pointer(streamout_buffers, sizeof streamout_buffers, &sgprs[sgpr.streamout_buffers]);
    sgprs[sgpr.config] = room << 16 | 0xff80ffff;
    sgprs[sgpr.write_index] = WRITE_INDEX;
    add_wave(UINT64_MAX >> (MAX_LANES - vertices), sgprs, sgpr.count, FIRST_VERTEX);
    run();

    memset(expected, UNTOUCHED, sizeof expected);
    for (const struct output *output = streamout->outputs; output < streamout->outputs + 4; output++)
        for (uint32_t lane = 0; lane < vertices && lane < room && lane < capacity; lane++) {
            uint32_t vertex = start_of(output->buffer) + (WRITE_INDEX + lane) * streamout->strides[output->buffer];
            for (uint32_t i = 0; i < output->channels; i++)
                expected[output->buffer][vertex + output->dword + i] =
                    vertex_output(lane, output->attribute, output->first_channel + i);
        }
    CHECK_SAME(captured, expected);

    const amdgcn_sim_export *position = exported(AMDGCN_TARGET_POS0);
    for (uint32_t i = 0; i < 4 * vertices; i++)
        CHECK(channel_of(position, i % 4, i / 4) == bits_of(vertex_output(i / 4, 0, i % 4)));
}

static void separate_buffers(void)
{
    draw(&SEPARATE, wave_size, wave_size, wave_size);
    CHECK(sgpr.count == 17);
}

static void one_interleaved_buffer(void)
{
    draw(&INTERLEAVED, wave_size - 5, wave_size, wave_size);
}

static void a_buffer_fills_up(void)
{
    draw(&SEPARATE, wave_size, 9, wave_size);
}

static void a_buffer_is_full_already(void)
{
    draw(&INTERLEAVED, wave_size, 0, wave_size);
}

static void stores_past_the_descriptor_are_dropped(void)
{
    draw(&SEPARATE, wave_size, wave_size, 20);
}

static void a_store_converts_to_its_format(void)
{
    struct compute shader = begin_compute();
    amdgcn_value ramp = OP2(FMUL, CAST(UITOFP, shader.id, AMDGCN_F32), F32(1 / 255.0f));
    amdgcn_value channels[4] = {F32(1), F32(-2), F32(0.2f), ramp};
    amdgcn_value color = amdgcn_build_vector(b, channels, 4), offset = OP2(MUL, shader.id, I32(8));
    amdgcn_build_tbuffer_store(b, shader.output, color, 4, offset, AMDGCN_NONE, 0, AMDGCN_DFMT_8_8_8_8,
                               AMDGCN_NFMT_UNORM, true, false, false, false, false);
    amdgcn_build_tbuffer_store(b, shader.output, color, 2, offset, AMDGCN_NONE, 4, AMDGCN_DFMT_16_16,
                               AMDGCN_NFMT_FLOAT, true, false, false, false, /* tfe */ true);
    uint32_t found[MAX_LANES][2] = {{0}}, expected[MAX_LANES][2] = {{0}};
    run_compute(all_lanes(), NULL, 0, found, sizeof found);
    for (uint32_t lane = 0; lane < wave_size; lane++) {
        expected[lane][0] = lane << 24 | 51 << 16 | 255;
        expected[lane][1] = 0xc0003c00;
    }
    CHECK_SAME(found, expected);
}

// The stride is wide, so that the instruction's offset overflows its field.
static void every_addressing_mode(void)
{
    enum { LANES = 3, STRIDE_DWORDS = 2048, FAR = 1500, SCALAR = 100 };
    static uint32_t found[LANES][STRIDE_DWORDS], expected[LANES][STRIDE_DWORDS];
    struct compute shader = begin_compute();
    amdgcn_value structured = shader.input, raw = shader.output, bytes = OP2(MUL, shader.id, I32(4));
    amdgcn_value pair[2] = {shader.id, bytes};
    const struct {
        amdgcn_value resource, vaddr;
        bool offen, idxen;
    } modes[] = {
        {raw, AMDGCN_NONE, false, false},
        {raw, bytes, true, false},
        {structured, shader.id, false, true},
        {structured, amdgcn_build_vector(b, pair, 2), true, true},
    };
    for (uint32_t i = 0; i < COUNT(modes); i++) {
        amdgcn_build_tbuffer_store(b, modes[i].resource, I32(i + 1), 1, modes[i].vaddr, I32(4 * SCALAR),
                                   4 * (FAR + 10 * i), AMDGCN_DFMT_32, AMDGCN_NFMT_UINT, modes[i].offen, modes[i].idxen,
                                   false, false, false);
        for (uint32_t lane = 0; lane < LANES; lane++)
            expected[modes[i].idxen * lane][SCALAR + FAR + 10 * i + modes[i].offen * lane] = i + 1;
    }
    amdgcn_build_return(b, NULL, 0);
    compile_and_load(AMDGCN_SIM_STAGE_GENERAL);
    uint32_t sgprs[8];
    uint64_t address = map(found, sizeof found);
    encode_buffer((amdgcn_buffer_descriptor){.address = address, .records = LANES, .stride = sizeof *found}, &sgprs[0]);
    encode_buffer((amdgcn_buffer_descriptor){.address = address, .records = sizeof found}, &sgprs[4]);
    add_wave((1 << LANES) - 1, sgprs, COUNT(sgprs), 0);
    run();
    CHECK_SAME(found, expected);
}

const struct test_case cases[] = {
    CASE(separate_buffers),
    CASE(one_interleaved_buffer),
    CASE(a_buffer_fills_up),
    CASE(a_buffer_is_full_already),
    CASE(stores_past_the_descriptor_are_dropped),
    CASE(a_store_converts_to_its_format),
    CASE(every_addressing_mode),
    {0},
};
