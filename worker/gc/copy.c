/* An object that has been copied leaves a husk: its header holds MARK_COLLECTOR and the new address. Husks whose copies
 * are still to be scanned form a stack through their second words, so tracing needs no memory and runs depth first,
 * which keeps an object near those that it refers to. */
#include "worker/gc/copy.h"

#include "worker/gc/references.h"
#include "worker/gc/spaces.h"
#include "worker/gc/trace.h"
#include "worker/runtime/stack.h"

enum { PREFETCH_SLOTS = 8, PREFETCH_BYTES = 384 };

/* The loops work on a local copy, which the compiler can keep in registers. */
typedef struct {
    Ref from_start;
    uint32_t from_words;
    Ref to_top;
    Ref to_end;
    Ref gray;
    uint32_t tenuring_mark; /* The tenuring age, placed as in a mark word. */
    AgeTable *ages;
    Discovery *discovery;
} Copier;

static ALWAYS_INLINE bool is_condemned(const Copier *copier, Ref object)
{
    return object - copier->from_start < copier->from_words;
}

static ALWAYS_INLINE Ref *gray_link(Ref husk)
{
    return &OBJECT_FIELD(Ref, husk, OBJECT_FIELDS_OFFSET);
}

static ALWAYS_INLINE Ref promote(size_t words)
{
    Ref copy = OLD_SPACE->top;
    if (UNLIKELY(words > OLD_SPACE->end - copy))
        old_space_reach(copy + words);
    OLD_SPACE->top = copy + (Ref)words;
    old_space_record(copy, words);
    return copy;
}

static ALWAYS_INLINE Ref evacuate(Copier *copier, Ref object)
{
    ObjectHeader header = *object_header(object);
    if (header.mark & MARK_COLLECTOR)
        return header.class;
    /* Objects that were made together tend to survive together, and to be reached in either direction. */
    __builtin_prefetch(object_address(object) + PREFETCH_BYTES, 1);
    __builtin_prefetch(object_address(object) - PREFETCH_BYTES, 1);
    const Class *class = class_at(header.class);
    size_t words = object_words(object, class);
    uint32_t age_mark = header.mark & MARK_AGE_MASK;
    Ref copy;
    if (age_mark < copier->tenuring_mark && words <= copier->to_end - copier->to_top) {
        copy = copier->to_top;
        copier->to_top += (Ref)words;
        copier->ages->kept[age_mark >> MARK_AGE_SHIFT] += words;
        header.mark += 1 << MARK_AGE_SHIFT;
    } else {
        copy = promote(words);
        copier->ages->promoted[age_mark >> MARK_AGE_SHIFT] += words;
    }
    object_move(copy, object, words);
    object_header(copy)->mark = header.mark;
    *object_header(object) = (ObjectHeader){.mark = MARK_COLLECTOR, .class = copy};
    if (class_has_references(class)) {
        *gray_link(object) = copier->gray;
        copier->gray = object;
    }
    return copy;
}

static ALWAYS_INLINE void update_slot(Ref *slot, void *context)
{
    if (is_condemned(context, *slot))
        *slot = evacuate(context, *slot);
}

static ALWAYS_INLINE void update_old_slot(Ref *slot, void *context)
{
    Ref object = *slot;
    if (is_condemned(context, object))
        *slot = object = evacuate(context, object);
    if (is_young(object))
        card_mark(slot);
}

/* Right for a young array too, whose cards mean nothing. */
static NO_INLINE void update_elements(Copier *shared, Ref *slot, const Ref *end)
{
    Copier copier = *shared;
    for (; slot < end; slot++) {
        if (slot + PREFETCH_SLOTS < end && is_condemned(&copier, slot[PREFETCH_SLOTS]))
            __builtin_prefetch(object_address(slot[PREFETCH_SLOTS]), 1);
        update_old_slot(slot, &copier);
    }
    *shared = copier;
}

static NO_INLINE void update_any_slot(Ref *slot, void *context)
{
    update_old_slot(slot, context);
}

static NO_INLINE void scan_unusual(Copier *copier, Ref copy, const Class *class)
{
    if (class->shape == SHAPE_REFERENCE_ARRAY) {
        update_elements(copier, ARRAY_DATA(Ref, copy), ARRAY_DATA(Ref, copy) + array_length(copy));
        return;
    }
    trace_strong(copy, class, update_any_slot, copier);
    if (shape_is_reference(class->shape)) {
        Ref *referent = trace_referent(copy);
        if (!is_condemned(copier, *referent) || !references_discover(copier->discovery, copy))
            update_any_slot(referent, copier);
    }
}

