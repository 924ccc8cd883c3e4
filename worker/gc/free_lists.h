/* worker/gc/free_lists.h: the gaps that CMS reuses, by size. They count in the old space's `unused`. */
#ifndef CORDON_WORKER_GC_FREE_LISTS_H
#define CORDON_WORKER_GC_FREE_LISTS_H

#include "worker/gc/spaces.h"

/* No gap in the lists is longer. It bounds the work of cutting one. */
enum { FREE_LISTS_MOST_WORDS = 16 * MIB >> WORD_SHIFT };

void free_lists_clear(void);
/* `gap` is one already. If it is too short to be worth a place, it waits for its neighbours to die. */
void free_lists_add(Extent gap);
/* Removes one of the shortest gaps that have `least` words, or returns an empty extent. */
Extent free_lists_take(size_t least);
/* See old_trim. */
void free_lists_trim(size_t kept);

#endif
