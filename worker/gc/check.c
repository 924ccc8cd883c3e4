/* A bitmap records where objects start. It is the marker's own, unless the collector marks concurrently. */
#include "worker/gc/check.h"

#include "worker/gc/walk.h"
#include "worker/host/host.h"

#include <stdio.h>

typedef struct {
    const char *when;
    const char *place;
    Ref holder; /* Null among the roots. */
    size_t young_globals;
} Checker;

static _Noreturn void fail(const Checker *checker, const char *problem, const void *address)
{
    char message[512];
    const char *place = checker->holder ? object_class(checker->holder)->name->text : checker->place;
    ptrdiff_t offset = checker->holder ? (const uint8_t *)address - object_address(checker->holder) : 0;
    (void)snprintf(message, sizeof message, "heap check %s: %s: %#x at %p, in %s+%td", checker->when, problem,
                   address ? *(const uint32_t *)address : 0, address, place, offset);
    host_finish(VERDICT_CRASH, 0, NULL, message);
}

static void check_starts(const Checker *checker, Ref first, size_t words)
{
    for (size_t word = align_up(first, BLOCK_WORDS); word < first + words; word += BLOCK_WORDS) {
        if (spaces->starts[word >> BLOCK_SHIFT] != first)
            fail(checker, "a wrong start for a card", &spaces->starts[word >> BLOCK_SHIFT]);
    }
}

static size_t check_gap(const Checker *checker, Ref gap, const Space *space)
{
    size_t words = MAX(object_header(gap)->mark, 1);
    if (words > space->top - gap)
        fail(checker, "an impossible gap", object_header(gap));
    if (space == OLD_SPACE)
        check_starts(checker, gap, words);
    return words;
}

static size_t check_header(const Checker *checker, Ref object, const Space *space)
{
    const ObjectHeader *header = object_header(object);
    if (header->class - (uint32_t)(METADATA_BASE - VM_BASE) >= METADATA_LIMIT || header->class % 8)
        fail(checker, "no class after this object", &header->class);
    if (header->mark & MARK_COLLECTOR)
        fail(checker, "a forwarded header", header);
    size_t words = object_words(object, object_class(object));
    if (words == 0 || words > space->top - object)
        fail(checker, "an impossible size", header);
    if (space <= OLD_SPACE)
        check_starts(checker, object, words);
    return words;
}

static void record_objects(Checker *checker, const Space *space)
{
    for (Ref at = space->first; at < space->top;) {
        if (awaits_sweep(at)) {
            at = next_marked(at, MIN(space->top, spaces->unswept.end));
        } else if (!object_header(at)->class) {
            at += (Ref)check_gap(checker, at, space);
        } else {
            size_t words = check_header(checker, at, space);
            spaces->checked[at >> BLOCK_SHIFT] |= mark_bit(at);
            checker->holder = at;
            at += (Ref)words;
        }
    }
}

/* After concurrent marking, this also finds each reference to an object that was missed. */
static ALWAYS_INLINE void check_slot(Ref *slot, void *context)
{
    Ref object = *slot;
    if (object &&
        (object >= spaces->all[SPACE_COUNT - 1].limit || !(spaces->checked[object >> BLOCK_SHIFT] & mark_bit(object))))
        fail(context, "a reference to no object", slot);
}

static bool card_is_dirty(const void *address)
{
    return CARDS[((uintptr_t)address - HEAP_BASE) >> CARD_SHIFT] == CARD_DIRTY;
}

static ALWAYS_INLINE void check_field(Ref *slot, void *context)
{
    const Checker *checker = context;
    /* The image's dead keep their references to each other. */
    if (*slot < IMAGE_SPACE->top && awaits_sweep(*slot) && checker->holder < IMAGE_SPACE->top &&
        !is_marked(checker->holder))
        return;
    check_slot(slot, context);
    if (!is_young(*slot) || is_young(checker->holder) || card_is_dirty(slot))
        return;
    if (class_is_array(object_class(checker->holder)) || !card_is_dirty(object_address(checker->holder)))
        fail(checker, "a young reference on a clean card", slot);
}

static void check_root(Ref *slot, void *context)
{
    check_slot(slot, context);
}

static void check_global(Ref *slot, void *context)
{
    check_slot(slot, context);
    ((Checker *)context)->young_globals += is_young(*slot);
}

static void count_remembered(Ref *slot, void *context)
{
    (void)slot;
    ((Checker *)context)->young_globals--;
}

static void check_roots(Checker *checker)
{
    checker->holder = 0;
    checker->place = "a thread";
    trace_thread_roots(check_root, checker);
    checker->place = "the globals";
    trace_all_globals(check_global, checker);
    globals_visit_young(count_remembered, checker);
    if (checker->young_globals)
        fail(checker, "a young reference that global_set did not write", NULL);
}

void check_initialize(void)
{
    if (has_cycles())
        spaces->checked = spaces_add_table((size_t)(spaces->spare - (uint8_t *)spaces->marks));
}

void check_heap(const char *when)
{
    Checker checker = {.when = when, .place = "the heap"};
    const Space *end = spaces->all + SPACE_COUNT;
    for (const Space *space = spaces->all; space < end; space++)
        record_objects(&checker, space);
    for (const Space *space = spaces->all; space < end; space++) {
        for (Ref object = space->first; (object = next_bit(spaces->checked, 0, object, space->top)) < space->top;
             object++) {
            checker.holder = object;
            trace_all(object, object_class(object), check_field, &checker);
        }
    }
    check_roots(&checker);
    for (const Space *space = spaces->all; space < end; space++) {
        size_t first = space->first >> BLOCK_SHIFT;
        size_t blocks = (align_up(space->top, BLOCK_WORDS) >> BLOCK_SHIFT) - first;
        memset(spaces->checked + first, 0, blocks * sizeof(uint64_t));
    }
}
