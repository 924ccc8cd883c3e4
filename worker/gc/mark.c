/* Reaching an object sets the bit of its first word and does not touch the object, which is prefetched while it waits
 * in a short queue between the stack and its scan. The stack is bounded: what does not fit is found again by walking
 * the bitmap. The loop is written once and compiled for each Mode. */
#include "worker/gc/mark.h"

#include "worker/gc/references.h"
#include "worker/gc/team.h"
#include "worker/gc/walk.h"
#include "worker/jit/jit.h"

enum { QUEUE_LENGTH = 8, ARRAY_SLICE = 256 };

#define NONE UINT32_MAX

typedef enum { MODE_ALONE, MODE_SHARED, MODE_CONCURRENT } Mode;

/* A stack entry is an object, with in its upper half the element at which to go on scanning an array. */
typedef struct {
    uint64_t *base;
    uint64_t *top;
    uint64_t *end;
    Ref lowest_dropped;
    Ref rescan; /* How far the search for those that were dropped has come. */
    Mode mode;
    ClassGroup *gray_groups;
    Discovery *discovery;
} Marker;

typedef struct {
    Marker marker;
    Discovery discovery;
} Marking;

MODULE_STATE(Marking, marking, STATE_MARKING);

static ALWAYS_INLINE void push(Marker *marker, Ref object, uint32_t index)
{
    if (LIKELY(marker->top < marker->end))
        *marker->top++ = (uint64_t)index << 32 | object;
    else
        marker->lowest_dropped = MIN(marker->lowest_dropped, object);
}

static ALWAYS_INLINE bool is_unreached(const Marker *marker, Ref object)
{
    return (marker->mode == MODE_CONCURRENT ? is_old(object) : object != 0) && !is_marked(object);
}

static ALWAYS_INLINE void reach(Ref *slot, void *context)
{
    Marker *marker = context;
    Ref object = slot_read(slot);
    if (!is_unreached(marker, object))
        return;
    uint64_t *bits = &spaces->marks[object >> BLOCK_SHIFT];
    uint64_t bit = mark_bit(object);
    if (marker->mode != MODE_SHARED)
        *bits |= bit;
    else if (__atomic_fetch_or(bits, bit, __ATOMIC_RELAXED) & bit)
        return;
    push(marker, object, 0);
}

static void reach_slowly(Ref *slot, void *context)
{
    reach(slot, context);
}

static ALWAYS_INLINE void reach_group(Marker *marker, ClassGroup *group)
{
    if (UNLIKELY(group && !group->marked) && !__atomic_exchange_n(&group->marked, true, __ATOMIC_RELAXED)) {
        group->next_gray = marker->gray_groups;
        marker->gray_groups = group;
    }
}

static NO_INLINE void scan_special(Marker *marker, Ref object, const Class *class)
{
    trace_strong(object, class, reach, marker);
    if (class->shape == SHAPE_MIRROR) {
        const Class *mirrored = trace_mirrored_class(object);
        reach_group(marker, mirrored ? mirrored->group : NULL);
    } else if (class->shape == SHAPE_LOADER) {
        reach_group(marker, trace_loader_group(object));
    } else if (shape_is_reference(class->shape) && is_unreached(marker, slot_read(trace_referent(object)))) {
        /* A young Reference would move while it was listed. */
        if ((marker->mode == MODE_CONCURRENT && is_young(object)) || !references_discover(marker->discovery, object))
            reach(trace_referent(object), marker);
    }
}

static ALWAYS_INLINE size_t scan_slice(Marker *marker, Ref array, uint32_t index)
{
    uint32_t count = (uint32_t)array_length(array) - index;
    if (count > ARRAY_SLICE) {
        count = ARRAY_SLICE;
        push(marker, array, index + count);
    }
    Ref *slot = ARRAY_DATA(Ref, array) + index;
    for (const Ref *end = slot + count; slot < end; slot++)
        reach(slot, marker);
    return 2 + count / 2;
}

/* Hands over the oldest entries, which lead to the most. Returns how many fewer the stack has. */
static NO_INLINE size_t share_entries(uint64_t *base, const uint64_t *top)
{
    size_t count = MIN((size_t)(top - base + 1) / 2, TEAM_MOST_ENTRIES);
    if (!count || !team_is_hungry() || !team_give(base, count))
        return 0;
    size_t moved = MIN(count, (size_t)(top - base) - count);
    memcpy(base, top - moved, moved * sizeof *base);
    return count;
}

