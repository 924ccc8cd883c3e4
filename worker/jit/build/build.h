/* worker/jit/build/build.h: from bytecode and profile to SSA form. */
#ifndef CORDON_WORKER_JIT_BUILD_BUILD_H
#define CORDON_WORKER_JIT_BUILD_BUILD_H

#include "worker/jit/ir/graph.h"

/* Builds the graph of graph->code's method and entry, with inlining, or fails the graph. */
void graph_build(Graph *graph);

#endif
