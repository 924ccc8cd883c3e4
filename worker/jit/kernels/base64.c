/* worker/jit/kernels/base64.c: whole groups of Base64 (RFC 4648), eight at a time. */
#include "worker/jit/kernels/support.h"

enum { GROUPS = 8, PLAIN_SIZE = 3 * GROUPS, CODED_SIZE = 4 * GROUPS };

typedef int8_t Bytes __attribute__((vector_size(VECTOR_SIZE)));
typedef uint32_t Groups __attribute__((vector_size(VECTOR_SIZE)));

/* The two characters in which the alphabets differ. */
typedef struct {
    int8_t for_62;
    int8_t for_63;
} Alphabet;

static inline Alphabet alphabet_of(int32_t is_url)
{
    return is_url ? (Alphabet){'-', '_'} : (Alphabet){'+', '/'};
}

/* A comparison of vectors gives all ones where it holds, which selects what to add. */
VECTOR_INLINE void encode(const uint8_t *plain, uint8_t *coded, Alphabet alphabet)
{
    const __m256i spread = _mm256_setr_epi8(2, 1, 0, -1, 5, 4, 3, -1, 8, 7, 6, -1, 11, 10, 9, -1, 6, 5, 4, -1, 9, 8, 7,
                                            -1, 12, 11, 10, -1, 15, 14, 13, -1);
    Groups bits = (Groups)_mm256_shuffle_epi8(_mm256_set_m128i(load_half(plain + 8), load_half(plain)), spread);
    Bytes digits = (Bytes)(bits >> 18 | (bits >> 4 & 0x3f00) | (bits << 10 & 0x3f0000) | (bits << 24 & 0x3f000000));
    Bytes text = ((digits < 26) & (digits + 'A')) | ((digits >= 26) & (digits < 52) & (digits + ('a' - 26))) |
                 ((digits >= 52) & (digits < 62) & (digits + ('0' - 52))) | ((digits == 62) & alphabet.for_62) |
                 ((digits == 63) & alphabet.for_63);
    memcpy(coded, &text, sizeof text);
}

VECTORIZED int64_t kernel_base64_encode(Ref encoder, Ref source, int32_t from, int32_t end, Ref target, int32_t to,
                                        int32_t is_url)
{
    int64_t size = (int64_t)end - from;
    DECLINE_UNLESS(size % 3 == 0 && has_range(source, from, size) && has_range(target, to, size / 3 * 4) &&
                   source != target);
    const uint8_t *plain = data_at(source, from);
    uint8_t *coded = data_at(target, to);
    for (; size >= PLAIN_SIZE; size -= PLAIN_SIZE, plain += PLAIN_SIZE, coded += CODED_SIZE)
        encode(plain, coded, alphabet_of(is_url));
    uint8_t last[CODED_SIZE] = {0};
    encode(memcpy(last, plain, (size_t)size), last, alphabet_of(is_url));
    memcpy(coded, last, (size_t)size / 3 * 4);
    return 0;
}

/* Returns how many groups at the start are valid, and leaves their bytes at the start of `plain`. */
VECTOR_INLINE size_t decode(__m256i coded, __m256i *plain, Alphabet alphabet)
{
    Bytes text = (Bytes)coded;
    /* One more than each digit, so that zero marks what is none. */
    Bytes digits = ((text >= 'A') & (text <= 'Z') & (text - ('A' - 1))) |
                   ((text >= 'a') & (text <= 'z') & (text - ('a' - 27))) |
                   ((text >= '0') & (text <= '9') & (text + (53 - '0'))) | ((text == alphabet.for_62) & 63) |
                   ((text == alphabet.for_63) & 64);
    digits -= 1;
    __m256i pairs = _mm256_maddubs_epi16((__m256i)digits, _mm256_set1_epi16(0x0140));
    __m256i groups = _mm256_madd_epi16(pairs, _mm256_set1_epi32(0x00011000));
    const __m128i gather = _mm_setr_epi8(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, -1, -1, -1, -1);
    groups = _mm256_shuffle_epi8(groups, _mm256_set_m128i(gather, gather));
    *plain = _mm256_permutevar8x32_epi32(groups, _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 3, 7));
    return _tzcnt_u32(byte_mask((__m256i)digits)) / 4;
}

/* Stops before a group that is padded, malformed or has no room, which the library's caller then deals with. */
VECTORIZED int64_t kernel_base64_decode(Ref decoder, Ref source, int32_t from, int32_t end, Ref target, int32_t to,
                                        int32_t is_url, int32_t is_mime)
{
    DECLINE_UNLESS(has_range(source, from, (int64_t)end - from) && has_range(target, to, 0) &&
                   (source != target || to <= from));
    const uint8_t *coded = data_at(source, from);
    uint8_t *plain = data_at(target, to);
    size_t count = (size_t)MIN((end - from) / 4, (array_length(target) - to) / 3);
    size_t done = 0;
    for (; done < count; done += GROUPS) {
        __m256i bytes;
        size_t valid = decode(load_leading(coded + 4 * done, 4 * (count - done)), &bytes, alphabet_of(is_url));
        valid = MIN(valid, count - done);
        if (valid < GROUPS) {
            memcpy(plain + 3 * done, &bytes, 3 * valid);
            return (int64_t)(3 * (done + valid));
        }
        memcpy(plain + 3 * done, &bytes, PLAIN_SIZE);
    }
    return (int64_t)(3 * done);
}
