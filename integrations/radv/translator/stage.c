/* What ties a shader to the rest of the pipeline: arguments, inputs, exports, kills and messages. */
#include "nir/ac_nir.h"
#include "translator.h"

static Value argument(Translator *t, unsigned index)
{
    if (index != t->job->args->ring_offsets.arg_index)
        return t->args[index];
    amdgcn_value address = amdgcn_build_cast(t->b, AMDGCN_CAST_PTRTOINT, amdgcn_sgpr_arg(t->b, 0), AMDGCN_I64);
    return INT_VALUE(bitcast(t, address, AMDGCN_VECTOR(AMDGCN_I32, 2)));
}

static Value load_argument(Translator *t, nir_intrinsic_instr *instr)
{
    Value value = argument(t, nir_intrinsic_base(instr));
    uint32_t most = nir_intrinsic_arg_upper_bound_u32_amd(instr);
    if (most)
        amdgcn_set_range(t->b, value.handle, 0, (uint64_t)most + 1);
    return value;
}

static Value workgroup_id(Translator *t, UNUSED nir_intrinsic_instr *instr)
{
    const struct ac_arg *args = t->job->args->workgroup_ids;
    amdgcn_value ids[3];
    for (unsigned i = 0; i < 3; i++)
        ids[i] = args[i].used ? t->args[args[i].arg_index].handle : i32(t, 0);
    return INT_VALUE(gather(t, ids, 3));
}

/* RADV passes these in SGPRs from gfx10.3 on. */
static Value workgroup_count(Translator *t, UNUSED nir_intrinsic_instr *instr)
{
    return t->args[t->job->args->num_work_groups.arg_index];
}

amdgcn_value is_lane_below(Translator *t, amdgcn_value counts, unsigned shift)
{
    amdgcn_value count = op3(t, AMDGCN_OP_UBFE, counts, i32(t, shift), i32(t, 8));
    return amdgcn_build_icmp(t->b, AMDGCN_ICMP_ULT, amdgcn_build_lane_id(t->b), count);
}

static Value has_work(Translator *t, nir_intrinsic_instr *instr)
{
    return INT_VALUE(is_lane_below(t, get_uniform(t, instr->src[0].ssa), nir_intrinsic_base(instr)));
}

static Value send_message(Translator *t, nir_intrinsic_instr *instr)
{
    amdgcn_build_sendmsg(t->b, nir_intrinsic_base(instr), get_uniform(t, instr->src[0].ssa));
    return NO_VALUE;
}

/* Counters in GDS, for queries and transform feedback */

static Value count_for_query(Translator *t, nir_intrinsic_instr *instr)
{
    amdgcn_value counter = amdgcn_build_cast(t->b, AMDGCN_CAST_INTTOPTR, get(t, instr->src[1], INT), AMDGCN_PTR_GDS);
    amdgcn_value amount = get(t, instr->src[0], INT);
    amdgcn_build_atomic(t->b, AMDGCN_ATOMIC_ADD, counter, amount, AMDGCN_NONE, AMDGCN_ORDERING_RELAXED,
                        AMDGCN_SCOPE_WORKGROUP);
    return NO_VALUE;
}

/* The bytes for each buffer up to the last in the write mask. */
static amdgcn_value feedback_sizes(Translator *t, const nir_intrinsic_instr *instr, nir_def *sizes)
{
    unsigned mask = nir_intrinsic_write_mask(instr), count = util_last_bit(mask);
    amdgcn_value bytes[4];
    for (unsigned i = 0; i < count; i++)
        bytes[i] = mask & BITFIELD_BIT(i) ? get_component(t, sizes, i, INT) : i32(t, 0);
    return gather(t, bytes, count);
}

static Value reserve_feedback(Translator *t, nir_intrinsic_instr *instr)
{
    amdgcn_value sizes = feedback_sizes(t, instr, instr->src[1].ssa);
    return INT_VALUE(amdgcn_build_streamout_reserve(t->b, get_uniform(t, instr->src[0].ssa), AMDGCN_NONE, sizes));
}

static Value return_feedback(Translator *t, nir_intrinsic_instr *instr)
{
    amdgcn_build_streamout_release(t->b, AMDGCN_NONE, feedback_sizes(t, instr, instr->src[0].ssa));
    return NO_VALUE;
}

/* Vertex outputs that stay in registers */

/* Where the components of an output of the vertex shader, or of an input of the next, are kept. */
static amdgcn_value *handed_on(Translator *t, nir_intrinsic_instr *instr, const nir_def *data)
{
    const nir_src *offset = nir_get_io_offset_src(instr);
    if (!t->job->info->vs.tcs_in_out_eq || !nir_src_is_const(*offset) || data->bit_size != 32) {
        refuse(t, nir_intrinsic_infos[instr->intrinsic].name);
        return t->handed_on[0];
    }
    unsigned slot = nir_intrinsic_io_semantics(instr).location + nir_src_as_uint(*offset);
    return &t->handed_on[slot][nir_intrinsic_component(instr)];
}

