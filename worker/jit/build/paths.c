/* worker/jit/build/paths.c: control flow: splitting and merging positions, loops, and the walk over a method. */
#include "worker/jit/build/builder.h"

static Path *path_new(Builder *builder, Block *block, AbstractFrame frame)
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

static void end_with_jump(Builder *builder, Block *from, Block *to)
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

static void match_locks(Graph *graph, const AbstractFrame *first, const AbstractFrame *second)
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

/* ---- Loops ---- */

static void open_loop(Builder *builder, const FlowBlock *flow_block)
{
    Graph *graph = builder->graph;
    Activation *activation = builder->activation;
    Block *preheader = graph->block;
    Block *header = block_new(graph, preheader, MIN(preheader->frequency * flow_block->trips, 1e12F));
    end_with_jump(builder, preheader, header);
    header->entry = preheader->last;
    header->entry->state = state_at(builder, flow_block->start);
    graph->block = header;

    uint32_t locals = activation->method->info->code.max_locals;
    Node **values = activation->frame.values;
    for (uint32_t slot = 0; slot < locals + activation->frame.stack_count; slot++) {
        Node *first = values[slot] = header->entry->state->values[slot];
        if (first && (slot >= locals || bitset_has(flow_block->stored, slot))) {
            values[slot] = phi_new(graph, header, first->kind);
            phi_append(graph, values[slot], first);
        }
    }
    forget_memory(builder);
    /* A constructor may store a final field again. */
    if (activation->method->info->member.name == SYMBOL("<init>"))
        builder->memory = NULL;
    activation->waiting[flow_block->order] = path_new(builder, header, frame_copy(builder, activation));
    node_insert(graph, node_new(graph, IR_POLL, KIND_VOID, 0, NULL))->state = state_at(builder, flow_block->start);
}

static void close_loop(Builder *builder, const Path *header)
{
    const AbstractFrame *frame = &builder->activation->frame;
    match_locks(builder->graph, &header->frame, frame);
    for (uint32_t slot = 0; slot < builder->activation->method->info->code.max_locals + frame->stack_count; slot++) {
        Node *phi = header->frame.values[slot];
        if (phi && phi->block == header->block)
            phi_append(builder->graph, phi, frame->values[slot]);
    }
    end_with_jump(builder, builder->graph->block, header->block);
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
        else if (backward)
            close_loop(builder, activation->waiting[to->order]);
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
    if (block->members)
        open_loop(builder, block);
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

void build_activation(Builder *builder, Activation *activation)
{
    const Flow *flow = activation->flow;
    activation->waiting = POOL_NEW(&builder->graph->pool, Path *, flow->count);
    suspend(builder, &activation->waiting[0]);
    for (uint32_t i = 0; i < flow->count && !builder->graph->failure; i++) {
        merge(builder, activation->waiting[i], flow_live(flow, flow->order[i]->start));
        if (builder->graph->block && !builder->graph->failure)
            build_block(builder, flow->order[i]);
    }
    builder->graph->block = NULL;
}
