/* The back end as RADV sees it: the switch, the compilers, and the way from a result to a binary. */
#include "ac_binary.h"
#include "sid.h"
#include "translator.h"
#include "util/log.h"
#include "util/simple_mtx.h"
#include "util/u_debug.h"

DEBUG_GET_ONCE_OPTION(backend, "RADV_BACKEND", "aco")
DEBUG_GET_ONCE_OPTION(dump_folder, "RADV_AMDGCN_DUMP", NULL)

/* All that one compile needs. A warm one hardly allocates, so they are kept in a pool. */
typedef struct Workspace {
    struct Workspace *next;
    enum radeon_family family;
    amdgcn_compiler *compiler;
    Translator translator;
} Workspace;

static simple_mtx_t pool_lock = SIMPLE_MTX_INITIALIZER;
static Workspace *pool;

static void destroy_workspace(Workspace *workspace)
{
    Translator *t = &workspace->translator;
    amdgcn_compiler_destroy(workspace->compiler);
    amdgcn_builder_destroy(t->b);
    util_dynarray_fini(&t->values);
    util_dynarray_fini(&t->blocks);
    util_dynarray_fini(&t->edges);
    free(workspace);
}

static Workspace *pop_workspace(void)
{
    simple_mtx_lock(&pool_lock);
    Workspace *workspace = pool;
    if (workspace)
        pool = workspace->next;
    simple_mtx_unlock(&pool_lock);
    return workspace;
}

static void push_workspace(Workspace *workspace)
{
    simple_mtx_lock(&pool_lock);
    workspace->next = pool;
    pool = workspace;
    simple_mtx_unlock(&pool_lock);
}

__attribute__((destructor)) static void empty_pool(void)
{
    for (Workspace *workspace; (workspace = pop_workspace());)
        destroy_workspace(workspace);
}

static Workspace *take_workspace(enum radeon_family family, amdgcn_error *error)
{
    Workspace *workspace = pop_workspace();
    if (workspace && workspace->family == family)
        return workspace;
    if (workspace)
        destroy_workspace(workspace);

    const amdgcn_chip *chip = amdgcn_chip_find(ac_get_llvm_processor_name(family), error);
    workspace = chip ? calloc(1, sizeof *workspace) : NULL;
    if (workspace) {
        workspace->family = family;
        workspace->compiler = amdgcn_compiler_create(chip, error);
        workspace->translator.b = amdgcn_builder_create(chip, error);
    }
    return workspace;
}

/* RADV makes the register words itself, from these counts. */
static void hand_over(const Job *job, const amdgcn_result *result, const char *ir, aco_callback *build_binary,
                      void **binary)
{
    amdgcn_config ours;
    amdgcn_statistics figures = {0};
    amdgcn_result_get_config(result, 0, &ours, sizeof ours, NULL);
    amdgcn_result_get_statistics(result, 0, &figures, sizeof figures, NULL);
    struct ac_shader_config config = {
        .num_sgprs = ours.sgprs,
        .num_vgprs = ours.vgprs,
        .spilled_sgprs = figures.spilled_sgprs,
        .spilled_vgprs = figures.spilled_vgprs,
        .lds_size = lds_blocks(job),
        .spi_ps_input_ena = ours.ps_input_ena,
        .spi_ps_input_addr = ours.ps_input_addr,
        .float_mode = G_00B028_FLOAT_MODE(ours.rsrc1),
        .scratch_bytes_per_wave = ours.scratch_per_wave,
    };
    uint32_t statistics[aco_num_statistics] = {[aco_statistic_instructions] = figures.instructions};
    size_t size;
    const uint32_t *code = amdgcn_result_code(result, &size);
    const char *listing = amdgcn_result_listing(result);
    build_binary(binary, &config, ir, ir ? strlen(ir) : 0, listing, listing ? strlen(listing) : 0, statistics,
                 job->options->record_stats ? sizeof statistics : 0, ours.code_size, code, size / 4, NULL, 0, NULL, 0);
}

static bool compile(Workspace *workspace, const Job *job, aco_callback *build_binary, void **binary,
                    amdgcn_error *error)
{
    Translator *t = &workspace->translator;
    translate_job(t, job);
    if (t->refusal) {
        snprintf(error->message, sizeof error->message, "the translator does not take %s", t->refusal);
        return false;
    }
    amdgcn_compiler_set_option(workspace->compiler, AMDGCN_OPTION_LISTING, job->options->record_asm, NULL);
    amdgcn_result *result = amdgcn_compile(workspace->compiler, t->b, error);
    const char *folder = debug_get_option_dump_folder();
    const char *ir = folder || job->options->record_ir ? amdgcn_builder_print(t->b, NULL) : NULL;
    if (result)
        hand_over(job, result, job->options->record_ir ? ir : NULL, build_binary, binary);
    if (folder && ir)
        dump_job(folder, job, ir, result);
    amdgcn_result_destroy(result);
    return result != NULL;
}

bool radv_amdgcn_is_enabled(void)
{
    return !strcmp(debug_get_option_backend(), "amdgcn");
}

const char *radv_amdgcn_build_id(void)
{
    return amdgcn_build_id();
}

bool radv_amdgcn_compile_shader(const struct aco_compiler_options *options, const struct aco_shader_info *info,
                                unsigned shader_count, struct nir_shader *const *shaders,
                                const struct ac_shader_args *args, aco_callback *build_binary, void **binary)
{
    Job job = {options, info, args, shaders, shader_count};
    amdgcn_error error = {.message = "out of memory"};
    Workspace *workspace = take_workspace(options->family, &error);
    bool is_done = workspace && compile(workspace, &job, build_binary, binary, &error);
    if (workspace)
        push_workspace(workspace);
    if (!is_done)
        mesa_logw("amdgcn: a %s shader goes to ACO: %s", stage_name(&job), error.message);
    return is_done;
}
