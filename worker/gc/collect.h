/* worker/gc/collect.h: young and full collections from start to finish, and the statistics of all pauses. */
#ifndef CORDON_WORKER_GC_COLLECT_H
#define CORDON_WORKER_GC_COLLECT_H

#include "worker/gc/design.h"
#include "worker/gc/heap.h"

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
    PartUsage peak[PART_COUNT]; /* As of the last pause or collect_usage. */
    uint64_t allocated_bytes;   /* But for those in eden now. */
    uint64_t unloaded_classes;
    bool verbose;
    bool is_detailed;
} CollectionStatistics;

const Design *collect_design(void);

/* A young collection, which may be a mixed one or begin a concurrent cycle. If it returns false, a full collection is
 * due instead or promotion has failed, and collect_full must follow at once. */
MUST_CHECK bool collect_young(CollectionCause cause);
/* `wanted` is the size of the allocation that is waiting, if any. */
void collect_full(CollectionCause cause, size_t wanted, bool clear_soft_references);
/* Whether a young collection should run now, to begin a cycle or finish one, before `size` more bytes become old. */
bool collect_cycle_is_due(size_t size);
/* Whether one could begin now. */
bool collect_can_begin_cycle(void);

/* After marking: frees the classes and the code that it did not reach. */
void collect_unload(void);

/* The caller may reset `peak` and set `verbose`. */
CollectionStatistics *collect_statistics(void);
/* As it is now. Raises the peak. */
PartUsage collect_usage(MemoryPart part);
/* As in HotSpot's log and notifications. */
const char *collect_cause_name(CollectionCause cause, CollectionKind kind);
/* Not counting array classes. */
uint64_t collect_count_classes(const ClassGroup *group);

/* By core: the words that its carrier has been given for objects, with those still in its buffer. */
extern int64_t collect_words_given[];

static inline void collect_replace_buffer(unsigned core, AllocationBuffer *buffer, AllocationBuffer fresh)
{
    collect_words_given[core] += (int64_t)(fresh.end - fresh.top) - (int64_t)(buffer->end - buffer->top);
    *buffer = fresh;
}

#endif
