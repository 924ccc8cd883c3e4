#include "worker/jit/ir/graph.h"

#include "worker/memory/ledger.h"
#include "worker/runtime/carriers.h"

#include <string.h>

#define IR_AS_TRAITS(name, traits) [IR_##name] = (traits),
const uint8_t operation_traits[IR_OPERATION_COUNT] = {IR_OPERATIONS(IR_AS_TRAITS)};

enum { FIRST_BUCKET_COUNT = 128, MAX_NODES = 60000 };

#define DEFAULT_MEMORY_LIMIT (32 * MIB)

void *pool_grow(Pool *pool, void *array, size_t count, size_t element_size)
{
    if (count == 1 || (count & (count - 1)) != 0)
        return array;
    void *grown = pool_allocate(pool, MAX(2 * count, 2) * element_size);
    return count ? memcpy(grown, array, count * element_size) : grown;
}

void graph_open(Graph *graph, CompiledMethod *code)
{
    *graph = (Graph){.pool = {.arena = ARENA_SCRATCH}, .code = code, .memory_limit = DEFAULT_MEMORY_LIMIT};
    graph->buckets = POOL_NEW(&graph->pool, Node *, FIRST_BUCKET_COUNT);
    graph->bucket_mask = FIRST_BUCKET_COUNT - 1;
    graph->block = block_new(graph, NULL, 1);
}

bool graph_needs_atomics(Graph *graph)
{
    bool needs = carriers_are_several();
    graph->code->needs_one_carrier |= !needs;
    return needs;
}

void graph_fail(Graph *graph, const char *reason)
{
    if (!graph->failure)
        graph->failure = reason;
}

bool graph_has_failed(Graph *graph)
{
    if (graph->pool.size > graph->memory_limit || graph->node_count > MAX_NODES)
        graph_fail(graph, "too large");
    /* The ledger's reserve holds a small compilation. A large one must not use it up, which would end the run. */
    if (graph->pool.size > graph->memory_limit / 8 && ledger_total() > ledger_budget())
        graph_fail(graph, "no memory");
    return graph->failure;
}

static void make_available(void *size)
{
    if (ledger_make_available(*(size_t *)size))
        *(size_t *)size = 0;
}

bool graph_may_take(size_t size)
{
    task_delegate(make_available, &size);
    return size == 0;
}

void block_set_dominator(Block *block, Block *dominator)
{
    const Block *far = dominator->far_dominator;
    bool equal_strides =
        dominator->dominator_depth - far->dominator_depth == far->dominator_depth - far->far_dominator->dominator_depth;
    block->dominator = dominator;
    block->far_dominator = equal_strides ? far->far_dominator : dominator;
    block->dominator_depth = dominator->dominator_depth + 1;
}

Block *block_new(Graph *graph, Block *dominator, float frequency)
{
    Block *block = POOL_NEW(&graph->pool, Block, 1);
    block->id = graph->block_count++;
    block->frequency = frequency;
    block->far_dominator = block;
    if (dominator)
        block_set_dominator(block, dominator);
    *(graph->entry ? &graph->last_block->next : &graph->entry) = block;
    graph->last_block = block;
    return block;
}

void block_link(Graph *graph, Block *from, Block *to)
{
    *POOL_APPEND(&graph->pool, from->successors, from->successor_count) = to;
    *POOL_APPEND(&graph->pool, to->predecessors, to->predecessor_count) = from;
}

static void remove_element(void *array, uint32_t *count, uint32_t index)
{
    void **elements = array;
    memmove(elements + index, elements + index + 1, (--*count - index) * sizeof *elements);
}

void block_unlink(Block *from, Block *to)
{
    uint32_t index = block_predecessor_index(to, from);
    remove_element(to->predecessors, &to->predecessor_count, index);
    for (Node *phi = to->first; phi && phi->operation == IR_PHI; phi = phi->next)
        remove_element(phi->inputs, &phi->input_count, index);
    for (index = 0; from->successors[index] != to;)
        index++;
    remove_element(from->successors, &from->successor_count, index);
}

bool block_dominates(const Block *upper, const Block *lower)
{
    while (lower->dominator_depth > upper->dominator_depth)
        lower =
            lower->far_dominator->dominator_depth >= upper->dominator_depth ? lower->far_dominator : lower->dominator;
    return lower == upper;
}

Block *block_common_dominator(Block *first, Block *second)
{
    while (!block_dominates(first, second))
        first = block_dominates(first->far_dominator, second) ? first->dominator : first->far_dominator;
    return first;
}

uint32_t block_predecessor_index(const Block *block, const Block *predecessor)
{
    uint32_t index = 0;
    while (block->predecessors[index] != predecessor)
        index++;
    return index;
}

Node *node_new(Graph *graph, Operation operation, Kind kind, uint32_t input_count, Node *const *inputs)
{
    Node *node = pool_allocate(&graph->pool, sizeof(Node) + input_count * sizeof(Node *));
    node->operation = operation;
    node->kind = kind;
    node->id = graph->node_count++;
    node->input_count = input_count;
    node->inputs = (Node **)(node + 1);
    for (uint32_t i = 0; i < input_count; i++)
        node->inputs[i] = inputs[i];
    return node;
}

static void link_before(Block *block, Node *following, Node *node)
{
    node->block = block;
    node->next = following;
    node->previous = following ? following->previous : block->last;
    *(node->previous ? &node->previous->next : &block->first) = node;
    *(following ? &following->previous : &block->last) = node;
}

Node *node_insert(Graph *graph, Node *node)
{
    link_before(graph->block, graph->cursor, node);
    return node;
}

void node_remove(Node *node)
{
    *(node->previous ? &node->previous->next : &node->block->first) = node->next;
    *(node->next ? &node->next->previous : &node->block->last) = node->previous;
    node->block = NULL;
}

void node_replace(Node *node, Node *replacement)
{
    node_remove(node);
    node->replacement = replacement;
}

Node *phi_new(Graph *graph, Block *block, Kind kind)
{
    Node *phi = node_new(graph, IR_PHI, kind, 0, NULL);
    link_before(block, block->first, phi);
    return phi;
}

void phi_append(Graph *graph, Node *phi, Node *input)
{
    *POOL_APPEND(&graph->pool, phi->inputs, phi->input_count) = input;
}

Kind kind_of_type(BasicType type)
{
    switch (type) {
    case TYPE_VOID: return KIND_VOID;
    case TYPE_LONG: return KIND_LONG;
    case TYPE_FLOAT: return KIND_FLOAT;
    case TYPE_DOUBLE: return KIND_DOUBLE;
    case TYPE_REFERENCE: return KIND_REF;
    default: return KIND_INT;
    }
}
