/* worker/jit/kernels/arrays.c: hashing, comparing and filling primitive arrays. */
#include "worker/jit/kernels/support.h"

enum { LANES = VECTOR_SIZE / sizeof(int32_t) };

#define POWER_2 (31U * 31U)
#define POWER_4 (POWER_2 * POWER_2)
#define POWER_8 (POWER_4 * POWER_4)
#define POWER_32 (POWER_8 * POWER_8 * POWER_8 * POWER_8)

/* Here TYPE_BOOLEAN stands for unsigned bytes, as it does in the library. */
VECTOR_INLINE uint32_t element_at(const uint8_t *data, size_t index, BasicType type)
{
    switch (type) {
    case TYPE_BOOLEAN: return data[index];
    case TYPE_BYTE: return (uint32_t)((const int8_t *)data)[index];
    case TYPE_CHAR: return ((const uint16_t *)data)[index];
    case TYPE_SHORT: return (uint32_t)((const int16_t *)data)[index];
    default: return ((const uint32_t *)data)[index];
    }
}

VECTOR_INLINE __m256i elements_at(const uint8_t *data, size_t index, BasicType type)
{
    data += index << type_size_shift(type);
    switch (type) {
    case TYPE_BOOLEAN: return _mm256_cvtepu8_epi32(_mm_loadu_si64(data));
    case TYPE_BYTE: return _mm256_cvtepi8_epi32(_mm_loadu_si64(data));
    case TYPE_CHAR: return _mm256_cvtepu16_epi32(load_half(data));
    case TYPE_SHORT: return _mm256_cvtepi16_epi32(load_half(data));
    default: return load_vector(data);
    }
}

VECTOR_INLINE __m256i scale_and_add(__m256i sums, uint32_t factor, __m256i addend)
{
    return _mm256_add_epi32(_mm256_mullo_epi32(sums, _mm256_set1_epi32((int32_t)factor)), addend);
}

/* Lane i hashes the elements at i, i + 8 and so on, and the hash so far starts in the last lane. */
VECTOR_INLINE int64_t hash(Ref array, int32_t from, int32_t length, uint32_t value, BasicType type)
{
    const uint8_t *data = data_at(array, (int64_t)from << type_size_shift(type));
    size_t count = (size_t)length;
    size_t at = 0;
    if (count >= LANES) {
        __m256i sums = _mm256_setr_epi32(0, 0, 0, 0, 0, 0, 0, (int32_t)(value * POWER_8));
        sums = _mm256_add_epi32(sums, elements_at(data, 0, type));
        for (at = LANES; at + 4 * LANES <= count; at += 4 * LANES) {
            __m256i block = elements_at(data, at, type);
            for (size_t i = 1; i < 4; i++)
                block = scale_and_add(block, POWER_8, elements_at(data, at + i * LANES, type));
            sums = scale_and_add(sums, POWER_32, block);
        }
        for (; at + LANES <= count; at += LANES)
            sums = scale_and_add(sums, POWER_8, elements_at(data, at, type));
        sums = _mm256_mullo_epi32(sums, _mm256_setr_epi32((int32_t)(POWER_4 * POWER_2 * 31), POWER_4 * POWER_2,
                                                          POWER_4 * 31, POWER_4, POWER_2 * 31, POWER_2, 31, 1));
        __m128i half = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));
        half = _mm_add_epi32(half, _mm_unpackhi_epi64(half, half));
        value = (uint32_t)_mm_cvtsi128_si32(half) + (uint32_t)_mm_extract_epi32(half, 1);
    }
    for (; at < count; at++)
        value = 31 * value + element_at(data, at, type);
    return (int32_t)value;
}

