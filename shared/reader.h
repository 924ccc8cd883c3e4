/* shared/reader.h: the one way to take untrusted bytes apart. Every call returns STATUS_OK, or STATUS_TRUNCATED and
 * changes nothing. Read shared memory only after copying it out. */
#ifndef CORDON_SHARED_READER_H
#define CORDON_SHARED_READER_H

#include "shared/status.h"

#include <endian.h>
#include <string.h>

typedef struct {
    const uint8_t *next;
    size_t left;
} Reader;

static inline Reader reader_of(const void *bytes, size_t size)
{
    return (Reader){.next = bytes, .left = size};
}

/* Moves the next `count` bytes of `in` to `out`, which borrows them. */
MUST_CHECK static inline Status reader_slice(Reader *in, size_t count, Reader *out)
{
    if (count > in->left) /* Compare sizes: `next + count` can overflow. */
        return STATUS_TRUNCATED;
    *out = reader_of(in->next, count);
    *in = reader_of(in->next + count, in->left - count);
    return STATUS_OK;
}

MUST_CHECK static inline Status reader_skip(Reader *in, size_t count)
{
    Reader skipped;
    return reader_slice(in, count, &skipped);
}

/* Copies `count` bytes as they are, so integers keep the machine's byte order. */
MUST_CHECK static inline Status reader_copy(Reader *in, void *out, size_t count)
{
    Reader slice;
    TRY(reader_slice(in, count, &slice));
    memcpy(out, slice.next, count);
    return STATUS_OK;
}

/* Borrows a string that ends in a NUL. */
MUST_CHECK static inline Status reader_string(Reader *in, const char **out)
{
    const uint8_t *end = in->left ? memchr(in->next, 0, in->left) : NULL;
    if (!end)
        return STATUS_TRUNCATED;
    *out = (const char *)in->next;
    return reader_skip(in, (size_t)(end - in->next) + 1);
}

/* Big-endian integers, named as in JVMS 4.1. */
MUST_CHECK static inline Status reader_u1(Reader *in, uint8_t *out)
{
    return reader_copy(in, out, sizeof *out);
}

MUST_CHECK static inline Status reader_u2(Reader *in, uint16_t *out)
{
    TRY(reader_copy(in, out, sizeof *out));
    *out = be16toh(*out);
    return STATUS_OK;
}

#endif
