/* Memory that is reached through pointers: global, LDS and scratch. Atomic operations and barriers. */
#include "translator.h"

static amdgcn_value advance(Translator *t, amdgcn_value pointer, int bytes)
{
    return bytes ? amdgcn_build_gep(t->b, AMDGCN_I8, pointer, i32(t, bytes)) : pointer;
}

/* A 64-bit pointer plus an unsigned 32-bit offset. */
static amdgcn_value add_unsigned(Translator *t, amdgcn_value pointer, amdgcn_value offset)
{
    return offset ? amdgcn_build_gep(t->b, AMDGCN_I8, pointer, resize(t, offset, 32, AMDGCN_I64)) : pointer;
}

/* Where an intrinsic points, whose address is its source `index`. */
static amdgcn_value pointer_of(Translator *t, const nir_intrinsic_instr *instr, unsigned index)
{
    amdgcn_value address = get(t, instr->src[index], INT), pointer;
    switch (instr->intrinsic) {
    case nir_intrinsic_load_scratch:
    case nir_intrinsic_store_scratch:
        return amdgcn_build_gep(t->b, AMDGCN_I8, t->scratch, address);
    case nir_intrinsic_load_global_amd:
    case nir_intrinsic_store_global_amd:
    case nir_intrinsic_global_atomic_amd:
    case nir_intrinsic_global_atomic_swap_amd: {
        nir_src offset = instr->src[nir_intrinsic_infos[instr->intrinsic].num_srcs - 1];
        pointer = amdgcn_build_cast(t->b, AMDGCN_CAST_INTTOPTR, address, AMDGCN_PTR_GLOBAL);
        pointer = add_unsigned(t, pointer, get_unless_zero(t, offset));
        unsigned base = nir_intrinsic_base(instr);
        return add_unsigned(t, pointer, base ? i32(t, base) : AMDGCN_NONE);
    }
    default:
        pointer = amdgcn_build_gep(t->b, AMDGCN_I8, t->lds, address);
        return advance(t, pointer, nir_intrinsic_has_base(instr) ? nir_intrinsic_base(instr) : 0);
    }
}

static unsigned access_of(const nir_intrinsic_instr *instr)
{
    return nir_intrinsic_has_access(instr) ? nir_intrinsic_access(instr) : 0;
}

static amdgcn_flags access_flags(unsigned access)
{
    return (access & ACCESS_NON_TEMPORAL ? AMDGCN_FLAG_NONTEMPORAL : 0) |
           (access & ACCESS_VOLATILE ? AMDGCN_FLAG_VOLATILE : 0) |
           (access & (ACCESS_CAN_REORDER | ACCESS_SMEM_AMD) ? AMDGCN_FLAG_INVARIANT : 0);
}

static unsigned align_at(const nir_intrinsic_instr *instr, unsigned bytes)
{
    return MIN2(nir_combined_align(nir_intrinsic_align_mul(instr), nir_intrinsic_align_offset(instr) + bytes), 16);
}

/* The builder's coherent accesses are atomic, and so take one component each. */
static Value load_coherent(Translator *t, const nir_def *def, amdgcn_value pointer, Kind kind)
{
    amdgcn_value components[NIR_MAX_VEC_COMPONENTS];
    for (unsigned i = 0; i < def->num_components; i++) {
        components[i] = amdgcn_build_atomic_load(t->b, type_of(kind, def->bit_size, 1),
                                                 advance(t, pointer, i * def->bit_size / 8), AMDGCN_ORDERING_RELAXED,
                                                 AMDGCN_SCOPE_DEVICE);
    }
    return (Value){gather(t, components, def->num_components), kind};
}

static Value load(Translator *t, nir_intrinsic_instr *instr)
{
    amdgcn_value pointer = pointer_of(t, instr, 0);
    Kind kind = wanted_kind(&instr->def);
    unsigned access = access_of(instr);
    if (access & ACCESS_COHERENT)
        return load_coherent(t, &instr->def, pointer, kind);
    amdgcn_type type = def_type(&instr->def, kind);
    return (Value){amdgcn_build_load(t->b, type, pointer, align_at(instr, 0), access_flags(access)), kind};
}

/* On these chips a coherent store is a plain one: every store is written through. */
static Value store(Translator *t, nir_intrinsic_instr *instr)
{
    nir_def *data = instr->src[0].ssa;
    amdgcn_value pointer = pointer_of(t, instr, 1);
    amdgcn_flags flags = access_flags(access_of(instr));
    for (unsigned mask = nir_intrinsic_write_mask(instr); mask;) {
        int first, count;
        u_bit_scan_consecutive_range(&mask, &first, &count);
        unsigned bytes = first * data->bit_size / 8;
        amdgcn_value run = get_range(t, data, first, count, present_kind(t, data, first, INT));
        amdgcn_build_store(t->b, advance(t, pointer, bytes), run, align_at(instr, bytes), flags);
    }
    return NO_VALUE;
}

