/* An object that has been copied leaves a husk: its header holds MARK_COLLECTOR and the new address. Husks whose copies
 * are still to be scanned form a stack through their second words, so tracing needs no memory and runs depth first,
 * which keeps an object near those that it refers to.
 *
 * The loops are written once and compiled for each Mode, so the serial collector pays for none of the others. */
#include "worker/gc/copy.h"

#include "worker/gc/candidates.h"
#include "worker/gc/old.h"
#include "worker/gc/references.h"
#include "worker/gc/repair.h"
#include "worker/gc/walk.h"
#include "worker/runtime/stack.h"

enum {
    PREFETCH_SLOTS = 8,
    PREFETCH_BYTES = 384,
    CARD_BATCH = 32,
    STRIPE_WORDS = MIB >> WORD_SHIFT,
    LEAST_BUFFER_WORDS = 64,
    MOST_HUSKS_GIVEN = 512,
};

typedef enum {
    /* Cards are scanned where objects arrive, so the old space can be walked at every moment. */
    MODE_WALKABLE = 1,
    MODE_SHARED = 2,  /* Other members may be copying the same objects. */
    MODE_REGIONS = 4, /* G1 has candidates. */
} Mode;

#define MODES(X)                   \
    X(0)                           \
    X(MODE_WALKABLE)               \
    X(MODE_WALKABLE | MODE_SHARED) \
    X(MODE_REGIONS)                \
    X(MODE_REGIONS | MODE_SHARED)

typedef struct {
    CopyOrder order;
    Mode mode;
    Ref from_start;
    uint32_t from_words;
    uint32_t stripe_count;
    _Atomic uint32_t next_stripe;
    atomic_bool has_failed;
    SpinLock lock; /* For the spaces and what follows. */
    CopyResult *result;
    Discovery discovery;
} Collection;

/* What one member has outside its loops. */
typedef struct {
    Collection *collection;
    size_t survivor_buffer_words;
    size_t old_buffer_words;
    size_t evacuated; /* Words from old regions. */
    size_t cards;
    unsigned until_look;
    AgeTable ages;
    Discovery discovery;
} Member;

/* The loops work on a local copy, which the compiler can keep in registers, and whose mode is a constant. */
typedef struct {
    Ref from_start;
    uint32_t from_words;
    Extent survivor;
    Extent old;
    Ref gray;
    uint32_t tenuring_mark; /* The tenuring age, placed as in a mark word. */
    Mode mode;
    Member *member;
} Copier;

#define MODE_CASE(constant)     \
    case constant:              \
        copier.mode = constant; \
        LOOP;                   \
        break;

/* Runs the statement LOOP on `copier`, a local copy of `*shared`. */
#define IN_EACH_MODE(shared)             \
    do {                                 \
        Copier copier = *(shared);       \
        switch ((unsigned)copier.mode) { \
            MODES(MODE_CASE)             \
        default: UNREACHABLE();          \
        }                                \
        *(shared) = copier;              \
    } while (false)

/* ---- Room for copies ---- */

/* A buffer grows while little of it is wasted. */
static size_t next_buffer_words(size_t *size, Extent rest, size_t words)
{
    *size = extent_words(rest) > *size / 8 ? LEAST_BUFFER_WORDS : MIN(2 * *size, COPY_MOST_BUFFER_WORDS);
    return MAX(*size, words);
}

static void give_back_survivor_buffer(Extent rest)
{
    Space *to = spare_survivor_space();
    if (rest.end == to->top)
        to->top = rest.start;
    else
        gap_write_header(rest);
}

/* Empty once the space is. */
static NO_INLINE Extent next_survivor_buffer(Member *member, Extent rest, size_t words)
{
    Space *to = spare_survivor_space();
    size_t wanted = next_buffer_words(&member->survivor_buffer_words, rest, words);
    spin_lock(&member->collection->lock);
    give_back_survivor_buffer(rest);
    Extent buffer = {to->top, to->top + (Ref)MIN(wanted, to->end - to->top)};
    to->top = buffer.end;
    spin_unlock(&member->collection->lock);
    return buffer;
}

