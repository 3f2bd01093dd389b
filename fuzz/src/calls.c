// Reads bytes as calls of the C ABI with their arguments, and aborts if the library ever reports a bug of its own.
//
// Most arguments are of the right kind, so that sequences reach the compiler. A few are stale, of another kind or out of
// range. Pointers are always valid or null, as the header asks.

#include <amdgcn.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static const uint8_t *next, *end;
static const amdgcn_chip *chip;
static amdgcn_builder *b;
static amdgcn_compiler *compiler;
static amdgcn_error error;

// The latest handles of one kind.
static struct pool {
    uint64_t handles[256];
    uint8_t count;
} values, blocks, variables, functions, types;

// The arguments that every function starts with.
static amdgcn_value integer, real, condition, pointer, resource, image;

static uint8_t byte(void)
{
    return next < end ? *next++ : 0;
}

static uint64_t bytes(int count)
{
    uint64_t bits = 0;
    while (count--)
        bits = bits << 8 | byte();
    return bits;
}

// Nearly always below `bound`.
static uint32_t below(uint32_t bound)
{
    uint8_t choice = byte();
    return choice == 255 ? bytes(4) : choice % bound;
}

static uint64_t keep(struct pool *pool, uint64_t handle)
{
    if (handle != AMDGCN_NONE)
        pool->handles[pool->count++] = handle;
    return handle;
}

static uint64_t pick(const struct pool *pool)
{
    uint8_t choice = byte();
    if (choice >= 254 || !pool->count)
        return choice == 255 ? values.handles[byte()] ^ bytes(5) : AMDGCN_NONE;
    return pool->handles[pool->count - 1 - choice % pool->count];
}

// Half of the time the argument that suits, and else any value.
static amdgcn_value like(amdgcn_value suitable)
{
    return byte() & 1 ? pick(&values) : suitable;
}

static amdgcn_type type(void)
{
    static const amdgcn_type scalars[] = {
        AMDGCN_I32, AMDGCN_F32,  AMDGCN_I1,         AMDGCN_I8,      AMDGCN_I16,         AMDGCN_I64,          AMDGCN_F16,
        AMDGCN_F64, AMDGCN_BF16, AMDGCN_PTR_GLOBAL, AMDGCN_PTR_LDS, AMDGCN_PTR_PRIVATE, AMDGCN_PTR_CONSTANT, AMDGCN_VOID,
    };
    uint8_t choice = byte();
    amdgcn_type scalar = scalars[choice % COUNT(scalars)];
    if (choice < 224)
        return choice < 128 ? scalar : AMDGCN_VECTOR(scalar, below(9) & 255);
    return choice < 240 ? pick(&types) : choice < 250 ? AMDGCN_INT(byte()) : bytes(4);
}

#define MOST 6

static const uint64_t *several(const struct pool *pool, uint64_t *list)
{
    for (int i = 0; i < MOST; i++)
        list[i] = pick(pool);
    return byte() == 255 ? NULL : list;
}

#define V pick(&values)
#define I like(integer)
#define F like(real)
#define C like(condition)
#define P like(pointer)
#define R like(resource)
#define MAYBE like(AMDGCN_NONE)
#define T type()
#define B pick(&blocks)
#define BOOL (byte() & 1)
#define OP (100 + below(253))
#define ALIGN (1u << byte() % 5)
#define LIST(pool) several(&pool, (uint64_t[MOST]){0}), byte() % (MOST + 1)
#define NAME(...) ((const char *[]){__VA_ARGS__})[byte() % COUNT(((const char *[]){__VA_ARGS__}))]

static void check(void)
{
    if (error.status == AMDGCN_STATUS_INTERNAL) {
        fprintf(stderr, "%s\n", error.message);
        const char *module = amdgcn_builder_print(b, NULL);
        fputs(module ? module : "", stderr);
        abort();
    }
}

static void begin(void)
{
    keep(&functions, amdgcn_begin_function(b, NAME("main", "f", "g", "\xc3\xa9 \"", "", NULL), below(9), 32 * below(3)));
    values.count = blocks.count = 0;
    resource = keep(&values, amdgcn_add_arg(b, AMDGCN_VECTOR(AMDGCN_I32, 4), AMDGCN_ARG_SGPR));
    image = keep(&values, amdgcn_add_arg(b, AMDGCN_VECTOR(AMDGCN_I32, 8), AMDGCN_ARG_SGPR));
    pointer = keep(&values, amdgcn_add_arg(b, AMDGCN_PTR_GLOBAL, AMDGCN_ARG_SGPR));
    integer = keep(&values, amdgcn_add_arg(b, AMDGCN_I32, BOOL));
    real = keep(&values, amdgcn_build_cast(b, AMDGCN_CAST_BITCAST, integer, AMDGCN_F32));
    condition = keep(&values, amdgcn_build_icmp(b, AMDGCN_ICMP_EQ, integer, amdgcn_const_i32(b, 1)));
}

