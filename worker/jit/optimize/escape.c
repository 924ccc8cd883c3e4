/* worker/jit/optimize/escape.c: escape analysis and scalar replacement.
 * An object does not escape if it is only accessed, locked, and named in frame states; paths on which it would escape
 * and that never ran are traps, so they do not count. Each round frees the objects that the last round's held. */
#include "worker/jit/debug_info.h"
#include "worker/jit/optimize/passes.h"

enum { MAX_ROUNDS = 4, MAX_ARRAY_LENGTH = 16, MAX_VARIABLES = 512, MAX_TABLE_SIZE = 1 << 20 };

typedef struct {
    Node *allocation;
    uint32_t offset;
    BasicType type;
    uint32_t next;     /* 1 + the index of the object's next variable. */
    Block *last_store; /* The latest block, in order, that stores it. */
} Variable;

typedef struct {
    Graph *graph;
    uint32_t candidate;       /* The mark of allocations that have not been seen to escape. */
    uint32_t *first_variable; /* By node id. */
    Variable *variables;
    uint32_t variable_count;
    Node ***exits; /* By block id: each variable's value at its end. */
    Node ***loop_phis;
    Node **values;
    Node *user;
} Escape;

static bool is_candidate(const Escape *escape, const Node *node)
{
    return node && node->mark == escape->candidate;
}

static bool could_be_replaced(const Node *node)
{
    /* The collector must see a Reference in order to clear it. */
    if (node->operation == IR_NEW_OBJECT || node->operation == IR_BOX)
        return node->bound->shape < SHAPE_SOFT_REFERENCE;
    return node->operation == IR_NEW_ARRAY && node_is_constant(node->inputs[0]) && node_is_constant(node->inputs[1]) &&
           (uint64_t)node->inputs[0]->value <= MAX_ARRAY_LENGTH;
}

/* Code that never runs may treat an object as what it is not. */
static bool is_own_access(const Node *access, const Node *allocation)
{
    if (access->operation == IR_LOAD_FIELD || access->operation == IR_STORE_FIELD)
        return class_is_subtype(allocation->bound, access->field->owner) && allocation->operation == IR_NEW_OBJECT;
    if (access->operation != IR_LOAD_ELEMENT && access->operation != IR_STORE_ELEMENT)
        return false;
    const Node *index = access->inputs[1];
    return allocation->operation == IR_NEW_ARRAY && node_is_constant(index) &&
           (uint64_t)index->value < (uint64_t)allocation->inputs[0]->value &&
           access->type == (allocation->type == TYPE_BOOLEAN ? TYPE_BYTE : allocation->type);
}

/* A box that is compared with another object can equal it only if it comes from the cache. */
static bool is_box_comparison(const Node *node, uint32_t input)
{
    bool tests = node->operation == IR_GUARD || node->operation == IR_BRANCH || node->operation == IR_SELECT;
    return tests && input < 2 && node->inputs[input]->operation == IR_BOX &&
           node->inputs[!input]->operation != IR_BOX && node->inputs[!input]->operation != IR_CACHED_BOX;
}

static bool stays_inside(const Graph *graph, const Node *node, uint32_t input)
{
    const Node *object = node->inputs[input];
    if (object->operation == IR_BOX)
        return is_box_comparison(node, input) || (node->operation == IR_LOAD_FIELD && node->field == object->field);
    return node->operation == IR_LOCK ? !graph->irregular_locks : input == 0 && is_own_access(node, object);
}

static bool find_candidates(Escape *escape)
{
    Graph *graph = escape->graph;
    uint32_t count = 0;
    FOR_EACH_BLOCK(block, graph) {
        for (Node *node = block->first; node; node = node->next) {
            if (could_be_replaced(node)) {
                node->mark = escape->candidate;
                count++;
            }
        }
    }
    FOR_EACH_BLOCK(block, graph) {
        for (const Node *node = block->first; node && count; node = node->next) {
            for (uint32_t i = 0; i < node->input_count; i++) {
                Node *input = node->inputs[i];
                if (is_candidate(escape, input) && !stays_inside(graph, node, i)) {
                    input->mark = 0;
                    count--;
                }
            }
        }
    }
    return count;
}

