/* worker/gc/pause_log.h: the lines that the log has for every collector's heap, and around each of its pauses. */
#ifndef CORDON_WORKER_GC_PAUSE_LOG_H
#define CORDON_WORKER_GC_PAUSE_LOG_H

#include "worker/gc/pause.h"

/* At the start of a run. */
void pause_log_heap(void);

/* Also fills in what the pause keeps for the detailed log. */
void pause_log_start(Pause *pause);
/* `after` has PART_COUNT entries, and `length` is in nanoseconds. */
void pause_log_finish(const Pause *pause, const PartUsage *after, int64_t length);

#endif
