/* worker/jit/kernels/strings.c: comparing and searching strings. A `shift` is 0 for Latin-1 and 1 for UTF-16. */
#include "worker/jit/kernels/support.h"

VECTOR_INLINE int32_t unit_at(const uint8_t *text, size_t index, unsigned shift)
{
    return shift ? ((const uint16_t *)text)[index] : text[index];
}

VECTORIZED int32_t kernel_bytes_equal(Ref first, Ref second)
{
    size_t size = (size_t)array_length(first);
    return first_difference(data_at(first, 0), data_at(second, 0), size) == size;
}

VECTOR_INLINE int64_t compare(Ref first, Ref second, unsigned shift)
{
    DECLINE_UNLESS(first && second);
    int32_t first_length = array_length(first) >> shift;
    int32_t second_length = array_length(second) >> shift;
    size_t common = (size_t)MIN(first_length, second_length);
    size_t at = first_difference(data_at(first, 0), data_at(second, 0), common << shift) >> shift;
    if (at == common)
        return first_length - second_length;
    return unit_at(data_at(first, 0), at, shift) - unit_at(data_at(second, 0), at, shift);
}

VECTORIZED int64_t kernel_latin1_compare(Ref first, Ref second)
{
    return compare(first, second, 0);
}

VECTORIZED int64_t kernel_utf16_compare(Ref first, Ref second)
{
    return compare(first, second, 1);
}

/* One bit, that of its first byte, for each unit among the `size` bytes at `text` that equals `unit`. */
VECTOR_INLINE uint32_t matches(const uint8_t *text, size_t size, int32_t unit, unsigned shift)
{
    __m256i units = load_leading(text, size);
    uint32_t mask = shift ? byte_mask(_mm256_cmpeq_epi16(units, _mm256_set1_epi16((int16_t)unit))) & 0x55555555
                          : byte_mask(_mm256_cmpeq_epi8(units, _mm256_set1_epi8((char)unit)));
    return _bzhi_u32(mask, (uint32_t)MIN(size, VECTOR_SIZE));
}

VECTOR_INLINE int64_t find_unit(Ref text, int32_t unit, int32_t from, int32_t end, unsigned shift)
{
    if (from >= end)
        return -1;
    DECLINE_UNLESS(text && from >= 0 && end <= array_length(text) >> shift);
    size_t size = (size_t)end << shift;
    for (size_t at = (size_t)from << shift; at < size; at += VECTOR_SIZE) {
        uint32_t found = matches(data_at(text, 0) + at, size - at, unit, shift);
        if (found)
            return (int64_t)((at + _tzcnt_u32(found)) >> shift);
    }
    return -1;
}

VECTORIZED int64_t kernel_latin1_find_char(Ref text, int32_t unit, int32_t from, int32_t end)
{
    return find_unit(text, unit, from, end, 0);
}

VECTORIZED int64_t kernel_utf16_find_char(Ref text, int32_t unit, int32_t from, int32_t end)
{
    DECLINE_UNLESS(unit == (uint16_t)unit);
    return find_unit(text, unit, from, end, 1);
}

typedef struct {
    Ref array;
    int32_t length;
    unsigned shift;
} Text;

VECTOR_INLINE bool starts_with(const uint8_t *text, unsigned shift, Text part)
{
    const uint8_t *wanted = data_at(part.array, 0);
    size_t length = (size_t)part.length;
    if (shift == part.shift)
        return first_difference(text, wanted, length << shift) == length << shift;
    size_t at = 0;
    while (at < length && unit_at(text, at, shift) == unit_at(wanted, at, part.shift))
        at++;
    return at == length;
}

/* Looks closer only where both the first and the last unit of `part` are in place. */
VECTOR_INLINE int64_t find(Text text, Text part, int32_t from)
{
    DECLINE_UNLESS(from >= 0 && has_range(text.array, 0, (int64_t)text.length * (1 << text.shift)) && part.length > 0 &&
                   has_range(part.array, 0, (int64_t)part.length << part.shift));
    if (part.length > text.length)
        return -1;
    const uint8_t *bytes = data_at(text.array, 0);
    size_t span = (size_t)(part.length - 1) << text.shift;
    size_t end = ((size_t)text.length << text.shift) - span;
    int32_t first = unit_at(data_at(part.array, 0), 0, part.shift);
    int32_t last = unit_at(data_at(part.array, 0), (size_t)part.length - 1, part.shift);
    for (size_t at = (size_t)from << text.shift; at < end; at += VECTOR_SIZE) {
        uint32_t found =
            matches(bytes + at, end - at, first, text.shift) & matches(bytes + at + span, end - at, last, text.shift);
        for (; found; found = _blsr_u32(found)) {
            size_t start = at + _tzcnt_u32(found);
            if (starts_with(bytes + start, text.shift, part))
                return (int64_t)(start >> text.shift);
        }
    }
    return -1;
}

/* The library's forms that take whole strings call these. */
VECTORIZED int64_t kernel_latin1_find(Ref text, int32_t length, Ref part, int32_t part_length, int32_t from)
{
    return find((Text){text, length, 0}, (Text){part, part_length, 0}, from);
}

VECTORIZED int64_t kernel_utf16_find(Ref text, int32_t length, Ref part, int32_t part_length, int32_t from)
{
    return find((Text){text, length, 1}, (Text){part, part_length, 1}, from);
}

VECTORIZED int64_t kernel_utf16_find_latin1(Ref text, int32_t length, Ref part, int32_t part_length, int32_t from)
{
    return find((Text){text, length, 1}, (Text){part, part_length, 0}, from);
}
