#include "worker/gc/old.h"

#include "worker/gc/free_lists.h"
#include "worker/gc/regions.h"

#include <string.h>

void old_reset(void)
{
    spaces->current = (Extent){0};
    OLD_SPACE->unused = 0;
    if (has_free_lists())
        free_lists_clear();
    if (has_regions())
        regions_reset();
}

void old_settle(void)
{
    gap_make(spaces->current);
}

static void retire_current(void)
{
    old_settle();
    OLD_SPACE->unused -= extent_words(spaces->current);
    if (has_free_lists())
        free_lists_add(spaces->current);
    spaces->current = (Extent){0};
}

static bool refill(size_t least, bool may_map)
{
    if (extent_words(spaces->current) >= least)
        return true;
    retire_current();
    spaces->current = has_regions() ? regions_take(least, may_map) : free_lists_take(least);
    OLD_SPACE->unused += extent_words(spaces->current);
    return extent_words(spaces->current) != 0;
}

static Extent take_from_current(size_t most)
{
    Extent *current = &spaces->current;
    Extent taken = {current->start, current->start + (Ref)MIN(most, extent_words(*current))};
    current->start = taken.end;
    OLD_SPACE->unused -= extent_words(taken);
    gap_write_header(*current);
    return taken;
}

static Extent take_from_top(size_t least, size_t most, bool may_map)
{
    Space *old = OLD_SPACE;
    if (least > old->end - old->top && !(may_map && old_space_try_reach(old->top + least)))
        return (Extent){0};
    Extent taken = {old->top, old->top + (Ref)MIN(most, old->end - old->top)};
    old->top = taken.end;
    return taken;
}

static void note_taken(Extent taken)
{
    spaces->old_allocated += extent_words(taken);
    if (spaces->allocates_marked && extent_words(taken))
        marks_set_words(taken.start, extent_words(taken), false);
}

Extent old_take(size_t least, size_t most, bool may_map)
{
    Extent taken = {0};
    if (has_cycles() && refill(least, may_map))
        taken = take_from_current(most);
    else if (!has_regions())
        taken = take_from_top(least, most, may_map);
    if (has_free_lists())
        gap_make(taken);
    if (spaces->changed_cards && extent_words(taken)) {
        size_t first = taken.start >> BLOCK_SHIFT;
        memset(spaces->changed_cards + first, CARD_DIRTY, ((taken.end - 1) >> BLOCK_SHIFT) - first + 1);
    }
    note_taken(taken);
    return taken;
}

/* Under CMS no border between gaps may vanish in a pause, since a member that scans a card may be about to use it. */
void old_give_back(Extent rest)
{
    Space *old = OLD_SPACE;
    Extent *current = &spaces->current;
    if (!extent_words(rest))
        return;
    if (!has_regions() && rest.end == old->top && rest.start >= spaces->scanned_top) {
        old->top = rest.start;
        old->dirty_end = MAX(old->dirty_end, rest.start + 1); /* For the header of a gap. */
    } else if (has_regions() && rest.end == current->start &&
               region_index(rest.start) == region_index(current->end - 1)) {
        current->start = rest.start;
        old->unused += extent_words(rest);
    } else {
        gap_make(rest);
        if (has_free_lists())
            free_lists_add(rest);
    }
    spaces->old_allocated -= extent_words(rest);
    if (spaces->allocates_marked)
        marks_clear(rest);
}

static Ref reuse_words(size_t words)
{
    if (!has_cycles())
        return 0;
    if (has_regions() && words >= regions_humongous_words())
        return regions_take_run(words);
    if (!refill(words, true))
        return 0;
    Ref object = take_from_current(words).start;
    old_settle();
    return object;
}

Ref old_take_object(size_t words)
{
    Ref object = reuse_words(words);
    if (object)
        memset(object_address(object), 0, words_to_bytes(words));
    else if (!old_space_try_reach(OLD_SPACE->top + words))
        return 0;
    else if (has_regions())
        object = regions_take_top(words);
    else
        object = space_take(OLD_SPACE, words);
    old_space_record(object, words);
    note_taken((Extent){object, object + (Ref)words});
    return object;
}

void old_begin_sweep(void)
{
    retire_current();
    if (has_free_lists())
        old_reset();
}

void old_trim(size_t kept)
{
    if (has_regions()) {
        regions_trim(kept);
        return;
    }
    retire_current();
    free_lists_trim(kept);
}
