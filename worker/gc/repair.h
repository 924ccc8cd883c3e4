/* worker/gc/repair.h: promotion failure. */
#ifndef CORDON_WORKER_GC_REPAIR_H
#define CORDON_WORKER_GC_REPAIR_H

/* The copier leaves an object that finds no room where it is, and does not look into it. This makes every reference to
 * a husk refer to its copy, after which the marker can begin. */
void repair_after_failed_copy(void);

#endif
