/* worker/gc/mark.h: finding what is alive, in a pause or beside the program.
 *
 * Marking sets the bitmap's bit for every word of every reachable object, and `marked` in every live class group. It
 * ends by processing references, and by setting to null the weak globals of dead objects and all globals of dead
 * groups. For `soft_lifetime` see references.h. */
#ifndef CORDON_WORKER_GC_MARK_H
#define CORDON_WORKER_GC_MARK_H

#include "worker/gc/spaces.h"

/* The first half of a full collection. */
void mark_heap(unsigned members, int64_t soft_lifetime);

/* ---- For a concurrent cycle, which marks no young object and takes them all to be alive. Work is in words. ---- */

/* In pauses. The second looks at the roots again, and at the globals too unless a barrier has watched them. */
void mark_begin(int64_t soft_lifetime);
void mark_roots_again(bool with_globals);
void mark_finish(void);
void mark_abandon(void);

/* A task may call these. */
void mark_reach(Ref object);
size_t mark_from_young(Ref object);
/* Looks again at the marked objects that overlap `card`. */
size_t mark_card_again(Extent card);
/* Traces about `budget` words. Returns zero if there is nothing to trace. */
size_t mark_some(size_t budget);

/* Class groups wait for the core that runs the VM. Takes one, or returns false. */
bool mark_next_group(void);
bool mark_has_groups(void);

#endif
