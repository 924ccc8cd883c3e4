/* worker/gc/sweep.h: after concurrent marking, turns the dead into gaps, a step at a time.
 *
 * For CMS the gaps go to the free lists. For G1 they stay, and the same pass fills the candidates' remembered sets.
 * Dead objects of the image keep their places and lose their references. A task may take the steps. */
#ifndef CORDON_WORKER_GC_SWEEP_H
#define CORDON_WORKER_GC_SWEEP_H

#include "worker/gc/spaces.h"

/* Sweeps from the start of `spaces->unswept`, which is not empty, and returns the work done, in words. */
size_t sweep_step(void);

#endif
