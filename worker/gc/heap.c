#include "worker/gc/heap.h"

#include "worker/diagnose/diagnose.h"
#include "worker/gc/cycle.h"
#include "worker/gc/old.h"
#include "worker/gc/pause.h"
#include "worker/gc/prefault.h"
#include "worker/gc/references.h"
#include "worker/gc/sizing.h"
#include "worker/gc/walk.h"
#include "worker/host/host.h"
#include "worker/memory/ledger.h"
#include "worker/runtime/carriers.h"
#include "worker/runtime/throw.h"

enum {
    /* Zeroing a buffer brings it into the first-level cache just before it is used. */
    BUFFER_WORDS = 32 * KIB >> WORD_SHIFT,
    /* Under -XX:CollectEvery: the young collections between full ones, and those that a cycle's work is spread over. */
    STRESS_YOUNG_MIN = 8,
    STRESS_YOUNG_MIN_WITH_CYCLES = 32,
    STRESS_CYCLE_PARTS = 6,
};

/* What an allocator may need beyond the block itself. */
#define ALLOCATOR_MARGIN (128 * KIB)

typedef struct {
    size_t max_metaspace;
    uint64_t collect_every;
    uint64_t stress_count;
    uint64_t stress_young_count; /* Since the last full collection. */
    bool unbuffered;             /* Every allocation takes the slow path, compiled code's too. */
    bool collection_requested;
} Heap;

MODULE_STATE(Heap, heap, STATE_HEAP);

static void reclaim(size_t size)
{
    if (!spaces->is_changing)
        sizing_give_back(size);
}

static void request_collection(void)
{
    heap->collection_requested = true;
    thread_request_poll();
}

static void exhausted(void)
{
    diagnose_memory_parts();
    host_finish(VERDICT_MEMORY_LIMIT, 0, NULL, NULL);
}

void heap_initialize(void)
{
    const VmOptions *options = &host_job()->options;
    ledger_set_hooks(&(LedgerHooks){reclaim, request_collection, exhausted});
    *heap = (Heap){
        .max_metaspace = options->max_metaspace_size ? options->max_metaspace_size : SIZE_MAX,
        .collect_every = (uint64_t)options->collect_every,
        .unbuffered = options->collect_every || options->fail_allocation,
    };
    spaces->is_changing = true;
    sizing_initialize(vm_options_collector(options, policy_collector(&host_job()->policy)), options);
    if (has_cycles())
        cycle_initialize();
    pause_initialize(options);
    ledger_fail_after((uint64_t)options->fail_allocation);
}

void heap_keep_to_one_core(void)
{
    pause_keep_to_one_core();
}

static void collect_fully(CollectionCause cause, size_t wanted, bool clear_soft_references)
{
    collect_full(cause, wanted, clear_soft_references);
    heap->collection_requested = false;
}

void heap_collect_fully(Thread *thread, CollectionCause cause)
{
    collect_fully(cause, 0, false);
}

void heap_poll(Thread *thread)
{
    /* A task that ends asks for a poll. So a cycle goes on while the program allocates nothing. */
    if (cycle_is_running() && pause_may_use_tasks())
        cycle_pace(0);
    if (!heap->collection_requested)
        return;
    heap->collection_requested = false;
    /* An overdraft for scratch memory has usually been repaid by now. */
    if (!sizing_is_under_pressure())
        return;
    /* A cycle frees classes and direct buffers too. If they double again before it has, a full collection does. */
    if (collect_can_begin_cycle() && sizing_has_room_outside(ledger_budget() / 4) && collect_young(CAUSE_METADATA))
        sizing_watch_outside();
    else
        collect_fully(CAUSE_METADATA, 0, false);
}

/* Full collections grow rarer as they grow dearer, so that large programs finish. Each young one, with the allocations
 * before it, is taken to pay for compacting some of the old space. */
static size_t stress_young_per_full(void)
{
    enum { LEAST_BYTES_PAID = 16 * KIB, BYTES_PAID_PER_ALLOCATION = 16 };
    size_t paid = MAX(heap->collect_every * BYTES_PAID_PER_ALLOCATION, LEAST_BYTES_PAID);
    return (has_cycles() ? STRESS_YOUNG_MIN_WITH_CYCLES : STRESS_YOUNG_MIN) + space_used(OLD_SPACE) / paid;
}

static void stress(void)
{
    if (LIKELY(!heap->collect_every) || ++heap->stress_count % heap->collect_every)
        return;
    if (cycle_is_running())
        cycle_hurry(STRESS_CYCLE_PARTS);
    if (heap->stress_young_count++ < stress_young_per_full() && collect_young(CAUSE_STRESS))
        return;
    heap->stress_young_count = 0;
    collect_fully(CAUSE_STRESS, 0, false);
}

typedef struct {
    Ref first;
    size_t words;
} DirtyWords;

