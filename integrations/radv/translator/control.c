/* Blocks, branches and phis. Each block of NIR's becomes one of the builder's. */
#include "translator.h"

/* A phi's value on one edge. The phi itself may not be built yet. */
typedef struct {
    const nir_def *phi;
    amdgcn_block from;
    amdgcn_value value;
} Edge;

static amdgcn_block block_of(const Translator *t, const nir_block *block)
{
    return *util_dynarray_element(&t->blocks, amdgcn_block, block->index);
}

static void translate_intrinsic(Translator *t, nir_intrinsic_instr *instr)
{
    static const IntrinsicTable *const tables[] = {&stage_intrinsics, &buffer_intrinsics, &memory_intrinsics,
                                                   &subgroup_intrinsics, &image_intrinsics};
    const nir_intrinsic_info *info = &nir_intrinsic_infos[instr->intrinsic];
    unsigned table = 0;
    while (table < ARRAY_SIZE(tables) && !(*tables[table])[instr->intrinsic])
        table++;
    Value value = table < ARRAY_SIZE(tables) ? (*tables[table])[instr->intrinsic](t, instr) : refuse(t, info->name);
    if (subgroup_intrinsics[instr->intrinsic])
        note_convergent(t);
    if (info->has_dest)
        *value_of(t, &instr->def) = value;
}

static void translate_instruction(Translator *t, nir_instr *instr)
{
    switch (instr->type) {
    case nir_instr_type_alu: {
        nir_alu_instr *alu = nir_instr_as_alu(instr);
        if (!nir_op_is_vec_or_mov(alu->op))
            *value_of(t, &alu->def) = translate_alu(t, alu);
        break;
    }
    case nir_instr_type_intrinsic:
        translate_intrinsic(t, nir_instr_as_intrinsic(instr));
        break;
    case nir_instr_type_tex:
        *value_of(t, &nir_instr_as_tex(instr)->def) = translate_texture(t, nir_instr_as_tex(instr));
        break;
    case nir_instr_type_phi: {
        const nir_def *def = &nir_instr_as_phi(instr)->def;
        Kind kind = wanted_kind(def);
        *value_of(t, def) = (Value){amdgcn_build_phi(t->b, def_type(def, kind)), kind};
        break;
    }
    case nir_instr_type_load_const:
        *value_of(t, &nir_instr_as_load_const(instr)->def) = NO_VALUE;
        break;
    case nir_instr_type_undef:
    case nir_instr_type_jump:
    case nir_instr_type_debug_info:
        break;
    default:
        refuse(t, "a call or a variable");
    }
}

/* NIR's passes have scattered the instructions over memory, and a typical one takes three cache lines. */
static void prefetch_next(const nir_instr *instr)
{
    for (unsigned bytes = 0; bytes < 3 * 64; bytes += 64)
        __builtin_prefetch((const char *)instr->node.next + bytes);
}

/* NIR runs what leads up to a break within its iteration. To the builder that code lies after the loop, where lanes of
 * different iterations run together. This gives the header of the loop if an operation may be able to tell. */
static nir_block *loop_to_stay_in(const Translator *t, nir_block *block)
{
    if (!t->last_convergent || !nir_block_ends_in_break(block))
        return NULL;
    nir_cf_node *outermost = &block->cf_node;
    while (outermost->parent->type != nir_cf_node_loop)
        outermost = outermost->parent;
    nir_block *header = nir_cf_node_cf_tree_first(outermost->parent);
    bool may_go_on = outermost->type == nir_cf_node_if && nir_cf_node_cf_tree_next(outermost)->predecessors->entries;
    const nir_block *first = may_go_on ? nir_cf_node_cf_tree_first(outermost) : header;
    return t->last_convergent->index >= first->index ? header : NULL;
}

/* A way back that is never taken, although the compiler cannot know that, keeps a block within its loop. */
static void break_from_within(Translator *t, amdgcn_block from, nir_block *header, const nir_block *exit)
{
    nir_foreach_phi (phi, header) {
        Edge edge = {&phi->def, from, value_of(t, &phi->def)->handle};
        util_dynarray_append(&t->edges, Edge, edge);
    }
    amdgcn_value zero = i32(t, 0), hidden_zero = amdgcn_build_optimization_barrier(t->b, zero, true);
    amdgcn_value always = amdgcn_build_icmp(t->b, AMDGCN_ICMP_EQ, hidden_zero, zero);
    amdgcn_build_branch(t->b, always, block_of(t, exit), block_of(t, header));
}

/* Only a jump can lead to a phi: both sides of NIR's ifs have blocks of their own. */
static void end_block(Translator *t, nir_block *block)
{
    nir_block *next = block->successors[0];
    if (block->successors[1]) {
        amdgcn_value condition = get(t, nir_block_get_following_if(block)->condition, INT);
        amdgcn_build_branch(t->b, condition, block_of(t, next), block_of(t, block->successors[1]));
        return;
    }
    amdgcn_block from = amdgcn_current_block(t->b);
    nir_foreach_phi (phi, next) {
        Edge edge = {&phi->def, from, get(t, nir_phi_get_src_from_block(phi, block)->src, wanted_kind(&phi->def))};
        util_dynarray_append(&t->edges, Edge, edge);
    }
    nir_block *header = loop_to_stay_in(t, block);
    if (header)
        break_from_within(t, from, header, next);
    else
        amdgcn_build_jump(t->b, block_of(t, next));
}

/* Goes on in the builder's current block, and leaves it in the block that follows the shader. */
void translate_body(Translator *t)
{
    nir_function_impl *impl = nir_shader_get_entrypoint(t->nir);
    nir_metadata_require(impl, nir_metadata_block_index);
    util_dynarray_clear(&t->edges);
    t->last_convergent = NULL;
    if (!util_dynarray_resize(&t->blocks, amdgcn_block, impl->num_blocks) ||
        !util_dynarray_resize(&t->values, Value, MAX2(impl->ssa_alloc, 1))) {
        refuse(t, "a shader for which there is no memory");
        return;
    }
    amdgcn_block *blocks = t->blocks.data;
    blocks[0] = amdgcn_current_block(t->b);
    for (unsigned i = 1; i < impl->num_blocks; i++)
        blocks[i] = amdgcn_add_block(t->b);

    nir_foreach_block (block, impl) {
        amdgcn_set_block(t->b, block_of(t, block));
        t->block = block;
        t->block_serial++;
        nir_foreach_instr (instr, block) {
            prefetch_next(instr);
            translate_instruction(t, instr);
        }
        if (block == nir_impl_last_block(impl))
            break;
        if (block->successors[0] == impl->end_block)
            refuse(t, "an early return");
        if (t->refusal)
            return;
        end_block(t, block);
    }
    util_dynarray_foreach (&t->edges, Edge, edge)
        amdgcn_add_incoming(t->b, value_of(t, edge->phi)->handle, edge->from, edge->value);
}
