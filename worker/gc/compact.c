/* An object's new address is its block's destination plus the marked words before it in the block. It needs nothing
 * from the object itself, so one pass both moves objects and updates their references.
 *
 * A team takes chunks in address order. A chunk cannot move until those have that lie where it is going; a member that
 * would have to wait updates its references first, where they are. */
#include "worker/gc/compact.h"

#include "worker/gc/references.h"
#include "worker/gc/team.h"
#include "worker/gc/walk.h"
#include "worker/runtime/stack.h"

enum { CHUNK_WORDS = 32 * 1024 };

typedef struct {
    Ref *slot;
    Ref value;
} RootUpdate;

/* It lies in the mark stack, so that a compaction needs no memory, unless one thread has too many for that. */
typedef struct {
    Ref first_moved;
    RootUpdate *all;
    size_t count;
    size_t capacity;
} RootUpdates;

/* The objects from `start` up to `end`, which one member slides to `destination`. */
typedef struct {
    Ref start;
    Ref end;
    Ref destination;
    atomic_bool has_moved;
} Chunk;

typedef struct {
    Ref first_moved;
    Chunk *chunks; /* In address order, and then one with only the `destination` that they end at. */
    size_t count;
    _Atomic size_t next;
} Slide;

/* For each block, where its first live word goes. */
#define DESTINATIONS ((Ref *)spaces->spare)

/* Fills in the destinations and the end of the last. Returns the first word that is not live. */
static Ref plan(Ref *top)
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
                DESTINATIONS[block] = destination;
            destination += count_bits(bits);
        }
        first_moved = first_moved ? first_moved : OLD_SPACE->top;
    }
    *top = destination;
    return first_moved;
}

static ALWAYS_INLINE Ref destination_of(Ref object)
{
    ASSERT(is_marked(object));
    uint64_t before = spaces->marks[object >> BLOCK_SHIFT] & (mark_bit(object) - 1);
    return DESTINATIONS[object >> BLOCK_SHIFT] + count_bits(before);
}

/* `first_moved` points to a Ref: everything below that stays where it is. */
static ALWAYS_INLINE void forward(Ref *slot, void *first_moved)
{
    if (*slot >= *(const Ref *)first_moved)
        *slot = destination_of(*slot);
}

static void forward_root(Ref *slot, void *first_moved)
{
    forward(slot, first_moved);
}

static void free_updates(const RootUpdates *updates)
{
    if (updates->all != (RootUpdate *)spaces->mark_stack)
        memory_free(ARENA_SCRATCH, updates->all, updates->capacity * sizeof(RootUpdate));
}

static void forward_later(Ref *slot, void *context)
{
    RootUpdates *updates = context;
    if (*slot < updates->first_moved)
        return;
    if (updates->count == updates->capacity) {
        size_t size = updates->capacity * sizeof(RootUpdate);
        RootUpdate *larger = memcpy(memory_allocate(ARENA_SCRATCH, 2 * size), updates->all, size);
        free_updates(updates);
        updates->all = larger;
        updates->capacity *= 2;
    }
    updates->all[updates->count++] = (RootUpdate){slot, destination_of(*slot)};
}

/* C code may root a variable that is a root already, and forwarding twice would be wrong. So a thread's roots are all
 * read before any is written. */
