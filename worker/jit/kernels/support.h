/* worker/jit/kernels/support.h: what the kernels share. Private to this folder. */
#ifndef CORDON_WORKER_JIT_KERNELS_SUPPORT_H
#define CORDON_WORKER_JIT_KERNELS_SUPPORT_H

#include "worker/gc/object.h"
#include "worker/jit/kernels/kernels.h"

#include <immintrin.h>
#include <string.h>

/* Compiled code needs these extensions, so whatever it calls may use them. */
#define VECTORIZED __attribute__((target("avx2,bmi,bmi2")))
#define VECTOR_INLINE VECTORIZED static ALWAYS_INLINE

#define DECLINE_UNLESS(condition)   \
    do {                            \
        if (UNLIKELY(!(condition))) \
            return KERNEL_DECLINED; \
    } while (0)

enum { VECTOR_SIZE = 32 };

/* False for null. Sums of Java ints fit the wider arguments. */
static inline bool has_range(Ref array, int64_t offset, int64_t count)
{
    return array && offset >= 0 && count >= 0 && offset + count <= array_length(array);
}

/* The same for a byte array that holds UTF-16 text, counted in chars. */
static inline bool has_chars(Ref array, int64_t offset, int64_t count)
{
    return has_range(array, 2 * offset, 2 * count);
}

/* TYPE_REFERENCE for anything but an array of primitives. */
static inline BasicType primitive_element(Ref object)
{
    return object && object_class(object)->shape == SHAPE_PRIMITIVE_ARRAY ? object_class(object)->element_type
                                                                          : TYPE_REFERENCE;
}

/* The elements of an array of anything but long or double, from a byte offset. */
static inline uint8_t *data_at(Ref array, int64_t offset)
{
    return ARRAY_DATA(uint8_t, array) + offset;
}

/* Whether writing `target` in order would change parts of `source` that are still to be read. */
static inline bool overwrites_ahead(const uint8_t *source, const uint8_t *target, size_t size)
{
    return target > source && target < source + size;
}

VECTOR_INLINE __m256i load_vector(const void *at)
{
    return _mm256_loadu_si256(at);
}

VECTOR_INLINE __m128i load_half(const void *at)
{
    return _mm_loadu_si128(at);
}

/* A vector of which the first `wanted` bytes, one or more, are those at `at`, and the rest anything. Reading on within
 * the page cannot fault, and spares short strings a loop over their bytes. */
VECTOR_INLINE __m256i load_leading(const uint8_t *at, size_t wanted)
{
    enum { SMALLEST_PAGE = 4096 };
    if (LIKELY((uintptr_t)at % SMALLEST_PAGE <= SMALLEST_PAGE - VECTOR_SIZE) || wanted >= VECTOR_SIZE)
        return load_vector(at);
    volatile uint8_t bytes[VECTOR_SIZE] = {0}; /* A call of memcpy here would cost every caller its registers. */
    for (size_t i = 0; i < wanted; i++)
        bytes[i] = at[i];
    return load_vector((const void *)bytes);
}

VECTOR_INLINE uint32_t byte_mask(__m256i vector)
{
    return (uint32_t)_mm256_movemask_epi8(vector);
}

/* The offset of the first byte that differs, or `size`. */
VECTOR_INLINE size_t first_difference(const uint8_t *left, const uint8_t *right, size_t size)
{
    for (size_t at = 0; at < size; at += VECTOR_SIZE) {
        uint32_t differing =
            ~byte_mask(_mm256_cmpeq_epi8(load_leading(left + at, size - at), load_leading(right + at, size - at)));
        if (differing)
            return MIN(at + _tzcnt_u32(differing), size);
    }
    return size;
}

#endif
