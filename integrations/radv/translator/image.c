/* Textures and storage images. Their descriptors are loaded, and cube coordinates projected, in NIR already. */
#include "translator.h"

static const struct {
    amdgcn_dim dimension;
    /* With the layer, and without the sample. */
    unsigned coordinates;
} SHAPES[] = {
    [ac_image_1d] = {AMDGCN_DIM_1D, 1},           [ac_image_1darray] = {AMDGCN_DIM_1D_ARRAY, 2},
    [ac_image_2d] = {AMDGCN_DIM_2D, 2},           [ac_image_2darray] = {AMDGCN_DIM_2D_ARRAY, 3},
    [ac_image_2dmsaa] = {AMDGCN_DIM_2D_MSAA, 2},  [ac_image_2darraymsaa] = {AMDGCN_DIM_2D_MSAA_ARRAY, 3},
    [ac_image_3d] = {AMDGCN_DIM_3D, 3},           [ac_image_cube] = {AMDGCN_DIM_CUBE, 3},
};

/* The fragment mask of an image that has none: each sample is its own fragment. */
enum { IDENTITY_FRAGMENTS = 0x76543210 };

static void get_components(Translator *t, amdgcn_value *components, nir_def *def, unsigned count, Kind kind)
{
    for (unsigned i = 0; i < count; i++)
        components[i] = get_component(t, def, i, kind);
}

/* The channels up to the last that is read. The library drops those in between. */
static unsigned channel_count(nir_def *def, bool is_sparse)
{
    return is_sparse ? def->num_components - 1u : MAX2(util_last_bit(nir_def_components_read(def)), 1);
}

/* The builder gives a sparse access's channels and status as a struct. NIR has the status as the last component. */
static amdgcn_value with_residency(Translator *t, amdgcn_value both, const nir_def *def)
{
    amdgcn_value components[5];
    amdgcn_value *status = spread(t, components, amdgcn_build_extract(t->b, both, 0), def->num_components - 1);
    *status = bitcast(t, amdgcn_build_extract(t->b, both, 1), AMDGCN_F32);
    return gather(t, components, def->num_components);
}

/* `args` has the image, the coordinates, the cache bits and `tfe`. A texel buffer has no dimension. */
static Value load_texel(Translator *t, amdgcn_image_args *args, nir_def *def, bool is_buffer, bool is_invariant)
{
    if (is_buffer && args->tfe)
        return refuse(t, "a sparse texel buffer");
    unsigned count = channel_count(def, args->tfe);
    args->op = AMDGCN_IMAGE_OP_LOAD;
    args->dmask = BITFIELD_MASK(count);
    args->channel_type = type_of(FLOAT, def->bit_size, 1);
    amdgcn_value texel = is_buffer ? amdgcn_build_buffer_load(t->b, type_of(FLOAT, def->bit_size, count), args->image,
                                                              args->coordinates[0], AMDGCN_NONE, AMDGCN_NONE, true,
                                                              args->cache)
                                   : amdgcn_build_image(t->b, args, sizeof *args);
    if (is_invariant)
        amdgcn_add_flags(t->b, texel, AMDGCN_FLAG_INVARIANT);
    return FLOAT_VALUE(args->tfe ? with_residency(t, texel, def) : texel);
}

/* Storage images */

static bool is_texel_buffer(const nir_intrinsic_instr *instr)
{
    return nir_intrinsic_image_dim(instr) == GLSL_SAMPLER_DIM_BUF;
}

static amdgcn_image_args image_address(Translator *t, const nir_intrinsic_instr *instr, unsigned access_type)
{
    enum glsl_sampler_dim dim = nir_intrinsic_image_dim(instr);
    if (instr->intrinsic == nir_intrinsic_bindless_image_fragment_mask_load_amd)
        dim = GLSL_SAMPLER_DIM_2D;
    enum ac_image_dim shape = ac_image_1d;
    if (!is_texel_buffer(instr))
        shape = ac_get_image_dim(t->job->options->gfx_level, dim, nir_intrinsic_image_array(instr));
    amdgcn_image_args args = {.image = get(t, instr->src[0], INT),
                              .dimension = SHAPES[shape].dimension,
                              .cache = cache_bits(nir_intrinsic_access(instr) | access_type)};
    get_components(t, args.coordinates, instr->src[1].ssa, SHAPES[shape].coordinates, INT);
    if (dim == GLSL_SAMPLER_DIM_MS || dim == GLSL_SAMPLER_DIM_SUBPASS_MS)
        args.coordinates[SHAPES[shape].coordinates] = get(t, instr->src[2], INT);
    return args;
}

