/* worker/jit/leaves.h: the C functions that compiled code calls directly. None collects, throws or blocks.
 * They run without the VM lock (worker/runtime/carriers.h), so they load only once what they check. */
#ifndef CORDON_WORKER_JIT_LEAVES_H
#define CORDON_WORKER_JIT_LEAVES_H

#include "worker/jit/kernels/kernels.h"

#define LEAVES(X)                                \
    X(FLOAT_REMAINDER, kernel_float_remainder)   \
    X(DOUBLE_REMAINDER, kernel_double_remainder) \
    X(BYTES_EQUAL, kernel_bytes_equal)           \
    X(SELECT_METHOD, select_method)              \
    X(IDENTITY_HASH, object_identity_hash)       \
    X(SPIN, scheduler_spin)                      \
    X(CLONE, clone_at_hand)                      \
    X(COPY_ARRAY, copy_array)                    \
    X(COPY_BYTES, copy_bytes)                    \
    X(COPY_REFERENCES, copy_references)

/* The kernels follow, from FIRST_KERNEL. */
#define LEAF_AS_ENUM(name, function) LEAF_##name,
typedef enum { LEAVES(LEAF_AS_ENUM) FIRST_KERNEL } Leaf;
#undef LEAF_AS_ENUM

typedef struct LeafFunction {
    void (*function)(void);
    /* Of a kernel. */
    const char *owner;
    const char *name;
    const char *descriptor;
    KernelEffect effect;
} LeafFunction;

/* Ends with a row of NULLs. */
extern const LeafFunction leaf_functions[];

#endif