/* One of the two elements of a paired LDS access. */
static amdgcn_value pair_pointer(Translator *t, const nir_intrinsic_instr *instr, amdgcn_value base, unsigned bits,
                                 unsigned which)
{
    unsigned stride = bits / 8 * (nir_intrinsic_st64(instr) ? 64 : 1);
    return advance(t, base, stride * (which ? nir_intrinsic_offset1(instr) : nir_intrinsic_offset0(instr)));
}

static Value load_pair(Translator *t, nir_intrinsic_instr *instr)
{
    unsigned bits = instr->def.bit_size;
    Kind kind = wanted_kind(&instr->def);
    amdgcn_value base = pointer_of(t, instr, 0), elements[2];
    for (unsigned i = 0; i < 2; i++)
        elements[i] = amdgcn_build_load(t->b, type_of(kind, bits, 1), pair_pointer(t, instr, base, bits, i), 0, 0);
    return (Value){gather(t, elements, 2), kind};
}

static Value store_pair(Translator *t, nir_intrinsic_instr *instr)
{
    nir_def *data = instr->src[0].ssa;
    amdgcn_value base = pointer_of(t, instr, 1);
    for (unsigned i = 0; i < 2; i++) {
        amdgcn_value element = get_component(t, data, i, present_kind(t, data, i, INT));
        amdgcn_build_store(t->b, pair_pointer(t, instr, base, data->bit_size, i), element, 0, 0);
    }
    return NO_VALUE;
}

/* Descriptors and push constants. */
static Value load_scalar(Translator *t, nir_intrinsic_instr *instr)
{
    amdgcn_value address = get(t, instr->src[0], INT);
    if (instr->src[0].ssa->bit_size == 32) {
        amdgcn_value halves[] = {address, i32(t, t->job->options->address32_hi)};
        address = bitcast(t, gather(t, halves, 2), AMDGCN_I64);
    }
    amdgcn_value table = amdgcn_build_cast(t->b, AMDGCN_CAST_INTTOPTR, address, AMDGCN_PTR_CONSTANT);
    amdgcn_value entry = nir_src_is_const(instr->src[1]) && nir_src_as_int(instr->src[1]) >= 0
                             ? advance(t, table, nir_src_as_int(instr->src[1]))
                             : add_unsigned(t, table, get_uniform_offset(t, instr->src[1].ssa));
    Kind kind = wanted_kind(&instr->def);
    return (Value){amdgcn_build_load(t->b, def_type(&instr->def, kind), entry, 4, 0), kind};
}

Atomic get_atomic(Translator *t, const nir_intrinsic_instr *instr, unsigned first)
{
    static const amdgcn_atomic ops[] = {
        [nir_atomic_op_xchg] = AMDGCN_ATOMIC_SWAP,    [nir_atomic_op_cmpxchg] = AMDGCN_ATOMIC_CMPSWAP,
        [nir_atomic_op_iadd] = AMDGCN_ATOMIC_ADD,     [nir_atomic_op_imin] = AMDGCN_ATOMIC_SMIN,
        [nir_atomic_op_umin] = AMDGCN_ATOMIC_UMIN,    [nir_atomic_op_imax] = AMDGCN_ATOMIC_SMAX,
        [nir_atomic_op_umax] = AMDGCN_ATOMIC_UMAX,    [nir_atomic_op_iand] = AMDGCN_ATOMIC_AND,
        [nir_atomic_op_ior] = AMDGCN_ATOMIC_OR,       [nir_atomic_op_ixor] = AMDGCN_ATOMIC_XOR,
        [nir_atomic_op_inc_wrap] = AMDGCN_ATOMIC_INC, [nir_atomic_op_dec_wrap] = AMDGCN_ATOMIC_DEC,
        [nir_atomic_op_fadd] = AMDGCN_ATOMIC_FADD,    [nir_atomic_op_fmin] = AMDGCN_ATOMIC_FMIN,
        [nir_atomic_op_fmax] = AMDGCN_ATOMIC_FMAX,
    };
    nir_atomic_op op = nir_intrinsic_atomic_op(instr);
    if (op >= ARRAY_SIZE(ops) || op == nir_atomic_op_fcmpxchg)
        return (Atomic){.data = refuse(t, "this atomic operation")};
    Kind kind = nir_atomic_op_type(op) == nir_type_float ? FLOAT : INT;
    amdgcn_value compare = op == nir_atomic_op_cmpxchg ? get(t, instr->src[first++], kind) : AMDGCN_NONE;
    return (Atomic){ops[op], {get(t, instr->src[first], kind), kind}, compare};
}

