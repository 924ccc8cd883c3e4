/* worker/jit/optimize/unroll.c: small counted loops, several rounds to one test of the counter.
 * The unrolled loop stands before the original and runs the same rounds in the same order. It has no exit of its own:
 * it hands over to the original at the start of any round that might leave, which that one then runs. */
#include "worker/jit/optimize/counted.h"
#include "worker/jit/optimize/passes.h"

/* Shorter loops spend more on the way in and in their remainder than they gain. */
#define MIN_UNROLLED_TRIPS 10.0F
/* Copies of a branch that goes both ways more often than this are predicted worse than the one. */
#define RARE_SHARE 0.1F

enum { ROUNDS = 4, MAX_BODY = 16, MAX_STRIDE = 1 << 16 };

typedef struct {
    Graph *graph;
    CountedLoop counted;
    Node **node_copies;   /* By node id: what stands for it in the round that is being written. */
    Block **block_copies; /* By the block's place in the loop. */
    Block *hand_over;     /* Has a phi for each of the header's, in the same order. */
} Unroller;

static uint32_t place_in(const Loop *loop, const Block *block)
{
    return block->id - loop->header->id;
}

static bool is_store(const Node *node)
{
    return node->operation >= IR_STORE_FIELD && node->operation <= IR_STORE_RAW;
}

static bool is_free(const Node *node)
{
    return node->operation == IR_PHI || node->operation == IR_JUMP || node->operation == IR_POLL ||
           node->operation == IR_KEEP_ALIVE;
}

static bool may_copy(const Node *node)
{
    bool is_plain = operation_traits[node->operation] & (IS_VALUE | IS_REMOVABLE) && !node_has(node, IS_SAFEPOINT) &&
                    !(node->flags & NODE_ORDERED);
    return is_plain || is_free(node) || is_store(node) || node->operation == IR_GUARD || node->operation == IR_BRANCH;
}

static bool leaves(const Loop *loop, const Block *block)
{
    return block->successor_count == 2 &&
           !(loop_contains(loop, block->successors[0]) && loop_contains(loop, block->successors[1]));
}

static bool is_biased(const Block *block)
{
    return block->successor_count < 2 ||
           MIN(block->successors[0]->frequency, block->successors[1]->frequency) <= RARE_SHARE * block->frequency;
}

/* A round that is handed over starts again, so it must have stored nothing. */
static bool body_fits(const CountedLoop *counted)
{
    const Loop *loop = counted->loop;
    uint32_t size = 0;
    bool has_stored = false;
    FOR_EACH_BLOCK_IN(block, loop) {
        for (const Node *node = block->first; node; node = node->next) {
            size += !is_free(node);
            has_stored |= is_store(node);
            if (!may_copy(node) || size > MAX_BODY)
                return false;
        }
        if (leaves(loop, block) ? has_stored && block->last != counted->test : !is_biased(block))
            return false;
    }
    return true;
}

static bool follows_vector_loop(const Loop *loop)
{
    const Node *node = loop->header->predecessors[0]->last;
    while (node && node->operation != IR_VECTOR_LOOP)
        node = node->previous;
    return node;
}

static bool is_worth_unrolling(const CountedLoop *counted)
{
    const Block *header = counted->loop->header;
    return counted->counter && node_is_constant(counted->stride) && counted->stride->value > -MAX_STRIDE &&
           counted->stride->value < MAX_STRIDE && counted->stride->value && header->predecessor_count == 2 &&
           header->frequency >= MIN_UNROLLED_TRIPS * header->predecessors[0]->frequency &&
           !follows_vector_loop(counted->loop) && body_fits(counted);
}

/* ---- Copying ---- */

static Node *copy_of(const Unroller *unroller, Node *value)
{
    return value && !is_invariant(unroller->counted.loop, value) ? unroller->node_copies[value->id] : value;
}

static FrameState *copy_state(const Unroller *unroller, const FrameState *state)
{
    if (!state)
        return NULL;
    uint32_t count = (uint32_t)state->local_count + state->stack_count + state->lock_count;
    FrameState *copy = pool_allocate(&unroller->graph->pool, sizeof *copy + count * sizeof(Node *));
    *copy = *state;
    copy->parent = copy_state(unroller, state->parent);
    for (uint32_t i = 0; i < count; i++)
        copy->values[i] = copy_of(unroller, state->values[i]);
    return copy;
}

static Snapshot *copy_snapshots(const Unroller *unroller, const Snapshot *snapshot)
{
    Snapshot *first = NULL;
    for (Snapshot **link = &first; snapshot; snapshot = snapshot->next, link = &(*link)->next) {
        *link = pool_allocate(&unroller->graph->pool, sizeof **link + snapshot->count * sizeof(SnapshotField));
        **link = *snapshot;
        for (uint32_t i = 0; i < snapshot->count; i++) {
            (*link)->fields[i] = snapshot->fields[i];
            (*link)->fields[i].value = copy_of(unroller, snapshot->fields[i].value);
        }
    }
    return first;
}

