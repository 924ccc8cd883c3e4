/* worker/gc/copy.h: the young collection, which copies what is alive in eden and one survivor space into the other,
 * or into the old space. */
#ifndef CORDON_WORKER_GC_COPY_H
#define CORDON_WORKER_GC_COPY_H

#include "worker/gc/object.h"

enum { AGE_MAX = MARK_AGE_MASK >> MARK_AGE_SHIFT };

/* In words, by the age that objects had when the collection began. */
typedef struct {
    size_t kept[AGE_MAX + 1]; /* These stayed young. */
    size_t promoted[AGE_MAX + 1];
} AgeTable;

/* Promotes objects that have reached `tenuring_age`, which is at most AGE_MAX, and those that find no room. The ledger
 * must be able to pay for promoting all of them. */
void copy_young(unsigned tenuring_age, AgeTable *ages);

#endif
