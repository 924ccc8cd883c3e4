#include "worker/jit/backend/liveness.h"

#include "worker/jit/bitset.h"

#define COLD_SHARE 0.01F

enum { SMALL_SET_WORDS = 4096, MAX_SET_WORDS = 512 * 1024 };

typedef struct {
    Liveness *liveness;
    Graph *graph;
    const Block *block;
    uint32_t position;
} Walk;

static void note_use(Walk *walk, Node *value, bool leaves_block)
{
    Liveness *liveness = walk->liveness;
    Lifetime *lifetime = &liveness->values[value->id];
    lifetime->end = MAX(lifetime->end, walk->position + 1);
    if (leaves_block && !lifetime->shared) {
        *POOL_APPEND(&walk->graph->pool, liveness->shared, liveness->shared_count) = value;
        lifetime->shared = liveness->shared_count;
    }
}

static void note_state_use(Node **use, void *context)
{
    Walk *walk = context;
    if (node_needs_place(*use))
        note_use(walk, *use, (*use)->block != walk->block);
}

static void note_operand(Walk *walk, Node *value, Node *phi)
{
    if (!node_needs_place(value))
        return;
    Lifetime *lifetime = &walk->liveness->values[value->id];
    note_use(walk, value, phi || value->block != walk->block);
    if (phi && (!lifetime->phi || block_is_loop_header(phi->block)))
        lifetime->phi = phi;
    if (!walk->liveness->blocks[walk->block->id].is_cold)
        *POOL_APPEND(&walk->graph->pool, lifetime->uses, lifetime->use_count) = walk->position;
}

static void number_block(Walk *walk, const Block *block)
{
    Liveness *liveness = walk->liveness;
    BlockLifetime *extent = &liveness->blocks[block->id];
    const Block *reference = block->loop ? block->loop->header : walk->graph->entry;
    extent->is_cold =
        block->frequency < reference->frequency * COLD_SHARE && (block->loop || block->frequency < COLD_SHARE);
    extent->start = walk->position += 2;
    walk->block = block;
    for (Node *node = block->first; node; node = node->next) {
        walk->position += node->operation == IR_PHI ? 0 : 2;
        liveness->frequency_at[walk->position / 2] = block->frequency;
        Lifetime *lifetime = &liveness->values[node->id];
        lifetime->position = walk->position;
        lifetime->start = lifetime->start ? lifetime->start : walk->position;
        lifetime->end = MAX(lifetime->end, walk->position + 1);
        for (uint32_t i = 0; node->operation != IR_PHI && i < node->input_count; i++)
            note_operand(walk, node->inputs[i], NULL);
    }
    extent->end = walk->position;
    /* Backward, so that a state which many nodes share is visited for the last of them. */
    uint32_t mark = graph_new_mark(walk->graph);
    for (Node *node = block->last; node; node = node->previous) {
        walk->position = liveness->values[node->id].position;
        node_visit_state_uses(node, mark, note_state_use, walk);
    }
    walk->position = extent->end;
    if (block->last->operation != IR_JUMP)
        return;
    uint32_t index = block_predecessor_index(block->successors[0], block);
    for (Node *phi = block->successors[0]->first; phi->operation == IR_PHI; phi = phi->next) {
        note_operand(walk, phi->inputs[index], phi);
        Lifetime *lifetime = &liveness->values[phi->id];
        lifetime->start = lifetime->start ? lifetime->start : extent->end;
        lifetime->end = MAX(lifetime->end, extent->end + 1);
    }
}

static void add_member(const Liveness *liveness, uint64_t *set, const Node *value)
{
    if (node_needs_place(value) && liveness->values[value->id].shared)
        bitset_add(set, liveness->values[value->id].shared - 1);
}

static void add_state_member(Node **use, void *context)
{
    const Walk *walk = context;
    add_member(walk->liveness, walk->liveness->blocks[walk->block->id].live_in, *use);
}

static void gather_live_out(const Liveness *liveness, const Block *block)
{
    uint64_t *live = liveness->blocks[block->id].live_out;
    for (uint32_t i = 0; i < block->successor_count; i++)
        bitset_include(live, liveness->blocks[block->successors[i]->id].live_in, liveness->words);
    if (block->last->operation != IR_JUMP)
        return;
    uint32_t index = block_predecessor_index(block->successors[0], block);
    for (const Node *phi = block->successors[0]->first; phi->operation == IR_PHI; phi = phi->next)
        add_member(liveness, live, phi->inputs[index]);
}

/* One backward pass is enough in SSA form: what is live into a loop's header is live throughout the loop. */
static void find_live_in(Walk *walk, const Block *block)
{
    Liveness *liveness = walk->liveness;
    uint64_t *live = liveness->blocks[block->id].live_in;
    gather_live_out(liveness, block);
    bitset_include(live, liveness->blocks[block->id].live_out, liveness->words);
    walk->block = block;
    uint32_t mark = graph_new_mark(walk->graph);
    for (Node *node = block->last; node; node = node->previous) {
        if (liveness->values[node->id].shared)
            bitset_remove(live, liveness->values[node->id].shared - 1);
        for (uint32_t i = 0; node->operation != IR_PHI && i < node->input_count; i++)
            add_member(liveness, live, node->inputs[i]);
        node_visit_state_uses(node, mark, add_state_member, walk);
    }
    if (!block_is_loop_header(block))
        return;
    for (uint32_t id = block->id; id <= block->loop->last->id; id++) {
        bitset_include(liveness->blocks[id].live_in, live, liveness->words);
        bitset_include(liveness->blocks[id].live_out, live, liveness->words);
    }
}

void liveness_analyze(Liveness *liveness, Graph *graph)
{
    Pool *pool = &graph->pool;
    *liveness = (Liveness){.values = POOL_NEW(pool, Lifetime, graph->node_count),
                           .blocks = POOL_NEW(pool, BlockLifetime, graph->block_count),
                           .frequency_at = POOL_NEW(pool, float, graph->node_count + graph->block_count + 1)};
    Block **blocks = POOL_NEW(pool, Block *, graph->block_count);
    Walk walk = {.liveness = liveness, .graph = graph};
    FOR_EACH_BLOCK(block, graph) {
        blocks[block->id] = block;
        number_block(&walk, block);
    }
    liveness->words = (uint32_t)bitset_words(liveness->shared_count + 1);
    size_t set_words = (size_t)liveness->words * graph->block_count;
    if (set_words > MAX_SET_WORDS ||
        (set_words > SMALL_SET_WORDS && !graph_may_take(2 * set_words * sizeof(uint64_t)))) {
        graph_fail(graph, "too many live values");
        return;
    }
    for (uint32_t id = 0; id < graph->block_count; id++) {
        liveness->blocks[id].live_in = POOL_NEW(pool, uint64_t, 2 * liveness->words);
        liveness->blocks[id].live_out = liveness->blocks[id].live_in + liveness->words;
    }
    for (uint32_t id = graph->block_count; id--;)
        find_live_in(&walk, blocks[id]);
    for (uint32_t id = 0; id < graph->block_count; id++) {
        FOR_EACH_MEMBER(member, liveness->blocks[id].live_out, liveness->words) {
            Lifetime *lifetime = &liveness->values[liveness->shared[member]->id];
            lifetime->end = MAX(lifetime->end, liveness->blocks[id].end + 1);
        }
    }
}