static Value hand_on(Translator *t, nir_intrinsic_instr *instr)
{
    amdgcn_value *components = handed_on(t, instr, instr->src[0].ssa);
    u_foreach_bit (i, nir_intrinsic_write_mask(instr))
        components[i] = get_component(t, instr->src[0].ssa, i, FLOAT);
    return NO_VALUE;
}

static Value take_over(Translator *t, nir_intrinsic_instr *instr)
{
    amdgcn_value *components = handed_on(t, instr, &instr->def);
    for (unsigned i = 0; i < instr->def.num_components; i++)
        components[i] = components[i] ? components[i] : amdgcn_undef(t->b, AMDGCN_F32);
    return FLOAT_VALUE(gather(t, components, instr->def.num_components));
}

/* Pixel shaders */

static amdgcn_value primitive_mask(const Translator *t)
{
    return t->args[t->job->args->prim_mask.arg_index].handle;
}

static amdgcn_value interpolate_half(Translator *t, const nir_intrinsic_instr *instr, unsigned component)
{
    amdgcn_value i = get_component(t, instr->src[0].ssa, 0, FLOAT), j = get_component(t, instr->src[0].ssa, 1, FLOAT);
    amdgcn_value channel = i32(t, component), attribute = i32(t, nir_intrinsic_base(instr));
    amdgcn_value is_high = i1(t, nir_intrinsic_io_semantics(instr).high_16bits);
    amdgcn_value partial = CALL(t, "interp.p1.f16", i, channel, attribute, is_high, primitive_mask(t));
    return CALL(t, "interp.p2.f16", partial, j, channel, attribute, is_high, primitive_mask(t));
}

static Value interpolate(Translator *t, nir_intrinsic_instr *instr)
{
    amdgcn_value channels[4];
    for (unsigned i = 0; i < instr->def.num_components; i++) {
        unsigned channel = nir_intrinsic_component(instr) + i;
        channels[i] = instr->def.bit_size == 16
                          ? interpolate_half(t, instr, channel)
                          : amdgcn_build_fs_interp(t->b, nir_intrinsic_base(instr), channel, primitive_mask(t),
                                                   get(t, instr->src[0], FLOAT));
    }
    return FLOAT_VALUE(gather(t, channels, instr->def.num_components));
}

/* The first vertex's value, unless the shader names another. For such an input RADV has the hardware keep all three. */
static amdgcn_value vertex_input(Translator *t, const nir_intrinsic_instr *instr, unsigned channel)
{
    unsigned vertex = instr->intrinsic == nir_intrinsic_load_input_vertex ? nir_src_as_uint(instr->src[0]) : 0;
    if (vertex == 0)
        return amdgcn_build_fs_constant(t->b, nir_intrinsic_base(instr), channel, primitive_mask(t));
    return CALL(t, "interp.mov", i32(t, vertex - 1), i32(t, channel), i32(t, nir_intrinsic_base(instr)),
                primitive_mask(t));
}

static Value flat_input(Translator *t, nir_intrinsic_instr *instr)
{
    if (t->nir->info.stage != MESA_SHADER_FRAGMENT || instr->def.bit_size == 64)
        return refuse(t, "this input");
    amdgcn_value channels[4];
    for (unsigned i = 0; i < instr->def.num_components; i++) {
        unsigned channel = nir_intrinsic_component(instr) + i;
        channels[i] = vertex_input(t, instr, channel);
        if (instr->def.bit_size == 16) {
            amdgcn_value halves = bitcast(t, channels[i], AMDGCN_VECTOR(AMDGCN_F16, 2));
            channels[i] = amdgcn_build_extract(t->b, halves, nir_intrinsic_io_semantics(instr).high_16bits);
        }
    }
    return FLOAT_VALUE(gather(t, channels, instr->def.num_components));
}

static Value derivative(Translator *t, nir_intrinsic_instr *instr)
{
    static const amdgcn_derivative kinds[] = {
        [nir_intrinsic_ddx] = AMDGCN_DERIVATIVE_COARSE_X,
        [nir_intrinsic_ddy] = AMDGCN_DERIVATIVE_COARSE_Y,
        [nir_intrinsic_ddx_coarse] = AMDGCN_DERIVATIVE_COARSE_X,
        [nir_intrinsic_ddy_coarse] = AMDGCN_DERIVATIVE_COARSE_Y,
        [nir_intrinsic_ddx_fine] = AMDGCN_DERIVATIVE_FINE_X,
        [nir_intrinsic_ddy_fine] = AMDGCN_DERIVATIVE_FINE_Y,
    };
    note_convergent(t);
    amdgcn_derivative kind = kinds[instr->intrinsic];
    amdgcn_value slopes[NIR_MAX_VEC_COMPONENTS];
    for (unsigned i = 0; i < instr->def.num_components; i++)
        slopes[i] = amdgcn_build_derivative(t->b, kind, get_component(t, instr->src[0].ssa, i, FLOAT));
    return FLOAT_VALUE(gather(t, slopes, instr->def.num_components));
}

