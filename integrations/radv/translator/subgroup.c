/* Operations across the lanes of a wave. NIR has made them scalar. */
#include "translator.h"

/* Controls of a DPP move, each with a count or a mask in its low four bits. */
enum { DPP_SHIFT_LEFT = 0x100, DPP_SHIFT_RIGHT = 0x110, DPP_XOR = 0x160, DPP_ALL = 0xf };
/* A swizzle's mask has three fields of five bits: what the lane's number is and-ed, or-ed and xor-ed with. */
enum { SWIZZLE_KEEP_ALL = 0x1f, SWIZZLE_XOR_SHIFT = 10, ROW_LANES = 16 };

static unsigned wave_size(const Translator *t)
{
    return t->job->info->wave_size;
}

static Value operand(Translator *t, const nir_intrinsic_instr *instr)
{
    Kind kind = present_kind(t, instr->src[0].ssa, 0, INT);
    return (Value){get(t, instr->src[0], kind), kind};
}

/* Helper lanes must have computed what their quad reads. */
static Value in_whole_quads(Translator *t, Value value)
{
    return t->nir->info.stage == MESA_SHADER_FRAGMENT ? (Value){CALL(t, "wqm", value.handle), value.kind} : value;
}

/* Masks and votes */

static amdgcn_value get_mask(Translator *t, nir_src src)
{
    unsigned bits = src.ssa->bit_size, count = MIN2(src.ssa->num_components, DIV_ROUND_UP(wave_size(t), bits));
    amdgcn_value mask = bitcast(t, get_range(t, src.ssa, 0, count, INT), AMDGCN_INT(count * bits));
    return resize(t, mask, count * bits, AMDGCN_INT(wave_size(t)));
}

static amdgcn_value active_lanes(Translator *t)
{
    return amdgcn_build_ballot(t->b, i1(t, true));
}

static Value ballot(Translator *t, nir_intrinsic_instr *instr)
{
    amdgcn_value condition = get(t, instr->src[0], INT);
    if (instr->src[0].ssa->bit_size > 1) {
        amdgcn_value zero = amdgcn_const_bits(t->b, def_type(instr->src[0].ssa, INT), 0);
        condition = amdgcn_build_icmp(t->b, AMDGCN_ICMP_NE, condition, zero);
    }
    return INT_VALUE(resize(t, amdgcn_build_ballot(t->b, condition), wave_size(t), def_type(&instr->def, INT)));
}

static Value inverse_ballot(Translator *t, nir_intrinsic_instr *instr)
{
    return INT_VALUE(CALL(t, "inverse.ballot", get_mask(t, instr->src[0])));
}

/* Of the wave, or of the quad. */
static amdgcn_value any_lane(Translator *t, const nir_intrinsic_instr *instr, amdgcn_value condition)
{
    if (instr->intrinsic == nir_intrinsic_quad_vote_any || instr->intrinsic == nir_intrinsic_quad_vote_all)
        return in_whole_quads(t, INT_VALUE(CALL(t, "wqm.vote", condition))).handle;
    amdgcn_value none = amdgcn_const_bits(t->b, AMDGCN_INT(wave_size(t)), 0);
    return amdgcn_build_icmp(t->b, AMDGCN_ICMP_NE, amdgcn_build_ballot(t->b, condition), none);
}

static Value vote_any(Translator *t, nir_intrinsic_instr *instr)
{
    return INT_VALUE(any_lane(t, instr, get(t, instr->src[0], INT)));
}

static Value vote_all(Translator *t, nir_intrinsic_instr *instr)
{
    return INT_VALUE(op1(t, AMDGCN_OP_NOT, any_lane(t, instr, op1(t, AMDGCN_OP_NOT, get(t, instr->src[0], INT)))));
}

static Value first_lane(Translator *t, UNUSED nir_intrinsic_instr *instr)
{
    amdgcn_value lane = CALL_NAMED(t, "llvm.cttz", active_lanes(t), i1(t, true));
    return INT_VALUE(resize(t, lane, wave_size(t), AMDGCN_I32));
}

static Value last_lane(Translator *t, UNUSED nir_intrinsic_instr *instr)
{
    amdgcn_value above = resize(t, CALL_NAMED(t, "llvm.ctlz", active_lanes(t), i1(t, true)), wave_size(t), AMDGCN_I32);
    return INT_VALUE(op2(t, AMDGCN_OP_SUB, i32(t, wave_size(t) - 1), above));
}

static Value elect(Translator *t, UNUSED nir_intrinsic_instr *instr)
{
    amdgcn_value below = amdgcn_build_mbcnt(t->b, active_lanes(t));
    return INT_VALUE(amdgcn_build_icmp(t->b, AMDGCN_ICMP_EQ, below, i32(t, 0)));
}

