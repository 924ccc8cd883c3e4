/* worker/jit/kernels/coding.c: text between its one-byte and two-byte forms. */
#include "worker/jit/kernels/support.h"

enum { LANES = VECTOR_SIZE / 2, LAST_ASCII = 0x7f, LAST_LATIN1 = 0xff };

VECTORIZED int64_t kernel_count_positives(Ref array, int32_t offset, int32_t count)
{
    DECLINE_UNLESS(has_range(array, offset, count));
    const uint8_t *bytes = data_at(array, offset);
    size_t size = (size_t)count;
    for (size_t at = 0; at < size; at += VECTOR_SIZE) {
        uint32_t negative = byte_mask(load_leading(bytes + at, size - at));
        if (negative)
            return (int64_t)MIN(at + _tzcnt_u32(negative), size);
    }
    return count;
}

VECTOR_INLINE int64_t widen(Ref source, int32_t from, Ref target, int32_t to, int32_t count)
{
    const uint8_t *bytes = data_at(source, from);
    uint16_t *chars = ARRAY_DATA(uint16_t, target) + to;
    if (count >= LANES) {
        /* The last step overlaps the one before it. */
        for (int32_t at = 0; at < count - LANES; at += LANES)
            _mm256_storeu_si256((void *)(chars + at), _mm256_cvtepu8_epi16(load_half(bytes + at)));
        _mm256_storeu_si256((void *)(chars + count - LANES), _mm256_cvtepu8_epi16(load_half(bytes + count - LANES)));
    } else if (count >= 8) {
        _mm_storeu_si128((void *)chars, _mm_cvtepu8_epi16(_mm_loadu_si64(bytes)));
        _mm_storeu_si128((void *)(chars + count - 8), _mm_cvtepu8_epi16(_mm_loadu_si64(bytes + count - 8)));
    } else {
        for (int32_t at = 0; at < count; at++)
            chars[at] = bytes[at];
    }
    return 0;
}

VECTORIZED int64_t kernel_inflate_to_chars(Ref source, int32_t from, Ref target, int32_t to, int32_t count)
{
    DECLINE_UNLESS(has_range(source, from, count) && has_range(target, to, count));
    return widen(source, from, target, to, count);
}

VECTORIZED int64_t kernel_inflate_to_utf16(Ref source, int32_t from, Ref target, int32_t to, int32_t count)
{
    DECLINE_UNLESS(has_range(source, from, count) && has_chars(target, to, count) && source != target);
    return widen(source, from, target, to, count);
}

/* Copies chars up to the first above `last`, and returns how many those are. */
VECTOR_INLINE int64_t narrow(Ref source, int32_t from, Ref target, int32_t to, int32_t count, uint16_t last)
{
    DECLINE_UNLESS(has_range(target, to, count) && source != target);
    const uint16_t *chars = ARRAY_DATA(uint16_t, source) + from;
    uint8_t *bytes = data_at(target, to);
    __m256i excess = _mm256_set1_epi16((int16_t)~last);
    int32_t at = 0;
    for (; at <= count - LANES; at += LANES) {
        __m256i units = load_vector(chars + at);
        if (!_mm256_testz_si256(units, excess))
            break;
        _mm_storeu_si128((void *)(bytes + at),
                         _mm_packus_epi16(_mm256_castsi256_si128(units), _mm256_extracti128_si256(units, 1)));
    }
    for (; at <= count - 4; at += 4) {
        __m128i units = _mm_loadu_si64(chars + at);
        if (!_mm_testz_si128(units, _mm256_castsi256_si128(excess)))
            break;
        uint32_t packed = (uint32_t)_mm_cvtsi128_si32(_mm_packus_epi16(units, units));
        memcpy(bytes + at, &packed, sizeof packed);
    }
    for (; at < count && chars[at] <= last; at++)
        bytes[at] = (uint8_t)chars[at];
    return at;
}

VECTORIZED int64_t kernel_compress_chars(Ref source, int32_t from, Ref target, int32_t to, int32_t count)
{
    DECLINE_UNLESS(has_range(source, from, count));
    return narrow(source, from, target, to, count, LAST_LATIN1);
}

VECTORIZED int64_t kernel_compress_utf16(Ref source, int32_t from, Ref target, int32_t to, int32_t count)
{
    DECLINE_UNLESS(has_chars(source, from, count));
    return narrow(source, from, target, to, count, LAST_LATIN1);
}

VECTORIZED int64_t kernel_encode_ascii(Ref source, int32_t from, Ref target, int32_t to, int32_t count)
{
    DECLINE_UNLESS(has_range(source, from, count));
    return narrow(source, from, target, to, count, LAST_ASCII);
}

int64_t kernel_utf16_to_chars(Ref source, int32_t from, int32_t end, Ref target, int32_t to)
{
    int64_t count = (int64_t)end - from;
    DECLINE_UNLESS(has_chars(source, from, count) && has_range(target, to, count));
    memcpy(data_at(target, 2 * (int64_t)to), data_at(source, 2 * (int64_t)from), 2 * (size_t)count);
    return 0;
}
