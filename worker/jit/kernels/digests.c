/* worker/jit/kernels/digests.c: one block of MD5 (RFC 1321), SHA-1, SHA-256 or SHA-512 (FIPS 180-4). */
#include "worker/jit/kernels/support.h"
#include "worker/link/link.h"

#include <cpuid.h>

#define SHA_EXTENSIONS __attribute__((target("avx2,bmi,bmi2,sha")))
#define UNROLLED _Pragma("GCC unroll 80")

#define STATE_OF(digest, class_name) object_load(digest, FIELD_OFFSET("sun/security/provider/" class_name, "state"))

enum { BLOCK_SIZE = 64 };

static bool has_sha_extensions(void)
{
    static int answer; /* CPUID is slow under a hypervisor. */
    if (UNLIKELY(!answer)) {
        unsigned registers[4] = {0};
        __get_cpuid_count(7, 0, &registers[0], &registers[1], &registers[2], &registers[3]);
        answer = registers[1] & bit_SHA ? 1 : -1;
    }
    return answer > 0;
}

/* The library's own table, a static field of the superclass of `digest`. */
static Ref round_constants(Ref digest, uint32_t *cached_offset)
{
    const Class *owner = object_class(digest);
    while (!(owner->access & ACC_ABSTRACT))
        owner = owner->super;
    if (UNLIKELY(!*cached_offset))
        *cached_offset = class_declared_field(owner, "ROUND_CONSTS")->offset;
    return object_load(*owner->mirror, *cached_offset);
}

VECTORIZED int64_t kernel_md5(Ref digest, Ref input, int32_t offset)
{
    /* The integer part of 2^32 * |sin(i + 1)|. */
    static const uint32_t sines[64] = {
        0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
        0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
        0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
        0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
        0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
        0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
        0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
        0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
    };
    static const uint8_t rotations[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
    static const uint8_t first_word[4] = {0, 1, 5, 0};
    static const uint8_t word_step[4] = {1, 5, 3, 7};
    Ref state = STATE_OF(digest, "MD5");
    DECLINE_UNLESS(has_range(state, 0, 4) && has_range(input, offset, BLOCK_SIZE));
    uint32_t *sums = ARRAY_DATA(uint32_t, state);
    uint32_t words[16];
    memcpy(words, data_at(input, offset), sizeof words);
    uint32_t a = sums[0], b = sums[1], c = sums[2], d = sums[3];
    UNROLLED
    for (unsigned step = 0; step < 64; step++) {
        unsigned round = step / 16;
        uint32_t sum = a + sines[step] + words[(first_word[round] + step * word_step[round]) % 16];
        if (round == 1)
            sum += c & ~d;
        /* Keeps the compiler from adding these terms after the one that waits for b. */
        __asm__("" : "+r"(sum));
        uint32_t mixes[4] = {d ^ (b & (c ^ d)), b & d, b ^ (c ^ d), c ^ (b | ~d)};
        a = d;
        d = c;
        c = b;
        b += _rotl(sum + mixes[round], rotations[round][step % 4]);
    }
    sums[0] += a;
    sums[1] += b;
    sums[2] += c;
    sums[3] += d;
    return 0;
}

SHA_EXTENSIONS static inline __m128i sha1_four_rounds(__m128i abcd, __m128i words, unsigned stage)
{
    switch (stage) {
    case 0: return _mm_sha1rnds4_epu32(abcd, words, 0);
    case 1: return _mm_sha1rnds4_epu32(abcd, words, 1);
    case 2: return _mm_sha1rnds4_epu32(abcd, words, 2);
    default: return _mm_sha1rnds4_epu32(abcd, words, 3);
    }
}

/* The SHA instructions want their first word in the highest lane. */
SHA_EXTENSIONS int64_t kernel_sha1(Ref digest, Ref input, int32_t offset)
{
    Ref state = STATE_OF(digest, "SHA");
    DECLINE_UNLESS(has_sha_extensions() && has_range(state, 0, 5) && has_range(input, offset, BLOCK_SIZE));
    int32_t *sums = ARRAY_DATA(int32_t, state);
    const __m128i reversed = _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const __m128i first_abcd = _mm_shuffle_epi32(load_half(sums), 0x1b);
    const __m128i first_e = _mm_set_epi32(sums[4], 0, 0, 0);
    __m128i abcd = first_abcd;
    __m128i earlier = abcd;
    __m128i words[4];
    UNROLLED
    for (unsigned i = 0; i < 20; i++) {
        __m128i *next = &words[i % 4];
        if (i < 4)
            *next = _mm_shuffle_epi8(load_half(data_at(input, offset) + 16 * i), reversed);
        else
            *next = _mm_sha1msg2_epu32(_mm_sha1msg1_epu32(*next, words[(i + 1) % 4]) ^ words[(i + 2) % 4],
                                       words[(i + 3) % 4]);
        __m128i with_e = i == 0 ? _mm_add_epi32(first_e, *next) : _mm_sha1nexte_epu32(earlier, *next);
        earlier = abcd;
        abcd = sha1_four_rounds(abcd, with_e, i / 5);
    }
    _mm_storeu_si128((void *)sums, _mm_shuffle_epi32(_mm_add_epi32(abcd, first_abcd), 0x1b));
    sums[4] = _mm_extract_epi32(_mm_sha1nexte_epu32(earlier, first_e), 3);
    return 0;
}

SHA_EXTENSIONS int64_t kernel_sha256(Ref digest, Ref input, int32_t offset)
{
    static uint32_t constants_offset;
    Ref state = STATE_OF(digest, "SHA2");
    Ref constants = round_constants(digest, &constants_offset);
    DECLINE_UNLESS(has_sha_extensions() && has_range(state, 0, 8) && has_range(constants, 0, 64) &&
                   has_range(input, offset, BLOCK_SIZE));
    int32_t *sums = ARRAY_DATA(int32_t, state);
    const __m128i big_endian = _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3);
    const __m128i abcd = load_half(sums);
    const __m128i efgh = load_half(sums + 4);
    __m128i abef = _mm_shuffle_epi32(_mm_unpacklo_epi64(abcd, efgh), 0x1b);
    __m128i cdgh = _mm_shuffle_epi32(_mm_unpackhi_epi64(abcd, efgh), 0x1b);
    __m128i words[4];
    UNROLLED
    for (unsigned i = 0; i < 16; i++) {
        __m128i *next = &words[i % 4];
        if (i < 4) {
            *next = _mm_shuffle_epi8(load_half(data_at(input, offset) + 16 * i), big_endian);
        } else {
            __m128i seventh_last = _mm_alignr_epi8(words[(i + 3) % 4], words[(i + 2) % 4], 4);
            *next = _mm_add_epi32(_mm_sha256msg1_epu32(*next, words[(i + 1) % 4]), seventh_last);
            *next = _mm_sha256msg2_epu32(*next, words[(i + 3) % 4]);
        }
        __m128i addends = _mm_add_epi32(*next, load_half(data_at(constants, 16 * i)));
        cdgh = _mm_sha256rnds2_epu32(cdgh, abef, addends);
        abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_unpackhi_epi64(addends, addends));
    }
    abef = _mm_shuffle_epi32(abef, 0x1b);
    cdgh = _mm_shuffle_epi32(cdgh, 0x1b);
    _mm_storeu_si128((void *)sums, _mm_add_epi32(abcd, _mm_unpacklo_epi64(abef, cdgh)));
    _mm_storeu_si128((void *)(sums + 4), _mm_add_epi32(efgh, _mm_unpackhi_epi64(abef, cdgh)));
    return 0;
}

