/* worker/gc/copy.h: the young collection, which copies what is alive in eden and one survivor space into the other,
 * or into the old space. A mixed collection also empties the old regions that are condemned. */
#ifndef CORDON_WORKER_GC_COPY_H
#define CORDON_WORKER_GC_COPY_H

#include "worker/gc/object.h"

enum { AGE_MAX = MARK_AGE_MASK >> MARK_AGE_SHIFT };

/* Each member of a team takes up to so many words at a time, and may leave them unused. */
enum { COPY_MOST_BUFFER_WORDS = 4096 };

/* In words, by the age that objects had when the collection began. */
typedef struct {
    size_t kept[AGE_MAX + 1]; /* These stayed young. */
    size_t promoted[AGE_MAX + 1];
} AgeTable;

typedef struct {
    unsigned members;      /* Of the team. Several can promote only into what is mapped already. */
    unsigned tenuring_age; /* At most AGE_MAX. Objects that find no room are promoted younger. */
    bool is_mixed;
} CopyOrder;

typedef struct {
    AgeTable ages;
    size_t words; /* Copied, from anywhere. */
    size_t cards; /* Scanned. */
    /* The old space ran out. Every reference is right, but objects lie in all the spaces with husks between them, and
     * only a full collection may follow. */
    bool has_failed;
} CopyResult;

void copy_young(CopyOrder order, CopyResult *result);

#endif
