/* worker/jit/ir/constants.h: constants, and the assumptions that come with them.
 * Nothing collects while a graph is built, so equal objects are one node and different nodes are different objects. */
#ifndef CORDON_WORKER_JIT_IR_CONSTANTS_H
#define CORDON_WORKER_JIT_IR_CONSTANTS_H

#include "worker/jit/ir/graph.h"

Node *constant_of(Graph *graph, Kind kind, int64_t bits);

static inline Node *constant_int(Graph *graph, int32_t value)
{
    return constant_of(graph, KIND_INT, value);
}

static inline Node *constant_long(Graph *graph, int64_t value)
{
    return constant_of(graph, KIND_LONG, value);
}

static inline Node *constant_null(Graph *graph)
{
    return constant_of(graph, KIND_REF, 0);
}

/* A float or double; `value` is exact in `kind`. */
Node *constant_floating(Graph *graph, Kind kind, double value);
double constant_as_double(const Node *constant);

/* The ids of metadata. The code then lives no longer than their classes. */
Node *constant_class(Graph *graph, Class *class);
Node *constant_method(Graph *graph, Method *method);

/* The object in a global that never changes, and that belongs to a class which the code mentions. */
Node *constant_in_global(Graph *graph, const Ref *global);
Node *constant_mirror(Graph *graph, Class *class);
/* What a variable of the constant `object` holds now, assumed to stay. */
Node *constant_in_object(Graph *graph, const Node *object, uint32_t offset, BasicType type);

/* The object of a reference constant, or null. Only for the builder. */
Ref constant_object(const Graph *graph, const Node *constant);
/* The length of a constant array, or the ClassId behind a constant mirror. */
uint32_t constant_detail(const Graph *graph, const Node *constant);
/* The id of the global from which code reads a reference constant other than null. */
uint32_t constant_global(Graph *graph, const Node *constant);

/* Whether the code may assume that the class is initialized. Saved code does not wait for a class that was initialized
 * after its method became warm. */
bool counts_as_initialized(const Graph *graph, const Class *class);

/* For saved code, and otherwise nothing: the link of the instruction, if any, and a resolved Class entry. */
void assume_linked(Graph *graph, Method *method, uint32_t bci);
void assume_resolved(Graph *graph, Class *from, uint16_t index);

void assume_loaded(Graph *graph, Class *class);
void assume_initialized(Graph *graph, Class *class);
void assume_not_overridden(Graph *graph, Method *method);
void assume_target(Graph *graph, const Node *call_site);

/* Between these two, the passes after the builder leave the heap alone, and anything may happen to it but that a class
 * is unloaded. The second returns whether the code `is_wanted` and all its assumptions still hold. */
void constants_detach(Graph *graph);
MUST_CHECK bool constants_attach(Graph *graph, bool is_wanted);

/* Moves the embedded objects and assumptions to the graph's code, which frees them even if it is never installed. */
void constants_hand_over(Graph *graph);

#endif
