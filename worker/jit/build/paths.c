/* worker/jit/build/paths.c: control flow: splitting and merging positions, and the walk over a method. */
#include "worker/jit/build/builder.h"

Path *path_new(Builder *builder, Block *block, AbstractFrame frame)
{
    Path *path = POOL_NEW(&builder->graph->pool, Path, 1);
    *path = (Path){.block = block, .frame = frame, .memory = builder->memory};
    return path;
}

void suspend(Builder *builder, Path **paths)
{
    if (!builder->graph->block)
        return;
    Path *path = path_new(builder, builder->graph->block, builder->activation->frame);
    path->next = *paths;
    *paths = path;
    builder->graph->block = NULL;
}

void resume(Builder *builder, const Path *path)
{
    builder->graph->block = path->block;
    builder->activation->frame = path->frame;
    builder->memory = path->memory;
    builder->doomed = false;
}

Path *path_from(Builder *builder, Block *from, float frequency)
{
    Block *block = block_new(builder->graph, from, frequency);
    block_link(builder->graph, from, block);
    return path_new(builder, block, frame_copy(builder, builder->activation));
}

void split(Builder *builder, Test test, float probability, Path **otherwise)
{
    Graph *graph = builder->graph;
    if (!graph->block)
        return;
    Truth truth = test_decide(graph, &test);
    if (truth == NEVER)
        suspend(builder, otherwise);
    if (truth != SOMETIMES)
        return;
    Block *from = graph->block;
    Node *branch = NODE(graph, IR_BRANCH, KIND_VOID, test.left, test.right);
    branch->condition = test.condition;
    finish_block(builder, branch);
    Block *holds = block_new(graph, from, from->frequency * probability);
    block_link(graph, from, holds);
    Path *fails = path_from(builder, from, from->frequency * (1 - probability));
    fails->next = *otherwise;
    *otherwise = fails;
    graph->block = fails->block;
    facts_learn(graph, test_negated(test));
    graph->block = holds;
    facts_learn(graph, test);
}

void end_with_jump(Builder *builder, Block *from, Block *to)
{
    builder->graph->block = from;
    finish_block(builder, node_new(builder->graph, IR_JUMP, KIND_VOID, 0, NULL));
    block_link(builder->graph, from, to);
}

/* Gives a phi of references what all its inputs are known to be where they come from. */
static void type_phi(Graph *graph, Node *phi, const Path *paths)
{
    phi->flags = NODE_NON_NULL | NODE_EXACT;
    bool first = true;
    for (uint32_t i = 0; paths; paths = paths->next, i++) {
        const Node *input = phi->inputs[i];
        graph->block = paths->block;
        if (!known_non_null(graph, input))
            phi->flags &= ~NODE_NON_NULL;
        if (node_equals(input, 0))
            continue;
        Class *class = known_class(graph, input);
        if (!class || class != known_exact_class(graph, input) || (!first && class != phi->bound))
            phi->flags &= ~NODE_EXACT;
        if (first)
            phi->bound = class;
        while (phi->bound && !(class && class_is_subtype(class, phi->bound)))
            phi->bound = phi->bound->super;
        first = false;
    }
}

static Node *merge_slot(Graph *graph, Block *block, const Path *paths, uint32_t slot)
{
    Node *first = paths->frame.values[slot];
    bool differ = false;
    for (const Path *path = paths; path; path = path->next) {
        const Node *value = path->frame.values[slot];
        if (!value || value->kind != first->kind)
            return NULL;
        differ |= value != first;
    }
    if (!differ)
        return first;
    Node *phi = phi_new(graph, block, first->kind);
    for (const Path *path = paths; path; path = path->next)
        phi_append(graph, phi, path->frame.values[slot]);
    if (phi->kind == KIND_REF)
        type_phi(graph, phi, paths);
    return phi;
}

void match_locks(Graph *graph, const AbstractFrame *first, const AbstractFrame *second)
{
    if (first->lock_count != second->lock_count) {
        graph_fail(graph, "unbalanced locks");
        return;
    }
    for (const HeldLock *one = first->locks, *other = second->locks; one != other;
         one = one->older, other = other->older) {
        if (one->object != other->object)
            graph_fail(graph, "unstructured locks");
    }
}

void merge(Builder *builder, Path *paths, const uint64_t *live)
{
    Graph *graph = builder->graph;
    graph->block = NULL;
    if (paths)
        resume(builder, paths);
    if (!paths || !paths->next)
        return;
    Block *dominator = paths->block;
    float frequency = paths->block->frequency;
    for (const Path *path = paths->next; path; path = path->next) {
        dominator = block_common_dominator(dominator, path->block);
        frequency += path->block->frequency;
        builder->memory = common_memory(builder, builder->memory, path->memory);
        match_locks(graph, &paths->frame, &path->frame);
    }
    Block *block = block_new(graph, dominator, frequency);
    uint32_t locals = builder->activation->method->info->code.max_locals;
    for (uint32_t slot = 0; slot < locals + paths->frame.stack_count; slot++) {
        bool wanted = !live || slot >= locals || bitset_has(live, slot);
        paths->frame.values[slot] = wanted ? merge_slot(graph, block, paths, slot) : NULL;
    }
    for (const Path *path = paths; path; path = path->next)
        end_with_jump(builder, path->block, block);
    graph->block = block;
}

