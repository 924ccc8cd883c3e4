/* worker/gc/collect.h: one collection from start to finish, with its checks, its log line and its statistics. */
#ifndef CORDON_WORKER_GC_COLLECT_H
#define CORDON_WORKER_GC_COLLECT_H

#include "shared/options.h"
#include "worker/gc/heap.h"

typedef enum { COLLECTION_YOUNG, COLLECTION_FULL, COLLECTION_KIND_COUNT } CollectionKind;
typedef enum { HEAP_PART_EDEN, HEAP_PART_SURVIVOR, HEAP_PART_OLD, HEAP_PART_COUNT } HeapPart;

typedef struct {
    size_t used;
    size_t committed;
    size_t max;
} PartUsage;

/* Times are those of clock_now. */
typedef struct {
    int64_t start_time;
    struct {
        uint64_t count;
        int64_t total_time;
        int64_t last_start;
        int64_t last_end;
    } kinds[COLLECTION_KIND_COUNT];
    PartUsage peak[HEAP_PART_COUNT]; /* As of the last collection or collect_usage. */
    PartUsage after_collection[HEAP_PART_COUNT];
    uint64_t freed_bytes;
    bool verbose;
} CollectionStatistics;

void collect_initialize(const VmOptions *options);

/* Each leaves every thread's allocation buffer empty. A young collection needs sizing_promotion_is_safe. `wanted` is
 * the size of the allocation that is waiting, if any. */
void collect_young(CollectionCause cause);
void collect_full(CollectionCause cause, size_t wanted, bool clear_soft_references);

/* The caller may reset `peak` and set `verbose`. */
CollectionStatistics *collect_statistics(void);
PartUsage collect_usage(HeapPart part);

#endif
