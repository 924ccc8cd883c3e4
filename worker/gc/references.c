#include "worker/gc/references.h"

#include "worker/gc/trace.h"
#include "worker/runtime/scheduler.h"

typedef struct {
    Ref pending;
    ThreadQueue waiters;
    Class *soft_class; /* SoftReference, once an instance has been seen. */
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

static Ref *link_of(Ref reference)
{
    return &OBJECT_FIELD(Ref, reference, REFERENCE_FIELD("discovered"));
}

static bool may_clear_soft(const Discovery *discovery, Ref reference)
{
    if (!references->soft_class) {
        Class *class = object_class(reference);
        while (class->super->shape == SHAPE_SOFT_REFERENCE)
            class = class->super;
        references->soft_class = class;
    }
    return references->clock - OBJECT_FIELD(int64_t, reference, SOFT_FIELD("timestamp")) > discovery->soft_lifetime;
}

bool references_discover(Discovery *discovery, Ref reference)
{
    Shape shape = object_class(reference)->shape;
    /* An inactive FinalReference holds its referent for the finalizer. */
    if (shape == SHAPE_FINAL_REFERENCE && object_load(reference, REFERENCE_FIELD("next")))
        return false;
    if (shape == SHAPE_SOFT_REFERENCE && !may_clear_soft(discovery, reference))
        return false;
    Ref *chain = &discovery->weak;
    if (shape == SHAPE_FINAL_REFERENCE)
        chain = &discovery->final;
    else if (shape == SHAPE_PHANTOM_REFERENCE)
        chain = &discovery->phantom;
    /* A marker whose stack overflowed may offer a reference again. */
    if (!*link_of(reference)) {
        *link_of(reference) = *chain ? *chain : reference;
        *chain = reference;
    }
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

static void make_pending(Ref reference)
{
    object_store(reference, REFERENCE_FIELD("discovered"), references->pending);
    references->pending = reference;
}

/* Updates the referent and returns true if it has been reached. */
static bool referent_survives(Ref reference, const Tracer *tracer)
{
    Ref survivor = tracer->survivor(*trace_referent(reference), tracer->context);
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
            object_store(reference, REFERENCE_FIELD("next"), reference);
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
