/* worker/jit/compiler.h: the SSA compiler, which serves both tiers. */
#ifndef CORDON_WORKER_JIT_COMPILER_H
#define CORDON_WORKER_JIT_COMPILER_H

#include "worker/jit/ir/graph.h"

/* Fills in `code`, an empty record, from its method's script and profile. Returns NULL, or why it could not. Time and
 * memory are bounded. Neither collects nor throws. */
const char *compile(CompiledMethod *code);

/* The same in three steps, of which the second can be a task; see background.h. */
void compile_build(Graph *graph, CompiledMethod *code);
void compile_optimize(Graph *graph);
const char *compile_close(Graph *graph);

#endif
