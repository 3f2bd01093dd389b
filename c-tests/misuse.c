// Every misuse of the API is an error that has a class, and names the call and the operand.

#include "harness.h"

#include <stdio.h>

// No enum has this number.
enum { BAD_ENUM = 9999 };

static struct compute shader;
static amdgcn_value real, truth, pointer, image, sampler;

static void begin(void)
{
    amdgcn_builder_reset(b);
    shader = begin_compute();
    real = F32(1);
    truth = amdgcn_const_bits(b, AMDGCN_I1, 1);
    pointer = amdgcn_undef(b, AMDGCN_PTR_GLOBAL);
    image = amdgcn_undef(b, AMDGCN_VECTOR(AMDGCN_I32, 8));
    sampler = shader.input;
    error.status = AMDGCN_STATUS_OK;
}

// `call` is the source text of the call, which starts with its name.
static void check_error(int line, amdgcn_status status, const char *call, const char *words)
{
    size_t name = strcspn(call, "(");
    bool names_call = !strncmp(error.message, call, name) && strchr(": ", error.message[name]);
    if (error.status != status || !names_call || !strstr(error.message, words))
        fail(__FILE__, line, "status %d and \"%s\", but %d and \"%s\" were expected", error.status,
             error.status ? error.message : "", status, words);
    begin();
}

