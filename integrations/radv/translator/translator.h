/* From NIR, as RADV lowers it for ACO, to libamdgcn's builder. The NIR is only read. */
#pragma once

#include "ac_shader_util.h"
#include "nir.h"
#include "radv_amdgcn.h"
#include "util/u_dynarray.h"

#include <amdgcn.h>

/* One hardware shader: a NIR shader, or two that run merged. */
typedef struct {
    const struct aco_compiler_options *options;
    const struct aco_shader_info *info;
    const struct ac_shader_args *args;
    nir_shader *const *shaders;
    unsigned shader_count;
} Job;

/* NIR's values have only a size. The builder's are integers or floats too. */
typedef enum { INT, FLOAT } Kind;

typedef struct {
    amdgcn_value handle;
    Kind kind;
} Value;

/* A component that was extracted or cast in the current block. */
typedef struct {
    uint64_t key;
    amdgcn_value handle;
} Conversion;

typedef struct {
    amdgcn_builder *b;
    const Job *job;
    nir_shader *nir;
    /* The name of the first thing that cannot be translated. */
    const char *refusal;

    /* Kept from one job to the next, for their memory. */
    struct util_dynarray values; /* Value, by the index of a nir_def */
    struct util_dynarray blocks; /* amdgcn_block, by the index of a nir_block */
    struct util_dynarray edges;  /* what phis are still to be told */

    Conversion conversions[128];
    /* Part of a conversion's key, so that none outlives its block. */
    uint32_t block_serial;

    /* The block that is being translated, and the last with an operation that depends on which lanes run it. */
    const nir_block *block, *last_convergent;

    Value args[AC_MAX_ARGS];
    amdgcn_value lds, scratch, constants;
    /* What a vertex shader hands to the tessellation control shader in registers. */
    amdgcn_value handed_on[VARYING_SLOT_MAX][4];
    bool exports_color, exports_depth;
} Translator;

/* function.c */
void translate_job(Translator *t, const Job *job);
unsigned lds_blocks(const Job *job);

/* dump.c: `result` is null if the module did not compile. */
void dump_job(const char *folder, const Job *job, const char *ir, const amdgcn_result *result);

/* control.c */
void translate_body(Translator *t);

/* alu.c, image.c */
Value translate_alu(Translator *t, nir_alu_instr *instr);
Value translate_texture(Translator *t, nir_tex_instr *instr);

/* Each of these files has a table of the intrinsics that it translates. */
typedef Value (*IntrinsicTable[nir_num_intrinsics])(Translator *t, nir_intrinsic_instr *instr);
extern const IntrinsicTable buffer_intrinsics, image_intrinsics, memory_intrinsics, stage_intrinsics,
    subgroup_intrinsics;

/* stage.c: whether this lane is below the count in the byte of `counts` that starts at bit `shift`. */
amdgcn_value is_lane_below(Translator *t, amdgcn_value counts, unsigned shift);

typedef struct {
    amdgcn_atomic op;
    Value data;
    amdgcn_value compare;
} Atomic;

/* memory.c: the operation of an atomic intrinsic, and its operands from the source `first` on. */
Atomic get_atomic(Translator *t, const nir_intrinsic_instr *instr, unsigned first);
void build_barrier(Translator *t, mesa_scope execution, mesa_scope memory, nir_variable_mode modes);

/* buffer.c: `access` includes one of Mesa's ACCESS_TYPE_ bits. */
amdgcn_cache cache_bits(unsigned access);

/* values.c */
Value refuse(Translator *t, const char *what);
/* The kind that spares the value's first user a cast. */
Kind wanted_kind(const nir_def *def);
/* The kind that a component has already, or `otherwise` for a constant. */
Kind present_kind(const Translator *t, nir_def *def, unsigned component, Kind otherwise);
amdgcn_value get_component(Translator *t, nir_def *def, unsigned component, Kind kind);
amdgcn_value get_swizzled(Translator *t, nir_def *def, const uint8_t *swizzle, unsigned count, Kind kind);
amdgcn_value get_range(Translator *t, nir_def *def, unsigned first, unsigned count, Kind kind);
/* A scalar that NIR knows to be the same in all lanes. */
amdgcn_value get_uniform(Translator *t, nir_def *def);
/* The same, with a constant term left in sight for the offset field of a scalar load. */
amdgcn_value get_uniform_offset(Translator *t, nir_def *def);
/* Appends the `count` components of `vector` to `components`, and returns their new end. */
amdgcn_value *spread(Translator *t, amdgcn_value *components, amdgcn_value vector, unsigned count);