static NO_INLINE Extent next_old_buffer(Member *member, Extent rest, size_t words)
{
    Collection *collection = member->collection;
    if (collection->has_failed)
        return rest;
    bool is_alone = collection->order.members == 1;
    size_t wanted = next_buffer_words(&member->old_buffer_words, rest, words);
    spin_lock(&collection->lock);
    old_give_back(rest);
    Extent buffer = old_take(words, is_alone && !has_cycles() ? SIZE_MAX : wanted, is_alone);
    spin_unlock(&collection->lock);
    if (!extent_words(buffer))
        collection->has_failed = true;
    return buffer;
}

static ALWAYS_INLINE bool has_survivor_room(Copier *copier, size_t words)
{
    if (LIKELY(words <= extent_words(copier->survivor)) || !(copier->mode & MODE_SHARED))
        return words <= extent_words(copier->survivor);
    copier->survivor = next_survivor_buffer(copier->member, copier->survivor, words);
    if (extent_words(copier->survivor) < LEAST_BUFFER_WORDS)
        copier->tenuring_mark = 0;
    return words <= extent_words(copier->survivor);
}

static ALWAYS_INLINE bool has_old_room(Copier *copier, size_t words)
{
    if (LIKELY(words <= extent_words(copier->old)))
        return true;
    copier->old = next_old_buffer(copier->member, copier->old, words);
    return words <= extent_words(copier->old);
}

/* ---- Copying ---- */

static ALWAYS_INLINE bool is_condemned(const Copier *copier, Ref object)
{
    return object - copier->from_start < copier->from_words ||
           (copier->mode & MODE_REGIONS && region_role(object) == ROLE_CONDEMNED);
}

static ALWAYS_INLINE Ref *gray_link(Ref husk)
{
    return &OBJECT_FIELD(Ref, husk, OBJECT_FIELDS_OFFSET);
}

/* The header comes last, and until then a gap's is in its place. */
static ALWAYS_INLINE void write_copy(const Copier *copier, Ref copy, Ref object, size_t words, ObjectHeader header)
{
    if (!(copier->mode & (MODE_WALKABLE | MODE_SHARED)))
        object_move(copy, object, words);
    else if (words == 2)
        OBJECT_FIELD(uint64_t, copy, OBJECT_FIELDS_OFFSET) = OBJECT_FIELD(uint64_t, object, OBJECT_FIELDS_OFFSET);
    else
        object_move(copy + 1, object + 1, words - 1);
    if (copier->mode & (MODE_WALKABLE | MODE_SHARED))
        header_write(copy, header);
    else
        object_header(copy)->mark = header.mark;
}

/* Returns the object itself if there is no room for it. */
static ALWAYS_INLINE Ref evacuate(Copier *copier, Ref object)
{
    bool is_shared = copier->mode & MODE_SHARED;
    ObjectHeader header = is_shared ? header_read(object) : *object_header(object);
    if (header.mark & MARK_COLLECTOR)
        return header.class;
    /* Objects that were made together tend to survive together, and to be reached in either direction. */
    __builtin_prefetch(object_address(object) + PREFETCH_BYTES, 1);
    __builtin_prefetch(object_address(object) - PREFETCH_BYTES, 1);
    const Class *class = class_at(header.class);
    size_t words = object_words(object, class);
    /* Another member's link may have taken the place of the length. */
    if (is_shared && UNLIKELY(class->shape != SHAPE_INSTANCE) && header_read(object).mark & MARK_COLLECTOR)
        return header_read(object).class;

    uint32_t age_mark = header.mark & MARK_AGE_MASK;
    bool was_old = copier->mode & MODE_REGIONS && !is_young(object);
    bool stays_young = age_mark < copier->tenuring_mark && !was_old && has_survivor_room(copier, words);
    if (!stays_young && UNLIKELY(!has_old_room(copier, words)))
        return object;
    Ref copy = stays_young ? copier->survivor.start : copier->old.start;
    ObjectHeader husk = {.mark = MARK_COLLECTOR, .class = copy};
    if (is_shared && !header_exchange(object, header, husk))
        return header_read(object).class;

    if (stays_young) {
        copier->survivor.start += (Ref)words;
        copier->member->ages.kept[age_mark >> MARK_AGE_SHIFT] += words;
        header.mark += 1 << MARK_AGE_SHIFT;
        write_copy(copier, copy, object, words, header);
    } else {
        copier->old.start += (Ref)words;
        *(was_old ? &copier->member->evacuated : &copier->member->ages.promoted[age_mark >> MARK_AGE_SHIFT]) += words;
        if (copier->mode & MODE_WALKABLE)
            gap_write_header(copier->old);
        write_copy(copier, copy, object, words, header);
        old_space_record(copy, words);
    }
    if (!is_shared)
        *object_header(object) = husk;
    if (class_has_references(class)) {
        *gray_link(object) = copier->gray;
        copier->gray = object;
    }
    return copy;
}

