/* worker/jit/leaves.h: the C functions that compiled code calls directly. None collects, throws or blocks. */
#ifndef CORDON_WORKER_JIT_LEAVES_H
#define CORDON_WORKER_JIT_LEAVES_H

#include "worker/types.h"

#define LEAVES(X)             \
    X(FLOAT_REMAINDER, fmodf) \
    X(DOUBLE_REMAINDER, fmod)

#define LEAF_AS_ENUM(name, function) LEAF_##name,
typedef enum { LEAVES(LEAF_AS_ENUM) LEAF_COUNT } Leaf;
#undef LEAF_AS_ENUM

extern void (*const leaf_functions[LEAF_COUNT])(void);

#endif
