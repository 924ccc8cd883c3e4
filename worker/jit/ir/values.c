#include "worker/jit/ir/values.h"

static uint32_t hash_of(const Node *node)
{
    uint64_t hash = (uint64_t)node->value + ((uint64_t)node->operation << 48) + ((uint64_t)node->kind << 40);
    for (uint32_t i = 0; i < node->input_count; i++)
        hash = hash * 0x9e3779b97f4a7c15U + node->inputs[i]->id;
    return (uint32_t)((hash ^ hash >> 32) * 0x9e3779b97f4a7c15U >> 32);
}

static bool computes_the_same(const Node *first, const Node *second)
{
    if (first->operation != second->operation || first->kind != second->kind || first->value != second->value ||
        first->condition != second->condition || (first->type != second->type && first->operation != IR_ARRAY_LENGTH))
        return false;
    for (uint32_t i = 0; i < first->input_count; i++) {
        if (first->inputs[i] != second->inputs[i])
            return false;
    }
    return true;
}

Node *values_find(const Graph *graph, const Node *key)
{
    for (Node *node = graph->buckets[hash_of(key) & graph->bucket_mask]; node; node = node->next_in_bucket) {
        if (node != key && computes_the_same(node, key) &&
            (node_is_constant(node) || (node->block && block_dominates(node->block, graph->block))))
            return node;
    }
    return NULL;
}

static void put(Graph *graph, Node *node)
{
    Node **bucket = &graph->buckets[hash_of(node) & graph->bucket_mask];
    node->next_in_bucket = *bucket;
    *bucket = node;
    graph->numbered_count++;
}

static void rehash(Graph *graph, uint32_t count, bool constants_only)
{
    Node **old = graph->buckets;
    uint32_t old_count = graph->bucket_mask + 1;
    graph->buckets = POOL_NEW(&graph->pool, Node *, count);
    graph->bucket_mask = count - 1;
    graph->numbered_count = 0;
    for (uint32_t i = 0; i < old_count; i++) {
        for (Node *node = old[i], *next; node; node = next) {
            next = node->next_in_bucket;
            if (!constants_only || node_is_constant(node))
                put(graph, node);
        }
    }
}

void values_remember(Graph *graph, Node *node)
{
    if (graph->numbered_count > graph->bucket_mask)
        rehash(graph, 4 * (graph->bucket_mask + 1), false);
    put(graph, node);
}

void values_forget(Graph *graph)
{
    rehash(graph, graph->bucket_mask + 1, true);
}

Node *graph_reconsider(Graph *graph, Node *node)
{
    if (!node_has(node, IS_VALUE))
        return node;
    Node *other = fold(graph, node);
    if (!other)
        other = values_find(graph, node);
    if (other)
        return other;
    values_remember(graph, node);
    return node;
}

Node *graph_add(Graph *graph, Node *node)
{
    Node *result = graph_reconsider(graph, node);
    return result == node ? node_insert(graph, node) : result;
}

Node *add_with_constant(Graph *graph, Operation operation, Node *left, int64_t right)
{
    bool shifts = operation >= IR_SHIFT_LEFT && operation <= IR_ROTATE_RIGHT;
    return add_binary(graph, operation, left, constant_of(graph, shifts ? KIND_INT : left->kind, right));
}

Node *add_narrowing(Graph *graph, BasicType type, Node *value)
{
    if (type == TYPE_BOOLEAN)
        return add_with_constant(graph, IR_AND, value, 1);
    if (type != TYPE_BYTE && type != TYPE_CHAR && type != TYPE_SHORT)
        return value;
    Node *node = NODE(graph, IR_NARROW, KIND_INT, value);
    node->type = type;
    return graph_add(graph, node);
}

Node *add_metadata(Graph *graph, Node *id, size_t offset, BasicType type)
{
    Node *node = NODE(graph, IR_METADATA, KIND_INT, id);
    node->value = (int64_t)offset;
    node->type = type;
    return graph_add(graph, node);
}
