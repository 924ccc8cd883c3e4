/* worker/gc/pause.h: what every pause begins and ends with: its checks, its log lines and its statistics. */
#ifndef CORDON_WORKER_GC_PAUSE_H
#define CORDON_WORKER_GC_PAUSE_H

#include "worker/gc/collect.h"
#include "worker/gc/regions.h"

#include <sys/resource.h>

typedef struct {
    CollectionKind kind;
    CollectionCause cause;
    uint64_t number;
    char title[128];
    bool is_uncounted; /* It belongs to a collection that another pause counts. */
    bool skips_check;  /* Of the heap, at its end. */
    int64_t start;
    size_t used_before;
    PartUsage before[PART_COUNT];
    /* For the detailed log alone. */
    RegionCensus regions_before;
    struct rusage usage_before;
} Pause;

void pause_initialize(const VmOptions *options);
/* The next number of the log's "GC(N)". */
uint64_t pause_take_number(void);

/* Stops the program and the concurrent task, and empties the allocation buffers. */
void pause_start(Pause *pause, CollectionKind kind, CollectionCause cause, uint64_t number, const char *title);
void pause_finish(Pause *pause);
/* For the beans: CMS has freed memory outside a pause. */
void pause_note_sweep(void);

/* The size of a team for about `words` of work. */
unsigned pause_members(size_t words);
bool pause_may_use_tasks(void);
void pause_keep_to_one_core(void);

#endif
