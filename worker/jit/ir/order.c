/* worker/jit/ir/order.c: the loop tree, and the order of blocks. The builder makes only reducible graphs. */
#include "worker/jit/ir/graph.h"

static bool is_backward(const Block *from, const Block *to)
{
    return to->id <= from->id;
}

static Loop *outermost(Loop *loop)
{
    while (loop->parent)
        loop = loop->parent;
    return loop;
}

/* Inner loops have been found already, and are stepped over from their headers. */
static void find_members(Loop *loop, Block **pending)
{
    uint32_t count = 0;
    for (uint32_t i = 1; i < loop->header->predecessor_count; i++)
        pending[count++] = loop->header->predecessors[i];
    while (count) {
        Block *block = pending[--count];
        if (!block->loop) {
            block->loop = loop;
            for (uint32_t i = 0; i < block->predecessor_count; i++)
                pending[count++] = block->predecessors[i];
        } else if (outermost(block->loop) != loop) {
            Loop *inner = outermost(block->loop);
            inner->parent = loop;
            loop->has_inner = true;
            pending[count++] = inner->header->predecessors[0];
        }
    }
}

static void find_loops(Graph *graph)
{
    Block **blocks = POOL_NEW(&graph->pool, Block *, graph->block_count);
    uint32_t count = 0;
    uint32_t edges = 0;
    FOR_EACH_BLOCK(block, graph) {
        block->loop = NULL;
        block->id = count;
        blocks[count++] = block;
        edges += block->predecessor_count;
    }
    graph->block_count = count;
    Block **pending = POOL_NEW(&graph->pool, Block *, edges);
    Loop **link = &graph->loops;
    *link = NULL;
    while (count--) {
        Block *header = blocks[count];
        if (header->predecessor_count < 2 || !is_backward(header->predecessors[1], header))
            continue;
        *link = header->loop = POOL_NEW(&graph->pool, Loop, 1);
        header->loop->header = header;
        find_members(header->loop, pending);
        link = &header->loop->next;
    }
}

/* A block becomes ready in the loop that is being laid out when its turn comes. */
static void make_ready(Block *block, Loop *whole_method)
{
    Loop *loop = block_is_loop_header(block) ? block->loop->parent : block->loop;
    Block **link = &(loop ? loop : whole_method)->ready;
    block->next = *link;
    *link = block;
}

static void release_successors(const Block *block, Loop *whole_method)
{
    /* The likelier of two is released last, so that it comes next. */
    bool first_is_likelier =
        block->successor_count == 2 && block->successors[0]->frequency >= block->successors[1]->frequency;
    for (uint32_t i = 0; i < block->successor_count; i++) {
        Block *successor = block->successors[first_is_likelier ? 1 - i : i];
        if (!is_backward(block, successor) && --successor->mark == 0)
            make_ready(successor, whole_method);
    }
}

void graph_order(Graph *graph)
{
    find_loops(graph);
    /* `mark` counts the forward edges that have not been laid out. */
    FOR_EACH_BLOCK(block, graph)
        block->mark = block_is_loop_header(block) ? 1 : block->predecessor_count;

    Loop whole_method = {0};
    Loop *current = &whole_method;
    Block *last = graph->entry;
    release_successors(last, &whole_method);
    while (current != &whole_method || current->ready) {
        Block *block = current->ready;
        if (!block) {
            current->last = last;
            current = current->parent ? current->parent : &whole_method;
            continue;
        }
        current->ready = block->next;
        last = last->next = block;
        Block *dominator = block->predecessors[0];
        for (uint32_t i = 1; i < block->predecessor_count && !block_is_loop_header(block); i++)
            dominator = block_common_dominator(dominator, block->predecessors[i]);
        block_set_dominator(block, dominator);
        if (block_is_loop_header(block))
            current = block->loop;
        release_successors(block, &whole_method);
    }
    last->next = NULL;
    graph->last_block = last;
    graph->block_count = 0;
    FOR_EACH_BLOCK(block, graph)
        block->id = graph->block_count++;
}
