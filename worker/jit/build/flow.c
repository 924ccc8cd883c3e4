#include "worker/jit/build/flow.h"

/* Bounds on the work for one method. */
enum { MAX_LIVE_WORDS = 128 * 1024, MAX_EDGES = 64 * 1024, MAX_LOOP_STEPS = 2 * 1024 * 1024 };

/* Each path has a copy of the operands, and a deoptimized frame needs room to count its removed objects beside them. */
enum { MAX_OPERANDS = 1024 };

#define RARE 0.0005F
#define MAX_TRIPS 1000.0F

typedef struct {
    Pool *pool;
    const Code *code;
    const Script *script;
    Flow *flow;
    FlowBlock **blocks; /* By address. */
    uint32_t block_count;
    uint32_t edge_count;
    uint32_t mark;
    size_t loop_steps;
    FlowBlock **pending;
} Analysis;

float branch_probability(const Branch *branch)
{
    if (!branch->counts[0] && !branch->counts[1])
        return 0.5F;
    float taken = (float)branch->counts[1] / (float)(branch->counts[0] + branch->counts[1]);
    return MAX(RARE, MIN(taken, 1 - RARE));
}

static void start_block(Analysis *analysis, uint32_t bci)
{
    if (bci < analysis->code->length && !analysis->flow->block_at[bci]) {
        analysis->flow->block_at[bci] = POOL_NEW(analysis->pool, FlowBlock, 1);
        analysis->block_count++;
    }
}

static void add_successor(Analysis *analysis, FlowBlock *block, uint32_t bci)
{
    FlowBlock *successor = analysis->flow->block_at[bci];
    *POOL_APPEND(analysis->pool, block->successors, block->successor_count) = successor;
    analysis->edge_count++;
}

/* Calls `visit` for each place where the instruction can jump. */
static void visit_targets(Analysis *analysis, uint32_t bci, FlowBlock *block,
                          void (*visit)(Analysis *, FlowBlock *, uint32_t))
{
    const uint8_t *bytes = analysis->code->bytes;
    if (opcode_info[bytes[bci]].flags & OPCODE_BRANCH) {
        visit(analysis, block, bytecode_branch_target(bytes, bci));
    } else if (bytes[bci] == OP_TABLESWITCH || bytes[bci] == OP_LOOKUPSWITCH) {
        SwitchTable table = bytecode_switch(bytes, bci);
        visit(analysis, block, table.default_target);
        for (uint32_t i = 0; i < table.count; i++)
            visit(analysis, block, switch_target(&table, i));
    }
}

static void start_target(Analysis *analysis, FlowBlock *unused, uint32_t bci)
{
    start_block(analysis, bci);
}

static void add_distinct_successor(Analysis *analysis, FlowBlock *block, uint32_t bci)
{
    FlowBlock *successor = analysis->flow->block_at[bci];
    if (successor->mark != analysis->mark)
        add_successor(analysis, block, bci);
    successor->mark = analysis->mark;
}

static bool find_blocks(Analysis *analysis, uint32_t entry_bci)
{
    const Code *code = analysis->code;
    start_block(analysis, 0);
    start_block(analysis, entry_bci);
    for (const ExceptionHandler *handler = code->handlers; handler != code->handlers + code->handler_count; handler++) {
        start_block(analysis, handler->start);
        start_block(analysis, handler->end);
        start_block(analysis, handler->handler);
    }
    for (uint32_t bci = 0, next; bci < code->length; bci = next) {
        Opcode opcode = code->bytes[bci];
        if (opcode == OP_JSR || opcode == OP_JSR_W || opcode == OP_RET ||
            (opcode == OP_WIDE && code->bytes[bci + 1] == OP_RET))
            return false;
        next = bci + bytecode_length(code->bytes, bci);
        if (opcode_info[opcode].flags) {
            visit_targets(analysis, bci, NULL, start_target);
            start_block(analysis, next);
        }
    }
    return true;
}

