/* worker/gc/walk.h: going through objects in address order, past gaps and the dead that await their sweep. */
#ifndef CORDON_WORKER_GC_WALK_H
#define CORDON_WORKER_GC_WALK_H

#include "worker/gc/spaces.h"
#include "worker/gc/trace.h"

/* The first object in [at, end), or else `end` or more. `at` is where an object or a gap starts. */
static ALWAYS_INLINE Ref walk_skip(Ref at, Ref end)
{
    while (at < end) {
        if (UNLIKELY(awaits_sweep(at))) {
            at = next_marked(at, MIN(end, spaces->unswept.end));
            continue;
        }
        ObjectHeader header = header_read(at);
        if (LIKELY(header.class))
            break;
        at += MAX(header.mark, 1);
    }
    return at;
}

static inline Ref object_end(Ref object)
{
    return object + (Ref)object_words(object, object_class(object));
}

#define FOR_EACH_OBJECT(object, from, end) \
    for (Ref object = walk_skip(from, end); object < (end); object = walk_skip(object_end(object), end))

/* Where to walk from to meet all that overlaps the block of `word`, in the image or the old space. */
static ALWAYS_INLINE Ref walk_start(Ref word)
{
    Ref first = (Ref)align_down(word, BLOCK_WORDS);
    return UNLIKELY(awaits_sweep(first)) ? first : spaces->starts[first >> BLOCK_SHIFT];
}

/* The elements of an array of references that lie within `extent`. There are none unless `first` is below `end`. */
typedef struct {
    Ref *first;
    Ref *end;
} Slots;

static ALWAYS_INLINE Slots elements_within(Ref array, Extent extent)
{
    Ref *first = ARRAY_DATA(Ref, array);
    Ref *end = first + array_length(array);
    return (Slots){MAX(first, (Ref *)object_address(extent.start)), MIN(end, (Ref *)object_address(extent.end))};
}

#endif