static Value count_below(Translator *t, nir_intrinsic_instr *instr)
{
    amdgcn_value mask = get_mask(t, instr->src[0]);
    if (is_zero(instr->src[1]))
        return INT_VALUE(amdgcn_build_mbcnt(t->b, mask));
    amdgcn_value words[2], count = get(t, instr->src[1], INT);
    spread(t, words, bitcast(t, mask, type_of(INT, 32, wave_size(t) / 32)), wave_size(t) / 32);
    count = CALL(t, "mbcnt.lo", words[0], count);
    return INT_VALUE(wave_size(t) == 64 ? CALL(t, "mbcnt.hi", words[1], count) : count);
}

/* Moves between lanes */

static Value read_first(Translator *t, nir_intrinsic_instr *instr)
{
    Value value = operand(t, instr);
    return (Value){amdgcn_build_readfirstlane(t->b, value.handle), value.kind};
}

static Value read_lane(Translator *t, nir_intrinsic_instr *instr)
{
    Value value = operand(t, instr);
    return (Value){amdgcn_build_readlane(t->b, value.handle, get_uniform(t, instr->src[1].ssa)), value.kind};
}

static Value write_lane(Translator *t, nir_intrinsic_instr *instr)
{
    return INT_VALUE(CALL(t, "writelane", get_uniform(t, instr->src[1].ssa), get_uniform(t, instr->src[2].ssa),
                          get(t, instr->src[0], INT)));
}

static Value shuffle(Translator *t, nir_intrinsic_instr *instr)
{
    Value value = operand(t, instr);
    return (Value){amdgcn_build_shuffle(t->b, value.handle, get(t, instr->src[1], INT)), value.kind};
}

static Value rotate(Translator *t, nir_intrinsic_instr *instr)
{
    unsigned cluster = nir_intrinsic_cluster_size(instr);
    unsigned within = (cluster ? MIN2(cluster, wave_size(t)) : wave_size(t)) - 1;
    amdgcn_value own = amdgcn_build_lane_id(t->b), moved = op2(t, AMDGCN_OP_ADD, own, get(t, instr->src[1], INT));
    amdgcn_value start = op2(t, AMDGCN_OP_AND, own, i32(t, ~within));
    amdgcn_value lane = op2(t, AMDGCN_OP_OR, start, op2(t, AMDGCN_OP_AND, moved, i32(t, within)));
    Value value = operand(t, instr);
    return (Value){amdgcn_build_shuffle(t->b, value.handle, lane), value.kind};
}

/* Two bits for each lane of a quad name its source. */
static unsigned quad_pattern(const nir_intrinsic_instr *instr)
{
    switch (instr->intrinsic) {
    case nir_intrinsic_quad_broadcast:
        return nir_src_as_uint(instr->src[1]) * 0x55;
    case nir_intrinsic_quad_swap_horizontal:
        return 0xb1;
    case nir_intrinsic_quad_swap_vertical:
        return 0x4e;
    default:
        return 0x1b;
    }
}

static Value move_in_quad(Translator *t, nir_intrinsic_instr *instr)
{
    unsigned pattern = quad_pattern(instr);
    Value value = operand(t, instr);
    value.handle =
        amdgcn_build_quad_swizzle(t->b, value.handle, pattern & 3, pattern >> 2 & 3, pattern >> 4 & 3, pattern >> 6);
    return in_whole_quads(t, value);
}

/* A lane with no active source gets 0. */
static amdgcn_value move_by_dpp(Translator *t, amdgcn_value word, unsigned control)
{
    amdgcn_value all = i32(t, DPP_ALL);
    return CALL(t, "update.dpp", amdgcn_undef(t->b, AMDGCN_I32), word, i32(t, control), all, all, i1(t, true));
}

static amdgcn_value swizzle_word(Translator *t, const nir_intrinsic_instr *instr, amdgcn_value word)
{
    if (instr->intrinsic == nir_intrinsic_dpp16_shift_amd) {
        int delta = nir_intrinsic_base(instr);
        return move_by_dpp(t, word, delta < 0 ? DPP_SHIFT_RIGHT - delta : DPP_SHIFT_LEFT + delta);
    }
    if (instr->intrinsic == nir_intrinsic_lane_permute_16_amd) {
        return CALL(t, "permlane16", word, word, get_uniform(t, instr->src[1].ssa), get_uniform(t, instr->src[2].ssa),
                    i1(t, false), i1(t, false));
    }
    unsigned mask = nir_intrinsic_swizzle_mask(instr), flipped = mask >> SWIZZLE_XOR_SHIFT;
    if (instr->intrinsic == nir_intrinsic_quad_swizzle_amd)
        return move_by_dpp(t, word, mask);
    if ((mask & BITFIELD_MASK(SWIZZLE_XOR_SHIFT)) == SWIZZLE_KEEP_ALL && flipped < ROW_LANES)
        return move_by_dpp(t, word, DPP_XOR + flipped);
    return CALL(t, "ds.swizzle", word, i32(t, mask));
}

