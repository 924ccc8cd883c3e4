/* worker/jit/optimize/simplify.c: global value numbering and the removal of tests whose outcome is known. */
#include "worker/jit/optimize/counted.h"
#include "worker/jit/optimize/passes.h"

static void learn_from_branch(Graph *graph, const Block *block)
{
    const Node *branch = block->predecessor_count == 1 ? block->predecessors[0]->last : NULL;
    if (branch && branch->operation == IR_BRANCH)
        facts_learn(graph, branch->block->successors[0] == block ? test_of(branch) : test_negated(test_of(branch)));
}

static void simplify_guard(Graph *graph, Node *guard, const CountedLoop *counted)
{
    Test test = test_of(guard);
    Truth truth = test_decide(graph, &test);
    node_set_test(guard, test);
    if (truth == ALWAYS) {
        node_remove(guard);
        return;
    }
    bool covered = counted && counted_loop_covers(graph, counted, guard);
    facts_learn(graph, test);
    if (covered)
        node_remove(guard);
}

static void simplify_branch(Graph *graph, Node *branch)
{
    Test test = test_of(branch);
    Truth truth = test_decide(graph, &test);
    node_set_test(branch, test);
    if (truth == SOMETIMES)
        return;
    block_unlink(branch->block, branch->block->successors[truth == ALWAYS]);
    branch->operation = IR_JUMP;
    branch->input_count = 0;
}

static bool loops_still(const Block *block)
{
    return block_is_loop_header(block) && block->predecessor_count > 1;
}

static void simplify_block(Graph *graph, Block *block, CountedLoop *counted_loops)
{
    graph_move_to(graph, block, block->first);
    learn_from_branch(graph, block);
    CountedLoop *counted = counted_loops && block->loop ? &counted_loops[block->loop->header->id] : NULL;
    if (counted && loops_still(block))
        *counted = counted_loop_enter(graph, block->loop);
    FOR_EACH_NODE(node, block) {
        graph_move_to(graph, block, node);
        for (uint32_t i = 0; i < node->input_count; i++)
            node->inputs[i] = node_resolved(node->inputs[i]);
        if (node->operation == IR_GUARD) {
            simplify_guard(graph, node, counted && block->loop->header->predecessor_count > 1 ? counted : NULL);
        } else if (node->operation == IR_BRANCH) {
            simplify_branch(graph, node);
        } else if (node->operation == IR_NEW_ARRAY) {
            facts_learn(graph, (Test){IF_AT_LEAST, node->inputs[0], constant_int(graph, 0)});
        } else if (node->operation == IR_POLL) {
            if (counted && loops_still(block) && counted_loop_is_brief(graph, counted))
                node_remove(node);
        } else {
            Node *simpler = graph_reconsider(graph, node);
            if (simpler != node)
                node_replace(node, simpler);
        }
    }
}

static bool is_reachable(const Graph *graph, const Block *block)
{
    return block == graph->entry || (block->predecessor_count && block->predecessors[0]->id < block->id);
}

void simplify(Graph *graph, bool counts_loops)
{
    CountedLoop *counted_loops = counts_loops ? POOL_NEW(&graph->pool, CountedLoop, graph->block_count) : NULL;
    facts_forget(graph);
    for (Block **link = &graph->entry, *block; (block = *link) != NULL;) {
        if (is_reachable(graph, block)) {
            simplify_block(graph, block, counted_loops);
            link = &block->next;
            continue;
        }
        while (block->successor_count)
            block_unlink(block, block->successors[0]);
        *link = block->next;
    }
    graph_clean(graph);
    graph_order(graph);
}