static ALWAYS_INLINE void update_slot(Ref *slot, void *context)
{
    Ref object = slot_read(slot);
    if (is_condemned(context, object))
        *slot = evacuate(context, object);
}

/* Right for a slot of a young object too, whose cards mean nothing. */
static ALWAYS_INLINE void update_old_slot(Ref *slot, void *context)
{
    const Copier *copier = context;
    Ref object = slot_read(slot);
    if (is_condemned(copier, object))
        *slot = object = evacuate(context, object);
    if (is_young(object))
        card_mark(slot);
    else if (copier->mode & MODE_REGIONS)
        candidates_note(slot, object);
}

static ALWAYS_INLINE void update_each(Copier *copier, Slots slots)
{
    for (Ref *slot = slots.first; slot < slots.end; slot++) {
        if (slot + PREFETCH_SLOTS < slots.end && is_condemned(copier, slot[PREFETCH_SLOTS]))
            __builtin_prefetch(object_address(slot[PREFETCH_SLOTS]), 1);
        update_old_slot(slot, copier);
    }
}

static NO_INLINE void update_slots(Copier *shared, Slots slots)
{
#define LOOP update_each(&copier, slots)
    IN_EACH_MODE(shared);
#undef LOOP
}

static NO_INLINE void update_any_slot(Ref *slot, void *context)
{
    update_old_slot(slot, context);
}

static NO_INLINE void scan_unusual(Copier *copier, Ref copy, const Class *class)
{
    if (class->shape == SHAPE_REFERENCE_ARRAY) {
        update_slots(copier, (Slots){ARRAY_DATA(Ref, copy), ARRAY_DATA(Ref, copy) + array_length(copy)});
        return;
    }
    trace_strong(copy, class, update_any_slot, copier);
    if (shape_is_reference(class->shape)) {
        Ref *referent = trace_referent(copy);
        if (!is_condemned(copier, *referent) || !references_discover(&copier->member->discovery, copy))
            update_any_slot(referent, copier);
    }
}

/* Hands over every second husk near the top of the stack, so that both members get shallow and deep ones. Returns the
 * stack that is left. */
static NO_INLINE Ref share_husks(Member *member, Ref gray)
{
    member->until_look = TEAM_LOOK_PERIOD;
    if (!team_is_hungry())
        return gray;
    Ref given = 0;
    Ref *end = &given;
    Ref kept = gray;
    for (size_t count = 0; count < MOST_HUSKS_GIVEN && kept && *gray_link(kept); count++) {
        *end = *gray_link(kept);
        end = gray_link(*end);
        kept = *gray_link(kept) = *end;
    }
    *end = 0;
    if (!given || team_give(&(uint64_t){given}, 1))
        return gray;
    *end = gray;
    return given;
}

static ALWAYS_INLINE void scan_gray(Copier *copier, Copier *shared)
{
    while (copier->gray) {
        if (copier->mode & MODE_SHARED && UNLIKELY(--copier->member->until_look == 0))
            copier->gray = share_husks(copier->member, copier->gray);
        Ref copy = object_header(copier->gray)->class;
        copier->gray = *gray_link(copier->gray);
        const Class *class = object_class(copy);
        if (UNLIKELY(class->shape != SHAPE_INSTANCE)) {
            Mode mode = copier->mode;
            *shared = *copier;
            scan_unusual(shared, copy, class);
            *copier = *shared;
            copier->mode = mode;
        } else if (is_young(copy)) {
            trace_fields(copy, class, update_slot, copier);
        } else {
            trace_fields(copy, class, update_old_slot, copier);
        }
    }
}

static NO_INLINE void drain(Copier *shared)
{
#define LOOP scan_gray(&copier, shared)
    IN_EACH_MODE(shared);
#undef LOOP
}

/* ---- Roots ---- */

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

