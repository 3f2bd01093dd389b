/* Memory that is reached through buffer descriptors. */
#include "ac_descriptors.h"
#include "translator.h"

typedef struct {
    amdgcn_value resource, index, offset, soffset;
    /* Bytes to add to the offset. */
    unsigned base;
    unsigned access;
} Address;

/* The builder takes gfx10's bits on every chip. */
amdgcn_cache cache_bits(unsigned access)
{
    unsigned bits = ac_get_hw_cache_flags(GFX10_3, access).value;
    return (bits & ac_glc ? AMDGCN_CACHE_GLC : 0) | (bits & ac_slc ? AMDGCN_CACHE_SLC : 0) |
           (bits & ac_dlc ? AMDGCN_CACHE_DLC : 0) | (bits & ac_swizzled ? AMDGCN_CACHE_SWIZZLED : 0);
}

/* A uniform or storage buffer: the sources from `first` on are its descriptor and an offset. */
static Address plain_address(Translator *t, const nir_intrinsic_instr *instr, unsigned first)
{
    Address address = {.resource = get(t, instr->src[first], INT), .access = nir_intrinsic_access(instr)};
    address.offset = get(t, instr->src[first + 1], INT);
    return address;
}

/* A ring or a vertex buffer, which have a scalar offset and an index too. */
static Address full_address(Translator *t, const nir_intrinsic_instr *instr, unsigned first)
{
    Address address = plain_address(t, instr, first);
    const nir_src *soffset = &instr->src[first + 2], *index = &instr->src[first + 3];
    address.base = nir_intrinsic_base(instr);
    address.soffset = get_uniform(t, soffset->ssa);
    /* gfx11 swizzles only an access that has an index. */
    bool needs_index = address.access & ACCESS_IS_SWIZZLED_AMD && t->job->options->gfx_level >= GFX11;
    address.index = needs_index ? get(t, *index, INT) : get_unless_zero(t, *index);
    return address;
}

static amdgcn_value offset_at(Translator *t, const Address *address, unsigned bytes)
{
    bytes += address->base;
    return bytes ? op2(t, AMDGCN_OP_ADD, address->offset, i32(t, bytes)) : address->offset;
}

/* How many of `count` components from `first` on one access can take. Only an aligned one may span dwords. */
static unsigned run_length(const nir_intrinsic_instr *instr, unsigned size, unsigned first, unsigned count)
{
    if (size >= 4)
        return count;
    unsigned align = size;
    if (nir_intrinsic_has_align_mul(instr))
        align = nir_combined_align(nir_intrinsic_align_mul(instr), nir_intrinsic_align_offset(instr) + first * size);
    return align >= 4 ? count : CLAMP(align / size, 1, count);
}

/* How many of `count` channels from `first` on one typed load can fetch, and in which format. */
static unsigned fetch_length(const Translator *t, const nir_intrinsic_instr *instr, unsigned first, unsigned count,
                             unsigned *offset, unsigned *format)
{
    /* Up to gfx9 the table has the data and number formats apart, as the builder takes them. */
    const struct ac_vtx_format_info *info = ac_get_vtx_format_info(GFX9, CHIP_VEGA10, nir_intrinsic_format(instr));
    *offset = first * info->chan_byte_size;
    unsigned align = nir_combined_align(nir_intrinsic_align_mul(instr), nir_intrinsic_align_offset(instr) + *offset);
    unsigned fetched = ac_get_safe_fetch_size(t->job->options->gfx_level, info, nir_intrinsic_base(instr) + *offset,
                                              info->num_channels - first, align, count);
    *format = info->hw_format[fetched - 1];
    return MIN2(fetched, count);
}

/* Loads as many of the components from `first` on as one access can, and says how many those are. */
static amdgcn_value load_run(Translator *t, nir_intrinsic_instr *instr, const Address *at, Kind kind, unsigned first,
                             unsigned *count)
{
    unsigned bits = instr->def.bit_size, left = instr->def.num_components - first;
    amdgcn_cache cache = cache_bits(at->access | ACCESS_TYPE_LOAD);
    if (instr->intrinsic == nir_intrinsic_load_typed_buffer_amd) {
        unsigned offset, format;
        *count = fetch_length(t, instr, first, left, &offset, &format);
        return amdgcn_build_tbuffer_load(t->b, type_of(kind, bits, *count), at->resource, at->index,
                                         offset_at(t, at, offset), at->soffset, format & 0xf, format >> 4, cache);
    }
    bool is_formatted = at->access & ACCESS_USES_FORMAT_AMD;
    *count = is_formatted ? left : run_length(instr, bits / 8, first, left);
    return amdgcn_build_buffer_load(t->b, type_of(kind, bits, *count), at->resource, at->index,
                                    offset_at(t, at, first * bits / 8), at->soffset, is_formatted, cache);
}

