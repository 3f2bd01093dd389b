/* The function around a shader's body: its stage, modes, arguments and memory, and the halves of a merged shader. */
#include "translator.h"

static const amdgcn_stage STAGES[] = {
    [AC_HW_LOCAL_SHADER] = AMDGCN_STAGE_LS,
    [AC_HW_HULL_SHADER] = AMDGCN_STAGE_HS,
    [AC_HW_EXPORT_SHADER] = AMDGCN_STAGE_ES,
    [AC_HW_LEGACY_GEOMETRY_SHADER] = AMDGCN_STAGE_GS,
    [AC_HW_VERTEX_SHADER] = AMDGCN_STAGE_VS,
    [AC_HW_NEXT_GEN_GEOMETRY_SHADER] = AMDGCN_STAGE_GS,
    [AC_HW_PIXEL_SHADER] = AMDGCN_STAGE_PS,
    [AC_HW_COMPUTE_SHADER] = AMDGCN_STAGE_CS,
};

/* The unit of the LDS size in a shader's registers, and the most that a group can have, in bytes. */
enum { LDS_BLOCK = 512, MOST_LDS = 65536 };

/* RADV lays LDS out itself. */
unsigned lds_blocks(const Job *job)
{
    switch (job->info->hw_stage) {
    case AC_HW_HULL_SHADER:
        return job->info->tcs.num_lds_blocks;
    case AC_HW_LEGACY_GEOMETRY_SHADER:
        return job->info->gfx9_gs_ring_lds_size;
    default:
        return DIV_ROUND_UP(last_shader(job)->info.shared_size, LDS_BLOCK);
    }
}

static const char *obstacle(const Job *job)
{
    const struct aco_shader_info *info = job->info;
    if (job->options->gfx_level < GFX10_3 || job->options->gfx_level > GFX11)
        return "a chip other than RDNA 2 or 3";
    if (last_shader(job)->info.stage > MESA_SHADER_COMPUTE)
        return "a task, mesh or ray-tracing shader";
    if (info->vs.has_prolog || info->ps.has_epilog || info->merged_shader_compiled_separately)
        return "a shader that is linked with another part at draw time";
    if (job->shaders[0]->info.float_controls_execution_mode != last_shader(job)->info.float_controls_execution_mode)
        return "a merged shader with two float modes";
    return NULL;
}

static void set_modes(Translator *t)
{
    const nir_shader *nir = last_shader(t->job);
    unsigned mode = nir->info.float_controls_execution_mode;
    amdgcn_set_attribute(t->b, AMDGCN_ATTRIBUTE_FLUSH_F32, !nir_is_denorm_preserve(mode, 32));
    if (nir_is_denorm_flush_to_zero(mode, 16) || nir_is_denorm_flush_to_zero(mode, 64))
        amdgcn_set_attribute(t->b, AMDGCN_ATTRIBUTE_FLUSH_F16_AND_F64, true);
    if (nir_is_rounding_mode_rtz(mode, 32))
        amdgcn_set_attribute(t->b, AMDGCN_ATTRIBUTE_ROUND_F32, AMDGCN_ROUNDING_TOWARD_ZERO);
    if (nir_is_rounding_mode_rtz(mode, 16) || nir_is_rounding_mode_rtz(mode, 64))
        amdgcn_set_attribute(t->b, AMDGCN_ATTRIBUTE_ROUND_F16_AND_F64, AMDGCN_ROUNDING_TOWARD_ZERO);

    amdgcn_set_attribute(t->b, AMDGCN_ATTRIBUTE_CU_MODE, !t->job->options->wgp_mode);
    const uint16_t *size = nir->info.workgroup_size;
    if (nir->info.stage == MESA_SHADER_COMPUTE)
        amdgcn_set_group_size(t->b, size[0], size[1], size[2]);
    else
        amdgcn_set_attribute(t->b, AMDGCN_ATTRIBUTE_MAX_GROUP_SIZE, t->job->info->workgroup_size);
}

