/* worker/jit/build/intrinsics.h: methods of the class library that the builder turns into nodes itself. */
#ifndef CORDON_WORKER_JIT_BUILD_INTRINSICS_H
#define CORDON_WORKER_JIT_BUILD_INTRINSICS_H

#include "worker/jit/build/builder.h"

typedef struct Intrinsic Intrinsic;

/* Pushes the result, if there is one, and may also leave paths on call->done; or returns false, having added nothing
 * but guards that the method itself would make. */
typedef bool (*IntrinsicBuilder)(Builder *builder, const Call *call, const Intrinsic *intrinsic);

struct Intrinsic {
    const char *owner;
    const char *name;       /* May end in '*'. */
    const char *descriptor; /* Its start. */
    IntrinsicBuilder build;
    int detail;
};

/* Each ends with a row of NULLs. */
extern const Intrinsic number_intrinsics[];
extern const Intrinsic object_intrinsics[];
extern const Intrinsic array_intrinsics[];
extern const Intrinsic unsafe_intrinsics[];

/* Whether a guess has failed at the current call, so that it should make none. */
static inline bool was_misjudged(const Builder *builder)
{
    return current_cell(builder)->notes & NOTE_MISJUDGED;
}

/* Unchecked accesses at a long offset from an object, or from zero if that is null. */
Node *raw_load(Builder *builder, Node *base, Node *offset, BasicType type);
void raw_store(Builder *builder, Node *base, Node *offset, BasicType type, Node *value);

/* Inserts a CALL_LEAF node, and forgets what it may write. */
Node *add_leaf_call(Builder *builder, Node *call, uint32_t leaf, bool writes);
/* The id of the class that a java.lang.Class, which is not null, stands for. */
Node *class_of_mirror(Builder *builder, Node *mirror);

#endif
