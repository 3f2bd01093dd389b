// Each operation, comparison and cast, on one set of operands that tells it from the others.

#include "harness.h"

#include <math.h>

// Operands and results are the bits of their types.
struct row {
    const char *name;
    int number;
    amdgcn_type type;
    uint64_t operands[3], result;
};

enum { SLOTS = 6, MOST_ROWS = 64 };

#define OP(name, type, result, ...) {#name, AMDGCN_OP_##name, AMDGCN_##type, {__VA_ARGS__}, result}
#define F(value) bits_of(value)

typedef amdgcn_value (*recipe)(const struct row *row, const amdgcn_value *operands);

static amdgcn_value widen(amdgcn_value value)
{
    amdgcn_type type = amdgcn_type_of(b, value);
    uint32_t bits = AMDGCN_TYPE_ELEMENT_BITS(type) * (AMDGCN_TYPE_LANES(type) ? AMDGCN_TYPE_LANES(type) : 1);
    return CAST(ZEXT, CAST(BITCAST, value, AMDGCN_INT(bits)), AMDGCN_I64);
}

// Each row runs on constants, on uniform operands and on operands in VGPRs, since those take three ways through
// the compiler.
static void check_rows(const struct row *rows, size_t count, recipe build)
{
    static const char *const ways[] = {"constant", "uniform", "divergent"};
    static uint64_t inputs[MOST_ROWS][3], found[MOST_ROWS];
    for (uint32_t way = 0; way < COUNT(ways); way++) {
        start_over();
        struct compute shader = begin_compute();
        for (uint32_t i = 0; i < count; i++) {
            amdgcn_value operands[3];
            for (uint32_t j = 0; j < 3; j++) {
                amdgcn_value offset = OP2(ADD, I32(8 * (3 * i + j)), way == 2 ? shader.id : I32(0));
                amdgcn_value bits = way == 0 ? amdgcn_const_bits(b, AMDGCN_I64, rows[i].operands[j])
                                             : amdgcn_build_load_const(b, V2I32, shader.input, offset);
                bits = CAST(BITCAST, bits, AMDGCN_I64);
                bits = CAST(TRUNC, bits, AMDGCN_INT(AMDGCN_TYPE_ELEMENT_BITS(rows[i].type)));
                operands[j] = CAST(BITCAST, bits, rows[i].type);
                inputs[i][j] = rows[i].operands[j];
            }
            store_slot(shader, widen(build(&rows[i], operands)), 2 * i, 0);
        }
        run_compute(1, inputs, sizeof inputs, found, sizeof found);
        for (uint32_t i = 0; i < count; i++)
            CHECK_THAT(found[i] == rows[i].result, "%s %s (row %u) gives %#llx, but should give %#llx", ways[way],
                       rows[i].name, i, (unsigned long long)found[i], (unsigned long long)rows[i].result);
    }
}

static amdgcn_value operation(const struct row *row, const amdgcn_value *x)
{
    switch (row->number / 100) {
    case 1: return amdgcn_build_op1(b, row->number, x[0]);
    case 2: return amdgcn_build_op2(b, row->number, x[0], x[1]);
    default: return amdgcn_build_op3(b, row->number, x[0], x[1], x[2]);
    }
}

