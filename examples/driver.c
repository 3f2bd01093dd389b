// driver [CHIP]: compiles a vertex shader, prints its listing, draws four vertices on the emulator, and prints what
// transform feedback captured.

#include "shader.h"

#include <amdgcn-sim.h>
#include <stdio.h>
#include <stdlib.h>

enum { VERTICES = 4, CODE_ADDRESS = 0x10000, MEMORY_ADDRESS = 0x20000 };

// All that the GPU sees, but for the code.
static struct memory {
    float heights[4]; // First, since an image is aligned to 256 bytes.
    float vertices[VERTICES][2];
    struct constants constants;
    float captured[VERTICES][4];
    uint32_t buffers[BUFFER_COUNT][4];
} memory = {
    .heights = {1, 2, 3, 4},
    .vertices = {{0.125f, 0.25f}, {0.375f, 0.75f}, {0.625f, 0.25f}, {0.875f, 0.75f}},
    .constants = {.scale = {8, 8, 1, 1}, .offset = {-4, -4, 10, 0}},
};

#define ADDRESS_OF(member) (MEMORY_ADDRESS + offsetof(struct memory, member))

static amdgcn_error error;

static void require(bool succeeded, const char *message)
{
    if (!succeeded) {
        fprintf(stderr, "error: %s\n", message);
        exit(EXIT_FAILURE);
    }
}

static amdgcn_result *compile(const amdgcn_chip *chip, const struct inputs *inputs)
{
    amdgcn_builder *builder = amdgcn_builder_create(chip, NULL);
    amdgcn_compiler *compiler = amdgcn_compiler_create(chip, NULL);
    amdgcn_compiler_set_option(compiler, AMDGCN_OPTION_LISTING, true, NULL);
    build_shader(builder, inputs);
    amdgcn_result *result = amdgcn_compile(compiler, builder, &error);
    amdgcn_compiler_destroy(compiler);
    amdgcn_builder_destroy(builder);
    require(result, error.message);
    return result;
}

// Writes the descriptors into memory and into the user data, which a command stream would carry.
static void bind_resources(const amdgcn_chip *chip, const struct inputs *inputs, uint32_t *user_data)
{
    const amdgcn_buffer_descriptor buffers[BUFFER_COUNT] = {
        [BUFFER_VERTICES] = {.address = ADDRESS_OF(vertices), .records = VERTICES, .stride = sizeof *memory.vertices,
                             .data_format = AMDGCN_DFMT_32_32, .number_format = AMDGCN_NFMT_FLOAT,
                             .swizzle = {[2] = AMDGCN_SWIZZLE_ZERO, [3] = AMDGCN_SWIZZLE_ONE}},
        [BUFFER_CONSTANTS] = {.address = ADDRESS_OF(constants), .records = sizeof memory.constants},
        [BUFFER_CAPTURED] = {.address = ADDRESS_OF(captured), .records = VERTICES, .stride = sizeof *memory.captured},
    };
    const amdgcn_image_descriptor heights = {.address = ADDRESS_OF(heights), .dimension = AMDGCN_DIM_2D, .width = 4,
                                             .height = 1, .data_format = AMDGCN_DFMT_32,
                                             .number_format = AMDGCN_NFMT_FLOAT};
    const amdgcn_sampler_descriptor nearest = {.mag_filter = AMDGCN_FILTER_NEAREST};

    for (int i = 0; i < BUFFER_COUNT; i++)
        amdgcn_buffer_encode(chip, &buffers[i], sizeof buffers[i], memory.buffers[i], &error);
    amdgcn_image_encode(chip, &heights, sizeof heights, &user_data[inputs->heights], &error);
    amdgcn_sampler_encode(chip, &nearest, sizeof nearest, &user_data[inputs->sampler], &error);
    require(error.status == AMDGCN_STATUS_OK, error.message);
    user_data[inputs->buffers] = ADDRESS_OF(buffers);
    user_data[inputs->buffers + 1] = 0;
    user_data[inputs->first_captured] = 0;
}

// What the hardware does with a draw.
static void draw(const char *chip_name, const amdgcn_result *result, const uint32_t *user_data, uint32_t user_sgprs)
{
    amdgcn_config config;
    amdgcn_result_get_config(result, 0, &config, sizeof config, NULL);
    size_t size;
    const void *code = amdgcn_result_code(result, &size);
    const amdgcn_sim_config launch = {
        .size = sizeof launch, .stage = AMDGCN_SIM_STAGE_VERTEX, .wave_size = config.wave_size, .rsrc1 = config.rsrc1};
    const uint32_t vertex_ids[VERTICES] = {0, 1, 2, 3};

    amdgcn_sim *gpu = amdgcn_sim_create(chip_name);
    amdgcn_sim_load_code(gpu, CODE_ADDRESS, code, size, &launch);
    amdgcn_sim_map(gpu, MEMORY_ADDRESS, &memory, sizeof memory);
    amdgcn_sim_add_wave(gpu, (1 << VERTICES) - 1);
    amdgcn_sim_set_sgprs(gpu, 0, 0, user_data, user_sgprs);
    amdgcn_sim_set_vgpr(gpu, 0, 0, vertex_ids, VERTICES);
    amdgcn_sim_status status = amdgcn_sim_run(gpu);
    require(status == AMDGCN_SIM_OK, amdgcn_sim_get_error(gpu));
    amdgcn_sim_destroy(gpu);
}

int main(int argc, char **argv)
{
    const char *chip_name = argc > 1 ? argv[1] : "gfx1030";
    const amdgcn_chip *chip = amdgcn_chip_find(chip_name, &error);
    require(chip, error.message);

    struct inputs inputs = lay_out_inputs(chip);
    amdgcn_result *result = compile(chip, &inputs);
    printf("%s\n", amdgcn_result_listing(result));

    uint32_t user_data[32] = {0};
    bind_resources(chip, &inputs, user_data);
    draw(chip_name, result, user_data, amdgcn_layout_user_sgprs(inputs.layout));
    for (int i = 0; i < VERTICES; i++) {
        const float *position = memory.captured[i];
        printf("vertex %d: %g %g %g %g\n", i, position[0], position[1], position[2], position[3]);
    }

    amdgcn_result_destroy(result);
    amdgcn_layout_destroy(inputs.layout);
    return EXIT_SUCCESS;
}
