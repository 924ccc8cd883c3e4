/* worker/gc/seal.h: the collector's part in making an image. The heap cannot be used afterwards. */
#ifndef CORDON_WORKER_GC_SEAL_H
#define CORDON_WORKER_GC_SEAL_H

#include "worker/gc/heap.h"

/* Follows a full collection. Makes every object one of the image, and every class permanent, since a dead object of the
 * image keeps its place and so needs its class. */
void heap_seal(void);

/* The memory of the objects, and of the table that goes with them. */
void heap_visit_sealed_objects(RangeVisitor visit, void *context);
void heap_visit_sealed_table(RangeVisitor visit, void *context);

#endif