static void inspect(amdgcn_result *result)
{
    static char destination[1 << 16];
    const amdgcn_symbol_value symbols[] = {{"s", bytes(8)}, {NAME("t", "s", NULL), 0}};
    amdgcn_result_code(result, NULL);
    amdgcn_result_elf(result, NULL);
    amdgcn_result_hsaco(result, NULL, &error);
    check();
    amdgcn_result_get_config(result, below(2), &(amdgcn_config){0}, sizeof(amdgcn_config), &error);
    check();
    amdgcn_result_get_statistics(result, below(2), &(amdgcn_statistics){0}, sizeof(amdgcn_statistics), &error);
    check();
    amdgcn_result_get_relocation(result, below(2), &(amdgcn_relocation){0}, sizeof(amdgcn_relocation), &error);
    check();
    amdgcn_result_relocate(result, destination, sizeof destination - bytes(2), bytes(8), symbols, 2, &error);
    check();
}

static void compile(void)
{
    amdgcn_result *result = amdgcn_compile(compiler, b, &error);
    check();
    inspect(result);
    amdgcn_result_destroy(result);
}

static amdgcn_value sample(void)
{
    amdgcn_sample_args args = {
        .image = like(image), .sampler = R, .coordinates = {F, F, MAYBE, MAYBE}, .dimension = below(8), .dmask = below(16),
    };
    if (BOOL) {
        args.offset = MAYBE, args.bias = MAYBE, args.compare = MAYBE, args.lod = MAYBE, args.min_lod = MAYBE;
        args.gather = BOOL, args.level_zero = BOOL, args.unnormalized = BOOL, args.tfe = BOOL, args.channel_type = T;
    }
    for (int i = 0, count = byte() % 4; i < count; i++)
        args.ddx[i] = F, args.ddy[i] = F;
    return amdgcn_build_sample(b, &args, sizeof args);
}

static amdgcn_value access_image(void)
{
    amdgcn_image_args args = {
        .image = like(image), .coordinates = {I, MAYBE, MAYBE, MAYBE}, .level = MAYBE, .data = MAYBE, .compare = MAYBE,
        .op = below(9), .atomic = below(16), .dimension = below(8), .dmask = below(16), .tfe = BOOL,
    };
    return amdgcn_build_image(b, &args, sizeof args);
}

