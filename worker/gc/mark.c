/* Reaching an object sets the bit of its first word and does not touch the object, which is prefetched while it waits
 * in a short queue between the stack and its scan. The stack is bounded: what does not fit is found again by walking
 * the bitmap. */
#include "worker/gc/mark.h"

#include "worker/gc/references.h"
#include "worker/gc/spaces.h"
#include "worker/gc/trace.h"

enum { QUEUE_LENGTH = 8, ARRAY_SLICE = 256 };

#define NO_OVERFLOW UINT32_MAX

/* A stack entry is an object, with in its upper half the element at which to go on scanning an array. */
typedef struct {
    uint64_t *top;
    uint64_t *end;
    Ref lowest_dropped;
    ClassGroup *gray_groups;
    Discovery *discovery;
} Marker;

static ALWAYS_INLINE void push(Marker *marker, Ref object, uint32_t index)
{
    if (LIKELY(marker->top < marker->end))
        *marker->top++ = (uint64_t)index << 32 | object;
    else
        marker->lowest_dropped = MIN(marker->lowest_dropped, object);
}

static ALWAYS_INLINE void reach(Ref *slot, void *context)
{
    Ref object = *slot;
    if (object && !is_marked(object)) {
        set_mark(object);
        push(context, object, 0);
    }
}

static ALWAYS_INLINE void reach_group(Marker *marker, ClassGroup *group)
{
    if (UNLIKELY(group && !group->marked)) {
        group->marked = true;
        group->next_gray = marker->gray_groups;
        marker->gray_groups = group;
    }
}

static ALWAYS_INLINE void mark_words(Ref object, size_t words)
{
    uint64_t *bits = &spaces->marks[object >> BLOCK_SHIFT];
    size_t shift = object % BLOCK_WORDS;
    for (; UNLIKELY(shift + words > BLOCK_WORDS); shift = 0) {
        *bits++ |= UINT64_MAX << shift;
        words -= BLOCK_WORDS - shift;
    }
    *bits |= UINT64_MAX >> (BLOCK_WORDS - words) << shift;
}

static NO_INLINE void scan_special(Marker *marker, Ref object, const Class *class)
{
    trace_strong(object, class, reach, marker);
    if (class->shape == SHAPE_MIRROR) {
        const Class *mirrored = trace_mirrored_class(object);
        reach_group(marker, mirrored ? mirrored->group : NULL);
    } else if (class->shape == SHAPE_LOADER) {
        reach_group(marker, trace_loader_group(object));
    } else {
        Ref *referent = trace_referent(object);
        if (*referent && !is_marked(*referent) && !references_discover(marker->discovery, object))
            reach(referent, marker);
    }
}

static ALWAYS_INLINE void scan_slice(Marker *marker, Ref array, uint32_t index)
{
    uint32_t count = (uint32_t)array_length(array) - index;
    if (count > ARRAY_SLICE) {
        count = ARRAY_SLICE;
        push(marker, array, index + count);
    }
    Ref *slot = ARRAY_DATA(Ref, array) + index;
    for (const Ref *end = slot + count; slot < end; slot++)
        reach(slot, marker);
}

static void drain_stack(Marker *shared)
{
    Marker marker = *shared;
    uint64_t queue[QUEUE_LENGTH];
    size_t added = 0;
    for (size_t taken = 0;; taken++) {
        while (added - taken < QUEUE_LENGTH && marker.top > spaces->mark_stack) {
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
            mark_words(object, object_words(object, class));
            reach_group(&marker, class->group);
        }
        if (LIKELY(class->shape == SHAPE_INSTANCE)) {
            trace_fields(object, class, reach, &marker);
        } else if (class->shape == SHAPE_REFERENCE_ARRAY) {
            scan_slice(&marker, object, index);
        } else if (class->shape != SHAPE_PRIMITIVE_ARRAY) {
            *shared = marker;
            scan_special(shared, object, class);
            marker = *shared;
        }
    }
    *shared = marker;
}

static void reach_root(Ref *slot, void *context)
{
    Marker *marker = context;
    reach(slot, marker);
    if (marker->top - spaces->mark_stack >= ARRAY_SLICE)
        drain_stack(marker);
}

static void rescan_dropped(Marker *marker)
{
    Ref lowest = marker->lowest_dropped;
    marker->lowest_dropped = NO_OVERFLOW;
    for (const Space *space = spaces->all; space < spaces->all + SPACE_COUNT; space++) {
        Ref object = next_marked(MAX(lowest, space->first), space->top);
        while (object < space->top) {
            push(marker, object, 0);
            drain_stack(marker);
            object = next_marked(object + (Ref)object_words(object, object_class(object)), space->top);
        }
    }
}

static void drain(Marker *marker)
{
    for (drain_stack(marker); marker->gray_groups || marker->lowest_dropped != NO_OVERFLOW; drain_stack(marker)) {
        ClassGroup *group = marker->gray_groups;
        if (group) {
            marker->gray_groups = group->next_gray;
            globals_visit(&group->globals, reach_root, marker);
        } else {
            rescan_dropped(marker);
        }
    }
}

static void keep_alive(Ref *slot, void *context)
{
    reach(slot, context);
    drain(context);
}

static Ref survivor_of(Ref object, void *context)
{
    (void)context;
    return is_marked(object) ? object : 0;
}

static void clear_if_dead(Ref *slot, void *context)
{
    if (!survivor_of(*slot, context))
        *slot = 0;
}

static void clear(Ref *slot, void *context)
{
    (void)context;
    *slot = 0;
}

void mark_heap(int64_t soft_lifetime)
{
    Discovery discovery = {.soft_lifetime = soft_lifetime};
    Marker marker = {
        .top = spaces->mark_stack,
        .end = spaces->mark_stack + spaces->mark_stack_length,
        .lowest_dropped = NO_OVERFLOW,
        .discovery = &discovery,
    };
    for (ClassGroup *group = class_groups(); group; group = group->next) {
        group->marked = false;
        if (group->permanent)
            reach_group(&marker, group);
    }
    trace_thread_roots(reach_root, &marker);
    globals_visit(globals_strong(), reach_root, &marker);
    drain(&marker);
    references_process(&discovery, &(Tracer){survivor_of, keep_alive, &marker});

    globals_visit(globals_weak(), clear_if_dead, NULL);
    for (ClassGroup *group = class_groups(); group; group = group->next) {
        if (!group->marked)
            globals_visit(&group->globals, clear, NULL);
    }
}