static Value image_load(Translator *t, nir_intrinsic_instr *instr)
{
    if (instr->def.bit_size == 64)
        return refuse(t, "a 64-bit texel");
    amdgcn_image_args args = image_address(t, instr, ACCESS_TYPE_LOAD);
    args.tfe = instr->intrinsic == nir_intrinsic_bindless_image_sparse_load;
    if (instr->intrinsic != nir_intrinsic_bindless_image_fragment_mask_load_amd)
        args.level = get_unless_zero(t, instr->src[3]);
    return load_texel(t, &args, &instr->def, is_texel_buffer(instr), nir_intrinsic_can_reorder(instr));
}

static Value image_store(Translator *t, nir_intrinsic_instr *instr)
{
    if (instr->src[3].ssa->bit_size == 64)
        return refuse(t, "a 64-bit texel");
    amdgcn_image_args args = image_address(t, instr, ACCESS_TYPE_STORE);
    args.op = AMDGCN_IMAGE_OP_STORE;
    args.data = get(t, instr->src[3], FLOAT);
    args.level = get_unless_zero(t, instr->src[4]);
    if (is_texel_buffer(instr)) {
        amdgcn_build_buffer_store(t->b, args.image, args.data, args.coordinates[0], AMDGCN_NONE, AMDGCN_NONE, true,
                                  args.cache);
    } else {
        amdgcn_build_image(t->b, &args, sizeof args);
    }
    return NO_VALUE;
}

static Value image_atomic(Translator *t, nir_intrinsic_instr *instr)
{
    amdgcn_image_args args = image_address(t, instr, ACCESS_TYPE_ATOMIC);
    Atomic operands = get_atomic(t, instr, 3);
    args.op = AMDGCN_IMAGE_OP_ATOMIC;
    args.atomic = operands.op;
    args.data = operands.data.handle;
    args.compare = operands.compare;
    amdgcn_value old = is_texel_buffer(instr)
                           ? amdgcn_build_buffer_atomic(t->b, args.atomic, args.image, args.data, args.compare,
                                                        args.coordinates[0], AMDGCN_NONE, AMDGCN_NONE, args.cache)
                           : amdgcn_build_image(t->b, &args, sizeof args);
    return (Value){old, operands.data.kind};
}

/* Coordinates that NIR computes before lanes part, for a sample whose derivatives Vulkan leaves undefined. */
static Value early_coordinates(Translator *t, nir_intrinsic_instr *instr)
{
    return FLOAT_VALUE(get(t, instr->src[0], FLOAT));
}

const IntrinsicTable image_intrinsics = {
    [nir_intrinsic_bindless_image_load] = image_load,
    [nir_intrinsic_bindless_image_sparse_load] = image_load,
    [nir_intrinsic_bindless_image_fragment_mask_load_amd] = image_load,
    [nir_intrinsic_bindless_image_store] = image_store,
    [nir_intrinsic_bindless_image_atomic] = image_atomic,
    [nir_intrinsic_bindless_image_atomic_swap] = image_atomic,
    [nir_intrinsic_strict_wqm_coord_amd] = early_coordinates,
};

/* Textures */

static amdgcn_value pack_offsets(Translator *t, nir_def *offsets)
{
    amdgcn_value packed = i32(t, 0);
    for (unsigned i = 0; i < offsets->num_components; i++) {
        amdgcn_value field = op2(t, AMDGCN_OP_AND, get_component(t, offsets, i, INT), i32(t, 0x3f));
        packed = op2(t, AMDGCN_OP_OR, packed, op2(t, AMDGCN_OP_SHL, field, i32(t, 8 * i)));
    }
    return packed;
}

/* `kind` is that of the coordinates and the level. */
static void add_source(Translator *t, amdgcn_sample_args *args, const nir_tex_instr *instr, nir_tex_src source,
                       Kind kind)
{
    nir_def *def = source.src.ssa;
    switch (source.src_type) {
    case nir_tex_src_texture_handle:
        args->image = get(t, source.src, INT);
        break;
    case nir_tex_src_sampler_handle:
        args->sampler = get(t, source.src, INT);
        break;
    case nir_tex_src_coord:
    case nir_tex_src_backend1:
        get_components(t, args->coordinates, def, def->num_components, kind);
        break;
    case nir_tex_src_ms_index:
        args->coordinates[instr->coord_components] = get(t, source.src, INT);
        break;
    case nir_tex_src_offset:
    case nir_tex_src_backend2:
        args->offset = pack_offsets(t, def);
        break;
    case nir_tex_src_ddx:
    case nir_tex_src_ddy:
        get_components(t, source.src_type == nir_tex_src_ddx ? args->ddx : args->ddy, def, def->num_components, FLOAT);
        break;
    case nir_tex_src_lod:
        args->level_zero = is_zero(source.src);
        args->lod = args->level_zero ? AMDGCN_NONE : get(t, source.src, kind);
        break;
    case nir_tex_src_bias:
        args->bias = get(t, source.src, FLOAT);
        break;
    case nir_tex_src_min_lod:
        args->min_lod = get(t, source.src, FLOAT);
        break;
    case nir_tex_src_comparator:
        args->compare = instr->is_shadow ? get(t, source.src, FLOAT) : AMDGCN_NONE;
        break;
    default:
        break;
    }
}

