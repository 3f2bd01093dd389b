#define _POSIX_C_SOURCE 200809L

#include "harness.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const amdgcn_chip *chip;
amdgcn_chip_info chip_info;
uint32_t wave_size;
amdgcn_builder *b;
amdgcn_compiler *compiler;
amdgcn_sim *gpu;
amdgcn_error error;
amdgcn_result *result;
amdgcn_config config;

// Above 4 GiB, so that the upper half of an address matters.
static const uint64_t FIRST_REGION = 0x1200000000, REGION_STEP = 1 << 20;

// What a driver gives the threads that compile.
enum { DRIVER_STACK = 256 << 10 };

static jmp_buf case_failed;
static uint64_t next_region, image_address;
static uint32_t wave_count, image_memory[1 << 14];

void fail(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    printf("%s:%d: ", file, line);
    vprintf(format, arguments);
    va_end(arguments);
    const char *module = amdgcn_builder_print(b, NULL), *listing = amdgcn_result_listing(result);
    printf("\n--- module\n%s--- listing\n%s---\n", module ? module : "", listing ? listing : "");
    longjmp(case_failed, 1);
}

void check_same(const char *file, int line, const void *found, const void *expected, size_t size, size_t expected_size)
{
    if (size != expected_size)
        fail(file, line, "the arrays have %zu and %zu bytes", size, expected_size);
    for (size_t at = 0; at < size; at += 4) {
        uint32_t ours, theirs;
        memcpy(&ours, (const char *)found + at, 4);
        memcpy(&theirs, (const char *)expected + at, 4);
        if (ours != theirs)
            fail(file, line, "dword %zu is %#x (%g), but should be %#x (%g)", at / 4, ours, float_of(ours), theirs,
                 float_of(theirs));
    }
}

uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

float float_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

uint64_t all_lanes(void)
{
    return UINT64_MAX >> (MAX_LANES - wave_size);
}

bool is_refused(bool has_feature, const char *way_forward)
{
    if (!has_feature) {
        CHECK(amdgcn_builder_check(b, &error) == AMDGCN_STATUS_UNSUPPORTED);
        CHECK_THAT(strstr(error.message, chip_info.name) && strstr(error.message, way_forward), "%s", error.message);
    }
    return !has_feature;
}

amdgcn_stage vertex_stage(void)
{
    return chip_info.needs_ngg ? AMDGCN_STAGE_GS : AMDGCN_STAGE_VS;
}

void start_over(void)
{
    amdgcn_builder_reset(b);
    amdgcn_result_destroy(result);
    result = NULL;
    amdgcn_sim_destroy(gpu);
    gpu = amdgcn_sim_create(chip_info.name);
    next_region = FIRST_REGION;
    wave_count = 0;
}

static amdgcn_compiler *new_compiler(void)
{
    amdgcn_compiler *made = amdgcn_compiler_create(chip, NULL);
    amdgcn_compiler_set_option(made, AMDGCN_OPTION_LISTING, true, NULL);
    amdgcn_compiler_set_option(made, AMDGCN_OPTION_VERIFY, true, NULL);
    return made;
}

// The shared compiler has the memory of every case before this one.
static bool a_new_compiler_agrees(void)
{
    amdgcn_compiler *fresh = new_compiler();
    amdgcn_result *again = amdgcn_compile(fresh, b, NULL);
    size_t size, size_again;
    const void *elf = amdgcn_result_elf(result, &size), *elf_again = amdgcn_result_elf(again, &size_again);
    bool agrees = size == size_again && !memcmp(elf, elf_again, size);
    amdgcn_result_destroy(again);
    amdgcn_compiler_destroy(fresh);
    return agrees;
}

void compile(void)
{
    amdgcn_result_destroy(result);
    result = amdgcn_compile(compiler, b, &error);
    CHECK_THAT(result, "%s", error.message);
    CHECK(a_new_compiler_agrees());
    CHECK_OK(amdgcn_result_get_config(result, 0, &config, sizeof config, &error));
    CHECK(config.wave_size == wave_size);
}

void load_code(const void *code, size_t size, amdgcn_sim_stage stage)
{
    const amdgcn_sim_config launch = {.size = sizeof launch, .wave_size = wave_size, .stage = stage,
                                      .rsrc1 = config.rsrc1, .lds_size = config.lds_size,
                                      .code_size = config.code_size};
    amdgcn_sim_load_code(gpu, CODE_ADDRESS, code, size, &launch);
}

void compile_and_load(amdgcn_sim_stage stage)
{
    compile();
    size_t size;
    const void *code = amdgcn_result_code(result, &size);
    load_code(code, size, stage);
}

uint64_t map(void *host, size_t size)
{
    next_region += REGION_STEP;
    amdgcn_sim_map(gpu, next_region, host, size);
    return next_region;
}

void map_image(amdgcn_image_descriptor image, uint32_t words[8])
{
    memset(image_memory, 0, sizeof image_memory);
    image.address = image_address = map(image_memory, sizeof image_memory);
    CHECK_OK(amdgcn_image_encode(chip, &image, sizeof image, words, &error));
}

void *texel_at(const uint32_t words[8], uint32_t x, uint32_t y, uint32_t layer, uint32_t level, uint32_t sample)
{
    uint64_t address;
    CHECK(amdgcn_sim_locate_texel(gpu, words, x, y, layer, level, sample, &address) == AMDGCN_SIM_OK);
    CHECK(address - image_address < sizeof image_memory);
    return (char *)image_memory + (address - image_address);
}

