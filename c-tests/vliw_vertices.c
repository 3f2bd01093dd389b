// Vertex shaders on the VLIW chips: constants, inputs, clamps, control flow and stream output.

#include "vliw.h"

#include <math.h>

enum { POSITION = AMDGCN_TARGET_POS0, PARAMETER = AMDGCN_TARGET_PARAM0 };
enum { BUFFERS = 5, DWORDS = 4096, UNTOUCHED = 0x5a5a5a5a };

static uint32_t constants[BUFFERS][DWORDS];

static uint32_t constant(uint32_t buffer, uint32_t dword)
{
    return 10000 * (buffer + 1) + dword;
}

static void bind_constants(void)
{
    for (uint32_t i = 0; i < BUFFERS; i++) {
        for (uint32_t dword = 0; dword < DWORDS; dword++)
            constants[i][dword] = constant(i, dword);
        uint64_t address = map(constants[i], sizeof constants[i]);
        amdgcn_sim_bind_constants(gpu, i, address, sizeof constants[i]);
        bind_buffer(i, (amdgcn_buffer_descriptor){.address = address, .records = sizeof constants[i]});
    }
}

static amdgcn_value load(amdgcn_type type, uint32_t buffer, amdgcn_value dword)
{
    return amdgcn_build_load_const(b, type, SLOT(buffer), OP2(SHL, dword, I32(2)));
}

static void constants_are_operands(void)
{
    amdgcn_value sum = begin_vertex_shader();
    // More buffers and lines than a clause can lock.
    uint32_t expected = 0;
    for (uint32_t i = 0; i < 3 * BUFFERS; i++) {
        sum = OP2(ADD, sum, load(AMDGCN_I32, i % BUFFERS, I32(273 * i)));
        expected += constant(i % BUFFERS, 273 * i);
    }
    amdgcn_value chosen = OP3(SELECT, ICMP(EQ, load(AMDGCN_I32, 0, I32(1)), I32(0)), load(AMDGCN_I32, 1, I32(600)),
                              load(AMDGCN_I32, 2, I32(1200)));
    amdgcn_build_export(b, POSITION, (amdgcn_value[]){sum, chosen}, 2, 0);
    export_vector(PARAMETER, load(V4I32, 3, I32(6)));
    load_vertex_shader();
    bind_constants();
    run();
    CHECK_WORDS(POSITION, 0, expected + lane);
    CHECK_WORDS(POSITION, 1, constant(2, 1200));
    for (uint32_t i = 0; i < 4; i++)
        CHECK_WORDS(PARAMETER, i, constant(3, 6 + i));
    CHECK(listed("VFETCH") == 0);
}

static void each_lane_has_its_own_offset(void)
{
    amdgcn_value dword = OP2(ADD, OP2(MUL, begin_vertex_shader(), I32(4)), I32(1500));
    export_vector(POSITION, load(V4I32, 2, dword));
    load_vertex_shader();
    bind_constants();
    run();
    for (uint32_t i = 0; i < 4; i++)
        CHECK_WORDS(POSITION, i, constant(2, 1500 + 4 * lane + i));
    CHECK(listed("VFETCH") == 1);
}

static void user_data_and_data_that_follows_the_code(void)
{
    static const uint32_t primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};
    static uint32_t user_data[2] = {99, 5};
    amdgcn_value id = begin_vertex_shader();
    amdgcn_add_arg(b, AMDGCN_I32, AMDGCN_ARG_SGPR);
    amdgcn_value index = OP2(AND, OP2(ADD, id, amdgcn_add_arg(b, AMDGCN_I32, AMDGCN_ARG_SGPR)), I32(7));
    amdgcn_value data = amdgcn_add_data(b, AMDGCN_PTR_CONSTANT, primes, sizeof primes, 4);
    amdgcn_build_export(b, POSITION, (amdgcn_value[]){amdgcn_build_load_entry(b, AMDGCN_I32, data, index)}, 1, 0);
    load_vertex_shader();
    size_t size;
    amdgcn_result_code(result, &size);
    bind_buffer(AMDGCN_R600_CODE_RESOURCE, (amdgcn_buffer_descriptor){.address = CODE_ADDRESS, .records = size});
    amdgcn_sim_bind_constants(gpu, AMDGCN_R600_USER_DATA_BUFFER, map(user_data, sizeof user_data), sizeof user_data);
    run();
    CHECK_WORDS(POSITION, 0, primes[(lane + 5) % 8]);
}

static struct {
    float position[4];
    uint8_t colour[4];
} vertices[MAX_LANES];

