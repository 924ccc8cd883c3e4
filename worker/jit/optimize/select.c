/* worker/jit/optimize/select.c: if-conversion. */
#include "worker/jit/optimize/passes.h"

enum { MAX_ARM_NODES = 2, MAX_SELECTIONS = 3 };

/* A branch that goes one way more often than this is predicted well enough. */
#define PREDICTABLE_SHARE 0.88F

static bool is_cheap(const Node *node)
{
    Operation operation = node->operation;
    return node_has(node, IS_PURE) && !kind_is_floating(node->kind) && operation != IR_MULTIPLY_HIGH &&
           operation != IR_MULTIPLY_HIGH_UNSIGNED;
}

/* The number of nodes before the arm's jump, or -1 if they cannot run on both paths. */
static int arm_size(const Block *arm)
{
    int size = 0;
    for (const Node *node = arm->first; node != arm->last; node = node->next) {
        if (!is_cheap(node) || ++size > MAX_ARM_NODES)
            return -1;
    }
    return arm->last->operation == IR_JUMP ? size : -1;
}

static bool is_worth_converting(const Block *block, const Block *merge)
{
    Block *const *arms = block->successors;
    uint32_t first = block_predecessor_index(merge, arms[0]);
    uint32_t second = block_predecessor_index(merge, arms[1]);
    int selections = 0;
    bool only_flags = !arm_size(arms[0]) && !arm_size(arms[1]);
    for (const Node *phi = merge->first; phi->operation == IR_PHI; phi = phi->next) {
        if (phi->inputs[first] == phi->inputs[second])
            continue;
        if (kind_is_floating(phi->kind))
            return false;
        selections++;
        only_flags &= node_is_constant(phi->inputs[first]) && node_is_constant(phi->inputs[second]);
    }
    bool predictable = MAX(arms[0]->frequency, arms[1]->frequency) > PREDICTABLE_SHARE * block->frequency;
    return selections <= MAX_SELECTIONS && (!predictable || (only_flags && selections <= 1));
}

/* The first arm stays, empty, as the one edge to the merge. */
static void convert(Graph *graph, Block *block, Block *merge)
{
    Node *branch = block->last;
    Block *kept = block->successors[0];
    Block *dropped = block->successors[1];
    graph_move_to(graph, block, branch);
    for (uint32_t i = 0; i < 2; i++) {
        for (Node *node; (node = block->successors[i]->first)->operation != IR_JUMP;) {
            node_remove(node);
            node_insert(graph, node);
        }
    }
    uint32_t first = block_predecessor_index(merge, kept);
    uint32_t second = block_predecessor_index(merge, dropped);
    for (Node *phi = merge->first; phi->operation == IR_PHI; phi = phi->next) {
        if (phi->inputs[first] == phi->inputs[second])
            continue;
        Node *select = NODE(graph, IR_SELECT, phi->kind, branch->inputs[0], branch->inputs[1], phi->inputs[first],
                            phi->inputs[second]);
        select->condition = branch->condition;
        phi->inputs[first] = node_insert(graph, select);
    }
    block_unlink(dropped, merge);
    block_unlink(block, dropped);
    branch->operation = IR_JUMP;
    branch->input_count = 0;
    kept->frequency = block->frequency;
}

static bool try_converting(Graph *graph, Block *block)
{
    if (block->last->operation != IR_BRANCH || arm_size(block->successors[0]) < 0 || arm_size(block->successors[1]) < 0)
        return false;
    Block *merge = block->successors[0]->successors[0];
    if (merge != block->successors[1]->successors[0] || !is_worth_converting(block, merge))
        return false;
    convert(graph, block, merge);
    return true;
}

void choose_without_branches(Graph *graph)
{
    bool changed = false;
    FOR_EACH_BLOCK(block, graph) {
        changed |= try_converting(graph, block);
        while (block->next && !block->next->predecessor_count)
            block->next = block->next->next;
    }
    if (changed) {
        graph_clean(graph);
        graph_order(graph);
    }
}
