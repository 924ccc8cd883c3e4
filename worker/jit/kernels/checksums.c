/* worker/jit/kernels/checksums.c: CRC-32, CRC-32C and Adler-32 of byte arrays. */
#include "worker/jit/kernels/support.h"

#include <zlib.h>

#define CARRYLESS __attribute__((target("avx2,bmi,bmi2,pclmul")))

enum { BLOCK = 16, STRIDE = 4 * BLOCK };

/* `factors` are the residues of the two powers of x that move the halves of `sum` forward to where `next` stands. */
CARRYLESS static inline __m128i fold(__m128i sum, __m128i factors, __m128i next)
{
    return _mm_clmulepi64_si128(sum, factors, 0x00) ^ _mm_clmulepi64_si128(sum, factors, 0x11) ^ next;
}

/* Folds whole blocks, at least STRIDE bytes of them, into one block with the same remainder. */
CARRYLESS static uint32_t crc_of_blocks(uint32_t crc, const uint8_t *bytes, size_t size)
{
    const __m128i by_stride = _mm_set_epi64x(0x1c6e41596, 0x154442bd4);
    const __m128i by_block = _mm_set_epi64x(0x0ccaa009e, 0x1751997d0);
    __m128i sums[4] = {load_half(bytes) ^ _mm_cvtsi32_si128((int32_t)~crc), load_half(bytes + BLOCK),
                       load_half(bytes + 2 * BLOCK), load_half(bytes + 3 * BLOCK)};
    size_t at = STRIDE;
    for (; at + STRIDE <= size; at += STRIDE) {
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++)
            sums[i] = fold(sums[i], by_stride, load_half(bytes + at + i * BLOCK));
    }
    __m128i sum = fold(fold(fold(sums[0], by_block, sums[1]), by_block, sums[2]), by_block, sums[3]);
    for (; at < size; at += BLOCK)
        sum = fold(sum, by_block, load_half(bytes + at));
    return (uint32_t)crc32(UINT32_MAX, (const Bytef *)&sum, BLOCK);
}

int64_t kernel_crc32(int32_t value, Ref array, int32_t offset, int32_t count)
{
    DECLINE_UNLESS(has_range(array, offset, count));
    const uint8_t *bytes = data_at(array, offset);
    size_t folded = count >= STRIDE && __builtin_cpu_supports("pclmul") ? align_down((size_t)count, BLOCK) : 0;
    uint32_t crc = folded ? crc_of_blocks((uint32_t)value, bytes, folded) : (uint32_t)value;
    return (int32_t)crc32(crc, bytes + folded, (uInt)((size_t)count - folded));
}

VECTORIZED int64_t kernel_crc32c(int32_t value, Ref array, int32_t offset, int32_t end)
{
    DECLINE_UNLESS(has_range(array, offset, (int64_t)end - offset));
    const uint8_t *bytes = data_at(array, 0);
    uint64_t crc = (uint32_t)value;
    for (; end - offset >= 8; offset += 8) {
        uint64_t word;
        memcpy(&word, bytes + offset, sizeof word);
        crc = _mm_crc32_u64(crc, word);
    }
    for (; offset < end; offset++)
        crc = _mm_crc32_u8((uint32_t)crc, bytes[offset]);
    return (int32_t)crc;
}

VECTOR_INLINE uint64_t sum_of_lanes(__m256i vector)
{
    uint32_t lanes[8];
    _mm256_storeu_si256((void *)lanes, vector);
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT_OF(lanes); i++)
        sum += lanes[i];
    return sum;
}

/* Each byte adds to the low sum once, and to the high sum once for every byte from itself on. */
VECTORIZED int64_t kernel_adler32(int32_t value, Ref array, int32_t offset, int32_t count)
{
    enum { MODULUS = 65521, LONGEST_RUN = 16384 /* No lane overflows. */ };
    DECLINE_UNLESS(has_range(array, offset, count));
    const uint8_t *bytes = data_at(array, offset);
    const __m256i weights = _mm256_setr_epi8(32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14,
                                             13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1);
    const __m256i zero = _mm256_setzero_si256();
    uint64_t low = (uint16_t)value;
    uint64_t high = (uint32_t)value >> 16;
    size_t left = (size_t)count;
    while (left >= VECTOR_SIZE) {
        size_t run = align_down(MIN(left, LONGEST_RUN), VECTOR_SIZE);
        __m256i plain = zero;
        __m256i earlier = zero;
        __m256i weighted = zero;
        for (size_t at = 0; at < run; at += VECTOR_SIZE) {
            __m256i vector = load_vector(bytes + at);
            earlier = _mm256_add_epi32(earlier, plain);
            plain = _mm256_add_epi32(plain, _mm256_sad_epu8(vector, zero));
            weighted = _mm256_add_epi32(weighted,
                                        _mm256_madd_epi16(_mm256_maddubs_epi16(vector, weights), _mm256_set1_epi16(1)));
        }
        high = (high + low * run + sum_of_lanes(earlier) * VECTOR_SIZE + sum_of_lanes(weighted)) % MODULUS;
        low = (low + sum_of_lanes(plain)) % MODULUS;
        bytes += run;
        left -= run;
    }
    return (int32_t)adler32(high << 16 | low, bytes, (uInt)left);
}
