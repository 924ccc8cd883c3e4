/* worker/gc/collect.h: one collection from start to finish, with its checks, its log line and its statistics. */
#ifndef CORDON_WORKER_GC_COLLECT_H
#define CORDON_WORKER_GC_COLLECT_H

#include "shared/options.h"
#include "worker/gc/heap.h"

typedef enum { COLLECTION_YOUNG, COLLECTION_FULL, COLLECTION_KIND_COUNT } CollectionKind;
typedef enum { PART_EDEN, PART_SURVIVOR, PART_OLD, PART_METADATA, PART_CODE, PART_COUNT } MemoryPart;

typedef struct {
    size_t used;
    size_t committed;
    size_t max; /* Zero if it has no bound of its own. */
} PartUsage;

/* Times are those of clock_now. */
typedef struct {
    uint64_t count;
    int64_t total_time;
    int64_t last_start;
    int64_t last_end;
    CollectionCause last_cause;
    PartUsage before[PART_COUNT];
    PartUsage after[PART_COUNT];
} CollectionRecord;

typedef struct {
    int64_t start_time;
    CollectionRecord kinds[COLLECTION_KIND_COUNT];
    PartUsage peak[PART_COUNT]; /* As of the last collection or collect_usage. */
    uint64_t freed_bytes;
    uint64_t unloaded_classes;
    bool verbose;
} CollectionStatistics;

void collect_initialize(const VmOptions *options);

/* Each leaves the running thread's allocation buffer, the only one, empty. A young collection needs
 * sizing_promotion_is_safe. `wanted` is the size of the allocation that is waiting, if any. */
void collect_young(CollectionCause cause);
void collect_full(CollectionCause cause, size_t wanted, bool clear_soft_references);

/* The caller may reset `peak` and set `verbose`. */
CollectionStatistics *collect_statistics(void);
const char *collect_cause_name(CollectionCause cause);
PartUsage collect_usage(MemoryPart part);
/* Not counting array classes. */
uint64_t collect_count_classes(const ClassGroup *group);

#endif