static void forward_roots(Ref first_moved)
{
    RootUpdates updates = {first_moved, (RootUpdate *)spaces->mark_stack, 0,
                           spaces->mark_stack_length * sizeof *spaces->mark_stack / sizeof(RootUpdate)};
    for (Thread *thread = thread_first(); thread; thread = thread_next(thread)) {
        updates.count = 0;
        thread_visit_references(thread, forward_later, &updates);
        stack_visit_references(thread, false, forward_root, &first_moved);
        for (size_t index = 0; index < updates.count; index++)
            *updates.all[index].slot = updates.all[index].value;
    }
    free_updates(&updates);
    forward(references_pending(), &first_moved);
    trace_all_globals(forward_root, &first_moved);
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

/* Updates the objects of `source`, and if it `moves` moves them too. Returns where the next go. */
static ALWAYS_INLINE Ref slide(Extent source, Ref first_moved, Ref destination, bool moves)
{
    for (Ref object = next_marked(source.start, source.end); object < source.end;) {
        const Class *class = object_class(object);
        size_t words = object_words(object, class);
        if (object != destination) {
            if (moves && UNLIKELY(words > OLD_SPACE->end - destination))
                extend_old_space(destination + words, object);
            if (moves)
                object_move(destination, object, words);
            old_space_record(destination, words);
        }
        trace_all(moves ? destination : object, class, forward, &first_moved);
        destination += (Ref)words;
        object += (Ref)words;
        if (object >= first_moved)
            object = next_marked(object, source.end);
    }
    return destination;
}

static NO_INLINE Ref update_and_move(Extent source, Ref first_moved, Ref destination)
{
    return slide(source, first_moved, destination, true);
}

static void move_runs(Extent source, Ref destination)
{
    for (Extent run; (run.start = next_marked(source.start, source.end)) < source.end; source.start = run.end) {
        run.end = next_unmarked(run.start, source.end);
        if (run.start != destination)
            object_move(destination, run.start, extent_words(run));
        destination += extent_words(run);
    }
}

/* Passes `*moved` over the chunks that have left the place of chunk `index`. Returns whether all have. */
static bool place_is_clear(const Slide *all, size_t index, size_t *moved)
{
    for (; *moved < index && all->chunks[*moved].start < all->chunks[index + 1].destination; ++*moved) {
        if (!all->chunks[*moved].has_moved)
            return false;
    }
    return true;
}

static void slide_chunks(unsigned member, void *context)
{
    Slide *all = context;
    size_t moved = 0;
    for (size_t index; (index = all->next++) < all->count;) {
        Chunk *chunk = &all->chunks[index];
        Extent source = {chunk->start, chunk->end};
        if (chunk->end <= all->first_moved || place_is_clear(all, index, &moved)) {
            update_and_move(source, all->first_moved, chunk->destination);
        } else {
            slide(source, all->first_moved, chunk->destination, false);
            for (unsigned rounds = 0; !place_is_clear(all, index, &moved);)
                core_relax(&rounds);
            move_runs(source, chunk->destination);
        }
        chunk->has_moved = true;
    }
}

/* The first place from `word` on that is known not to lie inside a live object. */
static Ref chunk_border(const Space *space, size_t word)
{
    if (word >= space->top)
        return space->top;
    if (space != OLD_SPACE || !is_marked((Ref)word))
        return next_unmarked((Ref)word, space->top);
    return object_end(spaces->starts[word >> BLOCK_SHIFT]);
}

/* The mark stack has room for the list many times over. */
static void slide_in_team(unsigned members, Ref first_moved, Ref top)
{
    Slide all = {.first_moved = first_moved, .chunks = (Chunk *)spaces->mark_stack};
    for (const Space *space = OLD_SPACE; space < spaces->all + SPACE_COUNT; space++) {
        for (Ref start, end = space->first; (start = next_marked(end, space->top)) < space->top;) {
            end = chunk_border(space, align_up((size_t)start + CHUNK_WORDS, BLOCK_WORDS));
            all.chunks[all.count++] = (Chunk){start, end, destination_of(start), false};
        }
    }
    all.chunks[all.count].destination = top;
    team_run(members, slide_chunks, &all);
}

/* Only a slot that refers to a later object is written, and its page has been copied already. */
static void update_image(Ref first_moved)
{
    FOR_EACH_OBJECT(object, IMAGE_SPACE->first, IMAGE_SPACE->top) {
        if (is_marked(object))
            trace_all(object, object_class(object), forward, &first_moved);
        else
            trace_all(object, object_class(object), drop_if_movable, NULL);
    }
    memset(CARDS, CARD_CLEAN, IMAGE_SPACE->top >> BLOCK_SHIFT);
}

void compact_heap(unsigned members)
{
    Ref top;
    Ref first_moved = plan(&top);
    forward_roots(first_moved);
    update_image(first_moved);
    if (members > 1 && old_space_try_reach(top)) {
        slide_in_team(members, first_moved, top);
    } else {
        Ref destination = OLD_SPACE->start;
        for (const Space *space = OLD_SPACE; space < spaces->all + SPACE_COUNT; space++)
            destination = update_and_move((Extent){space->first, space->top}, first_moved, destination);
    }

    memset(CARDS + (OLD_SPACE->start >> BLOCK_SHIFT), CARD_CLEAN,
           align_up(MAX(top, OLD_SPACE->top) - OLD_SPACE->start, BLOCK_WORDS) >> BLOCK_SHIFT);
    space_lower_top(OLD_SPACE, top);
    for (Space *space = OLD_SPACE + 1; space < spaces->all + SPACE_COUNT; space++)
        space_empty(space);
    spaces_clear_marks();
}
