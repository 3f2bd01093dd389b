// Operations across the lanes of a wave, some of which are off.

#include "harness.h"

#include <math.h>

enum { SLOTS = 8 };

static const uint32_t CLUSTERS[] = {0, 2, 4, 8, 16, 32};

static uint64_t inputs[MAX_LANES], found[MAX_LANES][SLOTS], expected[MAX_LANES][SLOTS];

static uint64_t active_lanes(void)
{
    return all_lanes() & 0xb7ff00fe7d0fdb76;
}

static bool is_active(uint32_t lane)
{
    return active_lanes() >> lane & 1;
}

static struct compute begin_shader(void)
{
    start_over();
    memset(found, 0, sizeof found);
    memset(expected, 0, sizeof expected);
    return begin_compute();
}

static void run_shader(void)
{
    run_compute(active_lanes(), inputs, sizeof inputs, found, sizeof found);
    CHECK_SAME(found, expected);
}

// Numbers travel as 64 bits, whatever type the shader works on.
static amdgcn_value load_number(struct compute shader, amdgcn_type type, bool is_float)
{
    amdgcn_value wide = load_slot(shader, is_float ? AMDGCN_F64 : AMDGCN_I64, 0, 2);
    return amdgcn_build_cast(b, is_float ? AMDGCN_CAST_FPTRUNC : AMDGCN_CAST_TRUNC, wide, type);
}

static void store_number(struct compute shader, amdgcn_value value, bool is_float, uint32_t slot)
{
    store_slot(shader, is_float ? CAST(FPEXT, value, AMDGCN_F64) : CAST(SEXT, value, AMDGCN_I64), 2 * slot, 2 * SLOTS);
}

