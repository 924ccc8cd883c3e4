/* classlib-bridge/io/bytes.h: a run of bytes that a native was given, inside a byte array or outside the heap. */
#ifndef CORDON_CLASSLIB_BRIDGE_IO_BYTES_H
#define CORDON_CLASSLIB_BRIDGE_IO_BYTES_H

#include "classlib-bridge/natives.h"

typedef struct {
    const Ref *array; /* A slot that the collector updates, or NULL when `start` is an address. */
    uintptr_t start;
    size_t size;
} Bytes;

/* Good only until the next call that can block or collect. */
static inline uint8_t *bytes_address(Bytes bytes)
{
    return bytes.array ? ARRAY_DATA(uint8_t, *bytes.array) + bytes.start : (uint8_t *)bytes.start;
}

static inline Bytes bytes_at(const void *address, size_t size)
{
    return (Bytes){.start = (uintptr_t)address, .size = size};
}

static inline Bytes bytes_after(Bytes bytes, size_t count)
{
    return (Bytes){.array = bytes.array, .start = bytes.start + count, .size = bytes.size - count};
}

/* From three arguments: an array, an offset and a length. Throws and returns false if they do not fit. */
MUST_CHECK bool bytes_from_array(Thread *thread, const Value *arguments, Bytes *bytes);

/* From two arguments: an address and a length. Only JDK code can pass an address, and it keeps that memory alive. */
static inline Bytes bytes_from_address(const Value *arguments)
{
    return bytes_at((void *)arguments[0].j, (size_t)MAX(arguments[1].i, 0));
}

/* A new byte array, or null with an exception pending. `data` is not in the heap. */
Ref bytes_to_array(Thread *thread, const void *data, size_t size);

#endif