#define STICKS(status, words, ...) \
    (__VA_ARGS__, amdgcn_builder_check(b, &error), check_error(__LINE__, AMDGCN_STATUS_##status, #__VA_ARGS__, words))
#define REPORTS(status, words, ...) (__VA_ARGS__, check_error(__LINE__, AMDGCN_STATUS_##status, #__VA_ARGS__, words))

// For what only the whole module shows.
#define COMPILE_BLAMES(call, words) \
    (CHECK(!amdgcn_compile(compiler, b, &error)), check_error(__LINE__, AMDGCN_STATUS_INVALID, call, words))

static void null_objects(void)
{
    uint32_t words[8];
    amdgcn_buffer_descriptor buffer = {0};
    begin();
    REPORTS(INVALID, "name is null", amdgcn_chip_find(NULL, &error));
    REPORTS(INVALID, "chip is null", amdgcn_chip_get_info(NULL, &chip_info, sizeof chip_info, &error));
    REPORTS(INVALID, "info is null", amdgcn_chip_get_info(chip, NULL, sizeof chip_info, &error));
    REPORTS(INVALID, "chip is null", amdgcn_builder_create(NULL, &error));
    REPORTS(INVALID, "chip is null", amdgcn_compiler_create(NULL, &error));
    REPORTS(INVALID, "chip is null", amdgcn_layout_create(NULL, AMDGCN_STAGE_VS, &error));
    REPORTS(INVALID, "builder is null", amdgcn_builder_check(NULL, &error));
    REPORTS(INVALID, "builder is null", amdgcn_builder_print(NULL, &error));
    REPORTS(INVALID, "builder is null", amdgcn_compile(compiler, NULL, &error));
    REPORTS(INVALID, "compiler is null", amdgcn_compile(NULL, b, &error));
    REPORTS(INVALID, "compiler is null", amdgcn_compile_text(NULL, "", 0, &error));
    REPORTS(INVALID, "text is null", amdgcn_compile_text(compiler, NULL, 5, &error));
    REPORTS(INVALID, "compiler is null", amdgcn_compiler_set_option(NULL, AMDGCN_OPTION_LISTING, true, &error));
    REPORTS(INVALID, "result is null", amdgcn_result_get_config(NULL, 0, &config, sizeof config, &error));
    REPORTS(INVALID, "result is null", amdgcn_result_hsaco(NULL, NULL, &error));
    REPORTS(INVALID, "result is null", amdgcn_result_relocate(NULL, words, sizeof words, 0, NULL, 0, &error));
    REPORTS(INVALID, "layout is null", amdgcn_layout_add(NULL, "x", AMDGCN_SGPR_KIND_INT, &error));
    REPORTS(INVALID, "buffer is null", amdgcn_buffer_encode(chip, NULL, sizeof buffer, words, &error));
    REPORTS(INVALID, "words is null", amdgcn_buffer_encode(chip, &buffer, sizeof buffer, NULL, &error));
    REPORTS(INVALID, "words is null", amdgcn_buffer_decode(chip, NULL, &buffer, sizeof buffer, &error));

    size_t size = 1;
    CHECK(!amdgcn_result_code(NULL, &size) && size == 0 && !amdgcn_result_elf(NULL, NULL));
    CHECK(!amdgcn_result_listing(NULL) && !amdgcn_result_entry_count(NULL) && !amdgcn_result_relocation_count(NULL));
    CHECK(amdgcn_layout_find(NULL, NULL) == -1);
    CHECK(!amdgcn_layout_user_sgprs(NULL) && !amdgcn_layout_first_user_sgpr(NULL));
    CHECK(amdgcn_const_i32(NULL, 1) == AMDGCN_NONE && !amdgcn_compile(NULL, NULL, NULL));
    amdgcn_build_endif(NULL);
    amdgcn_builder_reset(NULL);
    amdgcn_builder_destroy(NULL);
    amdgcn_compiler_destroy(NULL);
    amdgcn_result_destroy(NULL);
    amdgcn_layout_destroy(NULL);
}

static void null_operands(void)
{
    begin();
    STICKS(INVALID, "y is AMDGCN_NONE", amdgcn_build_op2(b, AMDGCN_OP_ADD, shader.id, AMDGCN_NONE));
    STICKS(INVALID, "elements is null", amdgcn_build_vector(b, NULL, 2));
    STICKS(INVALID, "elements[1] is AMDGCN_NONE", amdgcn_build_vector(b, (amdgcn_value[2]){real}, 2));
    STICKS(INVALID, "args is null", amdgcn_build_sample(b, NULL, sizeof(amdgcn_sample_args)));
    STICKS(INVALID, "name is null", amdgcn_build_intrinsic(b, NULL, AMDGCN_VOID, NULL, 0));
    STICKS(INVALID, "layout is null", amdgcn_add_layout_args(b, NULL));
    STICKS(INVALID, "name is not UTF-8", amdgcn_add_symbol(b, AMDGCN_PTR_LDS, "\xff", 4, 4));
    STICKS(LIMIT, "elements must be smaller", amdgcn_build_vector(b, &real, (size_t)-1));
}

static void handles_from_elsewhere(void)
{
    amdgcn_builder *other = amdgcn_builder_create(chip, NULL);
    amdgcn_value foreign = amdgcn_const_i32(other, 1);
    amdgcn_builder_destroy(other);
    begin();
    amdgcn_value stale = shader.id;
    amdgcn_type stale_type = amdgcn_array_type(b, AMDGCN_I32, 2);
    STICKS(INVALID, "x is not a value of this builder", amdgcn_build_op1(b, AMDGCN_OP_NOT, foreign));
    STICKS(INVALID, "x is from before the builder was reset", amdgcn_build_op1(b, AMDGCN_OP_NOT, stale));
    STICKS(INVALID, "type is from before the builder was reset", amdgcn_undef(b, stale_type));
    STICKS(INVALID, "x is not", amdgcn_build_op1(b, AMDGCN_OP_NOT, shader.id | UINT32_MAX));
    STICKS(INVALID, "x is not a value", amdgcn_build_op1(b, AMDGCN_OP_NOT, 5));
    STICKS(INVALID, "target must be a block, but is a value", amdgcn_build_jump(b, truth));
    STICKS(INVALID, "type must be a type, but is a value", amdgcn_undef(b, truth));
    STICKS(INVALID, "x must be a value, but is a variable",
           amdgcn_build_op1(b, AMDGCN_OP_NOT, amdgcn_add_variable(b, AMDGCN_I32)));

    amdgcn_block block = amdgcn_current_block(b);
    amdgcn_build_return(b, NULL, 0);
    amdgcn_begin_function(b, "second", AMDGCN_STAGE_CS, 0);
    STICKS(INVALID, "block is not part of the function", amdgcn_set_block(b, block));

    amdgcn_build_return(b, NULL, 0);
    amdgcn_begin_function(b, "second", AMDGCN_STAGE_CS, 0);
    OP1(NOT, shader.id);
    amdgcn_build_return(b, NULL, 0);
    COMPILE_BLAMES("amdgcn_build_op1", "in the same function");
}

static void wrong_types(void)
{
    begin();
    STICKS(INVALID, "must be i32, but is float", amdgcn_build_op2(b, AMDGCN_OP_ADD, shader.id, real));
    STICKS(INVALID, "for amdgcn_build_op3", amdgcn_build_op2(b, AMDGCN_OP_FMA, real, real));
    STICKS(INVALID, "must be i1, but is i32", amdgcn_build_if(b, shader.id));
    STICKS(INVALID, "cannot turn i32 into i64", amdgcn_build_cast(b, AMDGCN_CAST_TRUNC, shader.id, AMDGCN_I64));
    STICKS(INVALID, "type is 0x7b", amdgcn_undef(b, 123));
    STICKS(INVALID, "void", amdgcn_add_arg(b, AMDGCN_VOID, 0));
    STICKS(LIMIT, "at most 128 bits", amdgcn_undef(b, AMDGCN_INT(200)));
    STICKS(INVALID, "must be a float", amdgcn_const_float(b, AMDGCN_I32, 1));
    STICKS(INVALID, "has no element 4", amdgcn_build_extract(b, shader.input, 4));
    STICKS(INVALID, "value must be i32, but is float", amdgcn_build_set(b, amdgcn_add_variable(b, AMDGCN_I32), real));
    STICKS(INVALID, "descriptor must be 16 or 32 bytes", amdgcn_build_load_const(b, AMDGCN_F32, real, shader.id));
    STICKS(INVALID, "must be a pointer", amdgcn_build_load(b, AMDGCN_I32, shader.id, 0, 0));
    STICKS(INVALID, "value must be a float", amdgcn_build_reduce(b, AMDGCN_COMBINE_FADD, shader.id, 0));
    STICKS(INVALID, "value must be a number", amdgcn_build_scan(b, AMDGCN_COMBINE_ADD, shader.input, true));
    STICKS(INVALID, "mask must be", amdgcn_build_mbcnt(b, truth));
    STICKS(INVALID, "3 channels of float",
           amdgcn_build_tbuffer_store(b, shader.output, real, 3, AMDGCN_NONE, AMDGCN_NONE, 0, AMDGCN_DFMT_32_32_32,
                                      AMDGCN_NFMT_FLOAT, false, false, false, false, false));
    STICKS(INVALID, "need a vaddr",
           amdgcn_build_tbuffer_store(b, shader.output, real, 1, AMDGCN_NONE, AMDGCN_NONE, 0, AMDGCN_DFMT_32,
                                      AMDGCN_NFMT_FLOAT, true, false, false, false, false));
    STICKS(INVALID, "takes 3 operands", amdgcn_build_intrinsic(b, "llvm.amdgcn.cubeid", AMDGCN_VOID, &real, 1));
    STICKS(UNSUPPORTED, "llvm.nonsense", amdgcn_build_intrinsic(b, "llvm.nonsense", AMDGCN_VOID, NULL, 0));
}

static void bad_enums_and_numbers(void)
{
    const amdgcn_ordering relaxed = AMDGCN_ORDERING_RELAXED;
    begin();
    STICKS(INVALID, "op is 9999", amdgcn_build_op1(b, (amdgcn_op)BAD_ENUM, real));
    STICKS(INVALID, "predicate is 9999", amdgcn_build_icmp(b, (amdgcn_icmp)BAD_ENUM, shader.id, shader.id));
    STICKS(INVALID, "predicate is 0", amdgcn_build_fcmp(b, (amdgcn_fcmp)0, real, real));
    STICKS(INVALID, "cast is 9999", amdgcn_build_cast(b, (amdgcn_cast)BAD_ENUM, real, AMDGCN_F32));
    STICKS(INVALID, "stage is 9999", amdgcn_begin_function(b, "other", (amdgcn_stage)BAD_ENUM, 0));
    STICKS(INVALID, "attribute is 9999", amdgcn_set_attribute(b, (amdgcn_attribute)BAD_ENUM, 0));
    STICKS(INVALID, "scope is 9999", amdgcn_build_atomic_load(b, AMDGCN_I32, pointer, relaxed, (amdgcn_scope)BAD_ENUM));
    STICKS(INVALID, "op is 9999", amdgcn_build_reduce(b, (amdgcn_combine)BAD_ENUM, real, 0));
    STICKS(INVALID, "nfmt is 6",
           amdgcn_build_tbuffer_load(b, AMDGCN_F32, shader.input, 0, 0, 0, AMDGCN_DFMT_32, (amdgcn_nfmt)6, 0));
    STICKS(INVALID, "dfmt 35",
           amdgcn_build_tbuffer_load(b, AMDGCN_F32, shader.input, 0, 0, 0, AMDGCN_DFMT_BC1, AMDGCN_NFMT_UNORM, 0));
    REPORTS(INVALID, "option is 9999", amdgcn_compiler_set_option(compiler, (amdgcn_option)BAD_ENUM, true, &error));

    STICKS(INVALID, "flags has the unknown bits 0x40000000", amdgcn_add_flags(b, real, 1 << 30));
    STICKS(INVALID, "cache has the unknown bits",
           amdgcn_build_buffer_load(b, AMDGCN_I32, shader.input, 0, 0, 0, false, 64));
    STICKS(INVALID, "value is 4", amdgcn_set_attribute(b, AMDGCN_ATTRIBUTE_ROUND_F32, 4));
    STICKS(LIMIT, "1024 work-items", amdgcn_set_group_size(b, 65536, 65536, 1));
    STICKS(INVALID, "wave_size is 48", amdgcn_begin_function(b, "other", AMDGCN_STAGE_CS, 48));
    STICKS(INVALID, "align is 3", amdgcn_build_load(b, AMDGCN_I32, pointer, 3, 0));
    STICKS(INVALID, "cluster is 3", amdgcn_build_reduce(b, AMDGCN_COMBINE_ADD, shader.id, 3));
    STICKS(INVALID, "from 0 to 3", amdgcn_build_quad_swizzle(b, real, 0, 1, 2, 4));
    STICKS(INVALID, "target is 11", amdgcn_build_export(b, 11, &real, 1, 0));
    STICKS(INVALID, "sgpr is 2", amdgcn_sgpr_arg(b, 2));
    STICKS(INVALID, "no range", amdgcn_set_range(b, shader.id, 5, 5));
    STICKS(INVALID, "takes no compare",
           amdgcn_build_atomic(b, AMDGCN_ATOMIC_ADD, pointer, shader.id, shader.id, relaxed, AMDGCN_SCOPE_DEVICE));
}

#define SAMPLE(...) &(amdgcn_sample_args){.image = image, .sampler = sampler, __VA_ARGS__}, sizeof(amdgcn_sample_args)
#define IMAGE(...) &(amdgcn_image_args){.image = image, __VA_ARGS__}, sizeof(amdgcn_image_args)

static void bad_image_operations(void)
{
    begin();
    STICKS(INVALID, "dimension is 9999", amdgcn_build_sample(b, SAMPLE(.dimension = (amdgcn_dim)BAD_ENUM)));
    STICKS(INVALID, "takes 2 coordinates",
           amdgcn_build_sample(b, SAMPLE(.dimension = AMDGCN_DIM_2D, .coordinates = {real})));
    STICKS(INVALID, "coordinates[0] is AMDGCN_NONE", amdgcn_build_sample(b, SAMPLE(.coordinates = {[1] = real})));
    STICKS(INVALID, "no such image operation",
           amdgcn_build_sample(b, SAMPLE(.coordinates = {real}, .lod = real, .bias = real)));
    STICKS(INVALID, "ddx and ddy", amdgcn_build_sample(b, SAMPLE(.coordinates = {real}, .ddx = {real})));
    STICKS(INVALID, "one channel", amdgcn_build_sample(b, SAMPLE(.gather = true, .dmask = 3)));
    STICKS(INVALID, "data is AMDGCN_NONE", amdgcn_build_image(b, IMAGE(.op = AMDGCN_IMAGE_OP_STORE)));
    STICKS(INVALID, "takes no data", amdgcn_build_image(b, IMAGE(.data = real)));
    STICKS(INVALID, "dmask", amdgcn_build_image(b, IMAGE(.op = AMDGCN_IMAGE_OP_STORE, .coordinates = {shader.id},
                                                         .data = real, .dmask = 3)));
}

static void struct_sizes(void)
{
    struct {
        amdgcn_sampler_descriptor known;
        uint32_t later;
    } newer = {.known = {.max_lod = 2}};
    uint32_t words[4];
    begin();
    REPORTS(INVALID, "size is given as 8", amdgcn_sampler_encode(chip, &newer.known, 8, words, &error));
    CHECK_OK(amdgcn_sampler_encode(chip, &newer.known, sizeof newer, words, &error));
    newer.later = 1;
    REPORTS(UNSUPPORTED, "this version", amdgcn_sampler_encode(chip, &newer.known, sizeof newer, words, &error));
    CHECK_OK(amdgcn_sampler_decode(chip, words, &newer.known, sizeof newer, &error));
    CHECK(newer.known.max_lod == 2 && newer.later == 0);
}

static void bad_descriptors(void)
{
    uint32_t words[8] = {0};
    amdgcn_image_descriptor wide = {.data_format = AMDGCN_DFMT_8, .width = 70000};
    const amdgcn_buffer_descriptor strange = {.swizzle = {[2] = (amdgcn_swizzle)BAD_ENUM}};
    begin();
    REPORTS(INVALID, "width is 70000", amdgcn_image_encode(chip, &wide, sizeof wide, words, &error));
    REPORTS(INVALID, "swizzle is 9999", amdgcn_buffer_encode(chip, &strange, sizeof strange, words, &error));
    REPORTS(INVALID, "do not describe an image", amdgcn_image_decode(chip, words, &wide, sizeof wide, &error));
}

static void bad_geometry_and_matrices(void)
{
    const amdgcn_value five[5] = {0};
    begin();
    STICKS(INVALID, "parameter is 32", amdgcn_build_export_parameter(b, 32, &real, 1, sampler, shader.id, shader.id));
    STICKS(INVALID, "count is 5", amdgcn_build_export_parameter(b, 0, five, 5, sampler, shader.id, shader.id));
    if (chip_info.has_ngg)
        STICKS(INVALID, "count is 0", amdgcn_build_export_primitive(b, NULL, 0, AMDGCN_NONE));
    if (chip_info.needs_ngg) {
        STICKS(INVALID, "ring is", amdgcn_build_export_parameter(b, 0, &real, 1, AMDGCN_NONE, shader.id, shader.id));
        STICKS(INVALID, "sizes must be", amdgcn_build_streamout_reserve(b, shader.id, pointer, real));
    } else {
        STICKS(UNSUPPORTED, "dual-source", amdgcn_build_export(b, AMDGCN_TARGET_DUAL_SOURCE0, &real, 1, 0));
    }
    if (chip_info.has_matrices) {
        STICKS(INVALID, "role is 9999", amdgcn_matrix_type(b, (amdgcn_matrix)BAD_ENUM, AMDGCN_F16));
        STICKS(INVALID, "a factor has", amdgcn_build_matrix_load(b, AMDGCN_MATRIX_LEFT, AMDGCN_F32, pointer, 16, 1));
        STICKS(INVALID, "left must be a matrix", amdgcn_build_matrix_multiply_add(b, real, real, real, 0));
    }
}

static void too_many_user_sgprs(void)
{
    const uint32_t limit = chip_info.has_merged_stages ? 32 : 16;
    amdgcn_layout *layout = amdgcn_layout_create(chip, AMDGCN_STAGE_PS, NULL);
    char name[32];
    begin();
    for (uint32_t i = 0; i < limit; i++) {
        snprintf(name, sizeof name, "input %u", i);
        CHECK(amdgcn_layout_add(layout, name, AMDGCN_SGPR_KIND_INT, &error) == (int32_t)i);
    }
    snprintf(name, sizeof name, "%u user SGPRs fit", limit);
    REPORTS(LIMIT, name, amdgcn_layout_add(layout, "more", AMDGCN_SGPR_KIND_INT, &error));
    REPORTS(INVALID, "already", amdgcn_layout_add(layout, "input 0", AMDGCN_SGPR_KIND_SYSTEM, &error));
    CHECK(amdgcn_layout_add(layout, "mask", AMDGCN_SGPR_KIND_SYSTEM, &error) == (int32_t)limit);
    STICKS(INVALID, "SGPR arguments already", amdgcn_add_layout_args(b, layout));
    amdgcn_layout_destroy(layout);
}

static void what_the_chip_lacks(void)
{
    begin();
    REPORTS(UNSUPPORTED, "gfx1030", amdgcn_chip_find("voodoo", &error));
    if (!chip_info.has_wave32)
        STICKS(UNSUPPORTED, "has no wave32", amdgcn_begin_function(b, "other", AMDGCN_STAGE_CS, 32));
    if (!chip_info.has_d16)
        STICKS(UNSUPPORTED, "16-bit channels",
               amdgcn_build_sample(b, SAMPLE(.coordinates = {real}, .channel_type = AMDGCN_F16)));
    if (!chip_info.has_a16)
        STICKS(UNSUPPORTED, "16-bit coordinates",
               amdgcn_build_sample(b, SAMPLE(.coordinates = {amdgcn_undef(b, AMDGCN_F16)})));

    amdgcn_compiler *other = amdgcn_compiler_create(amdgcn_chip_find("hawaii", NULL), NULL);
    REPORTS(INVALID, "the compiler is for gfx701", amdgcn_compile(other, b, &error));
    amdgcn_compiler_destroy(other);
}

static void the_back_end_blames_the_call_too(void)
{
    if (chip_info.has_ray_tracing)
        return;
    begin();
    amdgcn_value direction = amdgcn_const_float(b, AMDGCN_VECTOR(AMDGCN_F32, 3), 1);
    const amdgcn_value ray[] = {shader.id, real, direction, direction, direction, shader.input};
    store_slot(shader, amdgcn_build_intrinsic(b, "llvm.amdgcn.image.bvh.intersect.ray", AMDGCN_VOID, ray, 6), 0, 4);
    amdgcn_build_return(b, NULL, 0);
    CHECK(!amdgcn_compile(compiler, b, &error));
    check_error(__LINE__, AMDGCN_STATUS_UNSUPPORTED, "amdgcn_build_intrinsic", chip_info.name);
}

static void bad_control_flow(void)
{
    begin();
    STICKS(INVALID, "must be an if", amdgcn_build_endif(b));
    STICKS(INVALID, "no loop is open", amdgcn_build_break(b));
    STICKS(INVALID, "in use", amdgcn_begin_function(b, "main", AMDGCN_STAGE_CS, 0));
    STICKS(INVALID, "before the first function", amdgcn_set_abi(b, AMDGCN_ABI_HSA));
    amdgcn_build_if(b, truth);
    STICKS(INVALID, "must be a loop", amdgcn_build_endloop(b));
    amdgcn_build_return(b, NULL, 0);
    STICKS(INVALID, "has ended", amdgcn_build_op1(b, AMDGCN_OP_NOT, shader.id));
    amdgcn_builder_reset(b);
    STICKS(INVALID, "no function", amdgcn_add_arg(b, AMDGCN_I32, 0));

    amdgcn_build_loop(b);
    COMPILE_BLAMES("amdgcn_begin_function", "a loop was never ended");
    OP1(NOT, shader.id);
    COMPILE_BLAMES("amdgcn_build_op1", "no terminator");

    amdgcn_build_if(b, truth);
    amdgcn_value inside = OP1(NOT, shader.id);
    amdgcn_build_endif(b);
    OP2(ADD, inside, inside);
    amdgcn_build_return(b, NULL, 0);
    COMPILE_BLAMES("amdgcn_build_op2", "not defined on every path");

    amdgcn_build_if(b, truth);
    amdgcn_build_endif(b);
    amdgcn_build_phi(b, AMDGCN_I32);
    amdgcn_build_return(b, NULL, 0);
    COMPILE_BLAMES("amdgcn_build_phi", "0 incoming values");
}

static void the_first_error_sticks_until_a_reset(void)
{
    amdgcn_value one = I32(1);
    CHECK(OP1(FNEG, one) == AMDGCN_NONE && I32(2) == AMDGCN_NONE);
    amdgcn_build_endif(b);
    CHECK(!amdgcn_builder_print(b, NULL));
    COMPILE_BLAMES("amdgcn_build_op1", "(call 2)");
    CHECK_OK(amdgcn_builder_check(b, &error));
}

static void an_error_in_text_has_its_place(void)
{
    const char text[] = "define amdgpu_cs void @main() {\r\n  %\"\xc3\xa9\" = add i32 1, %missing\r\n  ret void\r\n}";
    CHECK(!amdgcn_compile_text(compiler, text, strlen(text), &error));
    CHECK_THAT(error.line == 2 && error.column == 21, "%s", error.message);
    check_error(__LINE__, AMDGCN_STATUS_INVALID, "amdgcn_compile_text", "missing");
}

static void bad_questions_to_a_result(void)
{
    char code[2];
    begin();
    amdgcn_build_return(b, NULL, 0);
    compile();
    amdgcn_relocation relocation;
    REPORTS(INVALID, "index is 1", amdgcn_result_get_config(result, 1, &config, sizeof config, &error));
    REPORTS(INVALID, "0 relocations", amdgcn_result_get_relocation(result, 0, &relocation, sizeof relocation, &error));
    REPORTS(INVALID, "only 2", amdgcn_result_relocate(result, code, sizeof code, 0, NULL, 0, &error));
    CHECK(!amdgcn_result_hsaco(result, NULL, &error) && error.status != AMDGCN_STATUS_INTERNAL);
}

const struct test_case cases[] = {
    CASE(null_objects),
    CASE(null_operands),
    CASE(handles_from_elsewhere),
    CASE(wrong_types),
    CASE(bad_enums_and_numbers),
    CASE(bad_image_operations),
    CASE(struct_sizes),
    CASE(bad_descriptors),
    CASE(bad_geometry_and_matrices),
    CASE(too_many_user_sgprs),
    CASE(what_the_chip_lacks),
    CASE(the_back_end_blames_the_call_too),
    CASE(bad_control_flow),
    CASE(the_first_error_sticks_until_a_reset),
    CASE(an_error_in_text_has_its_place),
    CASE(bad_questions_to_a_result),
    {0},
};
