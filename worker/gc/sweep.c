#include "worker/gc/sweep.h"

#include "worker/gc/candidates.h"
#include "worker/gc/free_lists.h"
#include "worker/gc/walk.h"

enum {
    STEP_WORDS = 8192,
    /* Going through the bitmap alone is about this much quicker than marking. */
    BITMAP_SPEEDUP = 8,
};

static ALWAYS_INLINE void note_slot(Ref *slot, void *context)
{
    candidates_note(slot, slot_read(slot));
}

/* Returns where it stopped, which is between objects. */
static Ref sweep_image(Ref at, Ref end)
{
    while (at < end) {
        const ObjectHeader *header = object_header(at);
        if (!header->class) {
            at += MAX(header->mark, 1);
            continue;
        }
        if (!is_marked(at))
            trace_all(at, object_class(at), drop_if_movable, NULL);
        else if (candidates_exist())
            trace_all(at, object_class(at), note_slot, NULL);
        at = object_end(at);
    }
    return at < IMAGE_SPACE->top ? at : OLD_SPACE->start;
}

/* As far as a gap that starts at `word` may go. */
static Ref gap_bound(Ref word)
{
    size_t bound = (size_t)word + FREE_LISTS_MOST_WORDS;
    if (has_regions())
        bound = region_extent(region_index(word)).end;
    if (word < spaces->current.start)
        bound = MIN(bound, spaces->current.start);
    return (Ref)MIN(bound, spaces->unswept.end);
}

/* Returns where it stopped, which may be inside a live object. */
static Ref sweep_old(Ref at, Ref end)
{
    for (Extent dead; (dead.start = next_unmarked(at, end)) < end; at = dead.end) {
        dead.end = next_marked(dead.start, gap_bound(dead.start));
        spaces_poison(dead);
        if (has_regions()) {
            regions_scrub(dead);
        } else {
            gap_make(dead);
            free_lists_add(dead);
        }
    }
    return MAX(at, end);
}

static void remember_references(Extent swept)
{
    FOR_EACH_OBJECT(object, walk_start(swept.start), swept.end) {
        const Class *class = object_class(object);
        __builtin_prefetch(object_address(object) + 16 * CACHE_LINE);
        if (class->shape != SHAPE_REFERENCE_ARRAY) {
            trace_all(object, class, note_slot, NULL);
            continue;
        }
        for (Slots slots = elements_within(object, swept); slots.first < slots.end; slots.first++)
            note_slot(slots.first, NULL);
    }
}

size_t sweep_step(void)
{
    Extent *unswept = &spaces->unswept;
    Ref start = unswept->start;
    if (start < OLD_SPACE->start) {
        unswept->start = sweep_image(start, MIN(start + STEP_WORDS, IMAGE_SPACE->top));
        return STEP_WORDS;
    }
    unswept->start = sweep_old(start, MIN(start + STEP_WORDS, unswept->end));
    if (!candidates_exist())
        return 1 + (unswept->start - start) / BITMAP_SPEEDUP;
    remember_references((Extent){start, unswept->start});
    return 1 + (unswept->start - start) / 2;
}
