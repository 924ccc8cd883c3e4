/* worker/jit/ir/facts.h: what is known about values at the graph's cursor, from their operations and from the tests
 * that control has passed. A fact holds from where it was learned in every block which that one dominates, so a pass
 * that uses facts must ask at the end of a block, or relearn them in order. */
#ifndef CORDON_WORKER_JIT_IR_FACTS_H
#define CORDON_WORKER_JIT_IR_FACTS_H

#include "worker/jit/ir/values.h"

typedef struct {
    Condition condition;
    Node *left;
    Node *right;
} Test;

typedef struct Fact {
    struct Fact *next;
    Block *block;
    Class *class; /* If not NULL: the value is null or an instance. Otherwise it stands in `condition` to `other`. */
    Node *other;
    Condition condition;
    bool exact;
} Fact;

typedef enum { NEVER, ALWAYS, SOMETIMES } Truth;

typedef struct {
    int64_t low;
    int64_t high;
} Range;

static inline Test test_negated(Test test)
{
    return (Test){condition_negated(test.condition, test.left->kind), test.left, test.right};
}

static inline Test test_of(const Node *node)
{
    return (Test){node->condition, node->inputs[0], node->inputs[1]};
}

static inline void node_set_test(Node *node, Test test)
{
    node->condition = test.condition;
    node->inputs[0] = test.left;
    node->inputs[1] = test.right;
}

static inline Test test_non_null(Graph *graph, Node *reference)
{
    return (Test){IF_NOT_EQUAL, reference, constant_null(graph)};
}

/* Whether the class with id `class` is a subtype of `super`. Adds the nodes that the test needs. */
Test test_subtype(Graph *graph, Node *class, Class *super);

/* Simplifies the test, and says whether it holds. */
Truth test_decide(Graph *graph, Test *test);

/* Drops all facts and value numbers, before a pass that adds nodes in the middle of blocks. */
void facts_forget(Graph *graph);
void facts_learn(Graph *graph, Test test);
void facts_learn_class(Graph *graph, Node *reference, Class *class, bool exact);

/* Of an int or long. */
Range known_range(const Graph *graph, const Node *node);
bool known_non_null(const Graph *graph, const Node *reference);
/* Whether two references differ by where they come from. */
bool known_different(const Node *first, const Node *second);
/* The class of a reference if it is not null, or NULL. */
Class *known_exact_class(const Graph *graph, const Node *reference);
/* The most specific class other than an interface of which it is an instance if it is not null, or NULL. */
Class *known_class(const Graph *graph, const Node *reference);
/* The same of its elements, if it is known to be an array of references. */
Class *known_element_class(const Graph *graph, const Node *reference);
/* Whether it is an instance of `class` if it is not null. */
Truth known_instance(const Graph *graph, const Node *reference, Class *class);

/* Whether every instance of `class` has exactly that class. */
bool class_is_exact(const Class *class);

/* Adds a guard unless the test is known to hold, and learns it. Returns the guard or NULL. */
Node *add_guard(Graph *graph, Test test, TrapReason reason, FrameState *state);
Node *add_select(Graph *graph, Test test, Node *if_true, Node *if_false);

#endif