static void integer_operations(void)
{
    const struct row rows[] = {
        OP(NOT, I32, 0xfffffff5, 10), OP(NEG, I32, 0xfffffff6, 10), OP(ABS, I32, 10, -10),
        OP(CTPOP, I32, 5, 0x1f00), OP(CTLZ, I32, 19, 0x1f00), OP(CTLZ, I32, 32, 0), OP(CTTZ, I32, 8, 0x1f00),
        OP(BITREVERSE, I32, 0xf80000, 0x1f00), OP(BSWAP, I32, 0x1f0000, 0x1f00),
        OP(ADD, I32, 0xffffffa3, -100, 7), OP(SUB, I32, 0xffffff95, -100, 7), OP(MUL, I32, 0xfffffd44, -100, 7),
        OP(UDIV, I32, 0x24924916, -100, 7), OP(SDIV, I32, 0xfffffff2, -100, 7),
        OP(UREM, I32, 2, -100, 7), OP(SREM, I32, 0xfffffffe, -100, 7),
        OP(SHL, I32, 0xffffce00, -100, 7), OP(LSHR, I32, 0x1ffffff, -100, 7), OP(ASHR, I32, 0xffffffff, -100, 7),
        OP(AND, I32, 8, 12, 10), OP(OR, I32, 14, 12, 10), OP(XOR, I32, 6, 12, 10),
        OP(SMIN, I32, 0xffffff9c, -100, 7), OP(SMAX, I32, 7, -100, 7),
        OP(UMIN, I32, 7, -100, 7), OP(UMAX, I32, 0xffffff9c, -100, 7), OP(SMIN, I32, 3, 3, 7), OP(UMIN, I32, 3, 3, 7),
        OP(SADD_SAT, I32, INT32_MAX, INT32_MAX - 1, 7), OP(UADD_SAT, I32, UINT32_MAX, -3, 7),
        OP(SSUB_SAT, I32, 0x80000000, 0x80000001, 7), OP(USUB_SAT, I32, 0, 3, 7),
        OP(FSHL, I32, 0x345678ab, 0x12345678, 0xabcdef01, 8), OP(FSHR, I32, 0x78abcdef, 0x12345678, 0xabcdef01, 8),
        OP(UBFE, I32, 0xcd, 0xabcdef01, 16, 8), OP(SBFE, I32, 0xffffffcd, 0xabcdef01, 16, 8),
        OP(PACK_I16, I32, 0x7fff8000, -40000, 40000), OP(PACK_U16, I32, 0x9c40ffff, 70000, 40000),
        OP(FREEZE, I32, 9, 9),
    };
    check_rows(rows, COUNT(rows), operation);
}

static void float_operations(void)
{
    const struct row rows[] = {
        OP(FNEG, F32, F(-2.5f), F(2.5f)), OP(FABS, F32, F(2.5f), F(-2.5f)), OP(CANONICALIZE, F32, F(-2.5f), F(-2.5f)),
        OP(FLOOR, F32, F(-3), F(-2.25f)), OP(CEIL, F32, F(3), F(2.25f)), OP(TRUNC, F32, F(-2), F(-2.75f)),
        OP(TRUNC, F32, F(2), F(2.75f)), OP(ROUND_EVEN, F32, F(2), F(2.5f)), OP(ROUND_EVEN, F32, F(4), F(3.5f)),
        OP(SQRT, F32, F(4), F(16)), OP(HW_RCP, F32, F(0.0625f), F(16)), OP(HW_RSQ, F32, F(0.25f), F(16)),
        OP(HW_SQRT, F32, F(8), F(64)), OP(HW_EXP2, F32, F(8), F(3)), OP(HW_LOG2, F32, F(6), F(64)),
        OP(HW_SIN, F32, F(1), F(0.25f)), OP(HW_COS, F32, F(-1), F(0.5f)),
        OP(FRACT, F32, F(0.75f), F(-2.25f)), OP(FREXP_MANT, F32, F(0.625f), F(10)),
        OP(FADD, F32, F(9.5f), F(7.5f), F(2)), OP(FSUB, F32, F(5.5f), F(7.5f), F(2)),
        OP(FMUL, F32, F(15), F(7.5f), F(2)), OP(FDIV, F32, F(7.5f / 7), F(7.5f), F(7)),
        OP(FREM, F32, F(1.5f), F(7.5f), F(2)), OP(FMIN, F32, F(2), F(7.5f), F(2)), OP(FMIN, F32, F(2), F(NAN), F(2)),
        OP(FMAX, F32, F(7.5f), F(7.5f), F(2)), OP(COPYSIGN, F32, F(-7.5f), F(7.5f), F(-2)),
        OP(FMUL_LEGACY, F32, F(0), F(0), F(INFINITY)),
        OP(PACK_F16, F32, 0xc0003c00, F(1.0009f), F(-2)), OP(PACK_SNORM16, F32, 0x80017fff, F(2), F(-2)),
        OP(PACK_UNORM16, F32, 0xffff, F(2), F(-2)),
        OP(FMA, F32, F(0x1p-24f), F(0x1.001p0f), F(0x1.001p0f), F(-0x1.002p0f)),
        OP(FMULADD, F32, F(16), F(7.5f), F(2), F(1)), OP(FMED3, F32, F(2), F(7.5f), F(1), F(2)),
        OP(CLAMP, F32, F(5), F(7.5f), F(2), F(5)), OP(CLAMP, F32, F(1), F(7.5f), F(0), F(1)),
        OP(CLAMP, F32, F(0), F(NAN), F(0), F(1)),
    };
    check_rows(rows, COUNT(rows), operation);
}