static amdgcn_sample_args texture_operands(Translator *t, const nir_tex_instr *instr, Kind kind)
{
    bool is_mask = instr->op == nir_texop_fragment_mask_fetch_amd;
    enum glsl_sampler_dim dim = is_mask ? GLSL_SAMPLER_DIM_2D : instr->sampler_dim;
    amdgcn_sample_args args = {.unnormalized = dim == GLSL_SAMPLER_DIM_RECT, .tfe = instr->is_sparse};
    if (dim != GLSL_SAMPLER_DIM_BUF)
        args.dimension = SHAPES[ac_get_sampler_dim(t->job->options->gfx_level, dim, instr->is_array)].dimension;
    for (unsigned i = 0; i < instr->num_srcs; i++)
        add_source(t, &args, instr, instr->src[i], kind);
    return args;
}

static amdgcn_image_args unfiltered(const amdgcn_sample_args *sample)
{
    amdgcn_image_args args = {.image = sample->image, .dimension = sample->dimension, .level = sample->lod};
    memcpy(args.coordinates, sample->coordinates, sizeof args.coordinates);
    return args;
}

static Value fetch(Translator *t, nir_tex_instr *instr)
{
    amdgcn_sample_args operands = texture_operands(t, instr, INT);
    amdgcn_image_args args = unfiltered(&operands);
    args.tfe = instr->is_sparse;
    Value texel = load_texel(t, &args, &instr->def, instr->sampler_dim == GLSL_SAMPLER_DIM_BUF, true);
    if (instr->op != nir_texop_fragment_mask_fetch_amd)
        return texel;
    amdgcn_value format = amdgcn_build_extract(t->b, args.image, 1), mask = bitcast(t, texel.handle, AMDGCN_I32);
    amdgcn_value is_absent = amdgcn_build_icmp(t->b, AMDGCN_ICMP_EQ, format, i32(t, 0));
    return INT_VALUE(op3(t, AMDGCN_OP_SELECT, is_absent, i32(t, IDENTITY_FRAGMENTS), mask));
}

static Value query_level(Translator *t, nir_tex_instr *instr)
{
    amdgcn_sample_args operands = texture_operands(t, instr, FLOAT);
    /* The layer has no say, and NIR leaves it out. */
    if (operands.dimension == AMDGCN_DIM_1D_ARRAY || operands.dimension == AMDGCN_DIM_2D_ARRAY) {
        unsigned layer = operands.dimension == AMDGCN_DIM_1D_ARRAY ? 1 : 2;
        operands.coordinates[layer] = amdgcn_undef(t->b, amdgcn_type_of(t->b, operands.coordinates[0]));
    }
    amdgcn_image_args args = unfiltered(&operands);
    args.op = AMDGCN_IMAGE_OP_GET_LOD;
    args.sampler = operands.sampler;
    return FLOAT_VALUE(amdgcn_build_image(t->b, &args, sizeof args));
}

static Value sample(Translator *t, nir_tex_instr *instr)
{
    amdgcn_sample_args args = texture_operands(t, instr, FLOAT);
    args.channel_type = type_of(FLOAT, instr->def.bit_size, 1);
    args.gather = instr->op == nir_texop_tg4;
    if (args.gather) {
        args.dmask = instr->is_shadow ? 1 : 1 << instr->component;
        args.level_zero = !args.lod && !instr->is_gather_implicit_lod;
    } else {
        args.dmask = BITFIELD_MASK(channel_count(&instr->def, args.tfe));
    }
    amdgcn_value texel = amdgcn_add_flags(t->b, amdgcn_build_sample(t->b, &args, sizeof args), AMDGCN_FLAG_INVARIANT);
    return FLOAT_VALUE(args.tfe ? with_residency(t, texel, &instr->def) : texel);
}

Value translate_texture(Translator *t, nir_tex_instr *instr)
{
    if (nir_tex_instr_has_implicit_derivative(instr))
        note_convergent(t);
    switch (instr->op) {
    case nir_texop_tex:
    case nir_texop_txb:
    case nir_texop_txl:
    case nir_texop_txd:
    case nir_texop_tg4:
        return sample(t, instr);
    case nir_texop_txf:
    case nir_texop_txf_ms:
    case nir_texop_fragment_fetch_amd:
    case nir_texop_fragment_mask_fetch_amd:
        return fetch(t, instr);
    case nir_texop_lod:
        return query_level(t, instr);
    default:
        return refuse(t, "this texture operation");
    }
}
