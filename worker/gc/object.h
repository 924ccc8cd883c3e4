/* worker/gc/object.h: the layout of Java objects, and access to them. Nothing here collects or throws.
 * An address into an object is good only until the next call that can collect. */
#ifndef CORDON_WORKER_GC_OBJECT_H
#define CORDON_WORKER_GC_OBJECT_H

#include "worker/gc/snapshot.h"
#include "worker/link/class.h"

typedef struct {
    uint32_t mark;
    ClassId class;
} ObjectHeader;

/* The mark word. It is zero in a new object. */
enum {
    MARK_LOCKED = 1 << 0,   /* The object is on some thread's lock stack. */
    MARK_INFLATED = 1 << 1, /* Threads are queued for the lock, so unlocking must call the runtime. */
    MARK_COLLECTOR = 1 << 2,
    MARK_AGE_SHIFT = 3,
    MARK_AGE_MASK = 15 << MARK_AGE_SHIFT,
    MARK_HASH_SHIFT = 7, /* The identity hash, zero until asked for. */
};

enum {
    OBJECT_FIELDS_OFFSET = 8,
    ARRAY_LENGTH_OFFSET = 8,
    ARRAY_MAX_LENGTH = INT32_MAX - 2,
};

/* A store of a reference dirties one card: the element's for an array, and either the field's or the header's for an
 * instance. */
enum { CARD_SHIFT = 9, CARD_CLEAN = 0, CARD_DIRTY = 1 };

static inline uint8_t *object_address(Ref object)
{
    return (uint8_t *)(HEAP_BASE + ((uintptr_t)object << 3));
}

static inline ObjectHeader *object_header(Ref object)
{
    return (ObjectHeader *)object_address(object);
}

static inline Class *object_class(Ref object)
{
    return class_at(object_header(object)->class);
}

/* False for null. */
static inline bool object_is_instance(Ref object, const Class *class)
{
    return object && class_is_subtype(object_class(object), class);
}

/* A field as an lvalue. Store references with object_store instead. */
#define OBJECT_FIELD(Type, object, offset) (*(Type *)(object_address(object) + (offset)))

static inline void card_mark(const void *address)
{
    ((uint8_t *)CARDS_BASE)[((uintptr_t)address - HEAP_BASE) >> CARD_SHIFT] = CARD_DIRTY;
}

static inline Ref object_load(Ref object, size_t offset)
{
    return OBJECT_FIELD(Ref, object, offset);
}

static inline void object_store(Ref object, size_t offset, Ref value)
{
    snapshot_keep(&OBJECT_FIELD(Ref, object, offset));
    OBJECT_FIELD(Ref, object, offset) = value;
    card_mark(object_address(object) + offset);
}

/* Stores `value` if the variable holds `expected`, atomically. Returns what it held. */
static inline Ref object_compare_exchange(Ref object, size_t offset, Ref expected, Ref value)
{
    snapshot_keep(&OBJECT_FIELD(Ref, object, offset));
    Ref old = __sync_val_compare_and_swap(&OBJECT_FIELD(Ref, object, offset), expected, value);
    card_mark(object_address(object) + offset);
    return old;
}

static inline uint32_t array_data_offset(BasicType element)
{
    return type_size_shift(element) == 3 ? 16 : 12;
}

static inline int32_t array_length(Ref array)
{
    return OBJECT_FIELD(int32_t, array, ARRAY_LENGTH_OFFSET);
}

/* The elements as a C array. Store references with array_store instead. */
#define ARRAY_DATA(Type, array) ((Type *)(object_address(array) + (sizeof(Type) == 8 ? 16 : 12)))

static inline Ref array_load(Ref array, int32_t index)
{
    return ARRAY_DATA(Ref, array)[index];
}

/* Checks neither bounds nor type. */
static inline void array_store(Ref array, int32_t index, Ref value)
{
    object_store(array, array_data_offset(TYPE_REFERENCE) + sizeof(Ref) * (size_t)index, value);
}

/* Whether `count` elements from `offset` lie inside `array`. */
static inline bool array_has_range(Ref array, int32_t offset, int32_t count)
{
    return offset >= 0 && count >= 0 && count <= array_length(array) - offset;
}

static inline size_t array_words(BasicType element, int32_t length)
{
    return (array_data_offset(element) + ((size_t)length << type_size_shift(element)) + 7) >> 3;
}

#endif