static bool link_blocks(Analysis *analysis)
{
    const Code *code = analysis->code;
    analysis->blocks = POOL_NEW(analysis->pool, FlowBlock *, analysis->block_count);
    for (uint32_t bci = 0, index = 0; bci < code->length && analysis->edge_count < MAX_EDGES; index++) {
        FlowBlock *block = analysis->blocks[index] = analysis->flow->block_at[bci];
        block->start = bci;
        do {
            block->last = bci;
            bci += bytecode_length(code->bytes, bci);
        } while (bci < code->length && !analysis->flow->block_at[bci]);
        block->end = bci;
        /* Old class files may end in code that cannot be reached. */
        if (!(opcode_info[code->bytes[block->last]].flags & OPCODE_STOPS) && bci < code->length)
            add_successor(analysis, block, bci);
        analysis->mark++;
        visit_targets(analysis, block->last, block, add_distinct_successor);
        block->normal_count = block->successor_count;
        analysis->mark++;
        for (uint32_t i = 0; i < code->handler_count; i++) {
            if (handler_covers(&code->handlers[i], block->start))
                add_distinct_successor(analysis, block, code->handlers[i].handler);
        }
    }
    return analysis->edge_count < MAX_EDGES;
}

/* ---- Order and loops ---- */

static bool has_run(const Analysis *analysis, const FlowBlock *block)
{
    return analysis->script->code[block->start].notes & NOTE_REACHED;
}

/* Handlers that never ran are not compiled. */
static bool is_followed(const Analysis *analysis, const FlowBlock *block, uint32_t index)
{
    const FlowBlock *successor = block->successors[index];
    return !successor->is_outside && (index < block->normal_count || has_run(analysis, successor));
}

static void order_from(Analysis *analysis, FlowBlock *entry)
{
    Flow *flow = analysis->flow;
    for (uint32_t i = 0; i < analysis->block_count; i++) {
        FlowBlock *block = analysis->blocks[i];
        block->order = UNORDERED;
        block->predecessor_count = 0;
        block->members = NULL;
    }
    /* While a block is on the stack, `order` counts the successors that it has tried. */
    FlowBlock **end = POOL_NEW(analysis->pool, FlowBlock *, analysis->block_count) + analysis->block_count;
    flow->order = end;
    uint32_t depth = 0;
    analysis->pending[depth++] = entry;
    entry->order = 0;
    while (depth) {
        FlowBlock *block = analysis->pending[depth - 1];
        if (block->order == block->successor_count) {
            *--flow->order = block;
            depth--;
            continue;
        }
        uint32_t index = block->successor_count - ++block->order;
        FlowBlock *successor = block->successors[index];
        if (successor->order == UNORDERED && is_followed(analysis, block, index)) {
            successor->order = 0;
            analysis->pending[depth++] = successor;
        }
    }
    flow->count = (uint32_t)(end - flow->order);
    for (uint32_t i = 0; i < flow->count; i++)
        flow->order[i]->order = i;
    for (uint32_t i = 0; i < flow->count; i++) {
        FlowBlock *block = flow->order[i];
        for (uint32_t k = 0; k < block->successor_count; k++) {
            FlowBlock *successor = block->successors[k];
            /* The builder never jumps backward to a handler. */
            if (is_followed(analysis, block, k) && (k < block->normal_count || successor->order > i))
                *POOL_APPEND(analysis->pool, successor->predecessors, successor->predecessor_count) = block;
        }
    }
}

/* Adds what reaches `latch` without passing `header` to its loop, unless that shows a way in around the header. */
static bool add_to_loop(Analysis *analysis, FlowBlock *header, FlowBlock *latch)
{
    FlowBlock **found = analysis->pending;
    uint32_t count = 0;
    header->mark = ++analysis->mark;
    if (latch != header)
        found[count++] = latch;
    latch->mark = analysis->mark;
    for (uint32_t i = 0; i < count; i++) {
        if (found[i]->order < header->order)
            return false;
        analysis->loop_steps += found[i]->predecessor_count;
        for (uint32_t k = 0; k < found[i]->predecessor_count; k++) {
            FlowBlock *predecessor = found[i]->predecessors[k];
            if (predecessor->mark != analysis->mark)
                found[count++] = predecessor;
            predecessor->mark = analysis->mark;
        }
    }
    if (!header->members)
        header->members = POOL_NEW(analysis->pool, uint64_t, bitset_words(analysis->flow->count));
    bitset_add(header->members, header->order);
    for (uint32_t i = 0; i < count; i++)
        bitset_add(header->members, found[i]->order);
    return true;
}

static bool find_loops(Analysis *analysis)
{
    Flow *flow = analysis->flow;
    for (uint32_t i = 0; i < flow->count; i++) {
        FlowBlock *header = flow->order[i];
        for (uint32_t k = 0; k < header->predecessor_count; k++) {
            if (header->predecessors[k]->order < i)
                continue;
            flow->irreducible |= !add_to_loop(analysis, header, header->predecessors[k]);
            if (analysis->loop_steps > MAX_LOOP_STEPS)
                return false;
        }
    }
    return true;
}