VECTOR_INLINE uint64_t rotate(uint64_t word, unsigned bits)
{
    return word >> bits | word << (64 - bits);
}

VECTORIZED int64_t kernel_sha512(Ref digest, Ref input, int32_t offset)
{
    enum { ROUNDS = 80 };
    static uint32_t constants_offset;
    Ref state = STATE_OF(digest, "SHA5");
    Ref constants = round_constants(digest, &constants_offset);
    uint64_t words[16];
    DECLINE_UNLESS(has_range(state, 0, 8) && has_range(constants, 0, ROUNDS) && has_range(input, offset, sizeof words));
    uint64_t *sums = ARRAY_DATA(uint64_t, state);
    uint64_t a = sums[0], b = sums[1], c = sums[2], d = sums[3], e = sums[4], f = sums[5], g = sums[6], h = sums[7];
    memcpy(words, data_at(input, offset), sizeof words);
    UNROLLED
    for (unsigned i = 0; i < ROUNDS; i++) {
        uint64_t *word = &words[i % 16];
        if (i < 16) {
            *word = __builtin_bswap64(*word);
        } else {
            uint64_t early = words[(i + 1) % 16];
            uint64_t late = words[(i + 14) % 16];
            *word += (rotate(early, 1) ^ rotate(early, 8) ^ early >> 7) + words[(i + 9) % 16] +
                     (rotate(late, 19) ^ rotate(late, 61) ^ late >> 6);
        }
        uint64_t first = h + ARRAY_DATA(uint64_t, constants)[i] + *word + (g ^ (e & (f ^ g))) +
                         (rotate(e, 14) ^ rotate(e, 18) ^ rotate(e, 41));
        uint64_t second = (rotate(a, 28) ^ rotate(a, 34) ^ rotate(a, 39)) + (b ^ ((a ^ b) & (b ^ c)));
        h = g;
        g = f;
        f = e;
        e = d + first;
        d = c;
        c = b;
        b = a;
        a = first + second;
    }
    uint64_t results[] = {a, b, c, d, e, f, g, h};
    for (size_t i = 0; i < COUNT_OF(results); i++)
        sums[i] += results[i];
    return 0;
}
