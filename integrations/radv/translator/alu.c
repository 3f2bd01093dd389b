/* Arithmetic. A row for each of NIR's operations names the function that builds it, and a code for that function. */
#include "translator.h"

typedef struct Row Row;

/* An instruction with its operands fetched, in the kinds that NIR's own table gives. */
typedef struct {
    Translator *t;
    const nir_alu_instr *instr;
    const Row *row;
    amdgcn_value x, y, z;
    /* Of the result and of the first operand. */
    amdgcn_type type, source;
} Alu;

struct Row {
    amdgcn_value (*build)(const Alu *a);
    int code;
    const char *intrinsic;
};

static unsigned source_bits(const Alu *a)
{
    return AMDGCN_TYPE_ELEMENT_BITS(a->source);
}

static unsigned float_mode(const Alu *a)
{
    return a->t->nir->info.float_controls_execution_mode;
}

/* A constant of the first operand's type. */
static amdgcn_value number(const Alu *a, uint64_t bits)
{
    return amdgcn_const_bits(a->t->b, a->source, bits);
}

static amdgcn_value real(const Alu *a, double value)
{
    return amdgcn_const_float(a->t->b, a->type, value);
}

static amdgcn_value cast(const Alu *a, amdgcn_cast how, amdgcn_value value, amdgcn_type type)
{
    return amdgcn_build_cast(a->t->b, how, value, type);
}

static amdgcn_value pair(const Alu *a, amdgcn_value low, amdgcn_value high)
{
    return gather(a->t, (amdgcn_value[]){low, high}, 2);
}

/* One operation of the builder's */

static amdgcn_value unary(const Alu *a)
{
    return op1(a->t, a->row->code, a->x);
}

static amdgcn_value binary(const Alu *a)
{
    return op2(a->t, a->row->code, a->x, a->y);
}

static amdgcn_value ternary(const Alu *a)
{
    return op3(a->t, a->row->code, a->x, a->y, a->z);
}

static amdgcn_value compare_ints(const Alu *a)
{
    return amdgcn_build_icmp(a->t->b, a->row->code, a->x, a->y);
}

static amdgcn_value compare_floats(const Alu *a)
{
    return amdgcn_build_fcmp(a->t->b, a->row->code, a->x, a->y);
}

static amdgcn_value convert(const Alu *a)
{
    return cast(a, a->row->code, a->x, a->type);
}

static amdgcn_value named(const Alu *a)
{
    unsigned count = nir_op_infos[a->instr->op].num_inputs;
    return amdgcn_build_intrinsic(a->t->b, a->row->intrinsic, a->type, (amdgcn_value[]){a->x, a->y, a->z}, count);
}

/* Integers */

static amdgcn_value wrapping(const Alu *a)
{
    amdgcn_flags flags =
        (a->instr->no_unsigned_wrap ? AMDGCN_FLAG_NUW : 0) | (a->instr->no_signed_wrap ? AMDGCN_FLAG_NSW : 0);
    return flags ? amdgcn_add_flags(a->t->b, binary(a), flags) : binary(a);
}

/* NIR takes an amount modulo the width. */
static amdgcn_value shift_by(const Alu *a, amdgcn_op op, amdgcn_value value, unsigned operand)
{
    const nir_alu_src *src = &a->instr->src[operand];
    unsigned mask = source_bits(a) - 1;
    bool fits = a->instr->def.num_components == 1 && nir_src_is_const(src->src) && nir_alu_src_as_uint(*src) <= mask;
    amdgcn_value amount = resize(a->t, operand ? a->y : a->x, 32, a->source);
    return op2(a->t, op, value, fits ? amount : op2(a->t, AMDGCN_OP_AND, amount, number(a, mask)));
}

static amdgcn_value shift(const Alu *a)
{
    return shift_by(a, a->row->code, a->x, 1);
}

