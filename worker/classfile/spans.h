/* worker/classfile/spans.h: small tools for the bytes of a class file, shared by the parser and the verifier. */
#ifndef CORDON_WORKER_CLASSFILE_SPANS_H
#define CORDON_WORKER_CLASSFILE_SPANS_H

#include "worker/classfile/classfile.h"
#include "worker/classfile/opcodes.h"

#include <string.h>

/* Passes a failure up. Whoever found it has recorded the error. */
#define REQUIRE(condition)          \
    do {                            \
        if (UNLIKELY(!(condition))) \
            return false;           \
    } while (0)

#define COLD __attribute__((cold))

/* The arguments of "%.*s" for a Span. */
#define SPAN_ARGUMENTS(span) (int)(span).size, (const char *)(span).data

static inline bool span_equals(Span span, const char *text)
{
    return span.size == strlen(text) && memcmp(span.data, text, span.size) == 0;
}

/* Steps through a list that has been parsed. */
typedef struct {
    const uint8_t *next;
    uint16_t left;
    uint16_t name;
    Span body;
} AttributeWalk;

static inline AttributeWalk attribute_walk(const uint8_t *attributes)
{
    return (AttributeWalk){.next = attributes + 2, .left = bytes_u2(attributes)};
}

static inline bool attribute_walk_next(AttributeWalk *walk)
{
    if (!walk->left)
        return false;
    walk->left--;
    walk->name = bytes_u2(walk->next);
    walk->body = (Span){.data = walk->next + 6, .size = (uint32_t)bytes_s4(walk->next + 2)};
    walk->next = walk->body.data + walk->body.size;
    return true;
}

#endif
