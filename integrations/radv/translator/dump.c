/* RADV_AMDGCN_DUMP=FOLDER: writes what `amdgcn check` needs to hold both back ends' code against the translated IR.
 *
 * NAME.ll is the module, NAME.o our object, and NAME.aco.s ACO's code for the same NIR, as words for llvm-mc. */
#include "ac_binary.h"
#include "sid.h"
#include "translator.h"
#include "util/log.h"
#include "util/xxhash.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>

typedef struct {
    FILE *file;
    const Job *job;
} Listing;

static FILE *create(const char *stem, const char *suffix)
{
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s.%s", stem, suffix);
    FILE *file = fopen(path, "wb");
    if (!file)
        mesa_loge("amdgcn: cannot write %s: %s", path, strerror(errno));
    return file;
}

static void write_file(const char *stem, const char *suffix, const void *bytes, size_t size)
{
    FILE *file = create(stem, suffix);
    if (file) {
        fwrite(bytes, 1, size, file);
        fclose(file);
    }
}

/* The section in which Mesa's loader, and so the emulator, finds a shader's registers. */
static void print_config(const Listing *listing, const struct ac_shader_config *config)
{
    const struct aco_shader_info *info = listing->job->info;
    unsigned vgpr_blocks = (config->num_vgprs - 1) / (info->wave_size == 32 ? 8 : 4);
    unsigned scratch_unit = listing->job->options->gfx_level >= GFX11 ? 256 : 1024;
    const uint32_t registers[][2] = {
        {R_00B848_COMPUTE_PGM_RSRC1,
         S_00B848_VGPRS(vgpr_blocks) | S_00B848_FLOAT_MODE(config->float_mode) | S_00B848_DX10_CLAMP(true)},
        {R_00B84C_COMPUTE_PGM_RSRC2, S_00B84C_LDS_SIZE(config->lds_size)},
        {R_00B860_COMPUTE_TMPRING_SIZE, S_00B860_WAVESIZE(DIV_ROUND_UP(config->scratch_bytes_per_wave, scratch_unit))},
        {R_0286CC_SPI_PS_INPUT_ENA, config->spi_ps_input_ena},
        {R_0286D0_SPI_PS_INPUT_ADDR, config->spi_ps_input_addr},
    };
    fputs(".section .AMDGPU.config\n", listing->file);
    for (unsigned i = 0; i < ARRAY_SIZE(registers); i++)
        fprintf(listing->file, ".long %#x, %#x\n", registers[i][0], registers[i][1]);
}

static void print_aco_binary(void **context, const struct ac_shader_config *config, UNUSED const char *ir,
                             UNUSED unsigned ir_size, UNUSED const char *assembly, UNUSED unsigned assembly_size,
                             UNUSED uint32_t *statistics, UNUSED uint32_t statistics_size, uint32_t code_size,
                             const uint32_t *words, uint32_t word_count, UNUSED const struct aco_symbol *symbols,
                             UNUSED unsigned symbol_count, UNUSED const struct ac_shader_debug_info *lines,
                             UNUSED unsigned line_count)
{
    const Listing *listing = *context;
    print_config(listing, config);
    fprintf(listing->file, ".text\n.globl main\n.type main, @function\n.size main, %u\nmain:\n", code_size);
    for (unsigned i = 0; i < word_count; i++)
        fprintf(listing->file, ".long %#x\n", words[i]);
}

void dump_job(const char *folder, const Job *job, const char *ir, const amdgcn_result *result)
{
    char stem[PATH_MAX];
    snprintf(stem, sizeof stem, "%s/%016" PRIx64 ".%s", folder, (uint64_t)XXH64(ir, strlen(ir), 0), stage_name(job));
    mesa_logw("amdgcn: dumping %s", stem);
    write_file(stem, "ll", ir, strlen(ir));
    if (!result)
        return;
    size_t size;
    const void *object = amdgcn_result_elf(result, &size);
    write_file(stem, "o", object, size);

    Listing listing = {create(stem, "aco.s"), job};
    void *context = &listing;
    if (listing.file) {
        aco_compile_shader(job->options, job->info, job->shader_count, job->shaders, job->args, print_aco_binary,
                           &context);
        fclose(listing.file);
    }
}
