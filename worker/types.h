/* worker/types.h: the names that all parts of the VM exchange. */
#ifndef CORDON_WORKER_TYPES_H
#define CORDON_WORKER_TYPES_H

#include "shared/base.h"

/* A Java reference: the object's offset from the heap base in 8-byte words. Zero is null. */
typedef uint32_t Ref;

/* The low 32 bits of a Class or Method address; see metadata_id. Zero is none. */
typedef uint32_t ClassId;
typedef uint32_t MethodId;

/* One Java argument or result. Types narrower than int travel in `i`, extended as the JVM extends them. */
typedef union {
    int32_t i;
    int64_t j;
    float f;
    double d;
    Ref ref;
    uint64_t bits;
} Value;

/* The primitive values are those of newarray's operand (JVMS 6.5). */
typedef enum __attribute__((packed)) {
    TYPE_BOOLEAN = 4,
    TYPE_CHAR,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_BYTE,
    TYPE_SHORT,
    TYPE_INT,
    TYPE_LONG,
    TYPE_REFERENCE,
    TYPE_VOID,
} BasicType;

/* Log2 of the bytes that a field or array element of `type` takes. */
static inline unsigned type_size_shift(BasicType type)
{
    return type == TYPE_REFERENCE ? 2 : type & 3;
}

/* Local-variable and operand-stack slots (JVMS 2.6.1). */
static inline unsigned type_slots(BasicType type)
{
    if (type == TYPE_VOID)
        return 0;
    return type == TYPE_LONG || type == TYPE_DOUBLE ? 2 : 1;
}

typedef struct Class Class;
typedef struct ClassFile ClassFile;
typedef struct ClassGroup ClassGroup;
typedef struct Field Field;
typedef struct Method Method;
typedef struct Symbol Symbol;
typedef struct Thread Thread;

/* Called with the address of a reference, which may be null and which the visitor may rewrite. */
typedef void (*RefVisitor)(Ref *slot, void *context);

#endif