static ALWAYS_INLINE size_t drain_in_mode(Marker *shared, Mode mode, size_t budget)
{
    Marker marker = *shared;
    marker.mode = mode;
    uint64_t queue[QUEUE_LENGTH];
    size_t added = 0;
    size_t work = 0;
    for (size_t taken = 0;; taken++) {
        if (mode == MODE_SHARED && UNLIKELY(taken % TEAM_LOOK_PERIOD == TEAM_LOOK_PERIOD - 1))
            marker.top -= share_entries(marker.base, marker.top);
        while (added - taken < QUEUE_LENGTH && marker.top > marker.base && (mode != MODE_CONCURRENT || work < budget)) {
            uint64_t entry = *--marker.top;
            __builtin_prefetch(object_address((Ref)entry));
            queue[added++ % QUEUE_LENGTH] = entry;
        }
        if (taken == added)
            break;
        Ref object = (Ref)queue[taken % QUEUE_LENGTH];
        uint32_t index = (uint32_t)(queue[taken % QUEUE_LENGTH] >> 32);
        const Class *class = object_class(object);
        if (LIKELY(index == 0)) {
            size_t words = object_words(object, class);
            marks_set_words(object, words, mode == MODE_SHARED);
            reach_group(&marker, class->group);
            work += class->shape == SHAPE_REFERENCE_ARRAY ? 0 : words;
        }
        if (LIKELY(class->shape == SHAPE_INSTANCE)) {
            trace_fields(object, class, reach, &marker);
        } else if (class->shape == SHAPE_REFERENCE_ARRAY) {
            work += scan_slice(&marker, object, index);
        } else if (class->shape != SHAPE_PRIMITIVE_ARRAY) {
            *shared = marker;
            scan_special(shared, object, class);
            marker = *shared;
            marker.mode = mode;
        }
    }
    *shared = marker;
    return mode == MODE_CONCURRENT ? work : 0;
}

/* Only concurrent marking has a budget, and counts its work. */
static size_t drain_stack(Marker *marker, size_t budget)
{
    switch (marker->mode) {
    case MODE_ALONE: return drain_in_mode(marker, MODE_ALONE, budget);
    case MODE_SHARED: return drain_in_mode(marker, MODE_SHARED, budget);
    default: return drain_in_mode(marker, MODE_CONCURRENT, budget);
    }
}

static void reach_root(Ref *slot, void *context)
{
    Marker *marker = context;
    reach(slot, marker);
    if (marker->mode != MODE_CONCURRENT && marker->top - marker->base >= ARRAY_SLICE)
        drain_stack(marker, SIZE_MAX);
}

/* With an empty stack: pushes the next of the marked objects that may have been dropped, or returns false. */
static bool push_dropped(Marker *marker)
{
    for (;;) {
        for (const Space *space = spaces->all; marker->rescan != NONE && space < spaces->all + SPACE_COUNT; space++) {
            for (Ref at = MAX(marker->rescan, space->first); (at = next_marked(at, space->top)) < space->top;) {
                if (!object_header(at)->class) {
                    at += object_header(at)->mark;
                    continue;
                }
                push(marker, at, 0);
                marker->rescan = object_end(at);
                return true;
            }
        }
        marker->rescan = marker->lowest_dropped;
        marker->lowest_dropped = NONE;
        if (marker->rescan == NONE)
            return false;
    }
}

static bool reach_from_next_group(Marker *marker)
{
    ClassGroup *group = marker->gray_groups;
    if (group) {
        marker->gray_groups = group->next_gray;
        globals_visit(&group->globals, reach_root, marker);
    }
    return group != NULL;
}

/* While others mark, the bitmap cannot be searched. */
static void drain(Marker *marker)
{
    do
        drain_stack(marker, SIZE_MAX);
    while (reach_from_next_group(marker) || (marker->mode != MODE_SHARED && push_dropped(marker)));
}

static void keep_alive(Ref *slot, void *context)
{
    reach(slot, context);
    drain(context);
}

static Ref survivor_of(Ref object, void *context)
{
    return is_unreached(context, object) ? 0 : object;
}

static void clear_if_dead(Ref *slot, void *context)
{
    if (is_unreached(context, *slot))
        *slot = 0;
}

static void clear(Ref *slot, void *context)
{
    *slot = 0;
}