static amdgcn_value test_bit(const Alu *a)
{
    amdgcn_value bit = op2(a->t, AMDGCN_OP_AND, shift_by(a, AMDGCN_OP_LSHR, a->x, 1), number(a, 1));
    return amdgcn_build_icmp(a->t->b, a->row->code, bit, number(a, 0));
}

static amdgcn_value bit_mask(const Alu *a)
{
    amdgcn_value ones = op2(a->t, AMDGCN_OP_SUB, shift_by(a, AMDGCN_OP_SHL, number(a, 1), 0), number(a, 1));
    return shift_by(a, AMDGCN_OP_SHL, ones, 1);
}

static amdgcn_value select_bits(const Alu *a)
{
    amdgcn_value differing = op2(a->t, AMDGCN_OP_XOR, a->y, a->z);
    return op2(a->t, AMDGCN_OP_XOR, op2(a->t, AMDGCN_OP_AND, a->x, differing), a->z);
}

/* The code is how to widen. */
static amdgcn_value resize_int(const Alu *a)
{
    return cast(a, a->instr->def.bit_size < source_bits(a) ? AMDGCN_CAST_TRUNC : a->row->code, a->x, a->type);
}

static amdgcn_value multiply_high(const Alu *a)
{
    amdgcn_type wide = type_of(INT, 2 * source_bits(a), a->instr->def.num_components);
    amdgcn_value x = cast(a, a->row->code, a->x, wide), y = cast(a, a->row->code, a->y, wide);
    amdgcn_value product = op2(a->t, AMDGCN_OP_MUL, x, y);
    amdgcn_value high = op2(a->t, AMDGCN_OP_LSHR, product, amdgcn_const_bits(a->t->b, wide, source_bits(a)));
    return cast(a, AMDGCN_CAST_TRUNC, high, a->type);
}

static amdgcn_value carry(const Alu *a)
{
    amdgcn_value overflows = amdgcn_build_extract(a->t->b, CALL_NAMED(a->t, a->row->intrinsic, a->x, a->y), 1);
    return cast(a, AMDGCN_CAST_ZEXT, overflows, a->type);
}

static amdgcn_value int_sign(const Alu *a)
{
    return op2(a->t, AMDGCN_OP_SMAX, op2(a->t, AMDGCN_OP_SMIN, a->x, number(a, 1)), number(a, -1));
}

static amdgcn_value is_true(const Alu *a)
{
    return amdgcn_build_icmp(a->t->b, AMDGCN_ICMP_NE, a->x, number(a, 0));
}

static amdgcn_value count_bits(const Alu *a)
{
    return resize(a->t, unary(a), source_bits(a), a->type);
}

/* NIR's searches give -1 where there is no bit to find. */
static amdgcn_value find_bit(const Alu *a)
{
    return op3(a->t, AMDGCN_OP_SELECT, is_true(a), count_bits(a), i32(a->t, -1));
}

/* The code says whether the bit is the first that differs from the sign. */
static amdgcn_value find_top_bit(const Alu *a)
{
    unsigned top = source_bits(a) - 1;
    amdgcn_value bits = a->x;
    if (a->row->code)
        bits = op2(a->t, AMDGCN_OP_XOR, bits, op2(a->t, AMDGCN_OP_ASHR, bits, number(a, top)));
    amdgcn_value zeros = resize(a->t, op1(a->t, AMDGCN_OP_CTLZ, bits), source_bits(a), a->type);
    return op2(a->t, AMDGCN_OP_SUB, i32(a->t, top), zeros);
}

