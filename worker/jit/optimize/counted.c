#include "worker/jit/optimize/counted.h"

#include "worker/interp/script.h"

/* Checks before a loop cost about as much as this many rounds of the checks in it. */
#define WORTHWHILE_TRIPS 4.0F

enum { MAX_INDEX_DEPTH = 4, MAX_SCALE = 1 << 20 };

Block *loop_common_latch(const Loop *loop)
{
    Block *latch = loop->header->predecessors[1];
    for (uint32_t i = 2; i < loop->header->predecessor_count; i++)
        latch = block_common_dominator(latch, loop->header->predecessors[i]);
    return latch;
}

static bool may_guard_early(const Loop *loop, TrapReason reason)
{
    const Block *header = loop->header;
    const FrameState *state = header->entry->state;
    uint8_t notes = state->method->script->code[state->bci].notes;
    if (reason == TRAP_HOISTED)
        return !(notes & NOTE_NO_HOISTING);
    return !(notes & NOTE_NO_RANGES) && header->frequency >= WORTHWHILE_TRIPS * header->predecessors[0]->frequency;
}

static void add_early_guard(Graph *graph, const Loop *loop, Test test, TrapReason reason)
{
    Node *guard = add_guard(graph, test, reason, loop->header->entry->state);
    if (guard)
        guard->snapshots = loop->header->entry->snapshots;
}

bool require_early(Graph *graph, const Loop *loop, Test test, TrapReason reason)
{
    Truth truth = test_decide(graph, &test);
    if (truth != SOMETIMES || !may_guard_early(loop, reason))
        return truth == ALWAYS;
    add_early_guard(graph, loop, test, reason);
    return true;
}

/* The invariant that every backward edge adds to the phi, or NULL. */
static Node *stride_of(const Loop *loop, const Node *phi)
{
    if (phi->operation != IR_PHI || phi->block != loop->header || kind_is_floating(phi->kind))
        return NULL;
    Node *stride = NULL;
    for (uint32_t i = 1; i < phi->input_count; i++) {
        const Node *next = node_resolved(phi->inputs[i]);
        if (next->operation != IR_ADD || (next->inputs[0] != phi && next->inputs[1] != phi))
            return NULL;
        Node *added = node_resolved(next->inputs[next->inputs[0] == phi]);
        if (!is_invariant(loop, added) || (stride && added != stride))
            return NULL;
        stride = added;
    }
    return stride;
}

static bool is_rising(const CountedLoop *counted)
{
    return counted->condition & IF_LESS;
}

static bool match_counter(CountedLoop *counted, Node *node, Test test)
{
    const Loop *loop = counted->loop;
    test = (Test){test.condition, node_resolved(test.left), node_resolved(test.right)};
    if (is_invariant(loop, test.left))
        test = (Test){condition_mirrored(test.condition), test.right, test.left};
    unsigned sides = test.condition & IF_NOT_EQUAL;
    if (!is_invariant(loop, test.right) || test.condition & IF_UNSIGNED || (sides != IF_LESS && sides != IF_GREATER))
        return false;
    Node *counter = test.left;
    bool tests_next = counter->operation == IR_ADD;
    if (tests_next)
        counter = test.left->inputs[is_invariant(loop, node_resolved(test.left->inputs[0]))];
    Node *stride = stride_of(loop, counter);
    if (!stride || (tests_next && node_resolved(test.left->inputs[test.left->inputs[0] == counter]) != stride))
        return false;
    if (node_is_constant(stride) && (stride->value > 0) != (sides == IF_LESS))
        return false;
    *counted = (CountedLoop){.loop = counted->loop,
                             .counter = counter,
                             .test = node,
                             .first = node_resolved(counter->inputs[0]),
                             .stride = stride,
                             .limit = test.right,
                             .condition = test.condition,
                             .tests_next = tests_next};
    return true;
}

/* Looks at each test that a round must pass, the earliest last. */
CountedLoop counted_loop_find(Loop *loop)
{
    CountedLoop counted = {.loop = loop};
    for (const Block *block = loop_common_latch(loop);; block = block->dominator) {
        for (Node *node = block->last; node; node = node->previous) {
            if (node->operation == IR_GUARD && node->reason == TRAP_UNREACHED)
                match_counter(&counted, node, test_of(node));
        }
        if (block == loop->header)
            return counted;
        Node *branch = block->predecessors[0]->last;
        if (block->predecessor_count == 1 && branch->operation == IR_BRANCH)
            match_counter(&counted, branch,
                          branch->block->successors[0] == block ? test_of(branch) : test_negated(test_of(branch)));
    }
}

static void move_to_preheader(Graph *graph, const Loop *loop)
{
    Block *preheader = loop->header->predecessors[0];
    graph_move_to(graph, preheader, preheader->last);
}