VECTORIZED int64_t kernel_hash(Ref array, int32_t from, int32_t count, int32_t initial, int32_t type)
{
    BasicType element = primitive_element(array);
    if (type == TYPE_CHAR && element == TYPE_BYTE)
        DECLINE_UNLESS(has_chars(array, from, count));
    else
        DECLINE_UNLESS(element != TYPE_REFERENCE && element == (type == TYPE_BOOLEAN ? TYPE_BYTE : type) &&
                       has_range(array, from, count));
    switch (type) {
    case TYPE_BOOLEAN: return hash(array, from, count, (uint32_t)initial, TYPE_BOOLEAN);
    case TYPE_BYTE: return hash(array, from, count, (uint32_t)initial, TYPE_BYTE);
    case TYPE_CHAR: return hash(array, from, count, (uint32_t)initial, TYPE_CHAR);
    case TYPE_SHORT: return hash(array, from, count, (uint32_t)initial, TYPE_SHORT);
    case TYPE_INT: return hash(array, from, count, (uint32_t)initial, TYPE_INT);
    default: return KERNEL_DECLINED;
    }
}

/* The bytes at an offset from an array's header, as Unsafe counts; NULL unless they are all elements. */
static inline const uint8_t *elements_within(Ref array, int64_t offset, int64_t size)
{
    BasicType element = primitive_element(array);
    if (element == TYPE_REFERENCE)
        return NULL;
    int64_t start = array_data_offset(element);
    int64_t end = start + ((int64_t)array_length(array) << type_size_shift(element));
    return offset >= start && offset <= end - size ? object_address(array) + offset : NULL;
}

/* The library's result for equal ranges is the complement of how many elements are left to compare: none. */
VECTORIZED int64_t kernel_mismatch(Ref first, int64_t first_offset, Ref second, int64_t second_offset, int32_t count,
                                   int32_t shift)
{
    DECLINE_UNLESS(count >= 0 && shift >= 0 && shift <= 3);
    int64_t size = (int64_t)count << shift;
    const uint8_t *left = elements_within(first, first_offset, size);
    const uint8_t *right = elements_within(second, second_offset, size);
    DECLINE_UNLESS(left && right);
    int64_t at = (int64_t)first_difference(left, right, (size_t)size);
    return at < size ? at >> shift : ~0;
}

/* `pattern` repeats the element, so stores may overlap. */
VECTOR_INLINE int64_t fill(Ref array, int32_t from, int32_t end, uint64_t pattern, BasicType type)
{
    DECLINE_UNLESS(has_range(array, from, (int64_t)end - from));
    uint8_t *data = object_address(array) + array_data_offset(type) + ((size_t)from << type_size_shift(type));
    size_t size = (size_t)(end - from) << type_size_shift(type);
    if (size >= VECTOR_SIZE) {
        __m256i vector = _mm256_set1_epi64x((int64_t)pattern);
#pragma GCC unroll 4
        for (size_t at = 0; at < size - VECTOR_SIZE; at += VECTOR_SIZE)
            _mm256_storeu_si256((void *)(data + at), vector);
        _mm256_storeu_si256((void *)(data + size - VECTOR_SIZE), vector);
    } else if (size >= sizeof pattern) {
        for (size_t at = 0; at < size - sizeof pattern; at += sizeof pattern)
            memcpy(data + at, &pattern, sizeof pattern);
        memcpy(data + size - sizeof pattern, &pattern, sizeof pattern);
    } else {
        for (size_t at = 0; at < size; at++)
            data[at] = (uint8_t)(pattern >> 8 * at);
    }
    return 0;
}

#define DEFINE_FILL(name, Argument, Element, type)                                                         \
    VECTORIZED int64_t kernel_fill_##name##_range(Ref array, int32_t from, int32_t end, Argument value)    \
    {                                                                                                      \
        return fill(array, from, end, (Element)value * (UINT64_MAX / (Element)UINT64_MAX), type);          \
    }                                                                                                      \
    VECTORIZED int64_t kernel_fill_##name(Ref array, Argument value)                                       \
    {                                                                                                      \
        return array ? kernel_fill_##name##_range(array, 0, array_length(array), value) : KERNEL_DECLINED; \
    }

DEFINE_FILL(bytes, int32_t, uint8_t, TYPE_BYTE)
DEFINE_FILL(chars, int32_t, uint16_t, TYPE_CHAR)
DEFINE_FILL(ints, int32_t, uint32_t, TYPE_INT)
DEFINE_FILL(longs, int64_t, uint64_t, TYPE_LONG)