/* Gives the buffer at least `words` from eden. The caller must zero the dirty ones. */
static bool refill(AllocationBuffer *buffer, size_t words, DirtyWords *dirty)
{
    Space *eden = EDEN_SPACE;
    size_t left_over = buffer->end == eden->top ? buffer->end - buffer->top : 0;
    size_t end = eden->first + (sizing_eden_size() >> WORD_SHIFT);
    size_t room = MAX(MIN(end, eden->end), eden->top) - eden->top + left_over;
    if (words > room)
        return false;
    size_t ahead = heap->unbuffered ? 0 : MIN(room - words, BUFFER_WORDS);
    dirty->first = space_take_dirty(eden, words + ahead - left_over, &dirty->words);
    collect_replace_buffer(core_index(), buffer, (AllocationBuffer){dirty->first - left_over, eden->top});
    return true;
}

static Ref take_young(AllocationBuffer *buffer, size_t words)
{
    DirtyWords dirty;
    if (!refill(buffer, words, &dirty))
        return 0;
    memset(object_address(dirty.first), 0, words_to_bytes(dirty.words));
    collect_replace_buffer(core_index(), buffer, (AllocationBuffer){buffer->top + words, buffer->end});
    return (Ref)(buffer->top - words);
}

bool heap_refill_while_running(Thread *thread, size_t words)
{
    if (words <= thread->buffer.end - thread->buffer.top)
        return true;
    DirtyWords dirty;
    {
        BORROW_VM_LOCK();
        /* A carrier that lends the lock is about to collect, and may have measured eden. */
        if (carrier_self()->state == CARRIER_BORROWING || heap->unbuffered || cycle_is_running() || prefault_is_due() ||
            sizing_is_large(words_to_bytes(words)) || !refill(&thread->buffer, words, &dirty))
            return false;
    }
    memset(object_address(dirty.first), 0, words_to_bytes(dirty.words));
    return true;
}

static Ref take_old(size_t words)
{
    if (!sizing_has_room_for_objects(words_to_bytes(words)))
        return 0;
    cycle_halt();
    spaces->is_changing = true;
    if (words > OLD_SPACE->end - OLD_SPACE->top && words > OLD_SPACE->unused / 2)
        sizing_fit(words_to_bytes(words));
    Ref object = old_take_object(words);
    spaces->is_changing = false;
    if (!object)
        return 0;
    collect_statistics()->allocated_bytes += words_to_bytes(words);
    /* So that the stores that initialize a new instance need no barrier, wherever it is. */
    card_mark(object_address(object));
    return object;
}

static Ref take_after_full_collection(Thread *thread, size_t words, bool clear_soft_references)
{
    size_t size = words_to_bytes(words);
    collect_fully(CAUSE_ALLOCATION, size, clear_soft_references);
    if (!sizing_has_room_for_objects(size))
        return 0;
    Ref object = sizing_is_large(size) ? 0 : take_young(&thread->buffer, words);
    return object ? object : take_old(words);
}

static Ref take_or_collect(Thread *thread, size_t words)
{
    size_t size = words_to_bytes(words);
    Ref object = 0;
    if (!sizing_is_large(size)) {
        object = take_young(&thread->buffer, words);
        if (!object && collect_young(CAUSE_ALLOCATION))
            object = take_young(&thread->buffer, words);
    } else if (!collect_cycle_is_due(size) || collect_young(CAUSE_LARGE_OBJECT)) {
        if (sizing_old_is_full(size))
            cycle_finish_sweep();
        object = sizing_old_is_full(size) ? 0 : take_old(words);
    }
    if (!object)
        object = take_after_full_collection(thread, words, false);
    return object ? object : take_after_full_collection(thread, words, true);
}

static NO_INLINE Ref take_slowly(Thread *thread, size_t words, bool may_block)
{
    stress();
    bool must_fail = ledger_injected_failure() || words_to_bytes(words) > sizing_max_heap();
    if (cycle_is_running() && !must_fail)
        cycle_pace(words + (heap->unbuffered ? 0 : BUFFER_WORDS));
    if (prefault_is_due())
        prefault_step();
    Ref object = must_fail ? 0 : take_or_collect(thread, words);
    if (!object && !must_fail && may_block && references_await_cleaners(thread))
        object = take_or_collect(thread, words);
    if (object)
        collect_words_given[core_index()] += (int64_t)words;
    else
        throw_out_of_memory(thread, "Java heap space");
    return object;
}

static ALWAYS_INLINE Ref allocate(Thread *thread, const Class *class, size_t words, bool may_block)
{
    Ref object = (Ref)thread->buffer.top;
    if (LIKELY(words <= thread->buffer.end - thread->buffer.top))
        thread->buffer.top += words;
    else
        object = take_slowly(thread, words, may_block);
    if (LIKELY(object))
        object_header(object)->class = metadata_id(class);
    return object;
}

Ref heap_new_object(Thread *thread, Class *class)
{
    return allocate(thread, class, class->instance_words, false);
}

Ref heap_new_object_blocking(Thread *thread, Class *class)
{
    return allocate(thread, class, class->instance_words, true);
}

