/* An object's new address is its block's destination plus the marked words before it in the block. It needs nothing
 * from the object itself, so one pass both moves objects and updates their references. */
#include "worker/gc/compact.h"

#include "worker/gc/references.h"
#include "worker/gc/spaces.h"
#include "worker/gc/trace.h"
#include "worker/runtime/stack.h"

typedef struct {
    Ref *slot;
    Ref value;
} RootUpdate;

typedef struct {
    Ref first_moved; /* Everything below it stays where it is. */
    RootUpdate *updates;
    size_t update_count;
    size_t update_capacity;
} Compactor;

/* The builtin is a library call unless the whole program is compiled for newer processors. */
static ALWAYS_INLINE Ref count_bits(uint64_t bits)
{
    __asm__("popcnt %0, %0" : "+r"(bits) : : "cc");
    return (Ref)bits;
}

/* Fills in the destinations, and returns the first word that is not live. */
static Ref plan(void)
{
    Ref destination = OLD_SPACE->start;
    Ref first_moved = 0;
    for (const Space *space = OLD_SPACE; space < spaces->all + SPACE_COUNT; space++) {
        size_t end = align_up(space->top, BLOCK_WORDS) >> BLOCK_SHIFT;
        for (size_t block = space->first >> BLOCK_SHIFT; block < end; block++) {
            uint64_t bits = spaces->marks[block];
            if (bits != UINT64_MAX && !first_moved)
                first_moved = destination + (Ref)__builtin_ctzl(~bits);
            if (bits)
                spaces->destinations[block] = destination;
            destination += count_bits(bits);
        }
        first_moved = first_moved ? first_moved : OLD_SPACE->top;
    }
    return first_moved;
}

static ALWAYS_INLINE void forward(Ref *slot, void *context)
{
    const Compactor *compactor = context;
    Ref object = *slot;
    if (object < compactor->first_moved)
        return;
    ASSERT(is_marked(object));
    uint64_t before = spaces->marks[object >> BLOCK_SHIFT] & (((uint64_t)1 << (object % BLOCK_WORDS)) - 1);
    *slot = spaces->destinations[object >> BLOCK_SHIFT] + count_bits(before);
}

static void forward_root(Ref *slot, void *context)
{
    forward(slot, context);
}

static void forward_later(Ref *slot, void *context)
{
    Compactor *compactor = context;
    if (*slot < compactor->first_moved)
        return;
    if (compactor->update_count == compactor->update_capacity) {
        size_t size = compactor->update_capacity * sizeof(RootUpdate);
        compactor->update_capacity = 2 * compactor->update_capacity + 32;
        compactor->updates =
            memory_resize(ARENA_SCRATCH, compactor->updates, size, compactor->update_capacity * sizeof(RootUpdate));
    }
    RootUpdate *update = &compactor->updates[compactor->update_count++];
    *update = (RootUpdate){slot, *slot};
    forward(&update->value, compactor);
}

/* C code may root a variable that is a root already, and forwarding twice would be wrong. So a thread's roots are all
 * read before any is written. */
static void forward_roots(Compactor *compactor)
{
    for (Thread *thread = thread_first(); thread; thread = thread_next(thread)) {
        compactor->update_count = 0;
        thread_visit_references(thread, forward_later, compactor);
        stack_visit_references(thread, false, forward_root, compactor);
        for (size_t index = 0; index < compactor->update_count; index++)
            *compactor->updates[index].slot = compactor->updates[index].value;
    }
    memory_free(ARENA_SCRATCH, compactor->updates, compactor->update_capacity * sizeof(RootUpdate));
    forward(references_pending(), compactor);
    trace_all_globals(forward_root, compactor);
}

/* When memory is short, the young pages that have been emptied pay for the old ones. */
static NO_INLINE void extend_old_space(size_t end, Ref next_to_move)
{
    if (old_space_try_reach(end))
        return;
    for (Space *space = OLD_SPACE + 1; space < spaces->all + SPACE_COUNT; space++) {
        space_resize(space, 0);
        space_release_below(space, MIN(next_to_move, space->top));
    }
    old_space_reach(end);
}

static Ref slide(const Space *space, Ref first_moved, Ref destination)
{
    Compactor compactor = {.first_moved = first_moved};
    Ref top = space->top;
    for (Ref object = next_marked(space->first, top); object < top;) {
        const Class *class = object_class(object);
        size_t words = object_words(object, class);
        if (object != destination) {
            if (UNLIKELY(words > OLD_SPACE->end - destination))
                extend_old_space(destination + words, object);
            object_move(destination, object, words);
            old_space_record(destination, words);
        }
        trace_all(destination, class, forward, &compactor);
        destination += (Ref)words;
        object += (Ref)words;
        if (object >= first_moved)
            object = next_marked(object, top);
    }
    return destination;
}

static ALWAYS_INLINE void drop_if_movable(Ref *slot, void *context)
{
    (void)context;
    if (*slot >= OLD_SPACE->start)
        *slot = 0;
}

/* Only a slot that refers to a later object is written, and its page has been copied already. */
static void update_image(Compactor *compactor)
{
    for (Ref object = IMAGE_SPACE->first; object < IMAGE_SPACE->top;) {
        if (!object_header(object)->class) {
            object++;
            continue;
        }
        const Class *class = object_class(object);
        if (is_marked(object))
            trace_all(object, class, forward, compactor);
        else
            trace_all(object, class, drop_if_movable, NULL);
        object += (Ref)object_words(object, class);
    }
    memset(CARDS, CARD_CLEAN, IMAGE_SPACE->top >> BLOCK_SHIFT);
}

void compact_heap(void)
{
    Compactor compactor = {.first_moved = plan()};
    forward_roots(&compactor);
    update_image(&compactor);
    Ref top = OLD_SPACE->start;
    for (const Space *space = OLD_SPACE; space < spaces->all + SPACE_COUNT; space++)
        top = slide(space, compactor.first_moved, top);

    memset(CARDS + (OLD_SPACE->start >> BLOCK_SHIFT), CARD_CLEAN,
           align_up(MAX(top, OLD_SPACE->top) - OLD_SPACE->start, BLOCK_WORDS) >> BLOCK_SHIFT);
    space_lower_top(OLD_SPACE, top);
    for (Space *space = OLD_SPACE + 1; space < spaces->all + SPACE_COUNT; space++)
        space_empty(space);
    spaces_clear_marks();
}
