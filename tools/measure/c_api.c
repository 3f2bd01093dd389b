// c_api CHIP FILE.ll: writes the example's shader to the file, then prints the nanoseconds of thread CPU that building
// it takes, and that building and compiling it take, on a warm builder and compiler. Each is the least of many batches.

#define _POSIX_C_SOURCE 200809L

#include "../../examples/shader.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { BATCHES = 200, BATCH = 50 };

static amdgcn_error error;

static void require(const void *made)
{
    if (!made) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static long long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

// With a compiler, all that a driver does to get from nothing to code and register words.
static void make_shader(amdgcn_builder *builder, amdgcn_compiler *compiler, const struct inputs *inputs)
{
    amdgcn_builder_reset(builder);
    build_shader(builder, inputs);
    if (compiler) {
        amdgcn_config config;
        amdgcn_result *result = amdgcn_compile(compiler, builder, &error);
        require(amdgcn_result_code(result, NULL));
        amdgcn_result_get_config(result, 0, &config, sizeof config, NULL);
        amdgcn_result_destroy(result);
    }
}

static long long least_time(amdgcn_builder *builder, amdgcn_compiler *compiler, const struct inputs *inputs)
{
    long long least = 0;
    for (int batch = 0; batch < BATCHES; batch++) {
        long long start = now();
        for (int i = 0; i < BATCH; i++)
            make_shader(builder, compiler, inputs);
        long long time = (now() - start) / BATCH;
        least = batch == 0 || time < least ? time : least;
    }
    return least;
}

int main(int argc, char **argv)
{
    FILE *file = argc == 3 ? fopen(argv[2], "w") : NULL;
    if (!file) {
        fprintf(stderr, "usage: %s CHIP FILE.ll\n", argv[0]);
        return 2;
    }
    const amdgcn_chip *chip = amdgcn_chip_find(argv[1], &error);
    require(chip);
    amdgcn_builder *builder = amdgcn_builder_create(chip, NULL);
    amdgcn_compiler *compiler = amdgcn_compiler_create(chip, NULL);
    const struct inputs inputs = lay_out_inputs(chip);

    printf("%lld ", least_time(builder, NULL, &inputs));
    printf("%lld\n", least_time(builder, compiler, &inputs));
    const char *text = amdgcn_builder_print(builder, &error);
    require(text);
    fputs(text, file);

    amdgcn_layout_destroy(inputs.layout);
    amdgcn_compiler_destroy(compiler);
    amdgcn_builder_destroy(builder);
    return fclose(file) != 0;
}