static Node *widened(Graph *graph, Node *value)
{
    return value->kind == KIND_LONG ? value : add_unary(graph, IR_CONVERT, KIND_LONG, value);
}

/* The last value that passes the test, as a long. */
static Node *last_passing(Graph *graph, const CountedLoop *counted)
{
    int64_t step = counted->condition & IF_EQUAL ? 0 : is_rising(counted) ? -1 : 1;
    return add_with_constant(graph, IR_ADD, widened(graph, counted->limit), step);
}

static bool require(Graph *graph, const Loop *loop, Test test)
{
    return require_early(graph, loop, test, TRAP_RANGE);
}

static bool require_no_overflow_after(Graph *graph, const CountedLoop *counted, Node *value)
{
    Node *next = add_binary(graph, IR_ADD, value, widened(graph, counted->stride));
    return require(graph, counted->loop,
                   is_rising(counted) ? (Test){IF_AT_MOST, next, constant_long(graph, INT32_MAX)}
                                      : (Test){IF_AT_LEAST, next, constant_long(graph, INT32_MIN)});
}

static bool is_bounds_check(const Node *node)
{
    return node->operation == IR_GUARD && node->condition == IF_BELOW && node->reason == TRAP_EXCEPTION;
}

static bool has_bounds_check(const Loop *loop)
{
    FOR_EACH_BLOCK_IN(block, loop) {
        for (const Node *node = block->first; node; node = node->next) {
            if (is_bounds_check(node))
                return true;
        }
    }
    return false;
}

static bool require_int_range(Graph *graph, const Loop *loop, Node *value)
{
    return require(graph, loop, (Test){IF_AT_LEAST, value, constant_long(graph, INT32_MIN)}) &&
           require(graph, loop, (Test){IF_AT_MOST, value, constant_long(graph, INT32_MAX)});
}

/* A long counter that indexes something is taken to need no more room than an int, so that the same sums serve. */
static bool require_int_counter(Graph *graph, const CountedLoop *counted)
{
    const Loop *loop = counted->loop;
    return counted->counter->kind == KIND_INT ||
           (has_bounds_check(loop) && require_int_range(graph, loop, counted->limit) &&
            require_int_range(graph, loop, counted->first) && require_int_range(graph, loop, counted->stride));
}

CountedLoop counted_loop_enter(Graph *graph, Loop *loop)
{
    CountedLoop counted = counted_loop_find(loop);
    if (!counted.counter)
        return counted;
    bool rises = is_rising(&counted);
    Kind kind = counted.counter->kind;
    move_to_preheader(graph, loop);
    bool safe =
        require_int_counter(graph, &counted) &&
        require(graph, loop, (Test){rises ? IF_GREATER : IF_LESS, counted.stride, constant_of(graph, kind, 0)}) &&
        require_no_overflow_after(graph, &counted, last_passing(graph, &counted)) &&
        (!counted.tests_next || require_no_overflow_after(graph, &counted, widened(graph, counted.first)));
    Range first = known_range(graph, counted.first);
    graph_move_to(graph, loop->header, NULL);
    if (!safe)
        return (CountedLoop){.loop = loop};
    Condition onward = rises ? IF_AT_LEAST : IF_AT_MOST;
    facts_learn(graph, (Test){onward, counted.counter, counted.first});
    facts_learn(graph, (Test){onward, counted.counter, constant_of(graph, kind, rises ? first.low : first.high)});
    return counted;
}

static bool is_small_scale(int64_t scale)
{
    return scale > -MAX_SCALE && scale < MAX_SCALE;
}

static bool scale_of(const CountedLoop *counted, const Node *index, int depth, int64_t *scale)
{
    *scale = index == counted->counter;
    if (*scale || is_invariant(counted->loop, index))
        return true;
    /* Widening would hide that its operand has wrapped, which the counter never does. */
    if (depth && index->operation == IR_CONVERT && !kind_is_floating(index->inputs[0]->kind))
        return (index->kind == KIND_INT || index->inputs[0] == counted->counter) &&
               scale_of(counted, index->inputs[0], depth - 1, scale);
    int64_t left;
    int64_t right;
    if (!depth || index->input_count != 2 || index->operation < IR_ADD ||
        !scale_of(counted, index->inputs[0], depth - 1, &left) ||
        !scale_of(counted, index->inputs[1], depth - 1, &right))
        return false;
    const Node *factor = index->inputs[1];
    if (index->operation == IR_ADD || index->operation == IR_SUBTRACT)
        *scale = index->operation == IR_ADD ? left + right : left - right;
    else if (index->operation == IR_MULTIPLY && node_is_constant(factor) && is_small_scale(factor->value))
        *scale = left * factor->value;
    else if (index->operation == IR_SHIFT_LEFT && node_is_constant(factor) && (uint64_t)factor->value < 32)
        *scale = left * ((int64_t)1 << factor->value);
    else
        return false;
    return is_small_scale(*scale);
}

