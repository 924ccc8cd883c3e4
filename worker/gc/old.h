/* worker/gc/old.h: allocation in the old space, for every collector.
 *
 * Words come from one current extent. When that runs out, CMS takes the next from its free lists and G1 a free region;
 * failing that, and for the other collectors, the space grows at its top. What is handed out during a concurrent cycle
 * is marked at once. Nothing here collects, and no concurrent work may be running. */
#ifndef CORDON_WORKER_GC_OLD_H
#define CORDON_WORKER_GC_OLD_H

#include "worker/gc/spaces.h"

/* At the start and after a compaction: nothing below the top is free. */
void old_reset(void);

/* Returns zeroed words for an object that starts out old, or null. */
Ref old_take_object(size_t words);

/* For a pause, one core at a time. Returns from `least` to `most` words, or an empty extent. It maps more memory only
 * if it `may_map`. Under CMS the extent is a gap, since cards are being scanned around it. */
Extent old_take(size_t least, size_t most, bool may_map);
/* Takes back the end of such an extent. */
void old_give_back(Extent rest);
/* After the last of those: makes the space fit to be walked. */
void old_settle(void);

/* Marking has ended. Gives up the words that the sweep will find again. */
void old_begin_sweep(void);
/* After a sweep or a mixed collection: lowers the top, and lets the kernel have the pages of free words but `kept`. */
void old_trim(size_t kept);

#endif