/* The code is the field's width, negative for a signed one. */
static amdgcn_value extract_field(const Alu *a)
{
    unsigned width = abs(a->row->code);
    if (a->type == AMDGCN_I32) {
        amdgcn_value offset = i32(a->t, nir_alu_src_as_uint(a->instr->src[1]) * width);
        return op3(a->t, a->row->code < 0 ? AMDGCN_OP_SBFE : AMDGCN_OP_UBFE, a->x, offset, i32(a->t, width));
    }
    amdgcn_value moved = op2(a->t, AMDGCN_OP_LSHR, a->x, op2(a->t, AMDGCN_OP_MUL, a->y, number(a, width)));
    amdgcn_value field = cast(a, AMDGCN_CAST_TRUNC, moved, type_of(INT, width, a->instr->def.num_components));
    return cast(a, a->row->code < 0 ? AMDGCN_CAST_SEXT : AMDGCN_CAST_ZEXT, field, a->type);
}

static amdgcn_value insert_field(const Alu *a)
{
    amdgcn_value field = op2(a->t, AMDGCN_OP_AND, a->x, number(a, BITFIELD_MASK(a->row->code)));
    return op2(a->t, AMDGCN_OP_SHL, field, op2(a->t, AMDGCN_OP_MUL, a->y, number(a, a->row->code)));
}

/* NIR has the reference first, and the instruction has it second. */
static amdgcn_value masked_differences(const Alu *a)
{
    return CALL(a->t, "msad.u8", a->y, a->x, a->z);
}

/* In these, the code says whether the sum saturates. */
static amdgcn_value dot_bytes(const Alu *a)
{
    return CALL_NAMED(a->t, a->row->intrinsic, a->x, a->y, a->z, i1(a->t, a->row->code));
}

static amdgcn_value dot_mixed_bytes(const Alu *a)
{
    return CALL(a->t, "sudot4", i1(a->t, true), a->x, i1(a->t, false), a->y, a->z, i1(a->t, a->row->code));
}

static amdgcn_value dot_halves(const Alu *a)
{
    amdgcn_type halves = AMDGCN_VECTOR(AMDGCN_I16, 2);
    amdgcn_value x = bitcast(a->t, a->x, halves), y = bitcast(a->t, a->y, halves);
    return CALL_NAMED(a->t, a->row->intrinsic, x, y, a->z, i1(a->t, a->row->code));
}

/* Floats */

/* Gives the builder the liberties that NIR allows. */
static amdgcn_value relax(const Alu *a, amdgcn_value value)
{
    if (a->instr->exact)
        return value;
    bool keeps_sign = nir_is_float_control_signed_zero_preserve(a->instr->fp_fast_math, a->instr->def.bit_size);
    return amdgcn_add_flags(a->t->b, value, AMDGCN_FLAG_CONTRACT | (keeps_sign ? 0 : AMDGCN_FLAG_NSZ));
}

static amdgcn_value float_binary(const Alu *a)
{
    return relax(a, binary(a));
}

static amdgcn_value float_ternary(const Alu *a)
{
    return relax(a, ternary(a));
}

static amdgcn_value saturate(const Alu *a)
{
    return relax(a, op3(a->t, AMDGCN_OP_CLAMP, a->x, real(a, 0), real(a, 1)));
}

/* The hardware's f32 instructions know no denormals. A shader that keeps them needs the general forms. */
static amdgcn_value approximate(const Alu *a)
{
    if (source_bits(a) != 32 || !nir_is_denorm_preserve(float_mode(a), 32))
        return unary(a);
    amdgcn_value value = a->row->intrinsic ? amdgcn_add_flags(a->t->b, named(a), AMDGCN_FLAG_RELAXED_ULP) : a->x;
    if (a->row->code != AMDGCN_OP_HW_RCP && a->row->code != AMDGCN_OP_HW_RSQ)
        return value;
    return amdgcn_add_flags(a->t->b, op2(a->t, AMDGCN_OP_FDIV, real(a, 1), value), AMDGCN_FLAG_RELAXED_ULP);
}

