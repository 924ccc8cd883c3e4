/* worker/jit/ir/clean.c: following replacements and removing what is not needed. */
#include "worker/jit/ir/graph.h"

/* The one value other than itself that a phi merges, or NULL. */
static Node *only_input(Node *phi)
{
    Node *only = NULL;
    for (uint32_t i = 0; i < phi->input_count; i++) {
        Node *input = node_resolved(phi->inputs[i]);
        if (input == phi || input == only)
            continue;
        if (only)
            return NULL;
        only = input;
    }
    return only;
}

static bool remove_redundant_phis(Graph *graph)
{
    bool changed = false;
    FOR_EACH_BLOCK(block, graph) {
        FOR_EACH_NODE(node, block) {
            if (node->operation != IR_PHI)
                break;
            Node *only = only_input(node);
            if (only)
                node_replace(node, only);
            changed |= only != NULL;
        }
    }
    return changed;
}

typedef struct {
    Node **pending;
    uint32_t count;
    uint32_t mark;
} Marking;

static void mark_use(Node **use, void *context)
{
    Marking *marking = context;
    Node *node = *use = node_resolved(*use);
    if (node->mark == marking->mark || !node->block)
        return;
    node->mark = marking->mark;
    marking->pending[marking->count++] = node;
}

static bool is_needed_for_itself(const Node *node)
{
    return !(operation_traits[node->operation] & (IS_VALUE | IS_REMOVABLE)) ||
           node->flags & (NODE_ORDERED | NODE_MAY_FAULT);
}

void graph_clean(Graph *graph)
{
    while (remove_redundant_phis(graph))
        continue;
    Marking marking = {POOL_NEW(&graph->pool, Node *, graph->node_count), 0, graph_new_mark(graph)};
    FOR_EACH_BLOCK(block, graph) {
        for (Node *node = block->first; node; node = node->next) {
            if (is_needed_for_itself(node))
                mark_use(&(Node *){node}, &marking);
        }
    }
    while (marking.count) {
        Node *node = marking.pending[--marking.count];
        for (uint32_t i = 0; i < node->input_count; i++)
            mark_use(&node->inputs[i], &marking);
        node_visit_state_uses(node, marking.mark, mark_use, &marking);
    }
    FOR_EACH_BLOCK(block, graph) {
        FOR_EACH_NODE(node, block) {
            if (node->mark != marking.mark)
                node_remove(node);
        }
    }
}