static void drain(Copier *shared)
{
    Copier copier = *shared;
    while (copier.gray) {
        Ref copy = object_header(copier.gray)->class;
        copier.gray = *gray_link(copier.gray);
        const Class *class = object_class(copy);
        if (UNLIKELY(class->shape != SHAPE_INSTANCE)) {
            *shared = copier;
            scan_unusual(shared, copy, class);
            copier = *shared;
        } else if (is_young(copy)) {
            trace_fields(copy, class, update_slot, &copier);
        } else {
            trace_fields(copy, class, update_old_slot, &copier);
        }
    }
    *shared = copier;
}

static void update_root(Ref *slot, void *context)
{
    if (is_condemned(context, *slot)) {
        update_slot(slot, context);
        drain(context);
    }
}

typedef struct {
    Copier *copier;
    bool saw_young;
} ThreadScan;

static void update_thread_root(Ref *slot, void *context)
{
    ThreadScan *scan = context;
    update_root(slot, scan->copier);
    scan->saw_young |= is_young(*slot);
}

/* Passes over the threads that have not run since their last young object was promoted. */
static void update_threads(Copier *copier)
{
    for (Thread *thread = thread_first(); thread; thread = thread_next(thread)) {
        if (thread->holds_no_young)
            continue;
        ThreadScan scan = {.copier = copier, .saw_young = thread->is_running};
        thread_visit_references(thread, update_thread_root, &scan);
        stack_visit_references(thread, false, update_thread_root, &scan);
        thread->holds_no_young = !scan.saw_young;
    }
}

/* Scans the objects that overlap [start, end): instances wholly, since the barrier may have dirtied the card of the
 * header, and arrays only within it. */
static void scan_card(Copier *copier, Ref start, Ref end)
{
    for (Ref object = spaces->starts[start >> BLOCK_SHIFT]; object < end;) {
        const Class *class = object_class(object);
        if (class->shape == SHAPE_REFERENCE_ARRAY) {
            Ref *first = ARRAY_DATA(Ref, object);
            Ref *last = first + array_length(object);
            update_elements(copier, MAX(first, (Ref *)object_address(start)), MIN(last, (Ref *)object_address(end)));
        } else {
            trace_all(object, class, update_old_slot, copier);
        }
        object += (Ref)object_words(object, class);
    }
}

static void scan_dirty_cards(Copier *copier, const Space *space, Ref old_top)
{
    const uint8_t *end = CARDS + (align_up(old_top, BLOCK_WORDS) >> BLOCK_SHIFT);
    for (uint8_t *card = CARDS + (space->start >> BLOCK_SHIFT); card < end; card++) {
        if (*card == CARD_CLEAN && !(card = memchr(card, CARD_DIRTY, (size_t)(end - card))))
            break;
        Ref start = (Ref)(card - CARDS) << BLOCK_SHIFT;
        /* The last card may be dirty for the sake of objects that were promoted just now. */
        if (start + BLOCK_WORDS <= old_top)
            *card = CARD_CLEAN;
        scan_card(copier, start, MIN(start + BLOCK_WORDS, old_top));
        drain(copier);
    }
}

static Ref survivor_of(Ref object, void *context)
{
    (void)context;
    const ObjectHeader *header = object_header(object);
    return header->mark & MARK_COLLECTOR ? header->class : 0;
}

void copy_young(unsigned tenuring_age, AgeTable *ages)
{
    Space *from = survivor_space();
    Space *to = spare_survivor_space();
    Ref from_start = MIN(from->start, EDEN_SPACE->start);
    Discovery discovery = {.soft_lifetime = SOFT_KEEP_ALL};
    Copier copier = {
        .from_start = from_start,
        .from_words = MAX(from->limit, EDEN_SPACE->limit) - from_start,
        .to_top = to->top,
        .to_end = to->end,
        .tenuring_mark = tenuring_age << MARK_AGE_SHIFT,
        .ages = ages,
        .discovery = &discovery,
    };
    *ages = (AgeTable){0};

    /* Cards come last: if the survivor space overflows, what old objects hold is the likeliest to deserve promotion. */
    Ref old_top = OLD_SPACE->top;
    update_threads(&copier);
    update_root(references_pending(), &copier);
    globals_visit_young(update_root, &copier);
    scan_dirty_cards(&copier, IMAGE_SPACE, IMAGE_SPACE->top);
    scan_dirty_cards(&copier, OLD_SPACE, old_top);
    references_process(&discovery, &(Tracer){survivor_of, update_root, &copier});

    to->top = copier.to_top;
    space_empty(from);
    space_empty(EDEN_SPACE);
    spaces->high_survives = !spaces->high_survives;
}
