/* worker/jit/ir/check.c: the graph's invariants, checked between passes in debug builds and under -XX:+VerifyIR. */
#include <stdio.h>

#include "worker/jit/ir/graph.h"

typedef struct {
    const Node *user;
    const Block *block; /* Where the use happens. */
    uint32_t defined;   /* The mark of nodes that have been passed. */
    const char *problem;
} Checker;

static void check_use(Node **use, void *context)
{
    Checker *checker = context;
    const Node *value = *use;
    if (!value || value->replacement || value->kind == KIND_VOID) {
        checker->problem = "a use of no value";
    } else if (value->flags & NODE_VIRTUAL) {
        const Snapshot *snapshot = checker->user->snapshots;
        while (snapshot && snapshot->allocation != value)
            snapshot = snapshot->next;
        if (!snapshot)
            checker->problem = "a removed allocation without a snapshot";
    } else if (!node_is_constant(value)) {
        bool at_edge = checker->user->operation == IR_PHI;
        if (!value->block || !block_dominates(value->block, checker->block) ||
            (!at_edge && value->mark != checker->defined))
            checker->problem = "a use that its definition does not dominate";
    }
}

static const char *check_kinds(const Node *node)
{
    Operation operation = node->operation;
    bool shifts = operation >= IR_SHIFT_LEFT && operation <= IR_ROTATE_RIGHT;
    if (operation == IR_PHI || (operation >= IR_ADD && operation <= IR_MULTIPLY_ADD)) {
        for (uint32_t i = 0; i < node->input_count; i++) {
            if (node->inputs[i]->kind != (shifts && i == 1 ? KIND_INT : node->kind))
                return "an operand of the wrong kind";
        }
    }
    bool tests = operation == IR_GUARD || operation == IR_BRANCH || operation == IR_SELECT || operation == IR_COMPARE;
    if (tests && node->inputs[0]->kind != node->inputs[1]->kind)
        return "a comparison of two kinds";
    if (operation >= IR_LOAD_FIELD && operation <= IR_STORE_RAW) {
        const Node *value = operation >= IR_STORE_FIELD ? node->inputs[node->input_count - 1] : node;
        if (node->inputs[0]->kind != KIND_REF || value->kind != kind_of_type(node->type))
            return "an access of the wrong kind";
    }
    return NULL;
}

static const char *check_placement(const Block *block, const Node *node)
{
    if (node->block != block || node_is_constant(node))
        return "a node that is not its block's";
    if (node_has(node, ENDS_BLOCK) != (node == block->last))
        return "a block that does not end once";
    if (node->operation == IR_PHI &&
        (node->input_count != block->predecessor_count || (node->previous && node->previous->operation != IR_PHI)))
        return "a misplaced phi";
    if (node->operation == IR_CATCHING && (!node->previous || node->previous->operation != IR_CALL))
        return "a catch edge without its call";
    if ((node_has(node, IS_SAFEPOINT) || node->operation == IR_GUARD || node->operation == IR_TRAP) && !node->state)
        return "a missing frame state";
    return NULL;
}

static const char *check_edges(const Block *block)
{
    if (!block->last)
        return "an empty block";
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        const Block *predecessor = block->predecessors[i];
        if (block->predecessor_count > 1 && predecessor->successor_count != 1)
            return "a critical edge";
        if ((predecessor->id >= block->id) != (block_is_loop_header(block) && i > 0))
            return "an edge against the order of blocks";
        if (!block_dominates(predecessor->id >= block->id ? block : block->dominator, predecessor))
            return "a wrong dominator";
    }
    return NULL;
}

const char *graph_check(Graph *graph)
{
    Checker checker = {.defined = graph_new_mark(graph)};
    FOR_EACH_BLOCK(block, graph) {
        checker.problem = check_edges(block);
        for (Node *node = block->first; node && !checker.problem; node = node->next) {
            checker.problem = check_placement(block, node);
            checker.user = node;
            for (uint32_t i = 0; i < node->input_count && !checker.problem; i++) {
                checker.block = node->operation == IR_PHI ? block->predecessors[i] : block;
                check_use(&node->inputs[i], &checker);
            }
            checker.block = block;
            node_visit_state_uses(node, graph_new_mark(graph), check_use, &checker);
            if (!checker.problem)
                checker.problem = check_kinds(node);
            node->mark = checker.defined;
        }
        if (checker.problem) {
            enum { SIZE = 128 };
            char *text = pool_allocate(&graph->pool, SIZE);
            snprintf(text, SIZE, "%s, in b%u at v%u", checker.problem, block->id, checker.user ? checker.user->id : 0);
            return text;
        }
    }
    return NULL;
}