static uint32_t offset_of(const Node *access)
{
    if (access->operation == IR_LOAD_FIELD || access->operation == IR_STORE_FIELD)
        return access->field->offset;
    return array_data_offset(access->type) + (uint32_t)(access->inputs[1]->value << type_size_shift(access->type));
}

/* 1 + the index of the variable that the access names, or zero if nothing stores it. */
static uint32_t find_variable(const Escape *escape, const Node *access)
{
    uint32_t number = escape->first_variable[access->inputs[0]->id];
    while (number && escape->variables[number - 1].offset != offset_of(access))
        number = escape->variables[number - 1].next;
    return number;
}

static bool is_store(const Node *node)
{
    return node->operation == IR_STORE_FIELD || node->operation == IR_STORE_ELEMENT;
}

static void find_variables(Escape *escape)
{
    Graph *graph = escape->graph;
    escape->first_variable = POOL_NEW(&graph->pool, uint32_t, graph->node_count);
    FOR_EACH_BLOCK(block, graph) {
        for (const Node *node = block->first; node; node = node->next) {
            if (!is_store(node) || !is_candidate(escape, node->inputs[0]))
                continue;
            uint32_t *first = &escape->first_variable[node->inputs[0]->id];
            if (!find_variable(escape, node)) {
                *POOL_APPEND(&graph->pool, escape->variables, escape->variable_count) =
                    (Variable){node->inputs[0], offset_of(node), node->type, *first, NULL};
                *first = escape->variable_count;
            }
            escape->variables[find_variable(escape, node) - 1].last_store = block;
        }
    }
}

static Node *zero_of(const Escape *escape, BasicType type)
{
    return constant_of(escape->graph, kind_of_type(type), 0);
}

/* A variable has a value only where its allocation dominates. */
static Node *merged_value(Escape *escape, Block *block, uint32_t index)
{
    Node *first = escape->exits[block->predecessors[0]->id][index];
    if (!first)
        return NULL;
    bool is_header = block_is_loop_header(block);
    bool differs = is_header && escape->variables[index].last_store->id >= block->id;
    for (uint32_t i = 1; i < block->predecessor_count && !is_header; i++) {
        const Node *other = escape->exits[block->predecessors[i]->id][index];
        if (!other)
            return NULL;
        differs |= other != first;
    }
    if (!differs)
        return first;
    Node *phi = phi_new(escape->graph, block, first->kind);
    for (uint32_t i = 0; i < (is_header ? 1 : block->predecessor_count); i++)
        phi_append(escape->graph, phi, escape->exits[block->predecessors[i]->id][index]);
    if (is_header)
        escape->loop_phis[block->id][index] = phi;
    return phi;
}

static void take_snapshot(Node **use, void *context)
{
    Escape *escape = context;
    Node *allocation = *use = node_resolved(*use);
    if (!is_candidate(escape, allocation))
        return;
    for (const Snapshot *snapshot = escape->user->snapshots; snapshot; snapshot = snapshot->next) {
        if (snapshot->allocation == allocation)
            return;
    }
    bool is_box = allocation->operation == IR_BOX;
    uint32_t count = is_box ? 2 : 0;
    for (uint32_t number = escape->first_variable[allocation->id]; number; number = escape->variables[number - 1].next)
        count++;
    Snapshot *snapshot = pool_allocate(&escape->graph->pool, sizeof *snapshot + count * sizeof snapshot->fields[0]);
    *snapshot = (Snapshot){.next = escape->user->snapshots, .allocation = allocation};
    escape->user->snapshots = snapshot;
    if (is_box) {
        snapshot->fields[snapshot->count++] =
            (SnapshotField){node_resolved(allocation->inputs[0]), allocation->field->offset, allocation->field->type};
        snapshot->fields[snapshot->count++] = (SnapshotField){allocation->inputs[1], BOX_CACHE_OFFSET, TYPE_REFERENCE};
    }
    for (uint32_t number = escape->first_variable[allocation->id]; number;
         number = escape->variables[number - 1].next) {
        const Variable *variable = &escape->variables[number - 1];
        if (!node_equals(escape->values[number - 1], 0))
            snapshot->fields[snapshot->count++] =
                (SnapshotField){escape->values[number - 1], variable->offset, variable->type};
    }
}

