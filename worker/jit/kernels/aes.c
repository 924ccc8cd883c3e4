/* worker/jit/kernels/aes.c: AES (FIPS 197) alone and in the ECB, CBC and counter modes, and GCM's hash (SP 800-38D). */
#include "worker/jit/kernels/support.h"
#include "worker/link/link.h"

#define AES_EXTENSIONS __attribute__((target("avx2,bmi,bmi2,aes,pclmul")))
#define AES_INLINE AES_EXTENSIONS static ALWAYS_INLINE
#define UNROLLED _Pragma("GCC unroll 8")

#define PROVIDER "com/sun/crypto/provider/"
#define LOAD_FIELD(object, class_name, field) object_load(object, FIELD_OFFSET(PROVIDER class_name, field))

typedef unsigned __int128 Wide;

/* The instructions are pipelined, so this many independent blocks take little longer than one. */
enum { BLOCK = 16, BATCH = 8, MOST_ROUNDS = 14 };

/* In the order of their use. */
typedef struct {
    __m128i keys[MOST_ROUNDS + 1];
    size_t rounds;
    bool decrypts;
} Schedule;

/* False unless `cipher` is the library's AES with a key. That keeps the last key of decryption first. */
AES_INLINE bool load_schedule(Schedule *schedule, Ref cipher, bool decrypts)
{
    if (!__builtin_cpu_supports("aes") || !cipher || !object_class(cipher)->trusted ||
        object_class(cipher)->name != SYMBOL(PROVIDER "AESCrypt"))
        return false;
    Ref words = LOAD_FIELD(cipher, "AESCrypt", "K");
    size_t count = words ? (size_t)array_length(words) / 4 : 0;
    if (count < 2 || count > COUNT_OF(schedule->keys))
        return false;
    const __m128i big_endian = _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3);
    for (size_t i = 0; i < count; i++) {
        size_t stored = i + decrypts == count ? 0 : i + decrypts;
        schedule->keys[i] = _mm_shuffle_epi8(load_half(data_at(words, (int64_t)stored * BLOCK)), big_endian);
    }
    schedule->rounds = count - 1;
    schedule->decrypts = decrypts;
    return true;
}

AES_INLINE void transform(const Schedule *schedule, __m128i *blocks, size_t count)
{
    UNROLLED
    for (size_t i = 0; i < count; i++)
        blocks[i] ^= schedule->keys[0];
    for (size_t round = 1; round < schedule->rounds; round++) {
        __m128i key = schedule->keys[round];
        UNROLLED
        for (size_t i = 0; i < count; i++)
            blocks[i] = schedule->decrypts ? _mm_aesdec_si128(blocks[i], key) : _mm_aesenc_si128(blocks[i], key);
    }
    __m128i key = schedule->keys[schedule->rounds];
    UNROLLED
    for (size_t i = 0; i < count; i++)
        blocks[i] = schedule->decrypts ? _mm_aesdeclast_si128(blocks[i], key) : _mm_aesenclast_si128(blocks[i], key);
}

/* The bytes that are still to be read and written. */
typedef struct {
    const uint8_t *in;
    uint8_t *out;
    size_t left;
} Stream;

static inline bool stream_open(Stream *stream, Ref input, int32_t from, int32_t size, Ref output, int32_t to)
{
    if (!has_range(input, from, size) || !has_range(output, to, size))
        return false;
    *stream = (Stream){data_at(input, from), data_at(output, to), (size_t)size};
    return !overwrites_ahead(stream->in, stream->out, stream->left);
}

static inline void stream_advance(Stream *stream, size_t size)
{
    *stream = (Stream){stream->in + size, stream->out + size, stream->left - size};
}

/* ECB, or with a `chain`, CBC's decryption. */
AES_INLINE void transform_blocks(const Schedule *schedule, Stream *stream, __m128i *chain, size_t count)
{
    for (; stream->left >= count * BLOCK; stream_advance(stream, count * BLOCK)) {
        __m128i blocks[BATCH];
        UNROLLED
        for (size_t i = 0; i < count; i++)
            blocks[i] = load_half(stream->in + i * BLOCK);
        transform(schedule, blocks, count);
        UNROLLED
        for (size_t i = 0; i < count; i++) {
            if (chain) {
                blocks[i] ^= *chain;
                *chain = load_half(stream->in + i * BLOCK);
            }
            _mm_storeu_si128((void *)(stream->out + i * BLOCK), blocks[i]);
        }
    }
}

