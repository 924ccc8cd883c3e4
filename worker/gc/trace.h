/* worker/gc/trace.h: all that a collector knows about objects: their sizes, their references, and the roots. */
#ifndef CORDON_WORKER_GC_TRACE_H
#define CORDON_WORKER_GC_TRACE_H

#include "worker/gc/object.h"
#include "worker/link/link.h"

#include <string.h>

#define REFERENCE_FIELD(name) FIELD_OFFSET("java/lang/ref/Reference", name)

/* The class that a mirror stands for, or NULL while it is being made. */
Class *trace_mirrored_class(Ref mirror);
uint32_t *trace_mirror_words(Ref mirror);
/* The group of a loader's classes, or NULL. */
ClassGroup *trace_loader_group(Ref loader);
Ref *trace_referent(Ref reference);
/* Looks up the fields that these use, which a task may not do. */
void trace_prepare(void);

static inline bool shape_is_reference(Shape shape)
{
    return shape >= SHAPE_SOFT_REFERENCE;
}

static ALWAYS_INLINE size_t object_words(Ref object, const Class *class)
{
    if (LIKELY(class->shape == SHAPE_INSTANCE))
        return class->instance_words;
    if (class->shape == SHAPE_PRIMITIVE_ARRAY)
        return array_words(class->element_type, array_length(object));
    if (class->shape == SHAPE_REFERENCE_ARRAY)
        return array_words(TYPE_REFERENCE, array_length(object));
    return class->shape == SHAPE_MIRROR ? *trace_mirror_words(object) : class->instance_words;
}

static inline bool class_has_references(const Class *class)
{
    return class->reference_run_count || class->shape == SHAPE_REFERENCE_ARRAY;
}

static ALWAYS_INLINE void trace_run(Ref object, ReferenceRun run, RefVisitor visit, void *context)
{
    Ref *slot = &OBJECT_FIELD(Ref, object, run.offset);
    for (const Ref *end = slot + run.count; slot < end; slot++)
        visit(slot, context);
}

/* Visits the reference fields of an instance. These functions are meant for a constant `visit`, which is inlined. */
static ALWAYS_INLINE void trace_fields(Ref object, const Class *class, RefVisitor visit, void *context)
{
    const ReferenceRun *run = class->references;
    for (unsigned left = class->reference_run_count; left; left--)
        trace_run(object, *run++, visit, context);
}

/* Visits every reference in `object` but a Reference's referent. */
static ALWAYS_INLINE void trace_strong(Ref object, const Class *class, RefVisitor visit, void *context)
{
    trace_fields(object, class, visit, context);
    if (LIKELY(class->shape == SHAPE_INSTANCE))
        return;
    ReferenceRun more = {0};
    if (class->shape == SHAPE_REFERENCE_ARRAY) {
        more = (ReferenceRun){array_data_offset(TYPE_REFERENCE), (uint32_t)array_length(object)};
    } else if (class->shape == SHAPE_MIRROR) {
        const Class *mirrored = trace_mirrored_class(object);
        more = mirrored ? mirrored->static_references : more;
    }
    trace_run(object, more, visit, context);
}

static ALWAYS_INLINE void trace_all(Ref object, const Class *class, RefVisitor visit, void *context)
{
    trace_strong(object, class, visit, context);
    if (UNLIKELY(shape_is_reference(class->shape)))
        visit(trace_referent(object), context);
}

/* Like memmove. Most objects are a few words, which overlapping loads move without a loop or a call. */
static ALWAYS_INLINE void object_move(Ref to, Ref from, size_t words)
{
    typedef uint64_t Pair __attribute__((vector_size(16), aligned(8)));
    uint64_t *target = (uint64_t *)object_address(to);
    const uint64_t *source = (const uint64_t *)object_address(from);
    if (LIKELY(words - 2 <= 2)) {
        Pair head = *(const Pair *)source;
        Pair tail = *(const Pair *)(source + words - 2);
        *(Pair *)target = head;
        *(Pair *)(target + words - 2) = tail;
    } else if (words - 5 <= 3) {
        Pair head[2] = {*(const Pair *)source, *(const Pair *)(source + 2)};
        Pair tail[2] = {*(const Pair *)(source + words - 4), *(const Pair *)(source + words - 2)};
        *(Pair *)target = head[0];
        *(Pair *)(target + 2) = head[1];
        *(Pair *)(target + words - 4) = tail[0];
        *(Pair *)(target + words - 2) = tail[1];
    } else {
        memmove(target, source, words * sizeof *source);
    }
}

/* Visits what threads hold and the pending references, for a full collection. A slot may come more than once. */
void trace_thread_roots(RefVisitor visit, void *context);
/* Visits every global: strong, weak and of each class group. */
void trace_all_globals(RefVisitor visit, void *context);

#endif
