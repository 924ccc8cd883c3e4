/* worker/verify/type.h: verification types (JVMS 4.10.1.2). Equal types are equal numbers. Private to this folder. */
#ifndef CORDON_WORKER_VERIFY_TYPE_H
#define CORDON_WORKER_VERIFY_TYPE_H

#include "worker/classfile/spans.h"

/* From the low end: two bits of TypeKind, eight of array dimensions, and a payload. */
typedef uint32_t Type;

typedef enum {
    KIND_SIMPLE,
    KIND_OBJECT,        /* The payload is a class's number, or for an array's element a primitive BasicType. */
    KIND_UNINITIALIZED, /* The payload is the bci of a `new`, or UNINITIALIZED_THIS_BCI. */
    KIND_ADDRESS,       /* The payload is the bci of the subroutine that it returns from. */
} TypeKind;

#define MAKE_TYPE(kind, payload) ((Type)(payload) << 10 | (kind))

enum {
    ONE_DIMENSION = 1 << 2,
    MAXIMUM_DIMENSIONS = 255,
    MAXIMUM_PAYLOAD = (1 << 22) - 1,
    UNINITIALIZED_THIS_BCI = UINT16_MAX,
    FIRST_CLASS_NUMBER = TYPE_VOID + 1,
};

/* A long or double takes two slots, of which the second has the next number. */
enum {
    TOP = MAKE_TYPE(KIND_SIMPLE, 0),
    INTEGER = MAKE_TYPE(KIND_SIMPLE, 1),
    FLOAT = MAKE_TYPE(KIND_SIMPLE, 2),
    LONG = MAKE_TYPE(KIND_SIMPLE, 3),
    LONG_SECOND = MAKE_TYPE(KIND_SIMPLE, 4),
    DOUBLE = MAKE_TYPE(KIND_SIMPLE, 5),
    DOUBLE_SECOND = MAKE_TYPE(KIND_SIMPLE, 6),
    NULL_TYPE = MAKE_TYPE(KIND_SIMPLE, 7),
    /* No slot holds these two. */
    VOID = MAKE_TYPE(KIND_SIMPLE, 8),
    ANY_REFERENCE = MAKE_TYPE(KIND_SIMPLE, 9), /* Initialized or not. */

    UNINITIALIZED_THIS = MAKE_TYPE(KIND_UNINITIALIZED, UNINITIALIZED_THIS_BCI),

    /* In the order of types_open. */
    OBJECT = MAKE_TYPE(KIND_OBJECT, FIRST_CLASS_NUMBER),
    STRING = MAKE_TYPE(KIND_OBJECT, FIRST_CLASS_NUMBER + 1),
    CLASS = MAKE_TYPE(KIND_OBJECT, FIRST_CLASS_NUMBER + 2),
    THROWABLE = MAKE_TYPE(KIND_OBJECT, FIRST_CLASS_NUMBER + 3),
    CLONEABLE = MAKE_TYPE(KIND_OBJECT, FIRST_CLASS_NUMBER + 4),
    SERIALIZABLE = MAKE_TYPE(KIND_OBJECT, FIRST_CLASS_NUMBER + 5),
    METHOD_HANDLE = MAKE_TYPE(KIND_OBJECT, FIRST_CLASS_NUMBER + 6),
    METHOD_TYPE = MAKE_TYPE(KIND_OBJECT, FIRST_CLASS_NUMBER + 7),
};

static inline TypeKind type_kind(Type type)
{
    return type & 3;
}

static inline unsigned type_dimensions(Type type)
{
    return type >> 2 & 0xff;
}

static inline uint32_t type_payload(Type type)
{
    return type >> 10;
}

/* The type without its dimensions. */
static inline Type type_element(Type type)
{
    return MAKE_TYPE(type_kind(type), type_payload(type));
}

static inline bool type_has_primitive_element(Type type)
{
    return type_payload(type) < FIRST_CLASS_NUMBER;
}

static inline bool type_is_wide(Type type)
{
    return type == LONG || type == DOUBLE;
}

static inline bool type_is_second_half(Type type)
{
    return type == LONG_SECOND || type == DOUBLE_SECOND;
}

static inline Type type_second_half(Type type)
{
    return type + MAKE_TYPE(KIND_SIMPLE, 1);
}

/* Null, or an initialized object or array. */
static inline bool type_is_object(Type type)
{
    return type_kind(type) == KIND_OBJECT || type == NULL_TYPE;
}

static inline Type type_primitive_array(BasicType element)
{
    return MAKE_TYPE(KIND_OBJECT, element) + ONE_DIMENSION;
}

#endif