// Fills a struct, encodes it, and decodes the words.
#define DESCRIBE(kind) \
    do { \
        union { amdgcn_##kind##_descriptor fields; uint32_t words[sizeof(amdgcn_##kind##_descriptor) / 4]; } given; \
        uint32_t words[8]; \
        for (size_t i = 0; i < COUNT(given.words); i++) \
            given.words[i] = below(16); \
        for (size_t i = 0; i < COUNT(words); i++) \
            words[i] = bytes(4); \
        amdgcn_##kind##_encode(chip, &given.fields, sizeof given.fields, words, &error); \
        check(); \
        amdgcn_##kind##_decode(chip, words, &given.fields, sizeof given.fields, &error); \
    } while (0)

static void add_layout(void)
{
    amdgcn_layout *layout = amdgcn_layout_create(chip, below(9), &error);
    for (int count = byte() % 8; check(), count; count--)
        amdgcn_layout_add(layout, NAME("a", "b", "c", "d", "e", "f", NULL), below(8), &error);
    amdgcn_add_layout_args(b, layout);
    amdgcn_layout_destroy(layout);
}

#define CALL(call) case __COUNTER__: call; break
#define VALUE(call) CALL(keep(&values, call))

// The bytes that no case takes are arithmetic, which is most of any shader.
static void make_call(void)
{
    switch (byte() % 128) {
        CALL(begin());
        CALL(compile());
        CALL(amdgcn_builder_reset(b));
        CALL(amdgcn_builder_print(b, &error));
        CALL(amdgcn_compiler_set_option(compiler, below(3), BOOL, &error));
        CALL(DESCRIBE(buffer));
        CALL(DESCRIBE(image));
        CALL(DESCRIBE(sampler));
        CALL(add_layout());
        CALL(amdgcn_set_abi(b, below(3)));
        CALL(amdgcn_set_attribute(b, below(11), below(128)));
        CALL(amdgcn_set_group_size(b, below(128), below(4), below(4)));
        VALUE(amdgcn_add_arg(b, T, below(8)));
        VALUE(amdgcn_sgpr_arg(b, below(16)));
        VALUE(amdgcn_slot(b, below(32)));
        CALL(amdgcn_build_return(b, LIST(values)));
        VALUE(amdgcn_build_call(b, pick(&functions), LIST(values)));

        CALL(keep(&types, amdgcn_array_type(b, T, below(16))));
        CALL(keep(&types, amdgcn_struct_type(b, LIST(types))));
        CALL(keep(&types, amdgcn_type_of(b, V)));
        CALL(keep(&types, amdgcn_matrix_type(b, below(3), T)));
        VALUE(amdgcn_const_bits(b, T, bytes(byte() % 9)));
        VALUE(amdgcn_const_float(b, T, (int8_t)byte() / (double)byte()));
        VALUE(amdgcn_const_i32(b, below(128)));
        VALUE(amdgcn_undef(b, T));
        VALUE(amdgcn_build_vector(b, LIST(values)));
        VALUE(amdgcn_build_extract(b, R, below(4)));
        VALUE(amdgcn_build_insert(b, R, I, below(4)));
        VALUE(amdgcn_build_swizzle(b, R, (uint8_t[]){below(4), below(4), below(4), below(4)}, byte() % 5));
        VALUE(amdgcn_add_flags(b, V, 1u << byte() % 18));
        CALL(amdgcn_set_range(b, V, below(128), below(128)));
        VALUE(amdgcn_build_op1(b, OP, V));
        VALUE(amdgcn_build_op3(b, OP, V, V, V));
        VALUE(amdgcn_build_icmp(b, below(10), I, I));
        VALUE(amdgcn_build_fcmp(b, below(15), F, F));
        VALUE(amdgcn_build_cast(b, below(13), V, T));
        VALUE(amdgcn_build_intrinsic(
            b, NAME("llvm.fma", "llvm.fshl", "llvm.amdgcn.wqm", "llvm.amdgcn.strict.wwm", "llvm.memcpy", "x", NULL), T,
            LIST(values)));
        VALUE(amdgcn_build_asm(b, NAME("", "v_mov_b32 $0, $1", "s_nop $0", "$9", NULL),
                               NAME("", "=v,v", "=s,0", "=v,=v", "i", "~{v3}", NULL), BOOL, T, LIST(values)));
        VALUE(amdgcn_build_optimization_barrier(b, V, BOOL));

        CALL(amdgcn_build_if(b, C));
        CALL(amdgcn_build_else(b));
        CALL(amdgcn_build_endif(b));
        CALL(amdgcn_build_loop(b));
        CALL(amdgcn_build_break(b));
        CALL(amdgcn_build_continue(b));
        CALL(amdgcn_build_endloop(b));
        CALL(keep(&variables, amdgcn_add_variable(b, T)));
        CALL(amdgcn_build_set(b, pick(&variables), I));
        VALUE(amdgcn_build_get(b, pick(&variables)));
        CALL(keep(&blocks, amdgcn_add_block(b)));
        CALL(keep(&blocks, amdgcn_current_block(b)));
        CALL(amdgcn_set_block(b, B));
        CALL(amdgcn_build_jump(b, B));
        CALL(amdgcn_build_branch(b, C, B, B));
        CALL(amdgcn_build_switch(b, I, B, (uint64_t[MOST]){byte(), byte(), byte(), 3, 4, bytes(8)}, LIST(blocks)));
        CALL(amdgcn_build_unreachable(b));
        VALUE(amdgcn_build_phi(b, T));
        CALL(amdgcn_add_incoming(b, V, B, I));

        VALUE(amdgcn_add_data(b, T, BOOL ? values.handles : NULL, byte(), below(17)));
        VALUE(amdgcn_add_symbol(b, T, NAME("s", "t", "main", NULL), below(128), below(17)));
        VALUE(amdgcn_build_lds_pointer(b, I));
        VALUE(amdgcn_build_alloca(b, T));
        VALUE(amdgcn_build_gep(b, T, P, I));
        VALUE(amdgcn_build_load(b, T, P, ALIGN, below(8) << 13));
        VALUE(amdgcn_build_load_entry(b, T, P, I));
        CALL(amdgcn_build_store(b, P, V, ALIGN, below(4) << 13));
        VALUE(amdgcn_build_atomic_load(b, T, P, below(5), below(5)));
        CALL(amdgcn_build_atomic_store(b, P, V, below(5), below(5)));
        VALUE(amdgcn_build_atomic(b, below(16), P, I, MAYBE, below(5), below(5)));
        CALL(amdgcn_build_fence(b, below(5), below(5)));

        VALUE(amdgcn_build_load_const(b, T, R, I));
        VALUE(amdgcn_build_vs_load_input(b, R, below(128), I));
        CALL(amdgcn_build_tbuffer_store(b, R, V, below(5), I, MAYBE, below(128), below(58), below(10), BOOL, BOOL, BOOL,
                                        BOOL, BOOL));
        VALUE(amdgcn_build_tbuffer_load(b, T, R, MAYBE, MAYBE, MAYBE, below(58), below(10), below(32)));
        VALUE(amdgcn_build_buffer_load(b, T, R, MAYBE, MAYBE, MAYBE, BOOL, below(32)));
        CALL(amdgcn_build_buffer_store(b, R, V, MAYBE, MAYBE, MAYBE, BOOL, below(32)));
        VALUE(amdgcn_build_buffer_atomic(b, below(16), R, I, MAYBE, MAYBE, MAYBE, MAYBE, below(32)));
        VALUE(sample());
        VALUE(access_image());
        VALUE(amdgcn_build_cube_coordinates(b, F, F, F, MAYBE));

        CALL(amdgcn_build_export(b, below(64), LIST(values), below(8)));
        VALUE(amdgcn_build_fs_interp(b, below(32), below(4), I, V));
        VALUE(amdgcn_build_fs_constant(b, below(32), below(4), I));
        CALL(amdgcn_build_kill_unless(b, C));
        CALL(amdgcn_build_demote_unless(b, C));
        CALL(amdgcn_build_sendmsg(b, below(128), I));
        CALL(amdgcn_build_barrier(b));
        CALL(amdgcn_build_lds_fence(b));
        CALL(amdgcn_build_ngg_allocate(b, I, I));
        CALL(amdgcn_build_export_primitive(b, LIST(values), MAYBE));
        CALL(amdgcn_build_export_parameter(b, below(32), LIST(values), R, I, I));
        VALUE(amdgcn_build_streamout_reserve(b, I, P, V));
        CALL(amdgcn_build_streamout_release(b, P, V));

        VALUE(amdgcn_build_lane_id(b));
        VALUE(amdgcn_build_ballot(b, C));
        VALUE(amdgcn_build_mbcnt(b, V));
        VALUE(amdgcn_build_readfirstlane(b, V));
        VALUE(amdgcn_build_readlane(b, V, I));
        VALUE(amdgcn_build_shuffle(b, V, I));
        VALUE(amdgcn_build_quad_swizzle(b, V, below(4), below(4), below(4), below(4)));
        VALUE(amdgcn_build_derivative(b, below(4), F));
        VALUE(amdgcn_build_reduce(b, below(13), V, below(65)));
        VALUE(amdgcn_build_scan(b, below(13), V, BOOL));
        VALUE(amdgcn_build_matrix_load(b, below(3), T, P, below(128), below(128)));
        CALL(amdgcn_build_matrix_store(b, P, V, below(128), below(128)));
        VALUE(amdgcn_build_matrix_multiply_add(b, V, V, V, below(8)));
    default: {
        amdgcn_value first = V;
        keep(&values, amdgcn_build_op2(b, OP, first, like(first)));
    }
    }
}

void make_calls(const char *name, const uint8_t *input, size_t size)
{
    next = input, end = input + size;
    values = blocks = variables = functions = types = (struct pool){0};
    chip = amdgcn_chip_find(name, NULL);
    b = amdgcn_builder_create(chip, NULL);
    compiler = amdgcn_compiler_create(chip, NULL);
    amdgcn_compiler_set_option(compiler, AMDGCN_OPTION_VERIFY, true, NULL);

    for (begin(); next < end; check()) {
        make_call();
        check();
        // After an error every call would do nothing.
        if (amdgcn_builder_check(b, &error) != AMDGCN_STATUS_OK) {
            check();
            amdgcn_builder_reset(b);
            begin();
        }
    }
    // What nothing uses would never reach the back end.
    amdgcn_build_store(b, pointer, V, 4, 0);
    amdgcn_build_return(b, NULL, 0);
    compile();
    amdgcn_compiler_destroy(compiler);
    amdgcn_builder_destroy(b);
}
