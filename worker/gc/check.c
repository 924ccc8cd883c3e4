/* Borrows the mark bitmap to record where objects start. */
#include "worker/gc/check.h"

#include "worker/gc/spaces.h"
#include "worker/gc/trace.h"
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
    if (space <= OLD_SPACE) {
        for (size_t word = align_up(object, BLOCK_WORDS); word < object + words; word += BLOCK_WORDS) {
            if (spaces->starts[word >> BLOCK_SHIFT] != object)
                fail(checker, "a wrong start for a card", &spaces->starts[word >> BLOCK_SHIFT]);
        }
    }
    return words;
}

static void record_objects(Checker *checker, const Space *space)
{
    for (Ref object = space->first; object < space->top;) {
        if ((space == EDEN_SPACE || space == IMAGE_SPACE) && !OBJECT_FIELD(uint64_t, object, 0)) {
            object++;
            continue;
        }
        size_t words = check_header(checker, object, space);
        set_mark(object);
        checker->holder = object;
        object += (Ref)words;
    }
}

static ALWAYS_INLINE void check_slot(Ref *slot, void *context)
{
    if (*slot && (*slot >= spaces->all[SPACE_COUNT - 1].limit || !is_marked(*slot)))
        fail(context, "a reference to no object", slot);
}

static bool card_is_dirty(const void *address)
{
    return CARDS[((uintptr_t)address - HEAP_BASE) >> CARD_SHIFT] == CARD_DIRTY;
}

static ALWAYS_INLINE void check_field(Ref *slot, void *context)
{
    const Checker *checker = context;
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

void check_heap(const char *when)
{
    Checker checker = {.when = when, .place = "the heap"};
    const Space *end = spaces->all + SPACE_COUNT;
    for (const Space *space = spaces->all; space < end; space++)
        record_objects(&checker, space);
    for (const Space *space = spaces->all; space < end; space++) {
        for (Ref object = space->first; (object = next_marked(object, space->top)) < space->top; object++) {
            checker.holder = object;
            trace_all(object, object_class(object), check_field, &checker);
        }
    }
    check_roots(&checker);
    for (const Space *space = spaces->all; space < end; space++) {
        size_t first = space->first >> BLOCK_SHIFT;
        size_t blocks = (align_up(space->top, BLOCK_WORDS) >> BLOCK_SHIFT) - first;
        memset(spaces->marks + first, 0, blocks * sizeof(uint64_t));
    }
}