static float input(uint32_t lane, uint32_t channel)
{
    return lane == 7 && channel == 0 ? NAN : ((float)lane - 20) / 16 + (float)channel;
}

static void bind_vertices(void)
{
    for (uint32_t lane = 0; lane < MAX_LANES; lane++)
        for (uint32_t i = 0; i < 4; i++) {
            vertices[lane].position[i] = input(lane, i);
            vertices[lane].colour[i] = 3 * lane + i;
        }
    amdgcn_buffer_descriptor buffer = {.address = map(vertices, sizeof vertices), .records = MAX_LANES,
                                       .stride = sizeof *vertices, .data_format = AMDGCN_DFMT_32_32_32_32,
                                       .number_format = AMDGCN_NFMT_FLOAT};
    bind_buffer(20, buffer);
    buffer.data_format = AMDGCN_DFMT_8_8_8_8;
    buffer.number_format = AMDGCN_NFMT_USCALED;
    bind_buffer(21, buffer);
}

static void inputs_go_straight_to_exports(void)
{
    amdgcn_value id = begin_vertex_shader();
    export_vector(POSITION, amdgcn_build_vs_load_input(b, SLOT(20), 0, id));
    export_vector(PARAMETER + 3, amdgcn_build_vs_load_input(b, SLOT(21), 16, id));
    load_vertex_shader();
    bind_vertices();
    run();
    for (uint32_t i = 1; i < 4; i++) {
        CHECK_FLOATS(POSITION, i, input(lane, i));
        CHECK_FLOATS(PARAMETER + 3, i, 3 * lane + i);
    }
    CHECK(listed("ALU") == 0);
}

static float clamped(float value, float low, float high)
{
    return fminf(fmaxf(value, low), high);
}

static void clamp_abs_and_neg_are_modifiers(void)
{
    amdgcn_value vertex = amdgcn_build_vs_load_input(b, SLOT(20), 0, begin_vertex_shader());
    amdgcn_value x = ELEMENT(vertex, 0), y = ELEMENT(vertex, 1);
    amdgcn_value values[] = {
        OP3(CLAMP, OP2(FMUL, OP1(FABS, x), y), F32(0), F32(1)),
        OP3(CLAMP, OP2(FSUB, OP2(FMUL, x, x), y), F32(0), F32(1)),
    };
    amdgcn_build_export(b, POSITION, values, COUNT(values), 0);
    load_vertex_shader();
    bind_vertices();
    run();
    CHECK_FLOATS(POSITION, 0, clamped(fabsf(input(lane, 0)) * input(lane, 1), 0, 1) + 0);
    CHECK_FLOATS(POSITION, 1, clamped(input(lane, 0) * input(lane, 0) - input(lane, 1), 0, 1));
    CHECK(listed("MUL_IEEE") == 1 && listed("MULADD_IEEE") == 1);
    CHECK(listed("MOV") + listed("MAX") + listed("MIN") == 0);
}

static void other_bounds_clamp_too(void)
{
    amdgcn_value vertex = amdgcn_build_vs_load_input(b, SLOT(20), 0, begin_vertex_shader());
    amdgcn_value x = ELEMENT(vertex, 0);
    amdgcn_value values[] = {
        OP3(CLAMP, x, F32(-0.5), F32(2)),
        OP3(CLAMP, F32(1.5), ELEMENT(vertex, 1), ELEMENT(vertex, 2)),
        OP3(CLAMP, x, F32(0), F32(1)),
    };
    amdgcn_build_export(b, POSITION, values, COUNT(values), 0);
    load_vertex_shader();
    bind_vertices();
    run();
    CHECK_FLOATS(POSITION, 0, clamped(input(lane, 0), -0.5, 2));
    CHECK_FLOATS(POSITION, 1, clamped(1.5, input(lane, 1), input(lane, 2)));
    CHECK_FLOATS(POSITION, 2, clamped(input(lane, 0), 0, 1));
}

static uint32_t scattered_sum(uint32_t lane)
{
    uint32_t cells[40] = {0}, at = lane % 40;
    for (uint32_t n = lane + 1; n != 1; n = n & 1 ? 3 * n + 1 : n >> 1)
        cells[at = (at + n) % 40] += n;
    return cells[at] + cells[lane % 40];
}