/* All loops around `entry` but the innermost. */
static void mark_outer_loops(const Flow *flow, const FlowBlock *entry)
{
    FlowBlock *inner = NULL;
    for (uint32_t i = 0; i < flow->count && entry->order != UNORDERED; i++) {
        if (!flow_closes_loop(entry, flow->order[i]))
            continue;
        if (inner)
            inner->is_outside = true;
        inner = flow->order[i];
    }
}

/* ---- Locals ---- */

static bool is_load(Opcode access)
{
    return access >= OP_ILOAD && access <= OP_ALOAD;
}

static uint32_t stored_slots(Opcode access)
{
    return access == OP_LSTORE || access == OP_DSTORE ? 2 : access != OP_NOP && !is_load(access);
}

static void find_stores(Analysis *analysis, FlowBlock *header)
{
    const Flow *flow = analysis->flow;
    header->stored = POOL_NEW(analysis->pool, uint64_t, flow->local_words);
    FOR_EACH_MEMBER(order, header->members, bitset_words(flow->count)) {
        const FlowBlock *block = flow->order[order];
        for (uint32_t bci = block->start; bci < block->end; bci += bytecode_length(analysis->code->bytes, bci)) {
            uint32_t local;
            for (uint32_t i = stored_slots(bytecode_local_access(analysis->code->bytes, bci, &local)); i; i--)
                bitset_add(header->stored, local + i - 1);
        }
    }
}

/* `starts` has room for the bci of each instruction, `live` and `caught` for a set each. Returns whether the block's
 * first set grew. */
static bool update_liveness(const Analysis *analysis, const FlowBlock *block, uint16_t *starts, uint64_t *live)
{
    const Flow *flow = analysis->flow;
    size_t words = flow->local_words;
    uint64_t *caught = live + words;
    memset(live, 0, 2 * words * sizeof *live);
    for (uint32_t i = 0; i < block->successor_count; i++)
        bitset_include(i < block->normal_count ? live : caught, flow_live(flow, block->successors[i]->start), words);
    uint32_t count = 0;
    for (uint32_t bci = block->start; bci < block->end; bci += bytecode_length(analysis->code->bytes, bci))
        starts[count++] = (uint16_t)bci;
    bool grew = false;
    while (count--) {
        uint32_t local;
        Opcode access = bytecode_local_access(analysis->code->bytes, starts[count], &local);
        for (uint32_t i = stored_slots(access); i; i--)
            bitset_remove(live, local + i - 1);
        if (is_load(access) || access == OP_IINC)
            bitset_add(live, local);
        bitset_include(live, caught, words);
        grew = bitset_include(flow->live + starts[count] * words, live, words);
    }
    return grew;
}

static bool find_liveness(Analysis *analysis)
{
    enum { MAX_ROUNDS = 64 };
    Flow *flow = analysis->flow;
    flow->live = POOL_NEW(analysis->pool, uint64_t, (size_t)analysis->code->length * flow->local_words);
    uint16_t *starts = POOL_NEW(analysis->pool, uint16_t, analysis->code->length);
    uint64_t *sets = POOL_NEW(analysis->pool, uint64_t, 2 * flow->local_words);
    for (int round = 0; round < MAX_ROUNDS; round++) {
        bool again = false;
        analysis->mark++;
        for (uint32_t i = analysis->block_count; i--;) {
            FlowBlock *block = analysis->blocks[i];
            for (uint32_t k = 0; k < block->successor_count; k++)
                block->successors[k]->mark = analysis->mark;
            /* Another round is needed only if a later block has read this one's old set. */
            again |= update_liveness(analysis, block, starts, sets) && block->mark == analysis->mark;
        }
        if (!again)
            return true;
    }
    return false;
}

Kind flow_local_kind(Pool *pool, const Flow *flow, const Method *method, FlowBlock *block, uint32_t local)
{
    const Code *code = &method->info->code;
    uint64_t *seen = POOL_NEW(pool, uint64_t, bitset_words(code->length));
    FlowBlock **pending = NULL;
    uint32_t count = 0;
    *POOL_APPEND(pool, pending, count) = block;
    for (uint32_t next = 0; next < count; next++) {
        block = pending[next];
        uint32_t first_successor = 0;
        for (uint32_t bci = block->start; bci < block->end && !first_successor;
             bci += bytecode_length(code->bytes, bci)) {
            uint32_t accessed = 0;
            Opcode access = bytecode_local_access(code->bytes, bci, &accessed);
            if (accessed == local && (is_load(access) || access == OP_IINC))
                return access == OP_IINC ? KIND_INT : KIND_INT + (access - OP_ILOAD);
            if (local - accessed < stored_slots(access))
                first_successor = block->normal_count + 1;
        }
        for (uint32_t i = first_successor ? block->normal_count : 0; i < block->successor_count; i++) {
            if (!bitset_has(seen, block->successors[i]->start))
                *POOL_APPEND(pool, pending, count) = block->successors[i];
            bitset_add(seen, block->successors[i]->start);
        }
    }
    UNREACHABLE();
}