static void copy_node(const Unroller *unroller, const Node *node)
{
    Graph *graph = unroller->graph;
    Node *copy = node_new(graph, node->operation, node->kind, node->input_count, node->inputs);
    for (uint32_t i = 0; i < node->input_count; i++)
        copy->inputs[i] = copy_of(unroller, node->inputs[i]);
    copy->condition = node->condition;
    copy->type = node->type;
    copy->reason = node->reason;
    copy->flags = node->flags;
    copy->value = node->value;
    copy->bound = node->bound;
    copy->state = copy_state(unroller, node->state);
    copy->snapshots = copy_snapshots(unroller, node->snapshots);
    unroller->node_copies[node->id] = graph_add(graph, copy);
}

static Block *begin_block(Graph *graph, Block *dominator, float frequency)
{
    graph_move_to(graph, block_new(graph, dominator, frequency), NULL);
    return graph->block;
}

static void end_with_jump(Graph *graph, Block *to)
{
    node_insert(graph, node_new(graph, IR_JUMP, KIND_VOID, 0, NULL));
    block_link(graph, graph->block, to);
}

/* Gives the branch that ends `from` its next successor, on which the original loop takes over. */
static void add_hand_over(const Unroller *unroller, Block *from, float frequency)
{
    Graph *graph = unroller->graph;
    block_link(graph, from, begin_block(graph, from, frequency));
    end_with_jump(graph, unroller->hand_over);
    Node *merged = unroller->hand_over->first;
    for (Node *phi = unroller->counted.loop->header->first; phi->operation == IR_PHI; phi = phi->next) {
        phi_append(graph, merged, copy_of(unroller, phi));
        merged = merged->next;
    }
}

static void link_copy(const Unroller *unroller, const Block *block)
{
    const Loop *loop = unroller->counted.loop;
    Block *from = unroller->block_copies[place_in(loop, block)];
    for (uint32_t i = 0; i < block->successor_count; i++) {
        const Block *to = block->successors[i];
        if (!loop_contains(loop, to)) {
            if (block->last != unroller->counted.test)
                add_hand_over(unroller, from, to->frequency / ROUNDS);
        } else if (to != loop->header) {
            Block *copy = unroller->block_copies[place_in(loop, to)];
            block_link(unroller->graph, from, copy);
            /* Phis keep the original's order of inputs. */
            if (copy->predecessor_count == to->predecessor_count) {
                for (uint32_t k = 0; k < to->predecessor_count; k++)
                    copy->predecessors[k] = unroller->block_copies[place_in(loop, to->predecessors[k])];
            }
        }
    }
}

/* Goes on from the cursor's block, and leaves the cursor in the latch's copy, which has no end yet. */
static void copy_round(const Unroller *unroller)
{
    Graph *graph = unroller->graph;
    const Loop *loop = unroller->counted.loop;
    const Block *latch = loop->header->predecessors[1];
    unroller->block_copies[0] = graph->block;
    FOR_EACH_BLOCK_IN(block, loop) {
        if (block != loop->header)
            unroller->block_copies[place_in(loop, block)] =
                begin_block(graph, unroller->block_copies[place_in(loop, block->dominator)], block->frequency / ROUNDS);
        for (const Node *node = block->first; node; node = node->next) {
            bool is_shared = node->operation == IR_POLL || (node->operation == IR_PHI && block == loop->header);
            if (node == unroller->counted.test && node == block->last)
                node_insert(graph, node_new(graph, IR_JUMP, KIND_VOID, 0, NULL));
            else if (!is_shared && node != unroller->counted.test && node != latch->last)
                copy_node(unroller, node);
        }
    }
    FOR_EACH_BLOCK_IN(block, loop)
        link_copy(unroller, block);
    graph_move_to(graph, unroller->block_copies[place_in(loop, latch)], NULL);
}

/* The header's phis take their next values, all at once. */
static void advance_phis(const Unroller *unroller)
{
    Node **next = NULL;
    uint32_t count = 0;
    Node *first = unroller->counted.loop->header->first;
    for (Node *phi = first; phi->operation == IR_PHI; phi = phi->next)
        *POOL_APPEND(&unroller->graph->pool, next, count) = copy_of(unroller, phi->inputs[1]);
    for (Node *phi = first; phi->operation == IR_PHI; phi = phi->next)
        unroller->node_copies[phi->id] = *next++;
}

/* ---- The new loop ---- */

