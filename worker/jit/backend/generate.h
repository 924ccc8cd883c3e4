/* worker/jit/backend/generate.h: from SSA form to machine code. */
#ifndef CORDON_WORKER_JIT_BACKEND_GENERATE_H
#define CORDON_WORKER_JIT_BACKEND_GENERATE_H

#include "worker/jit/ir/graph.h"

/* Gives graph->code its instructions, frame and sites, or fails the graph, which is clean and ordered. */
void graph_generate(Graph *graph);

#endif