/* ---- Frequencies, after Wu and Larus ---- */

static float edge_probability(const Analysis *analysis, const FlowBlock *block, uint32_t index)
{
    if (index >= block->normal_count)
        return RARE;
    if (block->normal_count == 1)
        return 1;
    const Cell *last = analysis->script->code + block->last;
    if (last->opcode == OP_TABLESWITCH || last->opcode == OP_LOOKUPSWITCH) {
        uint32_t reached = 0;
        for (uint32_t i = 0; i < block->normal_count; i++)
            reached += has_run(analysis, block->successors[i]);
        return has_run(analysis, block->successors[index]) ? 1 / (float)reached : 0;
    }
    const Branch *branch = cell_branch(last);
    float taken = branch_probability(branch);
    return !branch->counts[index] && branch->counts[!index] ? 0 : index ? taken : 1 - taken;
}

/* Spreads one run of `first` over `members`, or over all blocks, and returns how much of it comes back. */
static float spread_frequency(const Analysis *analysis, FlowBlock *first, const uint64_t *members)
{
    const Flow *flow = analysis->flow;
    for (uint32_t i = first->order; i < flow->count; i++)
        flow->order[i]->frequency = 0;
    first->frequency = 1;
    float returning = 0;
    for (uint32_t i = first->order; i < flow->count; i++) {
        FlowBlock *block = flow->order[i];
        if (block->frequency == 0 || (members && !bitset_has(members, i)))
            continue;
        if (block->members && block != first)
            block->frequency *= block->trips;
        for (uint32_t k = 0; k < block->successor_count; k++) {
            FlowBlock *successor = block->successors[k];
            if (!is_followed(analysis, block, k))
                continue;
            float share = block->frequency * edge_probability(analysis, block, k);
            if (successor->order > i)
                successor->frequency += share;
            else if (successor == first)
                returning += share;
        }
    }
    return returning;
}

static void find_frequencies(Analysis *analysis)
{
    Flow *flow = analysis->flow;
    for (uint32_t i = flow->count; i--;) {
        FlowBlock *header = flow->order[i];
        if (!header->members)
            continue;
        find_stores(analysis, header);
        float leaving = 1 - spread_frequency(analysis, header, header->members);
        header->trips = 1 / MAX(leaving, 1 / MAX_TRIPS);
    }
    spread_frequency(analysis, flow->order[0], NULL);
    for (uint32_t i = 0; i < flow->count; i++)
        flow->warm_size += flow->order[i]->frequency > 0 ? flow->order[i]->end - flow->order[i]->start : 0;
}

Flow *flow_analyze(Pool *pool, const Method *method, uint32_t entry_bci)
{
    Flow *flow = POOL_NEW(pool, Flow, 1);
    Analysis analysis = {.pool = pool, .code = &method->info->code, .script = method->script, .flow = flow};
    flow->local_words = (uint32_t)bitset_words(MAX(analysis.code->max_locals, 1));
    flow->block_at = POOL_NEW(pool, FlowBlock *, analysis.code->length);
    if (analysis.code->max_stack > MAX_OPERANDS || (size_t)analysis.code->length * flow->local_words > MAX_LIVE_WORDS ||
        !find_blocks(&analysis, entry_bci) ||
        (size_t)analysis.block_count * analysis.code->handler_count > MAX_LOOP_STEPS || !link_blocks(&analysis))
        return NULL;
    analysis.pending = POOL_NEW(pool, FlowBlock *, analysis.block_count);
    order_from(&analysis, flow->block_at[0]);
    bool bounded = find_loops(&analysis);
    if (bounded && entry_bci) {
        mark_outer_loops(flow, flow->block_at[entry_bci]);
        order_from(&analysis, flow->block_at[entry_bci]);
        bounded = find_loops(&analysis);
    }
    if (!bounded || !find_liveness(&analysis))
        return NULL;
    find_frequencies(&analysis);
    return flow;
}