static amdgcn_value survives(Translator *t, const nir_intrinsic_instr *instr)
{
    bool has_condition = nir_intrinsic_infos[instr->intrinsic].num_srcs > 0;
    return has_condition ? op1(t, AMDGCN_OP_NOT, get(t, instr->src[0], INT)) : i1(t, false);
}

static Value demote(Translator *t, nir_intrinsic_instr *instr)
{
    amdgcn_build_demote_unless(t->b, survives(t, instr));
    return NO_VALUE;
}

static Value terminate(Translator *t, nir_intrinsic_instr *instr)
{
    amdgcn_build_kill_unless(t->b, survives(t, instr));
    return NO_VALUE;
}

static Value is_helper(Translator *t, UNUSED nir_intrinsic_instr *instr)
{
    return INT_VALUE(op1(t, AMDGCN_OP_NOT, amdgcn_build_intrinsic(t->b, "llvm.amdgcn.live.mask", AMDGCN_I1, NULL, 0)));
}

static Value export(Translator *t, nir_intrinsic_instr *instr)
{
    unsigned target = nir_intrinsic_base(instr), mask = nir_intrinsic_write_mask(instr);
    unsigned how = nir_intrinsic_flags(instr);
    amdgcn_export_flags flags = (how & AC_EXP_FLAG_DONE ? AMDGCN_EXPORT_DONE : 0) |
                                (how & AC_EXP_FLAG_VALID_MASK ? AMDGCN_EXPORT_VALID_MASK : 0) |
                                (how & AC_EXP_FLAG_COMPRESSED ? AMDGCN_EXPORT_COMPRESSED : 0);
    /* A compressed export has two bits of the mask for each register. */
    unsigned step = how & AC_EXP_FLAG_COMPRESSED ? 2 : 1;
    nir_def *data = instr->src[0].ssa;
    amdgcn_value values[4] = {0};
    for (unsigned i = 0; i < 4 / step; i++) {
        if (mask & BITFIELD_RANGE(i * step, step))
            values[i] = get_component(t, data, i, present_kind(t, data, i, FLOAT));
    }
    amdgcn_build_export(t->b, target, values, 4 / step, flags);
    t->exports_color |= target < AMDGCN_TARGET_MRTZ;
    t->exports_depth |= target == AMDGCN_TARGET_MRTZ;
    return NO_VALUE;
}

const IntrinsicTable stage_intrinsics = {
    [nir_intrinsic_load_scalar_arg_amd] = load_argument,
    [nir_intrinsic_load_vector_arg_amd] = load_argument,
    [nir_intrinsic_load_workgroup_id] = workgroup_id,
    [nir_intrinsic_load_num_workgroups] = workgroup_count,
    [nir_intrinsic_is_subgroup_invocation_lt_amd] = has_work,
    [nir_intrinsic_sendmsg_amd] = send_message,
    [nir_intrinsic_gds_atomic_add_amd] = count_for_query,
    [nir_intrinsic_ordered_xfb_counter_add_gfx11_amd] = reserve_feedback,
    [nir_intrinsic_xfb_counter_sub_gfx11_amd] = return_feedback,
    [nir_intrinsic_store_output] = hand_on,
    [nir_intrinsic_load_per_vertex_input] = take_over,
    [nir_intrinsic_load_interpolated_input] = interpolate,
    [nir_intrinsic_load_input] = flat_input,
    [nir_intrinsic_load_input_vertex] = flat_input,
    [nir_intrinsic_load_per_primitive_input] = flat_input,
    [nir_intrinsic_ddx] = derivative,
    [nir_intrinsic_ddy] = derivative,
    [nir_intrinsic_ddx_coarse] = derivative,
    [nir_intrinsic_ddy_coarse] = derivative,
    [nir_intrinsic_ddx_fine] = derivative,
    [nir_intrinsic_ddy_fine] = derivative,
    [nir_intrinsic_demote] = demote,
    [nir_intrinsic_demote_if] = demote,
    [nir_intrinsic_terminate] = terminate,
    [nir_intrinsic_terminate_if] = terminate,
    [nir_intrinsic_load_helper_invocation] = is_helper,
    [nir_intrinsic_is_helper_invocation] = is_helper,
    [nir_intrinsic_export_amd] = export,
};