static void other_widths(void)
{
    const struct row rows[] = {
        OP(NOT, I1, 0, 1), OP(XOR, I1, 1, 1, 0), OP(SELECT, I1, 0, 1, 0, 1),
        OP(ADD, I8, 44, 200, 100), OP(ASHR, I8, 0xf2, 200, 2), OP(UDIV, I8, 28, 200, 7), OP(CTLZ, I8, 3, 0x1f),
        OP(MUL, I16, 0x5f90, 300, 300), OP(SMIN, I16, 0x8001, 0x8001, 5), OP(UADD_SAT, I16, 0xffff, 0xfff0, 0x20),
        OP(ADD, I64, 0x100000001, 0xffffffff, 2), OP(MUL, I64, 0xfffffffe00000001, 0xffffffff, 0xffffffff),
        OP(SHL, I64, 0x30000000000, 3, 40), OP(SDIV, I64, -0x100000000, -0x700000001, 7),
        OP(FADD, F16, 0x4300, 0x3e00, 0x4000), OP(FMUL, F16, 0x4200, 0x3e00, 0x4000),
        OP(FSUB, F64, 0x3cb0000000000000, 0x3ff0000000000001, 0x3ff0000000000000),
        OP(FDIV, F64, 0x3fd5555555555555, 0x3ff0000000000000, 0x4008000000000000),
        OP(FLOOR, F64, 0xc008000000000000, 0xc002000000000000),
    };
    check_rows(rows, COUNT(rows), operation);
}

// A bit for each of the operands against the first.
static amdgcn_value comparison(const struct row *row, const amdgcn_value *x)
{
    const amdgcn_value others[] = {x[0], x[1], x[2], row->type == AMDGCN_F32 ? F32(NAN) : I32(-1)};
    amdgcn_value bits = I32(0);
    for (uint32_t i = 0; i < COUNT(others); i++) {
        amdgcn_value holds = row->type == AMDGCN_F32 ? amdgcn_build_fcmp(b, row->number, x[0], others[i])
                                                     : amdgcn_build_icmp(b, row->number, x[0], others[i]);
        bits = OP2(OR, bits, OP3(SELECT, holds, I32(1 << i), I32(0)));
    }
    return bits;
}

#define INTS(name, bits) {#name, AMDGCN_ICMP_##name, AMDGCN_I32, {5, 3, 8}, bits}
#define FLOATS(name, bits) {#name, AMDGCN_FCMP_##name, AMDGCN_F32, {F(5), F(3), F(8)}, bits}

static void comparisons(void)
{
    const struct row rows[] = {
        INTS(EQ, 1), INTS(NE, 14), INTS(UGT, 2), INTS(UGE, 3), INTS(ULT, 12), INTS(ULE, 13),
        INTS(SGT, 10), INTS(SGE, 11), INTS(SLT, 4), INTS(SLE, 5),
        FLOATS(OEQ, 1), FLOATS(OGT, 2), FLOATS(OGE, 3), FLOATS(OLT, 4), FLOATS(OLE, 5), FLOATS(ONE, 6), FLOATS(ORD, 7),
        FLOATS(UNO, 8), FLOATS(UEQ, 9), FLOATS(UGT, 10), FLOATS(UGE, 11), FLOATS(ULT, 12), FLOATS(ULE, 13),
        FLOATS(UNE, 14),
    };
    check_rows(rows, COUNT(rows), comparison);
}