static void loops_and_an_indexed_array(void)
{
    amdgcn_value id = begin_vertex_shader(), cells = amdgcn_build_alloca(b, amdgcn_array_type(b, AMDGCN_I32, 40));
    for (uint32_t i = 0; i < 40; i++)
        amdgcn_build_store(b, amdgcn_build_gep(b, AMDGCN_I32, cells, I32(i)), I32(0), 4, 0);
    amdgcn_variable n = amdgcn_add_variable(b, AMDGCN_I32), at = amdgcn_add_variable(b, AMDGCN_I32);
    amdgcn_build_set(b, n, OP2(ADD, id, I32(1)));
    amdgcn_build_set(b, at, OP2(UREM, id, I32(40)));
    amdgcn_build_loop(b);
    amdgcn_value now = amdgcn_build_get(b, n);
    amdgcn_build_if(b, ICMP(EQ, now, I32(1)));
    amdgcn_build_break(b);
    amdgcn_build_endif(b);
    amdgcn_build_set(b, at, OP2(UREM, OP2(ADD, amdgcn_build_get(b, at), now), I32(40)));
    amdgcn_value cell = amdgcn_build_gep(b, AMDGCN_I32, cells, amdgcn_build_get(b, at));
    amdgcn_build_store(b, cell, OP2(ADD, amdgcn_build_load(b, AMDGCN_I32, cell, 4, 0), now), 4, 0);
    amdgcn_build_if(b, CAST(TRUNC, now, AMDGCN_I1));
    amdgcn_build_set(b, n, OP2(ADD, OP2(MUL, now, I32(3)), I32(1)));
    amdgcn_build_else(b);
    amdgcn_build_set(b, n, OP2(LSHR, now, I32(1)));
    amdgcn_build_endif(b);
    amdgcn_build_endloop(b);
    amdgcn_value sum = OP2(ADD, amdgcn_build_load_entry(b, AMDGCN_I32, cells, amdgcn_build_get(b, at)),
                           amdgcn_build_load_entry(b, AMDGCN_I32, cells, OP2(UREM, id, I32(40))));
    amdgcn_build_export(b, POSITION, &sum, 1, 0);
    load_vertex_shader();
    run();
    CHECK_WORDS(POSITION, 0, scattered_sum(lane));
    CHECK(listed("MOVA") > 0 && config.stack_size > 0);
}

static uint32_t mixed(uint32_t lane)
{
    return 0x9e3779b9u * lane * lane >> lane % 32 << lane % 7;
}

static uint32_t reversed(uint32_t word)
{
    uint32_t result = 0;
    for (int i = 0; i < 32; i++)
        result |= (word >> i & 1) << (31 - i);
    return result;
}

// R600 and R700 have an instruction for none of these, and run no kernels that would test them.
static void bits_and_long_integers(void)
{
    amdgcn_value id = begin_vertex_shader(), square = OP2(MUL, OP2(MUL, id, id), I32(0x9e3779b9));
    amdgcn_value turn = OP2(AND, id, I32(31)), word = OP2(SHL, OP2(LSHR, square, turn), OP2(UREM, id, I32(7)));
    amdgcn_value counts[] = {OP1(CTPOP, word), OP1(CTLZ, word), OP1(CTTZ, word), OP1(BITREVERSE, word)};
    amdgcn_build_export(b, POSITION, counts, 4, 0);
    amdgcn_value wide = OP2(SHL, CAST(ZEXT, word, AMDGCN_I64), CAST(ZEXT, turn, AMDGCN_I64));
    amdgcn_value quotient = OP2(UDIV, wide, CAST(ZEXT, OP2(ADD, id, I32(3)), AMDGCN_I64));
    amdgcn_value others[] = {
        OP3(UBFE, word, I32(3), OP2(AND, id, I32(15))),
        OP3(SBFE, word, I32(5), I32(9)),
        CAST(TRUNC, quotient, AMDGCN_I32),
        CAST(FPEXT, CAST(FPTRUNC, OP2(FDIV, CAST(UITOFP, id, AMDGCN_F32), F32(1 << 20)), AMDGCN_F16), AMDGCN_F32),
    };
    amdgcn_build_export(b, PARAMETER, others, 4, 0);
    load_vertex_shader();
    run();
    CHECK_WORDS(POSITION, 0, __builtin_popcount(mixed(lane)));
    CHECK_WORDS(POSITION, 1, mixed(lane) ? __builtin_clz(mixed(lane)) : 32);
    CHECK_WORDS(POSITION, 2, mixed(lane) ? __builtin_ctz(mixed(lane)) : 32);
    CHECK_WORDS(POSITION, 3, reversed(mixed(lane)));
    CHECK_WORDS(PARAMETER, 0, mixed(lane) >> 3 & ((1u << lane % 16) - 1));
    CHECK_WORDS(PARAMETER, 1, (int32_t)(mixed(lane) << 18) >> 23);
    CHECK_WORDS(PARAMETER, 2, ((uint64_t)mixed(lane) << lane % 32) / (lane + 3));
    CHECK_FLOATS(PARAMETER, 3, (float)lane / (1 << 20));
}