/* Scaled so far that anything but a zero overflows. */
static amdgcn_value float_sign(const Alu *a)
{
    amdgcn_value scale = amdgcn_const_bits(a->t->b, def_type(&a->instr->def, INT), 4096);
    amdgcn_value scaled = op2(a->t, AMDGCN_OP_LDEXP, a->x, scale);
    if (a->type == AMDGCN_F32)
        return op3(a->t, AMDGCN_OP_FMED3, scaled, real(a, -1), real(a, 1));
    return op3(a->t, AMDGCN_OP_CLAMP, scaled, real(a, -1), real(a, 1));
}

static amdgcn_value exponent(const Alu *a)
{
    amdgcn_type found = source_bits(a) == 16 ? AMDGCN_I16 : AMDGCN_I32;
    return cast(a, AMDGCN_CAST_SEXT, amdgcn_build_intrinsic(a->t->b, a->row->intrinsic, found, &a->x, 1), a->type);
}

static amdgcn_value bool_to_float(const Alu *a)
{
    return op3(a->t, AMDGCN_OP_SELECT, a->x, real(a, 1), real(a, 0));
}

static amdgcn_value resize_float(const Alu *a)
{
    bool narrows = a->instr->def.bit_size < source_bits(a);
    return relax(a, cast(a, narrows ? AMDGCN_CAST_FPTRUNC : AMDGCN_CAST_FPEXT, a->x, a->type));
}

/* f16 and f64 share a rounding mode. */
static bool halves_round_to_zero(const Alu *a)
{
    return nir_is_rounding_mode_rtz(float_mode(a), 16) || nir_is_rounding_mode_rtz(float_mode(a), 64);
}

static amdgcn_value nearest_half(const Alu *a)
{
    if (halves_round_to_zero(a))
        return refuse(a->t, "rounding to nearest in a shader that rounds toward zero").handle;
    return cast(a, AMDGCN_CAST_FPTRUNC, a->x, type_of(FLOAT, 16, a->instr->def.num_components));
}

static amdgcn_value truncated_half(const Alu *a)
{
    amdgcn_builder *b = a->t->b;
    if (a->instr->def.num_components == 2)
        return op2(a->t, AMDGCN_OP_PACK_F16, amdgcn_build_extract(b, a->x, 0), amdgcn_build_extract(b, a->x, 1));
    if (halves_round_to_zero(a))
        return resize_float(a);
    return amdgcn_build_extract(b, op2(a->t, AMDGCN_OP_PACK_F16, a->x, amdgcn_undef(b, AMDGCN_F32)), 0);
}

static amdgcn_value to_half(const Alu *a)
{
    return halves_round_to_zero(a) ? truncated_half(a) : resize_float(a);
}

/* What would be a denormal f16 becomes zero. */
static amdgcn_value quantize(const Alu *a)
{
    amdgcn_value rounded = cast(a, AMDGCN_CAST_FPEXT, nearest_half(a), a->type);
    amdgcn_value magnitude = op1(a->t, AMDGCN_OP_FABS, a->x);
    amdgcn_value is_tiny = amdgcn_build_fcmp(a->t->b, AMDGCN_FCMP_OLT, magnitude, real(a, 0x1p-14));
    return op3(a->t, AMDGCN_OP_SELECT, is_tiny, op2(a->t, AMDGCN_OP_COPYSIGN, real(a, 0), a->x), rounded);
}

static amdgcn_value cube(const Alu *a)
{
    static const char *const parts[] = {"llvm.amdgcn.cubetc", "llvm.amdgcn.cubesc", "llvm.amdgcn.cubema",
                                        "llvm.amdgcn.cubeid"};
    amdgcn_value direction[3], results[4];
    spread(a->t, direction, a->x, 3);
    for (unsigned i = 0; i < 4; i++)
        results[i] = amdgcn_build_intrinsic(a->t->b, parts[i], AMDGCN_F32, direction, 3);
    return gather(a->t, results, 4);
}

/* Packing */

static amdgcn_value join(const Alu *a)
{
    return bitcast(a->t, pair(a, a->x, a->y), a->type);
}

