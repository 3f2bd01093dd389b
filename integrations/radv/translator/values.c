/* Operands. Constants, moves and vectors are never translated: each use looks through them for the components that it
 * needs, and makes a constant in the type that it wants. */
#include "translator.h"

/* How many moves, selects and phis are followed to find what a value is used as. */
enum { LOOKAHEAD = 3 };
/* A third form of a component, beside the two kinds. */
enum { UNIFORM = FLOAT + 1 };

Value refuse(Translator *t, const char *what)
{
    if (!t->refusal)
        t->refusal = what;
    return NO_VALUE;
}

/* The value that a use only passes its operand on to, if it does. */
static const nir_def *passed_to(nir_instr *user, const nir_src *use)
{
    if (user->type == nir_instr_type_phi)
        return &nir_instr_as_phi(user)->def;
    if (user->type != nir_instr_type_alu)
        return NULL;
    const nir_alu_instr *alu = nir_instr_as_alu(user);
    return nir_op_is_vec_or_mov(alu->op) || (alu->op == nir_op_bcsel && use != &alu->src[0].src) ? &alu->def : NULL;
}

static bool takes_float(nir_instr *user, const nir_src *use)
{
    if (user->type == nir_instr_type_alu) {
        const nir_alu_instr *alu = nir_instr_as_alu(user);
        nir_alu_type type = nir_op_infos[alu->op].input_types[(const nir_alu_src *)use - alu->src];
        return nir_alu_type_get_base_type(type) == nir_type_float;
    }
    if (user->type == nir_instr_type_tex)
        return ((const nir_tex_src *)use)->src_type == nir_tex_src_coord;
    return user->type == nir_instr_type_intrinsic &&
           nir_instr_as_intrinsic(user)->intrinsic == nir_intrinsic_export_amd;
}

Kind wanted_kind(const nir_def *def)
{
    for (unsigned step = 0; step <= LOOKAHEAD && def->bit_size >= 16 && !list_is_empty(&def->uses); step++) {
        nir_src *use = list_first_entry(&def->uses, nir_src, use_link);
        nir_instr *user = nir_src_parent_instr(use);
        def = passed_to(user, use);
        if (!def)
            return takes_float(user, use) ? FLOAT : INT;
    }
    return INT;
}

static inline nir_scalar origin_of(nir_def *def, unsigned component)
{
    while (def->parent_instr->type == nir_instr_type_alu) {
        const nir_alu_instr *alu = nir_instr_as_alu(def->parent_instr);
        if (alu->op == nir_op_mov) {
            def = alu->src[0].src.ssa;
            component = alu->src[0].swizzle[component];
        } else if (def->num_components > 1 && nir_op_is_vec(alu->op)) {
            def = alu->src[component].src.ssa;
            component = alu->src[component].swizzle[0];
        } else {
            break;
        }
    }
    return nir_get_scalar(def, component);
}

static bool is_computed(nir_scalar scalar)
{
    return !nir_scalar_is_const(scalar) && !nir_scalar_is_undef(scalar);
}

Kind present_kind(const Translator *t, nir_def *def, unsigned component, Kind otherwise)
{
    nir_scalar origin = origin_of(def, component);
    return is_computed(origin) ? value_of(t, origin.def)->kind : otherwise;
}

/* The slot for one form of a component. Its handle is AMDGCN_NONE unless this block has made that already. */
static Conversion *conversion(Translator *t, nir_scalar scalar, unsigned form)
{
    uint32_t what = (scalar.def->index * NIR_MAX_VEC_COMPONENTS + scalar.comp) * (UNIFORM + 1) + form;
    uint64_t key = (uint64_t)t->block_serial << 32 | what;
    Conversion *slot = &t->conversions[(what * 0x9e3779b1u >> 16) % ARRAY_SIZE(t->conversions)];
    if (slot->key != key)
        *slot = (Conversion){key, AMDGCN_NONE};
    return slot;
}

/* A scalar constant belongs to no block, so it is made once for all its uses of one kind. */
static amdgcn_value constant(Translator *t, nir_scalar scalar, Kind kind)
{
    Value *known = value_of(t, scalar.def);
    if (!known->handle || known->kind != kind || scalar.def->num_components > 1) {
        amdgcn_type type = type_of(kind, scalar.def->bit_size, 1);
        *known = (Value){amdgcn_const_bits(t->b, type, nir_scalar_as_uint(scalar)), kind};
    }
    return known->handle;
}

