/* worker/jit/ir/values.h: adding nodes at the graph's cursor, with folding and value numbering. */
#ifndef CORDON_WORKER_JIT_IR_VALUES_H
#define CORDON_WORKER_JIT_IR_VALUES_H

#include "worker/jit/ir/constants.h"

/* Returns a node with the meaning of the new `node`: a simpler one, an equal one that dominates the cursor, or `node`
 * itself, inserted. */
Node *graph_add(Graph *graph, Node *node);

/* The same question about a node that is at the cursor already: returns its replacement, or `node`. */
Node *graph_reconsider(Graph *graph, Node *node);

static inline Node *add_unary(Graph *graph, Operation operation, Kind kind, Node *input)
{
    return graph_add(graph, NODE(graph, operation, kind, input));
}

static inline Node *add_binary(Graph *graph, Operation operation, Node *left, Node *right)
{
    return graph_add(graph, NODE(graph, operation, left->kind, left, right));
}

/* With a constant on the right: an int for a shift, otherwise of the left's kind. */
Node *add_with_constant(Graph *graph, Operation operation, Node *left, int64_t right);
/* What storing the int `value` as `type` keeps of it. Other kinds pass unchanged. */
Node *add_narrowing(Graph *graph, BasicType type, Node *value);
Node *add_metadata(Graph *graph, Node *id, size_t offset, BasicType type);

/* The numbering table. `key` need not be in the graph. */
Node *values_find(const Graph *graph, const Node *key);
void values_remember(Graph *graph, Node *node);
/* Keeps only the constants. */
void values_forget(Graph *graph);

/* A simpler node for `node`, whose inputs it may reorder, or NULL. Each rule keeps the exact Java result, and makes
 * either fewer nodes or ones that no rule turns back, so folding ends. */
Node *fold(Graph *graph, Node *node);
/* Division or remainder by a constant other than 0, 1 and -1, without a division. */
Node *expand_division(Graph *graph, Node *node);

#endif
