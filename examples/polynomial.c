// polynomial [COEFFICIENT...]: a run-time compiler. It writes a kernel for the polynomial, with the highest power first,
// compiles it to a code object, and runs that on the emulator for x = 0 to 7.

#include <amdgcn-sim.h>
#include <amdgcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { LANES = 8, MOST_TERMS = 64, CODE_ADDRESS = 0x10000, MEMORY_ADDRESS = 0x20000 };

int main(int argc, char **argv)
{
    char text[8192], *end = text;
    int terms = argc - 1 < MOST_TERMS ? argc - 1 : MOST_TERMS;
    end += sprintf(end, "define amdgpu_kernel void @evaluate(ptr addrspace(1) %%out) {\n"
                        "%%x = call i32 @llvm.amdgcn.workitem.id.x()\n%%y0 = add i32 0, 0\n");
    for (int i = 1; i <= terms; i++)
        end += sprintf(end, "%%p%d = mul i32 %%y%d, %%x\n%%y%d = add i32 %%p%d, %d\n", i, i - 1, i, i, atoi(argv[i]));
    end += sprintf(end, "%%to = getelementptr i32, ptr addrspace(1) %%out, i32 %%x\n"
                        "store i32 %%y%d, ptr addrspace(1) %%to\nret void\n}\n", terms);

    amdgcn_error error;
    size_t size;
    amdgcn_compiler *compiler = amdgcn_compiler_create(amdgcn_chip_find("gfx1030", NULL), NULL);
    amdgcn_result *result = amdgcn_compile_text(compiler, text, end - text, &error);
    const void *hsaco = result ? amdgcn_result_hsaco(result, &size, &error) : NULL;
    if (!hsaco)
        return fprintf(stderr, "error: %s\n", error.message), EXIT_FAILURE;

    // With a GPU, the HSA runtime takes the code object from here on.
    struct { uint64_t out; int32_t values[LANES]; } memory = {MEMORY_ADDRESS + sizeof memory.out, {0}};
    const uint32_t arguments[2] = {MEMORY_ADDRESS, 0}, ids[LANES] = {0, 1, 2, 3, 4, 5, 6, 7};
    const amdgcn_sim_config launch = {.size = sizeof launch, .wave_size = 32};
    amdgcn_sim *gpu = amdgcn_sim_create("gfx1030");
    amdgcn_sim_load_elf(gpu, CODE_ADDRESS, hsaco, size, "evaluate", &launch);
    amdgcn_sim_map(gpu, MEMORY_ADDRESS, &memory, sizeof memory);
    amdgcn_sim_add_wave(gpu, (1 << LANES) - 1);
    amdgcn_sim_set_sgprs(gpu, 0, 0, arguments, 2);
    amdgcn_sim_set_vgpr(gpu, 0, 0, ids, LANES);
    if (amdgcn_sim_run(gpu) != AMDGCN_SIM_OK)
        return fprintf(stderr, "error: %s\n", amdgcn_sim_get_error(gpu)), EXIT_FAILURE;
    for (int x = 0; x < LANES; x++)
        printf("p(%d) = %d\n", x, memory.values[x]);

    amdgcn_sim_destroy(gpu);
    amdgcn_result_destroy(result);
    amdgcn_compiler_destroy(compiler);
    return EXIT_SUCCESS;
}