static int64_t sign_extend(uint64_t value, uint32_t bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static uint64_t combine_integers(amdgcn_combine op, uint32_t bits, uint32_t first, uint32_t end)
{
    const uint64_t sign = 1ull << (bits - 1);
    const uint64_t identities[] = {0, 1, sign - 1, sign, -1, 0, -1, 0, 0};
    uint64_t total = sign_extend(identities[op], bits);
    for (uint32_t lane = first; lane < end; lane++) {
        const uint64_t x = total, y = sign_extend(inputs[lane], bits);
        const bool is_less = (int64_t)x < (int64_t)y;
        const uint64_t results[] = {x + y, x * y, is_less ? x : y, is_less ? y : x, x < y ? x : y, x < y ? y : x,
                                    x & y, x | y, x ^ y};
        total = is_active(lane) ? (uint64_t)sign_extend(results[op], bits) : total;
    }
    return total;
}

static uint64_t combine_floats(amdgcn_combine op, uint32_t first, uint32_t end)
{
    const double identities[] = {0, 1, INFINITY, -INFINITY};
    double total = identities[op - AMDGCN_COMBINE_FADD], y;
    for (uint32_t lane = first; lane < end; lane++) {
        memcpy(&y, &inputs[lane], sizeof y);
        const double results[] = {total + y, total * y, fmin(total, y), fmax(total, y)};
        total = is_active(lane) ? results[op - AMDGCN_COMBINE_FADD] : total;
    }
    uint64_t bits;
    memcpy(&bits, &total, sizeof bits);
    return bits;
}

static uint64_t combine(amdgcn_combine op, uint32_t bits, uint32_t first, uint32_t end)
{
    return op >= AMDGCN_COMBINE_FADD ? combine_floats(op, first, end) : combine_integers(op, bits, first, end);
}

// Floats are powers of two, whose sums and products are exact in any order.
static void check_operation(amdgcn_combine op, amdgcn_type type)
{
    const bool is_float = op >= AMDGCN_COMBINE_FADD;
    const uint32_t bits = AMDGCN_TYPE_ELEMENT_BITS(type);
    for (uint32_t lane = 0; lane < MAX_LANES; lane++) {
        const double powers[] = {2, 0.5, -1, 4, 0.25, 1, -0.5, 2};
        inputs[lane] = (lane + 1) * 0x9e3779b97f4a7c15 >> lane % 3 | (op == AMDGCN_COMBINE_MUL);
        if (is_float)
            memcpy(&inputs[lane], &powers[lane % COUNT(powers)], sizeof(double));
    }

    struct compute shader = begin_shader();
    amdgcn_value value = load_number(shader, type, is_float);
    for (uint32_t inclusive = 0; inclusive < 2; inclusive++)
        store_number(shader, amdgcn_build_scan(b, op, value, inclusive), is_float, inclusive);
    for (uint32_t i = 0; i < COUNT(CLUSTERS); i++)
        store_number(shader, amdgcn_build_reduce(b, op, value, CLUSTERS[i]), is_float, 2 + i);

    for (uint32_t lane = 0; lane < wave_size; lane++) {
        for (uint32_t inclusive = 0; inclusive < 2 && is_active(lane); inclusive++)
            expected[lane][inclusive] = combine(op, bits, 0, lane + inclusive);
        for (uint32_t i = 0; i < COUNT(CLUSTERS) && is_active(lane); i++) {
            uint32_t size = CLUSTERS[i] ? CLUSTERS[i] : wave_size, first = lane / size * size;
            expected[lane][2 + i] = combine(op, bits, first, first + size);
        }
    }
    run_shader();
}

static void every_operation_in_32_bits(void)
{
    for (amdgcn_combine op = AMDGCN_COMBINE_ADD; op <= AMDGCN_COMBINE_FMAX; op++)
        check_operation(op, op >= AMDGCN_COMBINE_FADD ? AMDGCN_F32 : AMDGCN_I32);
}

static void wide_operations(void)
{
    check_operation(AMDGCN_COMBINE_ADD, AMDGCN_I64);
    check_operation(AMDGCN_COMBINE_SMIN, AMDGCN_I64);
    check_operation(AMDGCN_COMBINE_FADD, AMDGCN_F64);
}

static void narrow_operations(void)
{
    check_operation(AMDGCN_COMBINE_XOR, AMDGCN_I1);
    check_operation(AMDGCN_COMBINE_AND, AMDGCN_I1);
    check_operation(AMDGCN_COMBINE_SMAX, AMDGCN_I8);
    check_operation(AMDGCN_COMBINE_UMIN, AMDGCN_I16);
    check_operation(AMDGCN_COMBINE_FADD, AMDGCN_F16);
}

static void ballots_and_single_lanes(void)
{
    struct compute shader = begin_shader();
    amdgcn_value thirds = amdgcn_build_ballot(b, ICMP(EQ, OP2(UREM, shader.id, I32(3)), I32(0)));
    amdgcn_value wide = load_number(shader, AMDGCN_I64, false);
    const amdgcn_value values[] = {CAST(ZEXT, thirds, AMDGCN_I64), amdgcn_build_mbcnt(b, thirds),
                                   amdgcn_build_lane_id(b), amdgcn_build_readfirstlane(b, wide),
                                   amdgcn_build_readlane(b, wide, I32(12))};
    for (uint32_t i = 0; i < COUNT(values); i++)
        store_number(shader, values[i], false, i);

    const uint64_t mask = active_lanes() & 0x9249249249249249;
    for (uint32_t lane = 0; lane < wave_size; lane++)
        inputs[lane] = 0x100000001 * (lane + 5);
    for (uint32_t lane = 0, below = 0; lane < wave_size; below += mask >> lane++ & 1)
        if (is_active(lane))
            memcpy(expected[lane], (uint64_t[SLOTS]){mask, below, lane, inputs[1], inputs[12]}, sizeof expected[lane]);
    run_shader();
}

static void shuffle(void)
{
    struct compute shader = begin_shader();
    amdgcn_value wide = load_number(shader, AMDGCN_I64, false), source = CAST(TRUNC, wide, AMDGCN_I32);
    store_number(shader, amdgcn_build_shuffle(b, wide, source), false, 0);
    for (uint32_t lane = 0; lane < wave_size; lane++) {
        uint32_t from = lane * 29 % wave_size;
        while (!is_active(from))
            from = (from + 1) % wave_size;
        inputs[lane] = (uint64_t)lane << 32 | from;
    }
    for (uint32_t lane = 0; lane < wave_size; lane++)
        expected[lane][0] = is_active(lane) ? inputs[(uint32_t)inputs[lane]] : 0;
    run_shader();
}

static void quad_swizzle(void)
{
    const uint32_t sources[4] = {3, 0, 0, 2};
    struct compute shader = begin_shader();
    amdgcn_value moved = amdgcn_build_quad_swizzle(b, shader.id, sources[0], sources[1], sources[2], sources[3]);
    store_number(shader, moved, false, 0);
    run_compute(all_lanes(), NULL, 0, found, sizeof found);
    for (uint32_t lane = 0; lane < wave_size; lane++)
        expected[lane][0] = lane / 4 * 4 + sources[lane % 4];
    CHECK_SAME(found, expected);
}

const struct test_case cases[] = {
    CASE(every_operation_in_32_bits),
    CASE(wide_operations),
    CASE(narrow_operations),
    CASE(ballots_and_single_lanes),
    CASE(shuffle),
    CASE(quad_swizzle),
    {0},
};