// The second operand is the type to convert to.
static amdgcn_value conversion(const struct row *row, const amdgcn_value *x)
{
    return amdgcn_build_cast(b, row->number, x[0], row->operands[1]);
}

#define CONVERT(name, from, operand, to, result) \
    {#name, AMDGCN_CAST_##name, AMDGCN_##from, {operand, AMDGCN_##to}, result}

static void casts(void)
{
    const struct row rows[] = {
        CONVERT(TRUNC, I32, 0x1234, I8, 0x34), CONVERT(ZEXT, I8, 0x80, I32, 0x80),
        CONVERT(SEXT, I8, 0x80, I32, 0xffffff80), CONVERT(SEXT, I1, 1, I16, 0xffff),
        CONVERT(FPTRUNC, F32, F(1.0009f), F16, 0x3c01), CONVERT(FPEXT, F32, F(-2), F64, 0xc000000000000000),
        CONVERT(FPTOUI, F32, F(3e9f), I32, 3000000000), CONVERT(FPTOSI, F32, F(-2.75f), I32, 0xfffffffe),
        CONVERT(UITOFP, I32, 0xc0000000, F32, F(0x3p30f)), CONVERT(SITOFP, I32, 0xc0000000, F32, F(-0x1p30f)),
    };
    check_rows(rows, COUNT(rows), conversion);
}

static void vectors_of_sixteen(void)
{
    const amdgcn_type bytes = AMDGCN_VECTOR(AMDGCN_I8, 16);
    const uint8_t picks[4] = {15, 0, 7, 7};
    uint8_t inputs[MAX_LANES][16];
    uint32_t found[MAX_LANES][SLOTS] = {{0}}, expected[MAX_LANES][SLOTS] = {{0}};
    struct compute shader = begin_compute();
    amdgcn_value index = OP2(AND, shader.id, I32(15)), zero = amdgcn_const_bits(b, AMDGCN_I8, 0);
    amdgcn_value sum = OP2(ADD, CAST(BITCAST, load_slot(shader, V4I32, 0, 4), bytes), amdgcn_const_bits(b, bytes, 200));
    amdgcn_value changed = OP3(INSERT_ELEMENT, amdgcn_build_insert(b, sum, OP1(NOT, zero), 3), zero, index);
    store_slot(shader, CAST(BITCAST, changed, V4I32), 0, SLOTS);
    store_slot(shader, CAST(BITCAST, amdgcn_build_swizzle(b, sum, picks, 4), AMDGCN_I32), 4, SLOTS);
    store_slot(shader, CAST(ZEXT, OP2(EXTRACT_ELEMENT, sum, index), AMDGCN_I32), 5, SLOTS);

    for (uint32_t lane = 0; lane < wave_size; lane++) {
        uint8_t *out = (uint8_t *)expected[lane];
        for (uint32_t i = 0; i < 16; i++)
            out[i] = (inputs[lane][i] = 13 * i + lane) + 200;
        for (uint32_t i = 0; i < 4; i++)
            out[16 + i] = out[picks[i]];
        out[20] = out[lane % 16];
        out[3] = 255;
        out[lane % 16] = 0;
    }
    run_compute(all_lanes(), inputs, sizeof inputs, found, sizeof found);
    CHECK_SAME(found, expected);
}

static void intrinsics_by_name_and_a_barrier(void)
{
    uint32_t found[MAX_LANES][SLOTS] = {{0}}, expected[MAX_LANES][SLOTS] = {{0}};
    struct compute shader = begin_compute();
    const amdgcn_value addends[] = {shader.id, I32(-20)};
    amdgcn_value sum = amdgcn_build_intrinsic(b, "llvm.uadd.with.overflow", AMDGCN_VOID, addends, 2);
    amdgcn_value power = OP2(LDEXP, F32(3), shader.id);
    const amdgcn_value values[] = {
        ELEMENT(sum, 0),
        CAST(ZEXT, ELEMENT(sum, 1), AMDGCN_I32),
        amdgcn_build_intrinsic(b, "llvm.amdgcn.frexp.exp.i32.f32", AMDGCN_I32, &power, 1),
        amdgcn_build_optimization_barrier(b, OP2(ADD, shader.id, I32(1)), false),
        amdgcn_build_optimization_barrier(b, I32(77), true),
    };
    amdgcn_build_optimization_barrier(b, AMDGCN_NONE, false);
    for (uint32_t i = 0; i < COUNT(values); i++)
        store_slot(shader, values[i], i, SLOTS);
    run_compute(all_lanes(), NULL, 0, found, sizeof found);
    for (uint32_t lane = 0; lane < wave_size; lane++)
        memcpy(expected[lane], (uint32_t[SLOTS]){lane - 20, lane >= 20, lane + 2, lane + 1, 77}, sizeof expected[lane]);
    CHECK_SAME(found, expected);
}

static void inline_assembly(void)
{
    uint32_t found[MAX_LANES] = {0}, expected[MAX_LANES] = {0};
    struct compute shader = begin_compute();
    const amdgcn_value operands[] = {I32(0x55), shader.id};
    store_slot(shader, amdgcn_build_asm(b, "v_xor_b32 $0, $1, $2", "=v,s,v", false, AMDGCN_I32, operands, 2), 0, 1);
    run_compute(all_lanes(), NULL, 0, found, sizeof found);
    for (uint32_t lane = 0; lane < wave_size; lane++)
        expected[lane] = lane ^ 0x55;
    CHECK_SAME(found, expected);
}

// The operands are constants, so that folding must obey the modes too.
static void check_product(amdgcn_attribute attribute, uint32_t setting, float x, float y, float expected)
{
    float inputs[1] = {x}, found[2], products[2] = {expected, expected};
    start_over();
    struct compute shader = begin_compute();
    amdgcn_set_attribute(b, attribute, setting);
    store_slot(shader, OP2(FMUL, F32(x), F32(y)), 0, 2);
    store_slot(shader, OP2(FMUL, load_slot(shader, AMDGCN_F32, 0, 1), F32(y)), 1, 2);
    run_compute(1, inputs, sizeof inputs, found, sizeof found);
    CHECK_SAME(found, products);
}

static void denormal_modes(void)
{
    check_product(AMDGCN_ATTRIBUTE_FLUSH_F32, false, 0x1p-100f, 0x1p-30f, 0x1p-130f);
    check_product(AMDGCN_ATTRIBUTE_FLUSH_F32, true, 0x1p-100f, 0x1p-30f, 0);
}

static void rounding_modes(void)
{
    check_product(AMDGCN_ATTRIBUTE_ROUND_F32, AMDGCN_ROUNDING_UP, 0x1.000002p0f, 0x1.000002p0f, 0x1.000006p0f);
    check_product(AMDGCN_ATTRIBUTE_ROUND_F32, AMDGCN_ROUNDING_DOWN, -0x1.000002p0f, 0x1.000002p0f, -0x1.000006p0f);
    check_product(AMDGCN_ATTRIBUTE_ROUND_F32, AMDGCN_ROUNDING_TOWARD_ZERO, 0x1.000002p0f, 0x1.cp0f, 0x1.c00002p0f);
}

const struct test_case cases[] = {
    CASE(integer_operations),
    CASE(float_operations),
    CASE(other_widths),
    CASE(comparisons),
    CASE(casts),
    CASE(vectors_of_sixteen),
    CASE(intrinsics_by_name_and_a_barrier),
    CASE(inline_assembly),
    CASE(denormal_modes),
    CASE(rounding_modes),
    {0},
};
