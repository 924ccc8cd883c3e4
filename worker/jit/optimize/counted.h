/* worker/jit/optimize/counted.h: loops with a counter that runs towards a fixed limit. For `simplify`. */
#ifndef CORDON_WORKER_JIT_OPTIMIZE_COUNTED_H
#define CORDON_WORKER_JIT_OPTIMIZE_COUNTED_H

#include "worker/jit/ir/facts.h"

typedef struct {
    Loop *loop;
    Node *counter; /* An int or long phi of the header; NULL if the loop has none. */
    Node *test;    /* A branch or guard that every round passes. */
    Node *first;
    Node *stride;
    Node *limit;
    Condition condition; /* Of the counter to the limit, for the loop to go on. */
    bool tests_next;     /* The test is of the counter plus the stride. */
} CountedLoop;

/* The block that every round of the loop passes last. */
Block *loop_common_latch(const Loop *loop);

static inline bool is_invariant(const Loop *loop, const Node *value)
{
    return !loop_contains(loop, value->block);
}

/* With the cursor at the end of the preheader: makes sure of the test, if need be by a guard that restarts the loop in
 * the interpreter. False if such a guard has failed before or is not worth its cost. */
bool require_early(Graph *graph, const Loop *loop, Test test, TrapReason reason);

CountedLoop counted_loop_find(Loop *loop);
/* How often the counter goes into an index that is otherwise invariant, modulo the index's width. False if it is not
 * so simple. */
bool counted_scale_of(const CountedLoop *counted, const Node *index, int64_t *scale);
/* Adds nodes for what such an index is in the first round. */
Node *counted_first_value(Graph *graph, const CountedLoop *counted, Node *index);

/* With the cursor at the start of the header: finds the counter, makes sure that it stays within the range of an int,
 * and learns its range. */
CountedLoop counted_loop_enter(Graph *graph, Loop *loop);

/* Whether the loop is over too soon for other threads to need its poll: it makes few rounds, or walks an array. */
bool counted_loop_is_brief(const Graph *graph, const CountedLoop *counted);

/* With the cursor at a bounds check in the loop: checks its whole range before the loop instead, if it can. */
bool counted_loop_covers(Graph *graph, const CountedLoop *counted, Node *guard);

#endif