/* The ABI itself has the ring offsets in s[0:1], and a scratch offset that follows the other SGPRs. */
static void add_arguments(Translator *t, amdgcn_stage stage)
{
    const struct ac_shader_args *args = t->job->args;
    for (unsigned i = 0; i < args->arg_count; i++) {
        bool is_scalar = args->args[i].file == AC_ARG_SGPR;
        bool is_last_scalar = is_scalar && args->args[i].offset + 1 == args->num_sgprs_used;
        if (i == args->ring_offsets.arg_index || (is_last_scalar && i == args->scratch_offset.arg_index))
            continue;
        bool is_barycentric = stage == AMDGCN_STAGE_PS && !is_scalar && args->args[i].size > 1;
        Kind kind = is_barycentric || args->args[i].type == AC_ARG_FLOAT ? FLOAT : INT;
        amdgcn_type type = type_of(kind, 32, args->args[i].size);
        t->args[i] = (Value){amdgcn_add_arg(t->b, type, is_scalar ? AMDGCN_ARG_SGPR : AMDGCN_ARG_VGPR), kind};
    }
}

static void add_memory(Translator *t)
{
    unsigned scratch = MAX2(t->job->shaders[0]->scratch_size, last_shader(t->job)->scratch_size);
    unsigned lds = lds_blocks(t->job) * LDS_BLOCK;
    /* Where the size of a patch is dynamic state, RADV sets that of LDS at draw time. */
    if (!lds && t->job->info->hw_stage == AC_HW_HULL_SHADER)
        lds = MOST_LDS;
    t->lds = lds ? amdgcn_add_data(t->b, AMDGCN_PTR_LDS, NULL, lds, 16) : AMDGCN_NONE;
    t->scratch = AMDGCN_NONE;
    if (scratch)
        t->scratch = amdgcn_build_alloca(t->b, amdgcn_array_type(t->b, AMDGCN_I32, DIV_ROUND_UP(scratch, 4)));
}

static void translate_shader(Translator *t, unsigned index)
{
    t->nir = t->job->shaders[index];
    t->constants = AMDGCN_NONE;
    if (!t->refusal)
        translate_body(t);
}

/* Each half of a merged shader runs in as many lanes as its byte of the wave info says. */
static void begin_half(Translator *t, unsigned half)
{
    amdgcn_build_if(t->b, is_lane_below(t, t->args[t->job->args->merged_wave_info.arg_index].handle, 8 * half));
}

static void translate_half(Translator *t, unsigned half)
{
    begin_half(t, half);
    translate_shader(t, half);
    amdgcn_build_endif(t->b);
}

static void translate_merged(Translator *t)
{
    const struct aco_shader_info *info = t->job->info;
    if (info->vs.tcs_in_out_eq) {
        /* A lane works on the same vertex in both halves. */
        begin_half(t, 0);
        translate_shader(t, 0);
        if (info->vs.any_tcs_inputs_via_lds)
            build_barrier(t, SCOPE_WORKGROUP, SCOPE_WORKGROUP, nir_var_mem_shared);
        translate_shader(t, 1);
        amdgcn_build_endif(t->b);
    } else if (info->hw_stage == AC_HW_NEXT_GEN_GEOMETRY_SHADER) {
        /* NIR's lowering has given the second half its own barrier and its own test. */
        translate_half(t, 0);
        translate_shader(t, 1);
    } else {
        translate_half(t, 0);
        build_barrier(t, SCOPE_WORKGROUP, SCOPE_WORKGROUP, nir_var_mem_shared);
        translate_half(t, 1);
    }
}

void translate_job(Translator *t, const Job *job)
{
    t->job = job;
    t->exports_color = t->exports_depth = false;
    t->refusal = obstacle(job);
    if (t->refusal)
        return;

    amdgcn_stage stage = STAGES[job->info->hw_stage];
    amdgcn_builder_reset(t->b);
    amdgcn_set_abi(t->b, AMDGCN_ABI_MESA3D);
    amdgcn_begin_function(t->b, "main", stage, job->info->wave_size);
    set_modes(t);
    add_arguments(t, stage);
    /* The hardware starts these stages without setting EXEC. */
    if (stage == AMDGCN_STAGE_HS || stage == AMDGCN_STAGE_GS)
        CALL(t, "init.exec", amdgcn_const_bits(t->b, AMDGCN_I64, UINT64_MAX));
    add_memory(t);

    if (stage == AMDGCN_STAGE_HS)
        memset(t->handed_on, 0, sizeof t->handed_on);
    if (job->shader_count == 1)
        translate_shader(t, 0);
    else
        translate_merged(t);
    amdgcn_build_return(t->b, NULL, 0);

    if (stage == AMDGCN_STAGE_PS) {
        amdgcn_set_attribute(t->b, AMDGCN_ATTRIBUTE_COLOR_EXPORT, t->exports_color);
        amdgcn_set_attribute(t->b, AMDGCN_ATTRIBUTE_DEPTH_EXPORT, t->exports_depth);
    }
}