void encode_buffer(amdgcn_buffer_descriptor buffer, uint32_t words[4])
{
    CHECK_OK(amdgcn_buffer_encode(chip, &buffer, sizeof buffer, words, &error));
}

void map_buffer(void *host, size_t size, uint32_t words[4])
{
    encode_buffer((amdgcn_buffer_descriptor){.address = size ? map(host, size) : 0, .records = size}, words);
}

void map_pointer(void *host, size_t size, uint32_t words[2])
{
    uint64_t address = map(host, size);
    words[0] = (uint32_t)address;
    words[1] = address >> 32;
}

void add_wave(uint64_t exec, const uint32_t *sgprs, size_t count, uint32_t first_id)
{
    uint32_t ids[MAX_LANES];
    for (uint32_t lane = 0; lane < wave_size; lane++)
        ids[lane] = first_id + lane;
    amdgcn_sim_add_wave(gpu, exec);
    amdgcn_sim_set_sgprs(gpu, wave_count, 0, sgprs, count);
    amdgcn_sim_set_vgpr(gpu, wave_count++, 0, ids, wave_size);
}

void run(void)
{
    CHECK_THAT(amdgcn_sim_run(gpu) == AMDGCN_SIM_OK, "%s", amdgcn_sim_get_error(gpu));
}

const amdgcn_sim_export *exported(uint32_t target)
{
    static amdgcn_sim_export export;
    for (size_t i = 0; i < amdgcn_sim_get_export_count(gpu); i++)
        if (amdgcn_sim_get_export(gpu, i, &export) == AMDGCN_SIM_OK && export.target == target)
            return &export;
    fail(__FILE__, __LINE__, "nothing was exported to target %u", target);
}

uint32_t channel_of(const amdgcn_sim_export *export, uint32_t channel, uint32_t lane)
{
    CHECK_THAT(!export->values[channel][lane].undefined, "channel %u of lane %u is undefined", channel, lane);
    return export->values[channel][lane].bits;
}

struct compute begin_compute(void)
{
    struct compute shader;
    amdgcn_begin_function(b, "main", AMDGCN_STAGE_CS, wave_size);
    shader.input = amdgcn_add_arg(b, V4I32, AMDGCN_ARG_SGPR);
    shader.output = amdgcn_add_arg(b, V4I32, AMDGCN_ARG_SGPR);
    shader.id = amdgcn_add_arg(b, AMDGCN_I32, AMDGCN_ARG_VGPR);
    return shader;
}

static amdgcn_value slot_offset(struct compute shader, uint32_t slot, uint32_t slots)
{
    return OP2(ADD, OP2(MUL, shader.id, I32(4 * slots)), I32(4 * slot));
}

amdgcn_value load_slot(struct compute shader, amdgcn_type type, uint32_t slot, uint32_t slots)
{
    amdgcn_value offset = slot_offset(shader, slot, slots);
    return amdgcn_build_buffer_load(b, type, shader.input, AMDGCN_NONE, offset, AMDGCN_NONE, false, 0);
}

void store_slot(struct compute shader, amdgcn_value value, uint32_t slot, uint32_t slots)
{
    amdgcn_value offset = slot_offset(shader, slot, slots);
    amdgcn_build_buffer_store(b, shader.output, value, AMDGCN_NONE, offset, AMDGCN_NONE, false, 0);
}

void run_compute(uint64_t exec, void *input, size_t input_size, void *output, size_t output_size)
{
    amdgcn_build_return(b, NULL, 0);
    compile_and_load(AMDGCN_SIM_STAGE_GENERAL);
    uint32_t sgprs[8];
    map_buffer(input, input_size, &sgprs[0]);
    map_buffer(output, output_size, &sgprs[4]);
    add_wave(exec, sgprs, COUNT(sgprs), 0);
    run();
}

// Gives null if the case fails.
static void *run_case(void *test)
{
    start_over();
    if (setjmp(case_failed))
        return NULL;
    ((const struct test_case *)test)->run();
    return test;
}

static bool passes(const struct test_case *test)
{
    pthread_attr_t small_stack;
    pthread_t thread;
    void *outcome = NULL;
    pthread_attr_init(&small_stack);
    if (!pthread_attr_setstacksize(&small_stack, DRIVER_STACK) &&
        !pthread_create(&thread, &small_stack, run_case, (void *)test))
        pthread_join(thread, &outcome);
    pthread_attr_destroy(&small_stack);
    return outcome;
}

int main(int argc, char **argv)
{
    if (argc < 3 || !(chip = amdgcn_chip_find(argv[1], NULL))) {
        fprintf(stderr, "usage: %s CHIP WAVE_SIZE [CASE]\n", argv[0]);
        return 2;
    }
    wave_size = atoi(argv[2]);
    amdgcn_chip_get_info(chip, &chip_info, sizeof chip_info, NULL);
    b = amdgcn_builder_create(chip, NULL);
    compiler = new_compiler();

    int ran = 0, failed = 0;
    for (const struct test_case *test = cases; test->name; test++) {
        if (argc > 3 && strcmp(test->name, argv[3]) != 0)
            continue;
        bool passed = passes(test);
        printf("%s %s\n", passed ? "pass" : "FAIL", test->name);
        ran++;
        failed += !passed;
    }

    amdgcn_sim_destroy(gpu);
    amdgcn_result_destroy(result);
    amdgcn_compiler_destroy(compiler);
    amdgcn_builder_destroy(b);
    return ran == 0 || failed != 0;
}