static ALWAYS_INLINE Ref new_array(Thread *thread, const Class *array_class, int32_t length, bool may_block)
{
    if (UNLIKELY((uint32_t)length > ARRAY_MAX_LENGTH)) {
        if (length < 0)
            throw_new(thread, "java/lang/NegativeArraySizeException", "%d", length);
        else
            throw_out_of_memory(thread, "Requested array size exceeds VM limit");
        return 0;
    }
    Ref array = allocate(thread, array_class, array_words(array_class->element_type, length), may_block);
    if (LIKELY(array))
        OBJECT_FIELD(int32_t, array, ARRAY_LENGTH_OFFSET) = length;
    return array;
}

Ref heap_new_array(Thread *thread, Class *array_class, int32_t length)
{
    return new_array(thread, array_class, length, false);
}

Ref heap_new_array_blocking(Thread *thread, Class *array_class, int32_t length)
{
    return new_array(thread, array_class, length, true);
}

Ref heap_new_primitive_array(Thread *thread, BasicType element, int32_t length)
{
    return heap_new_array(thread, primitive_array_class(element), length);
}

Ref heap_new_mirror(Thread *thread, uint32_t words)
{
    Ref mirror = allocate(thread, core_class(CORE_CLASS), words, false);
    if (mirror)
        *trace_mirror_words(mirror) = words;
    return mirror;
}

Ref heap_clone(Thread *thread, Ref object)
{
    ROOT(thread, object);
    const Class *class = object_class(object);
    size_t words = object_words(object, class);
    Ref copy = allocate(thread, class, words, false);
    if (!copy)
        return 0;
    if (carriers_are_several())
        elements_move_whole(object_address(copy), object_address(object), words_to_bytes(words));
    else
        object_move(copy, object, words);
    object_header(copy)->mark = 0;
    if (class_has_references(class))
        heap_references_written((const Ref *)object_address(copy), words_to_bytes(words) / sizeof(Ref));
    return copy;
}

void heap_references_written(const Ref *first, size_t count)
{
    size_t offset = (uintptr_t)first - HEAP_BASE;
    if (!count || is_young((Ref)(offset >> WORD_SHIFT)))
        return;
    size_t last_card = (offset + (count - 1) * sizeof(Ref)) >> CARD_SHIFT;
    memset(CARDS + (offset >> CARD_SHIFT), CARD_DIRTY, last_card - (offset >> CARD_SHIFT) + 1);
}

size_t heap_object_size(Ref object)
{
    return words_to_bytes(object_words(object, object_class(object)));
}

void heap_visit_objects(void (*visit)(Ref object, void *context), void *context)
{
    carriers_stop();
    cycle_halt();
    for (const Space *space = spaces->all; space < spaces->all + SPACE_COUNT; space++) {
        FOR_EACH_OBJECT(object, space->first, space->top)
            visit(object, context);
    }
}

static bool has_room(Arena arena, size_t size, size_t spare)
{
    if (arena == ARENA_METADATA && memory_used(arena) + size > heap->max_metaspace)
        return false;
    return sizing_has_room_outside(size + ALLOCATOR_MARGIN + spare) && ledger_make_available(size + ALLOCATOR_MARGIN);
}

static bool make_room(Thread *thread, Arena arena, size_t size, bool may_block)
{
    static const char *const messages[ARENA_COUNT] = {
        [ARENA_METADATA] = "Metaspace",
        [ARENA_STACKS] = "unable to create native thread: possibly out of memory or process/resource limits reached",
        [ARENA_NATIVE] = "Native memory",
        [ARENA_SCRATCH] = "Native memory",
    };
    stress();
    if (size <= ledger_budget() && !ledger_injected_failure()) {
        if (cycle_is_running())
            cycle_pace(size >> WORD_SHIFT);
        if (has_room(arena, size, 0))
            return true;
        /* A collection that leaves room for this request alone would be followed by one for each of the next. */
        size_t spare = MIN(ledger_budget() / 256, MIB);
        /* The second collection clears soft references, whose referents may have cleaners too. */
        for (int collections = 0; collections < 2; collections++) {
            collect_fully(arena == ARENA_METADATA ? CAUSE_METADATA : CAUSE_ALLOCATION, 0, collections == 1);
            if (may_block && !has_room(arena, size, spare))
                references_await_cleaners(thread);
            if (has_room(arena, size, spare))
                return true;
        }
    }
    throw_out_of_memory(thread, messages[arena]);
    return false;
}

bool heap_make_room(Thread *thread, Arena arena, size_t size)
{
    return make_room(thread, arena, size, false);
}

bool heap_make_room_blocking(Thread *thread, Arena arena, size_t size)
{
    return make_room(thread, arena, size, true);
}

static size_t own_buffer_size(void)
{
    const Thread *thread = thread_current();
    return words_to_bytes(thread->buffer.end - thread->buffer.top);
}

uint64_t heap_allocated_size(void)
{
    return collect_statistics()->allocated_bytes + space_used(EDEN_SPACE) - own_buffer_size();
}

size_t heap_max_size(void)
{
    return sizing_max_heap();
}

size_t heap_committed_size(void)
{
    return MIN(spaces_size() - space_size(spare_survivor_space()), sizing_max_heap());
}

size_t heap_used_size(void)
{
    return spaces_used() - own_buffer_size();
}

size_t heap_free_size(void)
{
    return heap_committed_size() - MIN(heap_used_size(), heap_committed_size());
}