/* NIR orders its atomic operations by barriers of their own. */
static Value atomic(Translator *t, nir_intrinsic_instr *instr)
{
    amdgcn_value pointer = pointer_of(t, instr, 0);
    Atomic operands = get_atomic(t, instr, 1);
    amdgcn_scope scope = instr->src[0].ssa->bit_size == 64 ? AMDGCN_SCOPE_DEVICE : AMDGCN_SCOPE_WORKGROUP;
    amdgcn_value old = amdgcn_build_atomic(t->b, operands.op, pointer, operands.data.handle, operands.compare,
                                           AMDGCN_ORDERING_RELAXED, scope);
    return (Value){old, operands.data.kind};
}

/* The first active lane moves a counter in LDS by the number of active lanes, and all get its old value. */
static Value count_lanes(Translator *t, nir_intrinsic_instr *instr)
{
    note_convergent(t);
    amdgcn_value active = amdgcn_build_ballot(t->b, i1(t, true));
    amdgcn_value count = resize(t, op1(t, AMDGCN_OP_CTPOP, active), t->job->info->wave_size, AMDGCN_I32);
    amdgcn_atomic op = instr->intrinsic == nir_intrinsic_shared_append_amd ? AMDGCN_ATOMIC_ADD : AMDGCN_ATOMIC_SUB;
    amdgcn_variable old = amdgcn_add_variable(t->b, AMDGCN_I32);
    amdgcn_build_if(t->b, amdgcn_build_icmp(t->b, AMDGCN_ICMP_EQ, amdgcn_build_mbcnt(t->b, active), i32(t, 0)));
    amdgcn_value counter = advance(t, t->lds, nir_intrinsic_base(instr));
    amdgcn_build_set(t->b, old,
                     amdgcn_build_atomic(t->b, op, counter, count, AMDGCN_NONE, AMDGCN_ORDERING_RELAXED,
                                         AMDGCN_SCOPE_WORKGROUP));
    amdgcn_build_endif(t->b);
    return INT_VALUE(amdgcn_build_readfirstlane(t->b, amdgcn_build_get(t->b, old)));
}

/* NIR has marked as coherent the accesses that a barrier makes visible. So it waits, but no cache is invalidated. */
void build_barrier(Translator *t, mesa_scope execution, mesa_scope memory, nir_variable_mode modes)
{
    amdgcn_scope scope = memory > SCOPE_WORKGROUP ? AMDGCN_SCOPE_DEVICE : AMDGCN_SCOPE_WORKGROUP;
    if (memory >= SCOPE_WORKGROUP && modes & ~nir_var_mem_shared)
        amdgcn_build_fence(t->b, AMDGCN_ORDERING_RELEASE, scope);
    else if (memory >= SCOPE_WORKGROUP && modes)
        amdgcn_build_lds_fence(t->b);
    const char *wait = execution >= SCOPE_WORKGROUP ? "llvm.amdgcn.s.barrier" : "llvm.amdgcn.wave.barrier";
    amdgcn_build_intrinsic(t->b, wait, AMDGCN_VOID, NULL, 0);
}

static Value barrier(Translator *t, nir_intrinsic_instr *instr)
{
    build_barrier(t, nir_intrinsic_execution_scope(instr), nir_intrinsic_memory_scope(instr),
                  nir_intrinsic_memory_modes(instr));
    return NO_VALUE;
}

const IntrinsicTable memory_intrinsics = {
    [nir_intrinsic_load_smem_amd] = load_scalar,
    [nir_intrinsic_load_global_amd] = load,
    [nir_intrinsic_store_global_amd] = store,
    [nir_intrinsic_global_atomic_amd] = atomic,
    [nir_intrinsic_global_atomic_swap_amd] = atomic,
    [nir_intrinsic_load_scratch] = load,
    [nir_intrinsic_store_scratch] = store,
    [nir_intrinsic_load_shared] = load,
    [nir_intrinsic_store_shared] = store,
    [nir_intrinsic_load_shared2_amd] = load_pair,
    [nir_intrinsic_store_shared2_amd] = store_pair,
    [nir_intrinsic_shared_atomic] = atomic,
    [nir_intrinsic_shared_atomic_swap] = atomic,
    [nir_intrinsic_shared_append_amd] = count_lanes,
    [nir_intrinsic_shared_consume_amd] = count_lanes,
    [nir_intrinsic_barrier] = barrier,
};
