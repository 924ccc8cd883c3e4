/* worker/gc/candidates.h: the old regions that G1's mixed collections will evacuate, and their remembered sets.
 *
 * Candidates are chosen after each marking, and only they have remembered sets: lists of the cards, outside them, that
 * refer to them. The sweep makes those lists, and each pause adds what it finds on dirty cards and in what it copies.
 * So the program's only barrier for them is the card mark. The lists share one table of a fixed size; a candidate that
 * finds it full is dropped. */
#ifndef CORDON_WORKER_GC_CANDIDATES_H
#define CORDON_WORKER_GC_CANDIDATES_H

#include "worker/gc/regions.h"

void candidates_initialize(void);
/* Drops them all. */
void candidates_clear(void);
/* After regions_count_live. */
void candidates_choose(void);
/* Whether references must be noted. Never under another collector. */
bool candidates_exist(void);
/* The size of those that are left, garbage included. */
size_t candidates_words(void);

void candidates_remember(const Ref *slot, Ref target);

/* For each reference in the image or the old space. Members of a team may call it at the same time. */
static ALWAYS_INLINE void candidates_note(const Ref *slot, Ref target)
{
    if (UNLIKELY(region_role(target) == ROLE_CANDIDATE))
        candidates_remember(slot, target);
}

/* Once the sweep has ended. Condemns the best, at least one, within `budget` units of work (see goal.h) and `room`
 * words to copy, and dirties the cards that refer to them. Returns their work, which is zero if there are none. */
size_t candidates_condemn(size_t budget, size_t room);
/* After they have been evacuated. */
void candidates_free_condemned(void);

#endif
