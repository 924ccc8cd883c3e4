/* worker/gc/compact.h: the second half of a full collection. */
#ifndef CORDON_WORKER_GC_COMPACT_H
#define CORDON_WORKER_GC_COMPACT_H

/* Slides the objects that mark_heap found to the start of the old space, in address order, and updates every reference.
 * Leaves the young spaces empty and the cards and the bitmap clear. */
void compact_heap(unsigned members);

#endif
