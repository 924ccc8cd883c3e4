/* worker/jit/compiler.h: the SSA compiler, which serves both tiers. */
#ifndef CORDON_WORKER_JIT_COMPILER_H
#define CORDON_WORKER_JIT_COMPILER_H

#include "worker/jit/code.h"

/* Fills in `code`, an empty record, from its method's script and profile. Returns NULL, or why it could not. Time and
 * memory are bounded. Neither collects nor throws. */
const char *compile(CompiledMethod *code);

#endif
