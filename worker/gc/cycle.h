/* worker/gc/cycle.h: the concurrent cycle of CMS and G1: marking, a remark pause, a sweep, and clearing the bitmap.
 *
 * The work comes in short steps. A task takes them on an idle core. Without one, or when that falls behind, whoever
 * allocates takes them, at a pace that ends the cycle before the old space fills. Phases change only on the core that
 * runs the VM, which also does all the logging. */
#ifndef CORDON_WORKER_GC_CYCLE_H
#define CORDON_WORKER_GC_CYCLE_H

#include "worker/gc/spaces.h"

void cycle_initialize(void);

static inline bool cycle_is_running(void)
{
    return spaces->cycle_is_running;
}

/* Stops the task until the next cycle_pace. Before anything that allocates in the old space or walks the heap. */
void cycle_halt(void);

/* In a pause that has just emptied eden. */
void cycle_begin(void);
/* In that pause's wake: announces the cycle under `number`. */
void cycle_announce(uint64_t number);
/* In a pause, before young objects move. */
void cycle_finish_roots(void);
/* In a pause, before a full collection. */
void cycle_abandon(void);

/* These may collect. `words` are about to be allocated. */
void cycle_pace(size_t words);
/* Does one part in `parts` of a cycle's work. */
void cycle_hurry(size_t parts);
/* If marking is over, does the rest, and so frees what the cycle will. */
void cycle_finish_sweep(void);

#endif