static void describe_objects(Escape *escape, Node *node)
{
    for (FrameState *state = node->state; state; state = state->parent) {
        Node *const *locks = state->values + state->local_count + state->stack_count;
        for (uint32_t i = 0; i < state->lock_count; i++)
            state->elided_locks |= (uint32_t)is_candidate(escape, node_resolved(locks[i])) << i;
    }
    escape->user = node;
    node_visit_state_uses(node, graph_new_mark(escape->graph), take_snapshot, escape);
}

static void replace_box_use(Graph *graph, Node *node, uint32_t input)
{
    const Node *box = node->inputs[input];
    Node *value = node_resolved(box->inputs[0]);
    graph_move_to(graph, node->block, node);
    if (node->operation == IR_LOAD_FIELD) {
        node_replace(node, value);
        return;
    }
    node->inputs[input] = node_insert(graph, NODE(graph, IR_CACHED_BOX, KIND_REF, value, box->inputs[1]));
    node->inputs[input]->flags = NODE_NON_NULL;
}

static void replace_in(Escape *escape, Node *node)
{
    Graph *graph = escape->graph;
    for (uint32_t i = 0; i < node->input_count; i++) {
        if (is_candidate(escape, node->inputs[i]) && node->inputs[i]->operation == IR_BOX)
            replace_box_use(graph, node, i);
    }
    if (!node->block)
        return;
    if (is_candidate(escape, node)) {
        for (uint32_t number = escape->first_variable[node->id]; number; number = escape->variables[number - 1].next)
            escape->values[number - 1] = zero_of(escape, escape->variables[number - 1].type);
        node->flags |= NODE_VIRTUAL;
        node_remove(node);
    } else if (node->operation == IR_UNLOCK || node->operation == IR_LOCK) {
        if (is_candidate(escape, node_resolved(node->operation == IR_LOCK ? node->inputs[0] : node->locked)))
            node_remove(node);
    } else if (node->input_count && is_candidate(escape, node->inputs[0])) {
        uint32_t number = find_variable(escape, node);
        graph_move_to(graph, node->block, node);
        if (is_store(node)) {
            escape->values[number - 1] =
                add_narrowing(graph, node->type, node_resolved(node->inputs[node->input_count - 1]));
            node_remove(node);
        } else {
            node_replace(node, number ? escape->values[number - 1] : zero_of(escape, node->type));
        }
    }
    if (node->block && node->state)
        describe_objects(escape, node);
}

static void replace_candidates(Escape *escape)
{
    Graph *graph = escape->graph;
    escape->exits = POOL_NEW(&graph->pool, Node **, graph->block_count);
    escape->loop_phis = POOL_NEW(&graph->pool, Node **, graph->block_count);
    FOR_EACH_BLOCK(block, graph) {
        escape->values = escape->exits[block->id] = POOL_NEW(&graph->pool, Node *, escape->variable_count + 1);
        if (block_is_loop_header(block))
            escape->loop_phis[block->id] = POOL_NEW(&graph->pool, Node *, escape->variable_count + 1);
        for (uint32_t i = 0; block->predecessor_count && i < escape->variable_count; i++)
            escape->values[i] = merged_value(escape, block, i);
        FOR_EACH_NODE(node, block)
            replace_in(escape, node);
    }
    for (const Loop *loop = graph->loops; loop; loop = loop->next) {
        const Block *header = loop->header;
        for (uint32_t index = 0; index < escape->variable_count; index++) {
            Node *phi = escape->loop_phis[header->id][index];
            for (uint32_t i = 1; phi && i < header->predecessor_count; i++)
                phi_append(graph, phi, escape->exits[header->predecessors[i]->id][index]);
        }
    }
}

void replace_scalars(Graph *graph)
{
    for (int round = 0; round < MAX_ROUNDS && !graph_has_failed(graph); round++) {
        Escape escape = {.graph = graph, .candidate = graph_new_mark(graph)};
        if (!find_candidates(&escape))
            return;
        find_variables(&escape);
        if (escape.variable_count > MAX_VARIABLES || escape.variable_count * graph->block_count > MAX_TABLE_SIZE)
            return;
        facts_forget(graph);
        replace_candidates(&escape);
        graph_clean(graph);
        simplify(graph, false);
    }
}
