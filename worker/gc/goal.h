/* worker/gc/goal.h: the predictor that keeps young and mixed pauses within -XX:MaxGCPauseMillis.
 *
 * A pause is taken to last in proportion to its work: the words that it copies and the cards that it scans. Both the
 * time for a unit of work and the work that a word of eden brings are decaying averages, with their deviations. */
#ifndef CORDON_WORKER_GC_GOAL_H
#define CORDON_WORKER_GC_GOAL_H

#include "shared/base.h"

static inline size_t goal_work(size_t words, size_t cards)
{
    enum { WORDS_PER_CARD = 32 };
    return words + cards * WORDS_PER_CARD;
}

void goal_initialize(int64_t milliseconds);
/* `work` includes `old_work`, which is that of a mixed collection's old regions. */
void goal_record(int64_t nanoseconds, size_t work, size_t old_work, size_t eden_words);

/* The largest eden, in words. Before a mixed collection it leaves most of the pause to old regions. */
size_t goal_eden_words(bool is_mixed);
/* The work that a pause has left for old regions. */
size_t goal_old_work(size_t eden_words);

#endif
