/* worker/gc/mark.h: the first half of a full collection. */
#ifndef CORDON_WORKER_GC_MARK_H
#define CORDON_WORKER_GC_MARK_H

#include "worker/types.h"

/* Sets the bitmap's bit for every word of every reachable object, and `marked` in every live class group. Processes
 * references, and sets to null the weak globals of dead objects and all globals of dead groups. For `soft_lifetime`
 * see references.h. */
void mark_heap(int64_t soft_lifetime);

#endif