/* While the counter is strictly short of this, the test passes in each of the next rounds. */
static Node *add_early_limit(Graph *graph, const CountedLoop *counted)
{
    Kind kind = counted->counter->kind;
    int64_t stride = counted->stride->value;
    int64_t ahead = (ROUNDS - 1 + counted->tests_next) * stride;
    if (counted->condition & IF_EQUAL)
        ahead -= stride > 0 ? 1 : -1;
    int64_t largest = kind == KIND_INT ? INT32_MAX : INT64_MAX;
    Node *clamped = add_with_constant(graph, stride > 0 ? IR_MAXIMUM : IR_MINIMUM, counted->limit,
                                      (stride > 0 ? -largest - 1 : largest) + ahead);
    return add_with_constant(graph, IR_ADD, clamped, -ahead);
}

/* Gives `block`, which is empty, a phi for each of the header's. */
static void add_phis(Graph *graph, const Block *header, Block *block)
{
    graph_move_to(graph, block, NULL);
    for (const Node *phi = header->first; phi->operation == IR_PHI; phi = phi->next)
        node_insert(graph, node_new(graph, IR_PHI, phi->kind, 0, NULL));
}

static void write_unrolled_loop(const Unroller *unroller, Block *top, Node *limit)
{
    Graph *graph = unroller->graph;
    const CountedLoop *counted = &unroller->counted;
    const Block *header = counted->loop->header;
    add_phis(graph, header, top);
    Node *node = header->first;
    for (Node *phi = top->first; phi; phi = phi->next, node = node->next) {
        phi_append(graph, phi, node->inputs[0]);
        unroller->node_copies[node->id] = phi;
    }
    if (node->operation == IR_POLL)
        copy_node(unroller, node);
    Node *branch = node_insert(graph, NODE(graph, IR_BRANCH, KIND_VOID, copy_of(unroller, counted->counter), limit));
    branch->condition = counted->stride->value > 0 ? IF_AT_LEAST : IF_AT_MOST;
    add_hand_over(unroller, top, unroller->hand_over->frequency);
    block_link(graph, top, begin_block(graph, top, top->frequency));
    for (int round = 0; round < ROUNDS; round++) {
        copy_round(unroller);
        advance_phis(unroller);
    }
    node = header->first;
    for (Node *phi = top->first; phi->operation == IR_PHI; phi = phi->next, node = node->next)
        phi_append(graph, phi, copy_of(unroller, node));
    end_with_jump(graph, top);
}

/* The original is left with the last few rounds. */
static void enter_original(Graph *graph, const Loop *loop, Block *hand_over)
{
    Block *header = loop->header;
    graph_move_to(graph, hand_over, NULL);
    node_insert(graph, node_new(graph, IR_JUMP, KIND_VOID, 0, NULL));
    *POOL_APPEND(&graph->pool, hand_over->successors, hand_over->successor_count) = header;
    header->predecessors[0] = hand_over;
    Node *merged = hand_over->first;
    for (Node *phi = header->first; phi->operation == IR_PHI; phi = phi->next, merged = merged->next)
        phi->inputs[0] = merged;
    float share = hand_over->frequency * ROUNDS / 2 / header->frequency;
    FOR_EACH_BLOCK_IN(block, loop)
        block->frequency *= share;
}

static void unroll_loop(Unroller *unroller)
{
    Graph *graph = unroller->graph;
    const Loop *loop = unroller->counted.loop;
    Block *preheader = loop->header->predecessors[0];
    graph_move_to(graph, preheader, preheader->last);
    Node *limit = add_early_limit(graph, &unroller->counted);
    unroller->block_copies = POOL_NEW(&graph->pool, Block *, place_in(loop, loop->last) + 1);

    Block *end = graph->last_block;
    Block *hand_over = unroller->hand_over = block_new(graph, preheader, preheader->frequency);
    add_phis(graph, loop->header, hand_over);
    Block *top = block_new(graph, preheader, loop->header->frequency / ROUNDS);
    preheader->successor_count = 0;
    block_link(graph, preheader, top);
    write_unrolled_loop(unroller, top, limit);

    /* The new blocks move from the chain's end to behind the preheader, `hand_over` last. */
    graph->last_block->next = hand_over;
    hand_over->next = preheader->next;
    preheader->next = top;
    end->next = NULL;
    graph->last_block = end;
    enter_original(graph, loop, hand_over);
}

void unroll_loops(Graph *graph)
{
    Unroller unroller = {.graph = graph};
    for (Loop *loop = graph->loops; loop && !graph_has_failed(graph); loop = loop->next) {
        if (loop->has_inner)
            continue;
        unroller.counted = counted_loop_find(loop);
        if (!is_worth_unrolling(&unroller.counted))
            continue;
        if (!unroller.node_copies)
            unroller.node_copies = POOL_NEW(&graph->pool, Node *, graph->node_count);
        unroll_loop(&unroller);
    }
    if (!unroller.node_copies)
        return;
    graph_clean(graph);
    graph_order(graph);
}