amdgcn_value get_component(Translator *t, nir_def *def, unsigned component, Kind kind)
{
    nir_scalar origin = origin_of(def, component);
    if (nir_scalar_is_const(origin))
        return constant(t, origin, kind);
    if (nir_scalar_is_undef(origin))
        return amdgcn_undef(t->b, type_of(kind, def->bit_size, 1));

    Value value = *value_of(t, origin.def);
    bool is_scalar = origin.def->num_components == 1;
    if (is_scalar && value.kind == kind)
        return value.handle;
    Conversion *known = conversion(t, origin, kind);
    if (!known->handle) {
        amdgcn_value element = is_scalar ? value.handle : amdgcn_build_extract(t->b, value.handle, origin.comp);
        known->handle = value.kind == kind ? element : bitcast(t, element, type_of(kind, def->bit_size, 1));
    }
    return known->handle;
}

/* The computed vector that a swizzle takes whole and in order, if there is one. */
static nir_def *whole_origin(nir_def *def, const uint8_t *swizzle, unsigned count)
{
    nir_scalar first = origin_of(def, swizzle[0]);
    if (first.def->num_components != count || !is_computed(first))
        return NULL;
    for (unsigned i = 0; i < count; i++) {
        if (!nir_scalar_equal(origin_of(def, swizzle[i]), nir_get_scalar(first.def, i)))
            return NULL;
    }
    return first.def;
}

amdgcn_value get_swizzled(Translator *t, nir_def *def, const uint8_t *swizzle, unsigned count, Kind kind)
{
    if (count == 1)
        return get_component(t, def, swizzle[0], kind);
    const nir_def *whole = whole_origin(def, swizzle, count);
    if (whole) {
        Value value = *value_of(t, whole);
        return value.kind == kind ? value.handle : bitcast(t, value.handle, def_type(whole, kind));
    }
    amdgcn_value components[NIR_MAX_VEC_COMPONENTS];
    for (unsigned i = 0; i < count; i++)
        components[i] = get_component(t, def, swizzle[i], kind);
    return gather(t, components, count);
}

amdgcn_value get_range(Translator *t, nir_def *def, unsigned first, unsigned count, Kind kind)
{
    static const uint8_t in_order[NIR_MAX_VEC_COMPONENTS] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return get_swizzled(t, def, in_order + first, count, kind);
}

static amdgcn_value uniform_scalar(Translator *t, nir_scalar origin)
{
    amdgcn_value value = get_component(t, origin.def, origin.comp, INT);
    bool is_intrinsic = nir_scalar_is_intrinsic(origin);
    if (!is_computed(origin) || (is_intrinsic && nir_scalar_intrinsic_op(origin) == nir_intrinsic_load_scalar_arg_amd))
        return value;
    note_convergent(t);
    Conversion *known = conversion(t, origin, UNIFORM);
    if (!known->handle)
        known->handle = amdgcn_build_readfirstlane(t->b, value);
    return known->handle;
}

amdgcn_value get_uniform(Translator *t, nir_def *def)
{
    return uniform_scalar(t, origin_of(def, 0));
}

amdgcn_value get_uniform_offset(Translator *t, nir_def *def)
{
    nir_scalar sum = origin_of(def, 0);
    if (!nir_scalar_is_alu(sum) || nir_scalar_alu_op(sum) != nir_op_iadd)
        return uniform_scalar(t, sum);
    nir_scalar terms[] = {nir_scalar_chase_alu_src(sum, 0), nir_scalar_chase_alu_src(sum, 1)};
    bool is_first = nir_scalar_is_const(terms[0]);
    if (!is_first && !nir_scalar_is_const(terms[1]))
        return uniform_scalar(t, sum);
    amdgcn_value variable = uniform_scalar(t, terms[is_first]);
    amdgcn_value offset = op2(t, AMDGCN_OP_ADD, variable, uniform_scalar(t, terms[!is_first]));
    bool is_exact = nir_instr_as_alu(sum.def->parent_instr)->no_unsigned_wrap;
    return is_exact ? amdgcn_add_flags(t->b, offset, AMDGCN_FLAG_NUW) : offset;
}

amdgcn_value *spread(Translator *t, amdgcn_value *components, amdgcn_value vector, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        *components++ = amdgcn_build_extract(t->b, vector, i);
    return components;
}