/* It gets part `index` of the stack's `count`. */
static Marker new_marker(Mode mode, Discovery *discovery, size_t index, size_t count)
{
    size_t length = spaces->mark_stack_length / count;
    uint64_t *base = spaces->mark_stack + index * length;
    return (Marker){base, base, base + length, NONE, NONE, mode, NULL, discovery};
}

static void begin(Mode mode, int64_t soft_lifetime)
{
    marking->discovery = (Discovery){.soft_lifetime = soft_lifetime, .is_concurrent = mode == MODE_CONCURRENT};
    marking->marker = new_marker(mode, &marking->discovery, 0, 1);
    for (ClassGroup *group = class_groups(); group; group = group->next) {
        group->marked = false;
        if (group->permanent)
            reach_group(&marking->marker, group);
    }
}

static void reach_roots(Marker *marker, bool with_globals)
{
    jit_forget_frames();
    trace_thread_roots(reach_root, marker);
    if (with_globals)
        globals_visit(globals_strong(), reach_root, marker);
}

static void work_in_team(unsigned index, void *context)
{
    static SpinLock lock;
    Discovery discovery = {.soft_lifetime = marking->discovery.soft_lifetime};
    Marker marker = new_marker(MODE_SHARED, &discovery, index, *(const unsigned *)context);
    if (index == 0) {
        marker.gray_groups = marking->marker.gray_groups;
        marking->marker.gray_groups = NULL;
        reach_roots(&marker, true);
    }
    uint64_t entries[TEAM_MOST_ENTRIES];
    for (size_t count; drain(&marker), (count = team_take(entries)) != 0;) {
        while (count--)
            push(&marker, (Ref)entries[count], (uint32_t)(entries[count] >> 32));
    }
    spin_lock(&lock);
    marking->marker.lowest_dropped = MIN(marking->marker.lowest_dropped, marker.lowest_dropped);
    references_merge(&marking->discovery, &discovery);
    spin_unlock(&lock);
}

void mark_finish(void)
{
    Marker *marker = &marking->marker;
    drain(marker);
    references_process(marker->discovery, &(Tracer){survivor_of, keep_alive, marker});
    globals_visit(globals_weak(), clear_if_dead, marker);
    for (ClassGroup *group = class_groups(); group; group = group->next) {
        if (!group->marked)
            globals_visit(&group->globals, clear, NULL);
    }
}

void mark_heap(unsigned members, int64_t soft_lifetime)
{
    begin(MODE_ALONE, soft_lifetime);
    if (members > 1)
        team_run(members, work_in_team, &members);
    else
        reach_roots(&marking->marker, true);
    mark_finish();
}

void mark_begin(int64_t soft_lifetime)
{
    trace_prepare();
    references_prepare();
    begin(MODE_CONCURRENT, soft_lifetime);
    reach_roots(&marking->marker, true);
}

void mark_roots_again(bool with_globals)
{
    reach_roots(&marking->marker, with_globals);
    for (ClassGroup *group = class_groups(); group && with_globals; group = group->next) {
        if (group->marked)
            globals_visit(&group->globals, reach_root, &marking->marker);
    }
}

void mark_abandon(void)
{
    references_abandon(&marking->discovery);
}

void mark_reach(Ref object)
{
    reach(&object, &marking->marker);
}

size_t mark_from_young(Ref object)
{
    const Class *class = object_class(object);
    reach_group(&marking->marker, class->group);
    scan_special(&marking->marker, object, class);
    return object_words(object, class);
}

size_t mark_card_again(Extent card)
{
    Marker *marker = &marking->marker;
    FOR_EACH_OBJECT(object, walk_start(card.start), card.end) {
        const Class *class = object_class(object);
        if (!is_marked(object))
            continue;
        reach_group(marker, class->group);
        if (class->shape != SHAPE_REFERENCE_ARRAY) {
            scan_special(marker, object, class);
            continue;
        }
        for (Slots slots = elements_within(object, card); slots.first < slots.end; slots.first++)
            reach_slowly(slots.first, marker);
    }
    return extent_words(card);
}

size_t mark_some(size_t budget)
{
    Marker *marker = &marking->marker;
    size_t work = 0;
    while (work < budget && (marker->top > marker->base || push_dropped(marker)))
        work += drain_stack(marker, budget - work);
    return work;
}

bool mark_next_group(void)
{
    return reach_from_next_group(&marking->marker);
}

bool mark_has_groups(void)
{
    return marking->marker.gray_groups != NULL;
}