bool counted_scale_of(const CountedLoop *counted, const Node *index, int64_t *scale)
{
    return scale_of(counted, index, MAX_INDEX_DEPTH, scale);
}

Node *counted_first_value(Graph *graph, const CountedLoop *counted, Node *index)
{
    if (index == counted->counter || is_invariant(counted->loop, index))
        return index == counted->counter ? counted->first : index;
    Node *left = counted_first_value(graph, counted, index->inputs[0]);
    if (index->operation == IR_CONVERT)
        return add_unary(graph, IR_CONVERT, index->kind, left);
    return add_binary(graph, index->operation, left, counted_first_value(graph, counted, index->inputs[1]));
}

/* How far the counter moves from its first value to its last, as a long. Of the wrong sign if the loop makes no round.
 */
static Node *distance_covered(Graph *graph, const CountedLoop *counted)
{
    Node *distance = add_binary(graph, IR_SUBTRACT, last_passing(graph, counted), widened(graph, counted->first));
    if (node_is_constant(counted->stride))
        distance = add_binary(graph, IR_SUBTRACT, distance,
                              add_with_constant(graph, IR_REMAINDER, distance, counted->stride->value));
    return counted->tests_next ? add_with_constant(graph, is_rising(counted) ? IR_MAXIMUM : IR_MINIMUM, distance, 0)
                               : distance;
}

bool counted_loop_covers(Graph *graph, const CountedLoop *counted, Node *guard)
{
    const Loop *loop = counted->loop;
    Node *index = guard->inputs[0];
    Node *length = guard->inputs[1];
    int64_t scale;
    if (!counted->counter || !is_bounds_check(guard) || !may_guard_early(loop, TRAP_RANGE) ||
        !is_invariant(loop, length) || !counted_scale_of(counted, index, &scale) || !scale)
        return false;
    /* A check on one side of a branch often relies on that branch to stay in bounds. */
    bool every_round = block_dominates(guard->block, loop_common_latch(loop));
    if (!every_round && (index != counted->counter || guard->block->frequency < loop->header->frequency / 4))
        return false;
    Test runs = {counted->condition, counted->counter, counted->limit};
    if (!counted->tests_next && test_decide(graph, &runs) != ALWAYS)
        return false;

    move_to_preheader(graph, loop);
    Node *first = widened(graph, counted_first_value(graph, counted, index));
    Node *last = add_binary(graph, IR_ADD, first,
                            add_with_constant(graph, IR_MULTIPLY, distance_covered(graph, counted), scale));
    bool rises = (scale > 0) == is_rising(counted);
    Node *room = add_binary(graph, IR_SUBTRACT, add_with_constant(graph, IR_ADD, widened(graph, length), -1),
                            rises ? last : first);
    /* Negative if the lowest index is, or the highest leaves no room. */
    Node *lowest = rises ? first : last;
    Node *margin = known_range(graph, lowest).low >= 0 ? room : add_binary(graph, IR_OR, room, lowest);
    /* A long index has no spare bits, so its highest may have wrapped. */
    if (index->kind == KIND_LONG)
        margin = add_binary(graph, IR_OR, margin, rises ? last : first);
    Node *zero = constant_long(graph, 0);
    if (!counted->tests_next)
        margin = add_select(graph, (Test){counted->condition, counted->first, counted->limit}, margin, zero);
    add_early_guard(graph, loop, (Test){IF_AT_LEAST, margin, zero}, TRAP_RANGE);
    graph_move_to(graph, guard->block, guard);
    return true;
}

bool counted_loop_is_brief(const Graph *graph, const CountedLoop *counted)
{
    enum { FEW_ROUNDS = 1 << 16 };
    const Loop *loop = counted->loop;
    if (!counted->counter || loop->has_inner)
        return false;
    Range first = known_range(graph, counted->first);
    Range limit = known_range(graph, counted->limit);
    if ((is_rising(counted) ? (__int128)limit.high - first.low : (__int128)first.high - limit.low) <= FEW_ROUNDS)
        return true;
    for (const Block *block = loop_common_latch(loop); loop_contains(loop, block); block = block->dominator) {
        for (const Node *node = block->first; node; node = node->next) {
            int64_t scale;
            if ((node->operation == IR_LOAD_ELEMENT || node->operation == IR_STORE_ELEMENT) &&
                counted_scale_of(counted, node->inputs[1], &scale) && scale)
                return true;
        }
    }
    return false;
}
