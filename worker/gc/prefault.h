/* worker/gc/prefault.h: touching, while eden fills, the fresh pages that the next young collection will copy to.
 *
 * Under a hypervisor the first touch of a huge page can take milliseconds, and a pause that met several would miss its
 * goal. Here they are met one at a time, as eden's own are, and only if there is a goal. */
#ifndef CORDON_WORKER_GC_PREFAULT_H
#define CORDON_WORKER_GC_PREFAULT_H

#include <stdbool.h>

bool prefault_is_due(void);
/* Touches at most a huge page's worth. It may map more of the old space. */
void prefault_step(void);

#endif