/* The code is which half. */
static amdgcn_value split(const Alu *a)
{
    amdgcn_value moved = a->row->code ? op2(a->t, AMDGCN_OP_LSHR, a->x, number(a, source_bits(a) / 2)) : a->x;
    return cast(a, AMDGCN_CAST_TRUNC, moved, a->type);
}

static amdgcn_value pack_two(const Alu *a)
{
    return bitcast(a->t, binary(a), a->type);
}

static amdgcn_value pack_vector(const Alu *a)
{
    amdgcn_value halves[2];
    spread(a->t, halves, a->x, 2);
    return bitcast(a->t, op2(a->t, a->row->code, halves[0], halves[1]), a->type);
}

static amdgcn_value pack_normalized(const Alu *a)
{
    Alu widened = *a;
    widened.x = cast(a, AMDGCN_CAST_FPEXT, a->x, AMDGCN_VECTOR(AMDGCN_F32, 2));
    return pack_vector(&widened);
}

static amdgcn_value unpack_half(const Alu *a)
{
    amdgcn_value halves = bitcast(a->t, a->x, AMDGCN_VECTOR(AMDGCN_F16, 2));
    return cast(a, AMDGCN_CAST_FPEXT, amdgcn_build_extract(a->t->b, halves, a->row->code), a->type);
}