/* The hardware's own lane moves, which take 32 bits. */
static Value swizzle(Translator *t, nir_intrinsic_instr *instr)
{
    unsigned bits = instr->def.bit_size, count = DIV_ROUND_UP(bits, 32);
    amdgcn_value words[2], wide = resize(t, get(t, instr->src[0], INT), bits, AMDGCN_INT(32 * count));
    spread(t, words, bitcast(t, wide, type_of(INT, 32, count)), count);
    for (unsigned i = 0; i < count; i++)
        words[i] = swizzle_word(t, instr, words[i]);
    wide = bitcast(t, gather(t, words, count), AMDGCN_INT(32 * count));
    return in_whole_quads(t, INT_VALUE(resize(t, wide, 32 * count, AMDGCN_INT(bits))));
}

/* Reductions and scans */

/* The sum of a constant, as NIR makes for an atomic counter, is a count of lanes. */
static Value sum_constant(Translator *t, nir_intrinsic_instr *instr)
{
    amdgcn_value active = active_lanes(t);
    amdgcn_value count = instr->intrinsic == nir_intrinsic_reduce
                             ? resize(t, op1(t, AMDGCN_OP_CTPOP, active), wave_size(t), AMDGCN_I32)
                             : amdgcn_build_mbcnt(t->b, active);
    if (instr->intrinsic == nir_intrinsic_inclusive_scan)
        count = op2(t, AMDGCN_OP_ADD, count, i32(t, 1));
    count = resize(t, count, 32, def_type(&instr->def, INT));
    return INT_VALUE(op2(t, AMDGCN_OP_MUL, count, get(t, instr->src[0], INT)));
}

static Value combine(Translator *t, nir_intrinsic_instr *instr)
{
    static const uint8_t ops[] = {
        [nir_op_iadd] = AMDGCN_COMBINE_ADD,  [nir_op_imul] = AMDGCN_COMBINE_MUL,  [nir_op_imin] = AMDGCN_COMBINE_SMIN,
        [nir_op_imax] = AMDGCN_COMBINE_SMAX, [nir_op_umin] = AMDGCN_COMBINE_UMIN, [nir_op_umax] = AMDGCN_COMBINE_UMAX,
        [nir_op_iand] = AMDGCN_COMBINE_AND,  [nir_op_ior] = AMDGCN_COMBINE_OR,    [nir_op_ixor] = AMDGCN_COMBINE_XOR,
        [nir_op_fadd] = AMDGCN_COMBINE_FADD, [nir_op_fmul] = AMDGCN_COMBINE_FMUL, [nir_op_fmin] = AMDGCN_COMBINE_FMIN,
        [nir_op_fmax] = AMDGCN_COMBINE_FMAX,
    };
    nir_op op = nir_intrinsic_reduction_op(instr);
    unsigned cluster = instr->intrinsic == nir_intrinsic_reduce ? nir_intrinsic_cluster_size(instr) : 0;
    cluster = cluster < wave_size(t) ? cluster : 0;
    if (op == nir_op_iadd && !cluster && nir_src_is_const(instr->src[0]))
        return sum_constant(t, instr);
    Kind kind = nir_op_infos[op].output_type == nir_type_float ? FLOAT : INT;
    amdgcn_value value = get(t, instr->src[0], kind);
    if (instr->intrinsic != nir_intrinsic_reduce)
        return (Value){amdgcn_build_scan(t->b, ops[op], value, instr->intrinsic == nir_intrinsic_inclusive_scan), kind};
    return (Value){amdgcn_build_reduce(t->b, ops[op], value, cluster), kind};
}

const IntrinsicTable subgroup_intrinsics = {
    [nir_intrinsic_ballot] = ballot,
    [nir_intrinsic_ballot_relaxed] = ballot,
    [nir_intrinsic_inverse_ballot] = inverse_ballot,
    [nir_intrinsic_vote_any] = vote_any,
    [nir_intrinsic_vote_all] = vote_all,
    [nir_intrinsic_quad_vote_any] = vote_any,
    [nir_intrinsic_quad_vote_all] = vote_all,
    [nir_intrinsic_first_invocation] = first_lane,
    [nir_intrinsic_last_invocation] = last_lane,
    [nir_intrinsic_elect] = elect,
    [nir_intrinsic_mbcnt_amd] = count_below,
    [nir_intrinsic_as_uniform] = read_first,
    [nir_intrinsic_read_first_invocation] = read_first,
    [nir_intrinsic_read_invocation] = read_lane,
    [nir_intrinsic_write_invocation_amd] = write_lane,
    [nir_intrinsic_shuffle] = shuffle,
    [nir_intrinsic_rotate] = rotate,
    [nir_intrinsic_quad_broadcast] = move_in_quad,
    [nir_intrinsic_quad_swap_horizontal] = move_in_quad,
    [nir_intrinsic_quad_swap_vertical] = move_in_quad,
    [nir_intrinsic_quad_swap_diagonal] = move_in_quad,
    [nir_intrinsic_quad_swizzle_amd] = swizzle,
    [nir_intrinsic_masked_swizzle_amd] = swizzle,
    [nir_intrinsic_dpp16_shift_amd] = swizzle,
    [nir_intrinsic_lane_permute_16_amd] = swizzle,
    [nir_intrinsic_reduce] = combine,
    [nir_intrinsic_inclusive_scan] = combine,
    [nir_intrinsic_exclusive_scan] = combine,
};