/* A young collection passes over the threads that have not run since their last young object was promoted. */
static void update_roots(Copier *copier, bool is_mixed)
{
    for (Thread *thread = thread_first(); thread; thread = thread_next(thread)) {
        if (thread->holds_no_young && !is_mixed)
            continue;
        ThreadScan scan = {.copier = copier, .saw_young = thread->is_running};
        thread_visit_references(thread, update_thread_root, &scan);
        stack_visit_references(thread, false, update_thread_root, &scan);
        thread->holds_no_young = !scan.saw_young;
    }
    update_root(references_pending(), copier);
    globals_visit_young(update_root, copier);
    if (is_mixed)
        trace_all_globals(update_root, copier);
}

/* ---- Cards ---- */

/* Scans the objects that overlap `card`: instances wholly, since the barrier may have dirtied the card of the header,
 * and arrays only within it. */
static ALWAYS_INLINE void scan_card(Copier *copier, Copier *shared, Ref object, Extent card)
{
    while ((object = walk_skip(object, card.end)) < card.end) {
        const Class *class = object_class(object);
        if (LIKELY(class->shape == SHAPE_INSTANCE)) {
            trace_fields(object, class, update_old_slot, copier);
        } else if (class->shape != SHAPE_PRIMITIVE_ARRAY) {
            Mode mode = copier->mode;
            *shared = *copier;
            if (class->shape == SHAPE_REFERENCE_ARRAY)
                update_slots(shared, elements_within(object, card));
            else
                trace_all(object, class, update_any_slot, shared);
            *copier = *shared;
            copier->mode = mode;
        }
        object += (Ref)object_words(object, class);
    }
}

static NO_INLINE void scan_cards(Copier *shared, const Ref *starts, size_t count, Extent stripe, Ref lowest)
{
    for (const Ref *start = starts; start < starts + count; start++) {
        if (start + 1 < starts + count) {
            for (size_t offset = 0; offset < words_to_bytes(BLOCK_WORDS); offset += CACHE_LINE)
                __builtin_prefetch(object_address(start[1]) + offset);
        }
        Extent card = {*start, MIN(*start + BLOCK_WORDS, stripe.end)};
        Ref object = card.start < lowest ? lowest : MAX(walk_start(card.start), lowest);
#define LOOP scan_card(&copier, shared, object, card)
        IN_EACH_MODE(shared);
#undef LOOP
        if (shared->gray)
            drain(shared);
    }
}

/* Objects below `lowest` are not to be looked at. */
static void scan_stripe(Copier *copier, Extent stripe, Ref lowest)
{
    const uint8_t *end = CARDS + (align_up(stripe.end, BLOCK_WORDS) >> BLOCK_SHIFT);
    for (uint8_t *card = CARDS + (stripe.start >> BLOCK_SHIFT); card && card < end;) {
        Ref starts[CARD_BATCH];
        size_t count = 0;
        for (; count < CARD_BATCH && card < end; card++) {
            if (*card == CARD_CLEAN && !(card = memchr(card, CARD_DIRTY, (size_t)(end - card))))
                break;
            size_t block = (size_t)(card - CARDS);
            starts[count++] = (Ref)block << BLOCK_SHIFT;
            __builtin_prefetch(&spaces->starts[block]);
            /* The last card may be dirty for the sake of objects that were promoted just now. */
            if ((block + 1) << BLOCK_SHIFT <= stripe.end)
                *card = CARD_CLEAN;
            if (UNLIKELY(spaces->changed_cards))
                spaces->changed_cards[block] = CARD_DIRTY;
        }
        /* Either this member sees an object that another has put on the card, or the card ends up dirty. */
        if (copier->mode & MODE_SHARED && count)
            atomic_thread_fence(memory_order_seq_cst);
        scan_cards(copier, starts, count, stripe, lowest);
        copier->member->cards += count;
    }
}

/* Stripe zero is the image. */
static void scan_stripes(Copier *copier, Collection *collection)
{
    for (uint32_t index; (index = atomic_fetch_add(&collection->next_stripe, 1)) < collection->stripe_count;) {
        if (index == 0) {
            scan_stripe(copier, (Extent){IMAGE_SPACE->start, IMAGE_SPACE->top}, 0);
        } else if (has_regions()) {
            Extent stripe = region_scanned_extent(index - 1);
            scan_stripe(copier, stripe, stripe.start == region_extent(index - 1).start ? 0 : stripe.start);
        } else {
            Ref start = OLD_SPACE->start + (index - 1) * STRIPE_WORDS;
            scan_stripe(copier, (Extent){start, MIN(start + STRIPE_WORDS, spaces->scanned_top)}, 0);
        }
    }
}