/* ---- Jumps ---- */

static bool is_return(Opcode opcode)
{
    return opcode >= OP_IRETURN && opcode <= OP_RETURN;
}

/* Does the instruction at `*bci` on this path alone if that needs no code, which spares a phi and a second test of it.
 * Then either the position is gone, or `*bci` starts the block that comes next. */
static bool pass_instruction(Builder *builder, uint32_t *bci)
{
    const Activation *activation = builder->activation;
    const uint8_t *bytes = activation->method->info->code.bytes;
    Opcode opcode = bytes[*bci];
    if (is_return(opcode) && activation->caller && !activation->frame.lock_count) {
        build_return(builder);
        return true;
    }
    if (opcode == OP_GOTO) {
        *bci = bytecode_branch_target(bytes, *bci);
        return true;
    }
    bool if_zero = opcode == OP_IFEQ || opcode == OP_IFNULL;
    if (!if_zero && opcode != OP_IFNE && opcode != OP_IFNONNULL)
        return false;
    const Node *value = operand_stack(builder)[activation->frame.stack_count - 1];
    if (!node_is_constant(value) && !(value->kind == KIND_REF && known_non_null(builder->graph, value)))
        return false;
    pop(builder);
    *bci = node_equals(value, 0) == if_zero ? bytecode_branch_target(bytes, *bci) : *bci + 3;
    return true;
}

void jump_to(Builder *builder, uint32_t bci)
{
    Activation *activation = builder->activation;
    const FlowBlock *from = activation->flow_block;
    while (builder->graph->block) {
        const FlowBlock *to = activation->flow->block_at[bci];
        bool backward = from && to->order <= from->order;
        if (to->is_outside || (backward && !flow_closes_loop(from, to)))
            trap(builder, TRAP_LOOP_EXIT, state_at(builder, bci));
        else if (backward && activation->headers[to->order])
            close_loop(builder, activation->headers[to->order]);
        else if (to->members || !pass_instruction(builder, &bci))
            suspend(builder, &activation->waiting[to->order]);
        from = to;
    }
}

void continue_after(Builder *builder, Path *paths)
{
    Activation *activation = builder->activation;
    uint32_t next = activation->bci + bytecode_length(activation->method->info->code.bytes, activation->bci);
    Path *remaining = NULL;
    bool several = paths && paths->next;
    for (; paths; paths = paths->next) {
        resume(builder, paths);
        uint32_t bci = next;
        if (next == activation->flow_block->end || (several && pass_instruction(builder, &bci)))
            jump_to(builder, bci);
        else
            suspend(builder, &remaining);
    }
    merge(builder, remaining, NULL);
}

static void build_block(Builder *builder, FlowBlock *block)
{
    Graph *graph = builder->graph;
    Activation *activation = builder->activation;
    activation->flow_block = block;
    uint32_t bci = block->start;
    for (; graph->block && bci < block->end; bci += bytecode_length(activation->method->info->code.bytes, bci)) {
        activation->bci = bci;
        activation->first_stack_count = activation->frame.stack_count;
        activation->before = activation->lent;
        activation->lent = NULL;
        if (graph_has_failed(graph))
            graph->block = NULL;
        else if (builder->doomed)
            trap(builder, TRAP_UNREACHED, state_before(builder));
        else
            build_instruction(builder);
    }
    if (!graph->failure)
        jump_to(builder, bci);
}

/* Makes the position the meeting of the paths that wait for the block. False if there is nothing to build there. */
static bool arrive_at(Builder *builder, const FlowBlock *block)
{
    Activation *activation = builder->activation;
    Path *paths = activation->waiting[block->order];
    activation->waiting[block->order] = NULL;
    activation->headers[block->order] = NULL;
    if (builder->graph->failure)
        return false;
    merge(builder, paths, flow_live(activation->flow, block->start));
    return builder->graph->block && !builder->graph->failure;
}

/* Builds the blocks from the order `first` on; only `members`, if those are given. The rounds of a loop that is
 * unrolled are built one after another: the jumps that would close it wait at its header instead. */
static void build_blocks(Builder *builder, uint32_t first, const uint64_t *members)
{
    const Flow *flow = builder->activation->flow;
    for (uint32_t i = first; i < flow->count; i++) {
        FlowBlock *block = flow->order[i];
        for (uint32_t round = 0; (!members || bitset_has(members, i)) && arrive_at(builder, block); round++) {
            bool unrolls = block->members && loop_is_worth_unrolling(builder, block, round);
            if (block->members && !unrolls)
                open_loop(builder, block);
            build_block(builder, block);
            if (!unrolls)
                break;
            build_blocks(builder, i + 1, block->members);
        }
    }
}

void build_activation(Builder *builder, Activation *activation)
{
    uint32_t count = activation->flow->count;
    activation->waiting = POOL_NEW(&builder->graph->pool, Path *, 2 * count);
    activation->headers = activation->waiting + count;
    suspend(builder, &activation->waiting[0]);
    build_blocks(builder, 0, NULL);
    builder->graph->block = NULL;
}