static void stream_store(uint32_t slot, amdgcn_value vector, uint32_t first, uint32_t channels, uint32_t dword)
{
    static const amdgcn_dfmt formats[] = {AMDGCN_DFMT_32, AMDGCN_DFMT_32_32, AMDGCN_DFMT_32_32_32,
                                          AMDGCN_DFMT_32_32_32_32};
    amdgcn_value data[4];
    for (uint32_t i = 0; i < channels; i++)
        data[i] = ELEMENT(vector, first + i);
    amdgcn_build_tbuffer_store(b, SLOT(slot), amdgcn_build_vector(b, data, channels), channels, AMDGCN_NONE, I32(0),
                               4 * dword, formats[channels - 1], AMDGCN_NFMT_FLOAT, false, false, false, false, false);
}

static void stream_output_leaves_gaps_and_stops_when_full(void)
{
    enum { STRIDE = 9, ROOM = 10 };
    static uint32_t interleaved[MAX_LANES][STRIDE], separate[MAX_LANES], expected[MAX_LANES][STRIDE];
    amdgcn_value colour = amdgcn_build_vs_load_input(b, SLOT(21), 16, begin_vertex_shader());
    amdgcn_value half = OP2(FMUL, colour, amdgcn_const_float(b, V4F32, 0.5));
    stream_store(0, half, 0, 4, 0);
    stream_store(0, colour, 1, 3, 5);
    stream_store(3, half, 2, 1, 0);
    export_vector(POSITION, half);
    load_vertex_shader();
    bind_vertices();
    memset(interleaved, 0x5a, sizeof interleaved);
    memset(expected, 0x5a, sizeof expected);
    memset(separate, 0x5a, sizeof separate);
    amdgcn_sim_bind_stream(gpu, 0, map(interleaved, sizeof interleaved), sizeof interleaved, 4 * STRIDE);
    amdgcn_sim_bind_stream(gpu, 3, map(separate, sizeof separate), 4 * ROOM, 4);
    run();
    for (uint32_t lane = 0; lane < wave_size; lane++) {
        for (uint32_t i = 0; i < 4; i++)
            expected[lane][i] = bits_of((3 * lane + i) / 2.0f);
        for (uint32_t i = 1; i < 4; i++)
            expected[lane][4 + i] = bits_of(3 * lane + i);
        CHECK(separate[lane] == (lane < ROOM ? expected[lane][2] : UNTOUCHED));
    }
    CHECK_SAME(interleaved, expected);
}

static void what_the_chip_lacks_is_named(void)
{
    amdgcn_value value = CAST(UITOFP, begin_vertex_shader(), AMDGCN_F64);
    amdgcn_build_export(b, POSITION, (amdgcn_value[]){CAST(FPTOUI, OP2(FMUL, value, value), AMDGCN_I32)}, 1, 0);
    check_unsupported("double precision");

    begin_vertex_shader();
    amdgcn_value descriptor = amdgcn_add_arg(b, V4I32, AMDGCN_ARG_SGPR);
    export_vector(POSITION, amdgcn_build_load_const(b, V4F32, descriptor, I32(0)));
    check_unsupported("constant slot");

    value = begin_vertex_shader();
    amdgcn_build_buffer_store(b, SLOT(0), value, AMDGCN_NONE, value, AMDGCN_NONE, false, 0);
    check_unsupported("stream output");

    value = amdgcn_build_readfirstlane(b, begin_vertex_shader());
    amdgcn_build_export(b, POSITION, &value, 1, 0);
    check_unsupported("readfirstlane");

    uint32_t words[4];
    amdgcn_buffer_descriptor buffer = {.records = 4};
    CHECK(amdgcn_buffer_encode(chip, &buffer, sizeof buffer, words, &error) == AMDGCN_STATUS_UNSUPPORTED);
    if (!IS_EVERGREEN_OR_LATER) {
        amdgcn_begin_function(b, "main", AMDGCN_STAGE_KERNEL, 0);
        check_unsupported("kernels");
    }
}

const struct test_case cases[] = {
    CASE(constants_are_operands),
    CASE(each_lane_has_its_own_offset),
    CASE(user_data_and_data_that_follows_the_code),
    CASE(inputs_go_straight_to_exports),
    CASE(clamp_abs_and_neg_are_modifiers),
    CASE(other_bounds_clamp_too),
    CASE(loops_and_an_indexed_array),
    CASE(bits_and_long_integers),
    CASE(stream_output_leaves_gaps_and_stops_when_full),
    CASE(what_the_chip_lacks_is_named),
    {0},
};