#define NO_VALUE ((Value){AMDGCN_NONE, INT})
#define INT_VALUE(handle) ((Value){handle, INT})
#define FLOAT_VALUE(handle) ((Value){handle, FLOAT})

/* Calls the intrinsic "llvm.amdgcn.NAME". Its operands must decide the type of its result. */
#define CALL(t, name, ...) CALL_NAMED(t, "llvm.amdgcn." name, __VA_ARGS__)
#define CALL_NAMED(t, name, ...)                                                                                       \
    amdgcn_build_intrinsic((t)->b, name, AMDGCN_VOID, (amdgcn_value[]){__VA_ARGS__},                                   \
                           sizeof((amdgcn_value[]){__VA_ARGS__}) / sizeof(amdgcn_value))

static inline nir_shader *last_shader(const Job *job)
{
    return job->shaders[job->shader_count - 1];
}

static inline const char *stage_name(const Job *job)
{
    return _mesa_shader_stage_to_abbrev(last_shader(job)->info.stage);
}

static inline Value *value_of(const Translator *t, const nir_def *def)
{
    return util_dynarray_element(&t->values, Value, def->index);
}

static inline void note_convergent(Translator *t)
{
    t->last_convergent = t->block;
}

static inline amdgcn_type type_of(Kind kind, unsigned bits, unsigned count)
{
    amdgcn_type real = bits == 32 ? AMDGCN_F32 : bits == 16 ? AMDGCN_F16 : AMDGCN_F64;
    return AMDGCN_VECTOR(kind == FLOAT ? real : AMDGCN_INT(bits), count > 1 ? count : 0);
}

static inline amdgcn_type def_type(const nir_def *def, Kind kind)
{
    return type_of(kind, def->bit_size, def->num_components);
}

static inline amdgcn_value get(Translator *t, nir_src src, Kind kind)
{
    return get_range(t, src.ssa, 0, src.ssa->num_components, kind);
}

/* One value is no vector, and needs no call. */
static inline amdgcn_value gather(Translator *t, const amdgcn_value *components, unsigned count)
{
    return count == 1 ? components[0] : amdgcn_build_vector(t->b, components, count);
}

static inline bool is_zero(nir_src src)
{
    return nir_src_is_const(src) && nir_src_as_uint(src) == 0;
}

/* For the builder's optional operands. */
static inline amdgcn_value get_unless_zero(Translator *t, nir_src src)
{
    return is_zero(src) ? AMDGCN_NONE : get(t, src, INT);
}

static inline amdgcn_value i32(Translator *t, uint32_t number)
{
    return amdgcn_const_i32(t->b, number);
}

static inline amdgcn_value i1(Translator *t, bool truth)
{
    return amdgcn_const_bits(t->b, AMDGCN_I1, truth);
}

static inline amdgcn_value op1(Translator *t, amdgcn_op op, amdgcn_value x)
{
    return amdgcn_build_op1(t->b, op, x);
}

static inline amdgcn_value op2(Translator *t, amdgcn_op op, amdgcn_value x, amdgcn_value y)
{
    return amdgcn_build_op2(t->b, op, x, y);
}

static inline amdgcn_value op3(Translator *t, amdgcn_op op, amdgcn_value x, amdgcn_value y, amdgcn_value z)
{
    return amdgcn_build_op3(t->b, op, x, y, z);
}

static inline amdgcn_value bitcast(Translator *t, amdgcn_value value, amdgcn_type type)
{
    return amdgcn_build_cast(t->b, AMDGCN_CAST_BITCAST, value, type);
}

/* Cuts or zero-extends an integer of `bits` bits. */
static inline amdgcn_value resize(Translator *t, amdgcn_value value, unsigned bits, amdgcn_type type)
{
    unsigned wanted = AMDGCN_TYPE_ELEMENT_BITS(type);
    amdgcn_cast cast = bits < wanted ? AMDGCN_CAST_ZEXT : AMDGCN_CAST_TRUNC;
    return bits == wanted ? value : amdgcn_build_cast(t->b, cast, value, type);
}