#define ROW(op, function, ...) [nir_op_##op] = {.build = function, __VA_ARGS__}
#define OP(op, function, name, ...) ROW(op, function, AMDGCN_OP_##name, __VA_ARGS__)
#define ICMP(op, function, name) ROW(op, function, AMDGCN_ICMP_##name)
#define FCMP(op, name) ROW(op, compare_floats, AMDGCN_FCMP_##name)
#define CAST(op, function, name) ROW(op, function, AMDGCN_CAST_##name)
#define TO_INTS(op, how, name)                                                                                         \
    CAST(op##8, how, name), CAST(op##16, how, name), CAST(op##32, how, name), CAST(op##64, how, name)
#define TO_FLOATS(op, name) CAST(op##16, convert, name), CAST(op##32, convert, name), CAST(op##64, convert, name)
#define DOT(op, function, name) ROW(op, function, false, name), ROW(op##_sat, function, true, name)

static const Row ROWS[nir_num_opcodes] = {
    OP(iadd, wrapping, ADD),
    OP(isub, wrapping, SUB),
    OP(imul, wrapping, MUL),
    OP(iadd_sat, binary, SADD_SAT),
    OP(uadd_sat, binary, UADD_SAT),
    OP(isub_sat, binary, SSUB_SAT),
    OP(usub_sat, binary, USUB_SAT),
    OP(imin, binary, SMIN),
    OP(imax, binary, SMAX),
    OP(umin, binary, UMIN),
    OP(umax, binary, UMAX),
    OP(ineg, unary, NEG),
    OP(iabs, unary, ABS),
    ROW(isign, int_sign),
    CAST(imul_high, multiply_high, SEXT),
    CAST(umul_high, multiply_high, ZEXT),
    ROW(uadd_carry, carry, 0, "llvm.uadd.with.overflow"),
    ROW(usub_borrow, carry, 0, "llvm.usub.with.overflow"),
    ROW(msad_4x8, masked_differences),
    DOT(sdot_4x8_iadd, dot_bytes, "llvm.amdgcn.sdot4"),
    DOT(udot_4x8_uadd, dot_bytes, "llvm.amdgcn.udot4"),
    DOT(sudot_4x8_iadd, dot_mixed_bytes, NULL),
    DOT(sdot_2x16_iadd, dot_halves, "llvm.amdgcn.sdot2"),
    DOT(udot_2x16_uadd, dot_halves, "llvm.amdgcn.udot2"),

    OP(inot, unary, NOT),
    OP(iand, binary, AND),
    OP(ior, binary, OR),
    OP(ixor, binary, XOR),
    OP(ishl, shift, SHL),
    OP(ishr, shift, ASHR),
    OP(ushr, shift, LSHR),
    OP(shfr, ternary, FSHR),
    ROW(alignbyte_amd, named, 0, "llvm.amdgcn.alignbyte"),
    OP(ubfe, ternary, UBFE),
    OP(ibfe, ternary, SBFE),
    ROW(bfm, bit_mask),
    ROW(bitfield_select, select_bits),
    OP(bitfield_reverse, unary, BITREVERSE),
    OP(bit_count, count_bits, CTPOP),
    OP(find_lsb, find_bit, CTTZ),
    OP(ufind_msb_rev, find_bit, CTLZ),
    ROW(ifind_msb_rev, named, 0, "llvm.amdgcn.sffbh"),
    ROW(ufind_msb, find_top_bit, false),
    ROW(ifind_msb, find_top_bit, true),
    ROW(extract_u8, extract_field, 8),
    ROW(extract_i8, extract_field, -8),
    ROW(extract_u16, extract_field, 16),
    ROW(extract_i16, extract_field, -16),
    ROW(insert_u8, insert_field, 8),
    ROW(insert_u16, insert_field, 16),

    ICMP(ieq, compare_ints, EQ),
    ICMP(ine, compare_ints, NE),
    ICMP(ilt, compare_ints, SLT),
    ICMP(ige, compare_ints, SGE),
    ICMP(ult, compare_ints, ULT),
    ICMP(uge, compare_ints, UGE),
    ICMP(bitz, test_bit, EQ),
    ICMP(bitnz, test_bit, NE),
    FCMP(feq, OEQ),
    FCMP(fneo, ONE),
    FCMP(flt, OLT),
    FCMP(fge, OGE),
    FCMP(ford, ORD),
    FCMP(fequ, UEQ),
    FCMP(fneu, UNE),
    FCMP(fltu, ULT),
    FCMP(fgeu, UGE),
    FCMP(funord, UNO),

    OP(fadd, float_binary, FADD),
    OP(fsub, float_binary, FSUB),
    OP(fmul, float_binary, FMUL),
    OP(fmulz, float_binary, FMUL_LEGACY),
    OP(fmin, float_binary, FMIN),
    OP(fmax, float_binary, FMAX),
    OP(ffma, float_ternary, FMA),
    ROW(ffmaz, named, 0, "llvm.amdgcn.fma.legacy"),
    OP(fneg, unary, FNEG),
    OP(fabs, unary, FABS),
    ROW(fsat, saturate),
    ROW(fsign, float_sign),
    OP(ffloor, unary, FLOOR),
    OP(fceil, unary, CEIL),
    OP(ftrunc, unary, TRUNC),
    OP(fround_even, unary, ROUND_EVEN),
    OP(ffract, unary, FRACT),
    OP(ldexp, binary, LDEXP),
    OP(frexp_sig, unary, FREXP_MANT),
    ROW(frexp_exp, exponent, 0, "llvm.amdgcn.frexp.exp"),
    OP(frcp, approximate, HW_RCP),
    OP(frsq, approximate, HW_RSQ, "llvm.sqrt"),
    OP(fsqrt, approximate, HW_SQRT, "llvm.sqrt"),
    OP(fexp2, approximate, HW_EXP2, "llvm.exp2"),
    OP(flog2, approximate, HW_LOG2, "llvm.log2"),
    OP(fsin_amd, unary, HW_SIN),
    OP(fcos_amd, unary, HW_COS),
    ROW(cube_amd, cube),

    TO_INTS(i2i, resize_int, SEXT),
    TO_INTS(u2u, resize_int, ZEXT),
    TO_INTS(b2i, convert, ZEXT),
    TO_INTS(f2i, convert, FPTOSI),
    TO_INTS(f2u, convert, FPTOUI),
    TO_FLOATS(i2f, SITOFP),
    TO_FLOATS(u2f, UITOFP),
    ROW(b2b1, is_true),
    CAST(b2b32, convert, SEXT),
    ROW(b2f16, bool_to_float),
    ROW(b2f32, bool_to_float),
    ROW(b2f64, bool_to_float),
    ROW(f2f16, to_half),
    ROW(f2f16_rtne, nearest_half),
    ROW(f2f16_rtz, truncated_half),
    ROW(f2f32, resize_float),
    ROW(f2f64, resize_float),
    ROW(fquantize2f16, quantize),

    ROW(pack_32_2x16_split, join),
    ROW(pack_64_2x32_split, join),
    ROW(unpack_32_2x16_split_x, split, 0),
    ROW(unpack_32_2x16_split_y, split, 1),
    ROW(unpack_64_2x32_split_x, split, 0),
    ROW(unpack_64_2x32_split_y, split, 1),
    CAST(pack_32_4x8, convert, BITCAST),
    CAST(unpack_32_4x8, convert, BITCAST),
    CAST(unpack_32_2x16, convert, BITCAST),
    CAST(unpack_64_2x32, convert, BITCAST),
    CAST(unpack_64_4x16, convert, BITCAST),
    OP(pack_half_2x16_split, pack_two, PACK_F16),
    OP(pack_half_2x16_rtz_split, pack_two, PACK_F16),
    OP(pack_snorm_2x16, pack_normalized, PACK_SNORM16),
    OP(pack_unorm_2x16, pack_normalized, PACK_UNORM16),
    OP(pack_sint_2x16, pack_vector, PACK_I16),
    OP(pack_uint_2x16, pack_vector, PACK_U16),
    ROW(unpack_half_2x16_split_x, unpack_half, 0),
    ROW(unpack_half_2x16_split_y, unpack_half, 1),
};

static Kind kind_of(nir_alu_type type)
{
    return nir_alu_type_get_base_type(type) == nir_type_float ? FLOAT : INT;
}

static amdgcn_value operand(Translator *t, const nir_alu_instr *instr, unsigned index, Kind kind)
{
    unsigned fixed = nir_op_infos[instr->op].input_sizes[index];
    unsigned count = fixed ? fixed : instr->def.num_components;
    const nir_alu_src *src = &instr->src[index];
    return count == 1 ? get_component(t, src->src.ssa, src->swizzle[0], kind)
                      : get_swizzled(t, src->src.ssa, src->swizzle, count, kind);
}

/* A select works on either kind, so it takes the one that its operands have. */
static Value translate_select(Translator *t, const nir_alu_instr *instr)
{
    Kind kind = wanted_kind(&instr->def);
    for (unsigned i = 1; i <= 2; i++)
        kind = present_kind(t, instr->src[i].src.ssa, instr->src[i].swizzle[0], kind);
    amdgcn_value condition = operand(t, instr, 0, INT), yes = operand(t, instr, 1, kind);
    return (Value){op3(t, AMDGCN_OP_SELECT, condition, yes, operand(t, instr, 2, kind)), kind};
}

Value translate_alu(Translator *t, nir_alu_instr *instr)
{
    const nir_op_info *info = &nir_op_infos[instr->op];
    const Row *row = &ROWS[instr->op];
    if (!row->build)
        return instr->op == nir_op_bcsel ? translate_select(t, instr) : refuse(t, info->name);

    amdgcn_value operands[3] = {0};
    for (unsigned i = 0; i < info->num_inputs; i++)
        operands[i] = operand(t, instr, i, kind_of(info->input_types[i]));
    Kind kind = kind_of(info->output_type);
    unsigned bits = instr->src[0].src.ssa->bit_size;
    amdgcn_type source = type_of(kind_of(info->input_types[0]), bits, instr->def.num_components);
    Alu alu = {t, instr, row, operands[0], operands[1], operands[2], def_type(&instr->def, kind), source};
    return (Value){row->build(&alu), kind};
}