static Value load(Translator *t, nir_intrinsic_instr *instr, Address address, bool is_invariant)
{
    Kind kind = wanted_kind(&instr->def);
    amdgcn_value components[NIR_MAX_VEC_COMPONENTS];
    for (unsigned first = 0, count; first < instr->def.num_components; first += count) {
        amdgcn_value run = load_run(t, instr, &address, kind, first, &count);
        if (is_invariant)
            amdgcn_add_flags(t->b, run, AMDGCN_FLAG_INVARIANT);
        if (count == instr->def.num_components)
            return (Value){run, kind};
        spread(t, components + first, run, count);
    }
    return (Value){gather(t, components, instr->def.num_components), kind};
}

/* RADV marks the loads that its divergence analysis found uniform, and that no store can affect. */
static Value load_at(Translator *t, nir_intrinsic_instr *instr, amdgcn_value resource, nir_src offset, unsigned base)
{
    Address at = {.resource = resource, .base = base, .access = nir_intrinsic_access(instr)};
    if (!(at.access & ACCESS_SMEM_AMD) || at.access & ACCESS_COHERENT || instr->def.bit_size < 32) {
        at.offset = get(t, offset, INT);
        return load(t, instr, at, nir_intrinsic_can_reorder(instr));
    }
    Kind kind = wanted_kind(&instr->def);
    at.offset = get_uniform_offset(t, offset.ssa);
    return (Value){amdgcn_build_load_const(t->b, def_type(&instr->def, kind), resource, offset_at(t, &at, 0)), kind};
}

static Value load_plain(Translator *t, nir_intrinsic_instr *instr)
{
    return load_at(t, instr, get(t, instr->src[0], INT), instr->src[1], 0);
}

/* The shader's own tables are read through a descriptor too, so that an index out of range cannot fault. */
static Value load_constant(Translator *t, nir_intrinsic_instr *instr)
{
    unsigned size = t->nir->constant_data_size, base = nir_intrinsic_base(instr);
    if (!t->constants)
        t->constants = amdgcn_add_data(t->b, AMDGCN_PTR_CONSTANT, t->nir->constant_data, size, 16);
    uint32_t words[4];
    ac_build_raw_buffer_descriptor(t->job->options->gfx_level, 0, MIN2(base + nir_intrinsic_range(instr), size), words);
    amdgcn_value halves[] = {amdgcn_build_cast(t->b, AMDGCN_CAST_PTRTOINT, t->constants, AMDGCN_I64),
                             amdgcn_const_bits(t->b, AMDGCN_I64, (uint64_t)words[3] << 32 | words[2])};
    return load_at(t, instr, gather(t, halves, 2), instr->src[0], base);
}

static Value load_full(Translator *t, nir_intrinsic_instr *instr)
{
    bool is_vertex = t->nir->info.stage == MESA_SHADER_VERTEX && nir_intrinsic_memory_modes(instr) == nir_var_shader_in;
    return load(t, instr, full_address(t, instr, 0), is_vertex || nir_intrinsic_can_reorder(instr));
}

static Value store(Translator *t, nir_intrinsic_instr *instr, Address at)
{
    nir_def *data = instr->src[0].ssa;
    unsigned size = data->bit_size / 8;
    amdgcn_cache cache = cache_bits(at.access | ACCESS_TYPE_STORE);
    for (unsigned mask = nir_intrinsic_write_mask(instr); mask;) {
        unsigned first = ffs(mask) - 1, count = run_length(instr, size, first, ffs(~(mask >> first)) - 1);
        amdgcn_value run = get_range(t, data, first, count, present_kind(t, data, first, INT));
        amdgcn_build_buffer_store(t->b, at.resource, run, at.index, offset_at(t, &at, first * size), at.soffset,
                                  at.access & ACCESS_USES_FORMAT_AMD, cache);
        mask &= ~BITFIELD_RANGE(first, count);
    }
    return NO_VALUE;
}

static Value store_plain(Translator *t, nir_intrinsic_instr *instr)
{
    return store(t, instr, plain_address(t, instr, 1));
}

static Value store_full(Translator *t, nir_intrinsic_instr *instr)
{
    return store(t, instr, full_address(t, instr, 1));
}

static Value atomic(Translator *t, nir_intrinsic_instr *instr)
{
    Address at = plain_address(t, instr, 0);
    Atomic operands = get_atomic(t, instr, 2);
    amdgcn_cache cache = cache_bits(at.access | ACCESS_TYPE_ATOMIC);
    amdgcn_value old = amdgcn_build_buffer_atomic(t->b, operands.op, at.resource, operands.data.handle,
                                                  operands.compare, AMDGCN_NONE, at.offset, AMDGCN_NONE, cache);
    return (Value){old, operands.data.kind};
}

const IntrinsicTable buffer_intrinsics = {
    [nir_intrinsic_load_constant] = load_constant,
    [nir_intrinsic_load_ubo] = load_plain,
    [nir_intrinsic_load_ssbo] = load_plain,
    [nir_intrinsic_store_ssbo] = store_plain,
    [nir_intrinsic_ssbo_atomic] = atomic,
    [nir_intrinsic_ssbo_atomic_swap] = atomic,
    [nir_intrinsic_load_buffer_amd] = load_full,
    [nir_intrinsic_load_typed_buffer_amd] = load_full,
    [nir_intrinsic_store_buffer_amd] = store_full,
};