AES_INLINE int64_t run_codebook(Ref cipher, Ref input, int32_t from, int32_t size, Ref output, int32_t to,
                                bool decrypts)
{
    Schedule schedule;
    Stream stream;
    DECLINE_UNLESS(stream_open(&stream, input, from, size, output, to) && load_schedule(&schedule, cipher, decrypts));
    transform_blocks(&schedule, &stream, NULL, BATCH);
    transform_blocks(&schedule, &stream, NULL, 1);
    return size;
}

AES_EXTENSIONS int64_t kernel_aes_encrypt(Ref cipher, Ref input, int32_t from, Ref output, int32_t to)
{
    return run_codebook(cipher, input, from, BLOCK, output, to, false);
}

AES_EXTENSIONS int64_t kernel_aes_decrypt(Ref cipher, Ref input, int32_t from, Ref output, int32_t to)
{
    return run_codebook(cipher, input, from, BLOCK, output, to, true);
}

static inline Ref cipher_of(Ref mode)
{
    return LOAD_FIELD(mode, "FeedbackCipher", "embeddedCipher");
}

AES_EXTENSIONS int64_t kernel_ecb_encrypt(Ref mode, Ref input, int32_t from, int32_t size, Ref output, int32_t to)
{
    return run_codebook(cipher_of(mode), input, from, size, output, to, false);
}

AES_EXTENSIONS int64_t kernel_ecb_decrypt(Ref mode, Ref input, int32_t from, int32_t size, Ref output, int32_t to)
{
    return run_codebook(cipher_of(mode), input, from, size, output, to, true);
}

AES_INLINE int64_t run_chained(Ref mode, Ref input, int32_t from, int32_t size, Ref output, int32_t to, bool decrypts)
{
    Schedule schedule;
    Stream stream;
    Ref last_block = LOAD_FIELD(mode, "CipherBlockChaining", "r");
    DECLINE_UNLESS(size % BLOCK == 0 && has_range(last_block, 0, BLOCK) &&
                   stream_open(&stream, input, from, size, output, to) &&
                   load_schedule(&schedule, cipher_of(mode), decrypts));
    __m128i chain = load_half(data_at(last_block, 0));
    if (decrypts) {
        transform_blocks(&schedule, &stream, &chain, BATCH);
        transform_blocks(&schedule, &stream, &chain, 1);
    }
    for (; stream.left > 0; stream_advance(&stream, BLOCK)) {
        chain ^= load_half(stream.in);
        transform(&schedule, &chain, 1);
        _mm_storeu_si128((void *)stream.out, chain);
    }
    _mm_storeu_si128((void *)data_at(last_block, 0), chain);
    return size;
}

AES_EXTENSIONS int64_t kernel_cbc_encrypt(Ref mode, Ref input, int32_t from, int32_t size, Ref output, int32_t to)
{
    return run_chained(mode, input, from, size, output, to, false);
}

AES_EXTENSIONS int64_t kernel_cbc_decrypt(Ref mode, Ref input, int32_t from, int32_t size, Ref output, int32_t to)
{
    return run_chained(mode, input, from, size, output, to, true);
}

