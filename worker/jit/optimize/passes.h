/* worker/jit/optimize/passes.h: the passes over a whole graph. Each takes it clean and ordered, and leaves it so. */
#ifndef CORDON_WORKER_JIT_OPTIMIZE_PASSES_H
#define CORDON_WORKER_JIT_OPTIMIZE_PASSES_H

#include "worker/jit/ir/facts.h"

/* Turns branches that only choose between values, and are hard to predict, into selections. */
void choose_without_branches(Graph *graph);

/* Replaces objects that do not escape by their fields, and drops their locks. */
void replace_scalars(Graph *graph);

/* Folds and numbers again, with all facts relearned, and removes code that cannot be reached. With `counts_loops` it
 * also learns the ranges of loop counters, makes their bounds checks before the loop, and drops the polls of brief
 * loops. */
void simplify(Graph *graph, bool counts_loops);

/* Moves what does not change in a loop to its preheader. Needs the facts that `simplify` or the builder left. */
void hoist_invariants(Graph *graph);

/* Puts a vector loop before each counted loop that allows one. The last pass that may add a guard comes before it. */
void vectorize_loops(Graph *graph);

/* Puts a loop that runs several rounds at a time before each small counted loop that has no vector loop. */
void unroll_loops(Graph *graph);

#endif