/* ---- The whole ---- */

static Copier join(Collection *collection, Member *member)
{
    *member = (Member){
        .collection = collection,
        .survivor_buffer_words = LEAST_BUFFER_WORDS,
        .old_buffer_words = LEAST_BUFFER_WORDS,
        .until_look = TEAM_LOOK_PERIOD,
        .discovery = {.soft_lifetime = SOFT_KEEP_ALL},
    };
    Copier copier = {
        .from_start = collection->from_start,
        .from_words = collection->from_words,
        .tenuring_mark = collection->order.tenuring_age << MARK_AGE_SHIFT,
        .mode = collection->mode,
        .member = member,
    };
    if (!(copier.mode & MODE_SHARED)) {
        Space *to = spare_survivor_space();
        copier.survivor = (Extent){to->top, to->end};
        to->top = to->end;
    }
    return copier;
}

static void leave(const Copier *copier)
{
    Member *member = copier->member;
    Collection *collection = member->collection;
    CopyResult *result = collection->result;
    spin_lock(&collection->lock);
    give_back_survivor_buffer(copier->survivor);
    old_give_back(copier->old);
    for (size_t age = 0; age <= AGE_MAX; age++) {
        result->ages.kept[age] += member->ages.kept[age];
        result->ages.promoted[age] += member->ages.promoted[age];
        result->words += member->ages.kept[age] + member->ages.promoted[age];
    }
    result->words += member->evacuated;
    result->cards += member->cards;
    references_merge(&collection->discovery, &member->discovery);
    spin_unlock(&collection->lock);
}

/* Cards come last: if the survivor space overflows, what old objects hold is the likeliest to deserve promotion. */
static void work(unsigned index, void *context)
{
    Collection *collection = context;
    Member member;
    Copier copier = join(collection, &member);
    if (index == 0)
        update_roots(&copier, collection->order.is_mixed);
    scan_stripes(&copier, collection);
    for (uint64_t stacks[TEAM_MOST_ENTRIES]; team_take(stacks);) {
        copier.gray = (Ref)stacks[0];
        drain(&copier);
    }
    leave(&copier);
}

/* After a failure, an object that was not copied may be alive all the same. */
static Ref survivor_of(Ref object, void *context)
{
    const Copier *copier = context;
    const ObjectHeader *header = object_header(object);
    if (!is_condemned(copier, object))
        return object;
    if (header->mark & MARK_COLLECTOR)
        return header->class;
    return copier->member->collection->has_failed ? object : 0;
}

static void process_references(Collection *collection)
{
    Member member;
    Copier copier = join(collection, &member);
    references_merge(&member.discovery, &collection->discovery);
    references_process(&member.discovery, &(Tracer){survivor_of, update_root, &copier});
    leave(&copier);
}

static Mode choose_mode(unsigned members)
{
    if (candidates_exist())
        return MODE_REGIONS | (members > 1 ? MODE_SHARED : 0);
    if (members > 1)
        return MODE_WALKABLE | MODE_SHARED;
    return has_free_lists() ? MODE_WALKABLE : 0;
}

static uint32_t lay_out_stripes(void)
{
    spaces->scanned_top = OLD_SPACE->top;
    if (!has_regions())
        return 1 + (OLD_SPACE->top - OLD_SPACE->start + STRIPE_WORDS - 1) / STRIPE_WORDS;
    regions_begin_pause(spaces->current);
    return 1 + regions->count;
}

void copy_young(CopyOrder order, CopyResult *result)
{
    Space *from = survivor_space();
    Ref from_start = MIN(from->start, EDEN_SPACE->start);
    Collection collection = {
        .order = order,
        .mode = choose_mode(order.members),
        .from_start = from_start,
        .from_words = MAX(from->limit, EDEN_SPACE->limit) - from_start,
        .stripe_count = lay_out_stripes(),
        .result = result,
    };
    *result = (CopyResult){0};
    team_run(order.members, work, &collection);
    collection.order.members = 1;
    collection.mode = choose_mode(1);
    process_references(&collection);
    old_settle();

    result->has_failed = collection.has_failed;
    if (result->has_failed) {
        repair_after_failed_copy();
        return;
    }
    space_empty(from);
    space_empty(EDEN_SPACE);
    spaces->high_survives = !spaces->high_survives;
}
