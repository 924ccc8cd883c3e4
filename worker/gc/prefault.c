#include "worker/gc/prefault.h"

#include "worker/gc/candidates.h"
#include "worker/gc/goal.h"
#include "worker/gc/sizing.h"
#include "worker/memory/ledger.h"

/* Collections scatter around what is expected of them. */
#define MARGIN 1.5

enum { PAGE_WORDS = PAGE_BYTES >> WORD_SHIFT, HUGE_PAGE_WORDS = HUGE_PAGE_BYTES >> WORD_SHIFT };

static Ref fresh_start(const Space *space)
{
    return (Ref)align_up(MAX(space->top, space->dirty_end), PAGE_WORDS);
}

/* The part of `words` that is due by now, with the margin. */
static size_t paced(size_t words)
{
    return (size_t)(MARGIN * (double)words * (double)space_used(EDEN_SPACE) / (double)MAX(sizing_eden_size(), 1));
}

static size_t expected_evacuation(void)
{
    if (!candidates_exist())
        return 0;
    size_t affordable = goal_old_work(sizing_eden_size() >> WORD_SHIFT);
    return MIN(MIN(affordable, candidates_words()), sizing_evacuation_room() >> WORD_SHIFT);
}

static bool survivors_are_due(void)
{
    const Space *to = spare_survivor_space();
    return fresh_start(to) < MIN(to->top + paced(space_used(survivor_space()) >> WORD_SHIFT), to->end);
}

static bool old_space_is_due(void)
{
    const Space *old = OLD_SPACE;
    size_t promoted = (size_t)(MARGIN * (double)(sizing_expected_promotion() >> WORD_SHIFT));
    size_t wanted = promoted + paced(expected_evacuation());
    return fresh_start(old) + (size_t)old->unused < old->top + wanted && fresh_start(old) < old->limit &&
           sizing_may_map_ahead(fresh_start(old) + 1);
}

bool prefault_is_due(void)
{
    return sizing_has_pause_goal() && (survivors_are_due() || old_space_is_due());
}

static void touch_next(Space *space)
{
    Ref start = fresh_start(space);
    Ref end = (Ref)MIN(align_up(start + 1, HUGE_PAGE_WORDS), space->end);
    for (Ref word = start; word < end; word += PAGE_WORDS)
        *(volatile uint64_t *)object_address(word) = 0;
    space->dirty_end = end;
}

void prefault_step(void)
{
    spaces->is_changing = true;
    if (survivors_are_due())
        touch_next(spare_survivor_space());
    else if (old_space_is_due() && old_space_try_reach(fresh_start(OLD_SPACE) + 1))
        touch_next(OLD_SPACE);
    spaces->is_changing = false;
}