/* Between a big-endian block and the number that it stands for. */
AES_INLINE __m128i reverse_bytes(__m128i block)
{
    return _mm_shuffle_epi8(block, _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
}

AES_INLINE Wide to_wide(__m128i number)
{
    return (Wide)(uint64_t)number[1] << 64 | (uint64_t)number[0];
}

AES_INLINE __m128i from_wide(Wide number)
{
    return _mm_set_epi64x((int64_t)(number >> 64), (int64_t)number);
}

AES_INLINE void make_pads(const Schedule *schedule, Wide *counter, __m128i *pads, size_t count)
{
    UNROLLED
    for (size_t i = 0; i < count; i++)
        pads[i] = reverse_bytes(from_wide((*counter)++));
    transform(schedule, pads, count);
}

AES_INLINE void pad_blocks(const Schedule *schedule, Stream *stream, Wide *counter, size_t count)
{
    for (; stream->left >= count * BLOCK; stream_advance(stream, count * BLOCK)) {
        __m128i pads[BATCH];
        make_pads(schedule, counter, pads, count);
        UNROLLED
        for (size_t i = 0; i < count; i++)
            _mm_storeu_si128((void *)(stream->out + i * BLOCK), pads[i] ^ load_half(stream->in + i * BLOCK));
    }
}

/* Spends the rest of a pad, of which `used` bytes are spent, and returns how many are spent then. */
static int32_t pad_bytes(Stream *stream, const uint8_t *pad, int32_t used)
{
    for (; used < BLOCK && stream->left > 0; stream_advance(stream, 1))
        *stream->out = *stream->in ^ pad[used++];
    return used;
}

AES_EXTENSIONS int64_t kernel_counter_mode(Ref mode, Ref input, int32_t from, int32_t size, Ref output, int32_t to)
{
    Schedule schedule;
    Stream stream;
    Ref counter_block = LOAD_FIELD(mode, "CounterMode", "counter");
    Ref pad = LOAD_FIELD(mode, "CounterMode", "encryptedCounter");
    int32_t *used_field = &OBJECT_FIELD(int32_t, mode, FIELD_OFFSET(PROVIDER "CounterMode", "used"));
    int32_t used = *used_field;
    DECLINE_UNLESS(used >= 0 && has_range(counter_block, 0, BLOCK) && has_range(pad, 0, BLOCK) &&
                   stream_open(&stream, input, from, size, output, to) &&
                   load_schedule(&schedule, cipher_of(mode), false));
    Wide counter = to_wide(reverse_bytes(load_half(data_at(counter_block, 0))));
    used = pad_bytes(&stream, data_at(pad, 0), used);
    pad_blocks(&schedule, &stream, &counter, BATCH);
    pad_blocks(&schedule, &stream, &counter, 1);
    if (stream.left > 0) {
        __m128i last_pad;
        make_pads(&schedule, &counter, &last_pad, 1);
        _mm_storeu_si128((void *)data_at(pad, 0), last_pad);
        used = pad_bytes(&stream, data_at(pad, 0), 0);
    }
    *used_field = used;
    _mm_storeu_si128((void *)data_at(counter_block, 0), reverse_bytes(from_wide(counter)));
    return size;
}

/* A sum of carry-less products of 128-bit numbers. */
typedef struct {
    __m128i low;
    __m128i middle;
    __m128i high;
} Products;

AES_INLINE Products add_product(Products sum, __m128i left, __m128i right)
{
    sum.low ^= _mm_clmulepi64_si128(left, right, 0x00);
    sum.middle ^= _mm_clmulepi64_si128(left, right, 0x01) ^ _mm_clmulepi64_si128(left, right, 0x10);
    sum.high ^= _mm_clmulepi64_si128(left, right, 0x11);
    return sum;
}

/* Modulo x^128 + x^7 + x^2 + x + 1. GCM puts x^0 in the highest bit, so a product starts one bit too low, and to
 * multiply by x is to shift right. */
AES_INLINE __m128i reduce(Products sum)
{
    Wide low = to_wide(sum.low ^ _mm_slli_si128(sum.middle, 8));
    Wide high = to_wide(sum.high ^ _mm_srli_si128(sum.middle, 8)) << 1 | low >> 127;
    low <<= 1;
    low ^= low << 127 ^ low << 126 ^ low << 121;
    return from_wide(high ^ low ^ low >> 1 ^ low >> 2 ^ low >> 7);
}

/* With the first `count` powers of the key at hand, that many blocks need one reduction. */
AES_INLINE __m128i hash_blocks(__m128i hash, Stream *stream, const __m128i *powers, size_t count)
{
    for (; stream->left >= count * BLOCK; stream->in += count * BLOCK, stream->left -= count * BLOCK) {
        Products sum = {0};
        UNROLLED
        for (size_t i = 1; i < count; i++)
            sum = add_product(sum, reverse_bytes(load_half(stream->in + i * BLOCK)), powers[count - 1 - i]);
        hash = reduce(add_product(sum, reverse_bytes(load_half(stream->in)) ^ hash, powers[count - 1]));
    }
    return hash;
}

AES_EXTENSIONS int64_t kernel_ghash(Ref input, int32_t from, int32_t blocks, Ref state, Ref key)
{
    DECLINE_UNLESS(__builtin_cpu_supports("pclmul") && has_range(input, from, (int64_t)blocks * BLOCK) &&
                   has_range(state, 0, 2) && has_range(key, 0, 2));
    int64_t *halves = ARRAY_DATA(int64_t, state);
    Stream stream = {.in = data_at(input, from), .left = (size_t)blocks * BLOCK};
    __m128i hash = _mm_set_epi64x(halves[0], halves[1]);
    __m128i powers[BATCH] = {_mm_set_epi64x(ARRAY_DATA(int64_t, key)[0], ARRAY_DATA(int64_t, key)[1])};
    if (blocks >= 2 * BATCH) {
        for (size_t i = 1; i < BATCH; i++)
            powers[i] = reduce(add_product((Products){0}, powers[(i - 1) / 2], powers[i / 2]));
        hash = hash_blocks(hash, &stream, powers, BATCH);
    }
    hash = hash_blocks(hash, &stream, powers, 1);
    halves[0] = hash[1];
    halves[1] = hash[0];
    return 0;
}
