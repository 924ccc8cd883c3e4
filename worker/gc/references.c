#include "worker/gc/references.h"

#include "worker/gc/trace.h"
#include "worker/runtime/scheduler.h"

typedef struct {
    Ref pending;
    ThreadQueue waiters;
    Class *soft_class; /* SoftReference, once an instance has been seen. */
    uint32_t timestamp_offset;
    int64_t clock;
} References;

MODULE_STATE(References, references, STATE_REFERENCES);

#define SOFT_FIELD(name) FIELD_OFFSET("java/lang/ref/SoftReference", name)

Ref *references_pending(void)
{
    return &references->pending;
}

ThreadQueue *references_waiters(void)
{
    return &references->waiters;
}

static uint32_t link_offset(void)
{
    return REFERENCE_FIELD("discovered");
}

static uint32_t next_offset(void)
{
    return REFERENCE_FIELD("next");
}

void references_prepare(void)
{
    CHECK(link_offset() && next_offset());
}

static Ref *link_of(Ref reference)
{
    return &OBJECT_FIELD(Ref, reference, link_offset());
}

static bool may_clear_soft(const Discovery *discovery, Ref reference)
{
    if (!__atomic_load_n(&references->soft_class, __ATOMIC_ACQUIRE)) {
        if (discovery->is_concurrent)
            return false;
        Class *class = object_class(reference);
        while (class->super->shape == SHAPE_SOFT_REFERENCE)
            class = class->super;
        references->timestamp_offset = SOFT_FIELD("timestamp");
        __atomic_store_n(&references->soft_class, class, __ATOMIC_RELEASE);
    }
    return references->clock - OBJECT_FIELD(int64_t, reference, references->timestamp_offset) >
           discovery->soft_lifetime;
}

static void push(Ref *chain, Ref reference)
{
    *link_of(reference) = *chain ? *chain : reference;
    *chain = reference;
}

bool references_discover(Discovery *discovery, Ref reference)
{
    Shape shape = object_class(reference)->shape;
    /* An inactive FinalReference holds its referent for the finalizer. */
    if (shape == SHAPE_FINAL_REFERENCE && object_load(reference, next_offset()))
        return false;
    if (shape == SHAPE_SOFT_REFERENCE && !may_clear_soft(discovery, reference))
        return false;
    Ref *chain = &discovery->weak;
    if (shape == SHAPE_FINAL_REFERENCE)
        chain = &discovery->final;
    else if (shape == SHAPE_PHANTOM_REFERENCE)
        chain = &discovery->phantom;
    /* A marker whose stack overflowed may offer a reference again. */
    if (!*link_of(reference))
        push(chain, reference);
    return true;
}

static Ref pop(Ref *chain)
{
    Ref reference = *chain;
    Ref next = *link_of(reference);
    *chain = next == reference ? 0 : next;
    *link_of(reference) = 0;
    return reference;
}

static void merge_chain(Ref *into, Ref *from)
{
    if (!*into) {
        *into = *from;
        *from = 0;
    }
    while (*from)
        push(into, pop(from));
}

void references_merge(Discovery *into, Discovery *from)
{
    merge_chain(&into->weak, &from->weak);
    merge_chain(&into->final, &from->final);
    merge_chain(&into->phantom, &from->phantom);
}

void references_abandon(Discovery *discovery)
{
    for (Ref *chain = &discovery->weak; *chain;)
        pop(chain);
    for (Ref *chain = &discovery->final; *chain;)
        pop(chain);
    for (Ref *chain = &discovery->phantom; *chain;)
        pop(chain);
}

static void make_pending(Ref reference)
{
    object_store(reference, link_offset(), references->pending);
    references->pending = reference;
}

/* Updates the referent and returns true if it has been reached, or if the program has cleared it. */
static bool referent_survives(Ref reference, const Tracer *tracer)
{
    Ref referent = *trace_referent(reference);
    if (!referent)
        return true;
    Ref survivor = tracer->survivor(referent, tracer->context);
    if (survivor)
        object_store(reference, REFERENCE_FIELD("referent"), survivor);
    return survivor != 0;
}

static void clear_unreached(Ref *chain, const Tracer *tracer)
{
    while (*chain) {
        Ref reference = pop(chain);
        if (!referent_survives(reference, tracer)) {
            *trace_referent(reference) = 0;
            make_pending(reference);
        }
    }
}

/* Every object is judged before any is revived, so that finalizable objects that refer to each other go together. */
static void finalize_unreached(Ref *chain, const Tracer *tracer)
{
    Ref already_pending = references->pending;
    while (*chain) {
        Ref reference = pop(chain);
        if (!referent_survives(reference, tracer)) {
            object_store(reference, next_offset(), reference);
            make_pending(reference);
        }
    }
    for (Ref reference = references->pending; reference != already_pending; reference = *link_of(reference)) {
        tracer->keep_alive(trace_referent(reference), tracer->context);
        card_mark(trace_referent(reference));
    }
}

void references_process(Discovery *discovery, const Tracer *tracer)
{
    /* Reviving an object can uncover more references. */
    do {
        clear_unreached(&discovery->weak, tracer);
        finalize_unreached(&discovery->final, tracer);
    } while (discovery->weak || discovery->final);
    clear_unreached(&discovery->phantom, tracer);
}

void references_finish(int64_t now_in_milliseconds)
{
    if (references->soft_class) {
        references->clock = now_in_milliseconds;
        OBJECT_FIELD(int64_t, *references->soft_class->mirror, SOFT_FIELD("clock")) = now_in_milliseconds;
    }
    if (references->pending)
        thread_wake_all(&references->waiters);
}

bool references_await_cleaners(Thread *thread)
{
    /* A reference passes through the handler to a cleaner's thread, and each may need a few turns. */
    enum { FRUITLESS_TURNS = 8 };
    bool has_waited = false;
    size_t least = memory_used(ARENA_NATIVE);
    for (int turn = 0; turn < FRUITLESS_TURNS && scheduler_yield(thread); turn++) {
        thread_block(thread);
        has_waited = true;
        if (memory_used(ARENA_NATIVE) < least) {
            least = memory_used(ARENA_NATIVE);
            turn = 0;
        }
    }
    return has_waited;
}

static void clear_timestamp(Ref object, void *context)
{
    (void)context;
    if (object_class(object)->shape == SHAPE_SOFT_REFERENCE)
        OBJECT_FIELD(int64_t, object, SOFT_FIELD("timestamp")) = 0;
}

void references_rewind_clock(void)
{
    heap_visit_objects(clear_timestamp, NULL);
    references_finish(0);
}
