/* Elements are compared as keys: signed integers of their own size and order. No step trusts an earlier comparison to
 * keep it within bounds. The inline functions take a constant type, so each is compiled once for every type. */
#include "worker/jit/kernels/quicksort.h"

#include "worker/jit/kernels/support.h"

/* In vectors: the most that are sorted by a network, and how many a partition reads from one side at a time. */
enum { NETWORK_VECTORS = 16, BLOCK_VECTORS = 4, VECTOR_WORDS = VECTOR_SIZE / sizeof(int32_t) };
enum { MOST_INSERTED = 6, SAMPLES = 9 };

_Static_assert(QUICKSORT_FEWEST_SPLIT > 2 * BLOCK_VECTORS * VECTOR_WORDS, "a partition sets two blocks aside");

/* ---- Single elements ---- */

static ALWAYS_INLINE bool is_wide(BasicType type)
{
    return type == TYPE_LONG || type == TYPE_DOUBLE;
}

static ALWAYS_INLINE size_t size_of(BasicType type)
{
    return is_wide(type) ? sizeof(int64_t) : sizeof(int32_t);
}

static ALWAYS_INLINE int64_t least_key(BasicType type)
{
    return is_wide(type) ? INT64_MIN : INT32_MIN;
}

static ALWAYS_INLINE int64_t bits_at(const void *data, size_t index, BasicType type)
{
    return is_wide(type) ? ((const int64_t *)data)[index] : ((const int32_t *)data)[index];
}

static ALWAYS_INLINE void set_bits(void *data, size_t index, int64_t bits, BasicType type)
{
    if (is_wide(type))
        ((int64_t *)data)[index] = bits;
    else
        ((int32_t *)data)[index] = (int32_t)bits;
}

static ALWAYS_INLINE int64_t key_of(int64_t bits, BasicType type)
{
    return type == TYPE_FLOAT || type == TYPE_DOUBLE ? bits ^ (bits >> 63 & ~least_key(type)) : bits;
}

static ALWAYS_INLINE int64_t key_at(const void *data, size_t index, BasicType type)
{
    return key_of(bits_at(data, index, type), type);
}

static ALWAYS_INLINE void swap(void *data, size_t first, size_t second, BasicType type)
{
    int64_t bits = bits_at(data, first, type);
    set_bits(data, first, bits_at(data, second, type), type);
    set_bits(data, second, bits, type);
}

/* Without a branch on the keys. A key turns back into its element by the same function. */
static ALWAYS_INLINE void sort_by_insertion(void *data, size_t count, BasicType type)
{
    for (size_t next = 1; next < count; next++) {
        int64_t key = key_at(data, next, type);
        for (size_t index = next; index > 0; index--) {
            int64_t before = key_at(data, index - 1, type);
            set_bits(data, index, key_of(MAX(before, key), type), type);
            key = MIN(before, key);
        }
        set_bits(data, 0, key_of(key, type), type);
    }
}

static void sift_down(void *data, size_t parent, size_t count, BasicType type)
{
    for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
        child += child + 1 < count && key_at(data, child, type) < key_at(data, child + 1, type);
        if (key_at(data, parent, type) >= key_at(data, child, type))
            return;
        swap(data, parent, child, type);
    }
}

void heap_sort(Elements elements)
{
    for (size_t parent = elements.count / 2; parent-- > 0;)
        sift_down(elements.data, parent, elements.count, elements.type);
    for (size_t count = elements.count; count-- > 1;) {
        swap(elements.data, 0, count, elements.type);
        sift_down(elements.data, 0, count, elements.type);
    }
}

/* ---- Vectors ---- */

/* Also turns keys back into elements. */
VECTOR_INLINE __m256i keys_of(__m256i bits, BasicType type)
{
    if (type == TYPE_FLOAT)
        return _mm256_xor_si256(bits, _mm256_srli_epi32(_mm256_srai_epi32(bits, 31), 1));
    if (type == TYPE_DOUBLE)
        return _mm256_xor_si256(bits, _mm256_srli_epi64(_mm256_cmpgt_epi64(_mm256_setzero_si256(), bits), 1));
    return bits;
}

VECTOR_INLINE __m256i in_every_lane(int64_t key, BasicType type)
{
    return is_wide(type) ? _mm256_set1_epi64x(key) : _mm256_set1_epi32((int32_t)key);
}

VECTOR_INLINE __m256i is_greater(__m256i first, __m256i second, BasicType type)
{
    return is_wide(type) ? _mm256_cmpgt_epi64(first, second) : _mm256_cmpgt_epi32(first, second);
}

/* Leaves the lesser key of each lane in `low`, and the greater in `high`. */
VECTOR_INLINE void order(__m256i *low, __m256i *high, BasicType type)
{
    __m256i first = *low;
    __m256i second = *high;
    __m256i greater = is_greater(first, second, type);
    *low = is_wide(type) ? _mm256_blendv_epi8(first, second, greater) : _mm256_min_epi32(first, second);
    *high = is_wide(type) ? _mm256_blendv_epi8(second, first, greater) : _mm256_max_epi32(first, second);
}

/* Word i of the result is word `i ^ pattern`. */
VECTOR_INLINE __m256i mirror(__m256i vector, unsigned pattern)
{
    switch (pattern) {
    case 1: return _mm256_shuffle_epi32(vector, 0xb1);
    case 2: return _mm256_shuffle_epi32(vector, 0x4e);
    case 3: return _mm256_shuffle_epi32(vector, 0x1b);
    case 4: return _mm256_permute2x128_si256(vector, vector, 1);
    case 6: return _mm256_permute4x64_epi64(vector, 0x1b);
    default: return _mm256_permutevar8x32_epi32(vector, _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0));
    }
}

VECTOR_INLINE __m256i reverse(__m256i vector, BasicType type)
{
    return mirror(vector, is_wide(type) ? 6 : 7);
}

/* Orders each key with its mirror image. */
VECTOR_INLINE __m256i order_within(__m256i low, unsigned pattern, BasicType type)
{
    __m256i high = mirror(low, pattern);
    order(&low, &high, type);
    if (pattern >= 4)
        return _mm256_blend_epi32(low, high, 0xf0);
    return pattern >= 2 ? _mm256_blend_epi32(low, high, 0xcc) : _mm256_blend_epi32(low, high, 0xaa);
}

/* ---- Few elements: Batcher's bitonic network, in the form whose comparisons all put the lesser key first. A missing
 * vector would hold the greatest keys, so comparisons with it are left out. ---- */

/* The last steps of a merge, for keys that are within half a vector of their places. */
VECTOR_INLINE __m256i merge_halves(__m256i keys, BasicType type)
{
    keys = order_within(keys, 2, type);
    return is_wide(type) ? keys : order_within(keys, 1, type);
}

VECTOR_INLINE __m256i sort_vector(__m256i keys, BasicType type)
{
    if (is_wide(type))
        return merge_halves(order_within(order_within(keys, 2, type), 6, type), type);
    keys = order_within(order_within(order_within(keys, 1, type), 3, type), 1, type);
    return merge_halves(order_within(keys, 7, type), type);
}

/* Merges each pair of sorted runs of `run` vectors. */
VECTOR_INLINE void merge_runs(__m256i *keys, size_t count, size_t run, BasicType type)
{
    for (size_t high = run; high < count; high = (high + 1) | run) {
        __m256i reversed = reverse(keys[high], type);
        order(&keys[high ^ (2 * run - 1)], &reversed, type);
        keys[high] = reverse(reversed, type);
    }
    for (size_t distance = run / 2; distance > 0; distance /= 2) {
        for (size_t high = distance; high < count; high = (high + 1) | distance)
            order(&keys[high - distance], &keys[high], type);
    }
    for (size_t index = 0; index < count; index++)
        keys[index] = merge_halves(order_within(keys[index], 4, type), type);
}

VECTOR_INLINE void sort_by_network(void *data, size_t count, BasicType type)
{
    if (count <= MOST_INSERTED) {
        sort_by_insertion(data, count, type);
        return;
    }
    __m256i keys[NETWORK_VECTORS];
    __m256i_u *vectors = data;
    size_t last = (count * size_of(type) - 1) / VECTOR_SIZE;
    int32_t last_words = (int32_t)((count * size_of(type) - last * VECTOR_SIZE) / sizeof(int32_t));
    __m256i in_last = _mm256_cmpgt_epi32(_mm256_set1_epi32(last_words), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));

    for (size_t index = 0; index < last; index++)
        keys[index] = sort_vector(keys_of(load_vector(vectors + index), type), type);
    __m256i rest = keys_of(_mm256_maskload_epi32((const int *)(vectors + last), in_last), type);
    keys[last] = sort_vector(_mm256_blendv_epi8(in_every_lane(~least_key(type), type), rest, in_last), type);

    for (size_t run = 1; run <= last; run *= 2)
        merge_runs(keys, last + 1, run, type);

    for (size_t index = 0; index < last; index++)
        _mm256_storeu_si256(vectors + index, keys_of(keys[index], type));
    _mm256_maskstore_epi32((int *)(vectors + last), in_last, keys_of(keys[last], type));
}

/* ---- Partitioning ---- */

/* For each set of words, as a mask: the permutation that moves them to the top, with four bits for each place. */
#define SET_BELOW(mask, word) __builtin_popcount((mask) & ((1 << (word)) - 1))
#define PLACE(mask, word) \
    ((mask) >> (word)&1 ? 8 - __builtin_popcount(mask) + SET_BELOW(mask, word) : (word)-SET_BELOW(mask, word))
#define MOVE(mask, word) ((uint32_t)(word) << 4 * PLACE(mask, word))
#define MOVES(mask) \
    (MOVE(mask, 1) | MOVE(mask, 2) | MOVE(mask, 3) | MOVE(mask, 4) | MOVE(mask, 5) | MOVE(mask, 6) | MOVE(mask, 7))
#define MOVES_4(mask) MOVES(mask), MOVES((mask) + 1), MOVES((mask) + 2), MOVES((mask) + 3)
#define MOVES_16(mask) MOVES_4(mask), MOVES_4((mask) + 4), MOVES_4((mask) + 8), MOVES_4((mask) + 12)
#define MOVES_64(mask) MOVES_16(mask), MOVES_16((mask) + 16), MOVES_16((mask) + 32), MOVES_16((mask) + 48)
static const uint32_t permutations[] = {MOVES_64(0), MOVES_64(64), MOVES_64(128), MOVES_64(192)};

/* What lies between the two is unread, or free. */
typedef struct {
    uint8_t *lower_end;
    uint8_t *upper_start;
} Parts;

/* Writes the whole vector beside both parts, so each needs that much free. */
VECTOR_INLINE void distribute(Parts *parts, __m256i bits, __m256i pivots, BasicType type)
{
    unsigned upper = (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(is_greater(keys_of(bits, type), pivots, type)));
    __m256i places = _mm256_srlv_epi32(_mm256_set1_epi32((int32_t)permutations[upper]),
                                       _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
    __m256i divided = _mm256_permutevar8x32_epi32(bits, places);
    size_t upper_size = (size_t)__builtin_popcount(upper) * sizeof(int32_t);
    _mm256_storeu_si256((void *)parts->lower_end, divided);
    _mm256_storeu_si256((void *)(parts->upper_start - VECTOR_SIZE), divided);
    parts->lower_end += VECTOR_SIZE - upper_size;
    parts->upper_start -= upper_size;
}

VECTOR_INLINE void load_block(__m256i *block, const uint8_t *at)
{
#pragma GCC unroll 4
    for (size_t index = 0; index < BLOCK_VECTORS; index++)
        block[index] = load_vector(at + index * VECTOR_SIZE);
}

VECTOR_INLINE void distribute_block(Parts *parts, const __m256i *block, __m256i pivots, BasicType type)
{
#pragma GCC unroll 4
    for (size_t index = 0; index < BLOCK_VECTORS; index++)
        distribute(parts, block[index], pivots, type);
}

/* Returns how many keys are at most `pivot`. A block from each end is set aside, which leaves two blocks free.
 * Each further block is read from the side with less of that, so both sides have room for all of it. */
VECTOR_INLINE size_t partition(void *data, size_t count, int64_t pivot, BasicType type)
{
    enum { BLOCK_SIZE = BLOCK_VECTORS * VECTOR_SIZE };
    __m256i pivots = in_every_lane(pivot, type);
    Parts parts = {data, (uint8_t *)data + count * size_of(type)};
    const uint8_t *unread = parts.lower_end + BLOCK_SIZE;
    const uint8_t *unread_end = parts.upper_start - BLOCK_SIZE;
    __m256i first[BLOCK_VECTORS];
    __m256i last[BLOCK_VECTORS];
    load_block(first, data);
    load_block(last, unread_end);

    for (; (size_t)(unread_end - unread) % BLOCK_SIZE >= VECTOR_SIZE; unread += VECTOR_SIZE)
        distribute(&parts, load_vector(unread), pivots, type);
    for (; (size_t)(unread_end - unread) % BLOCK_SIZE != 0; unread += size_of(type)) {
        int64_t bits = bits_at(unread, 0, type);
        size_t upper_size = (key_of(bits, type) > pivot) * size_of(type);
        set_bits(parts.lower_end, 0, bits, type);
        set_bits(parts.upper_start - size_of(type), 0, bits, type);
        parts.lower_end += size_of(type) - upper_size;
        parts.upper_start -= upper_size;
    }
    while (unread != unread_end) {
        __m256i block[BLOCK_VECTORS];
        if (unread - parts.lower_end <= BLOCK_SIZE) {
            load_block(block, unread);
            unread += BLOCK_SIZE;
        } else {
            unread_end -= BLOCK_SIZE;
            load_block(block, unread_end);
        }
        distribute_block(&parts, block, pivots, type);
    }
    distribute_block(&parts, first, pivots, type);
    distribute_block(&parts, last, pivots, type);
    return (size_t)(parts.lower_end - (uint8_t *)data) / size_of(type);
}

/* ---- Splitting ---- */

static ALWAYS_INLINE int64_t median(int64_t first, int64_t second, int64_t third)
{
    return MAX(MIN(first, second), MIN(MAX(first, second), third));
}

/* Sorts elements that only rise or only fall, and leaves any others alone. */
static ALWAYS_INLINE bool sort_monotonic(void *data, size_t count, BasicType type)
{
    bool falls = key_at(data, 0, type) > key_at(data, count - 1, type);
    for (size_t index = 1; index < count; index++) {
        if (key_at(data, index - !falls, type) > key_at(data, index - falls, type))
            return false;
    }
    for (size_t index = 0; falls && index < count / 2; index++)
        swap(data, index, count - 1 - index, type);
    return true;
}

VECTOR_INLINE Split split(void *data, size_t count, BasicType type)
{
    int64_t samples[SAMPLES];
    size_t step = count / SAMPLES;
    bool rises = false;
    bool falls = false;
#pragma GCC unroll 9
    for (size_t index = 0; index < SAMPLES; index++) {
        samples[index] = key_at(data, index * step + step / 2, type);
        rises |= index > 0 && samples[index - 1] < samples[index];
        falls |= index > 0 && samples[index - 1] > samples[index];
    }
    if (!(rises && falls) && sort_monotonic(data, count, type))
        return (Split){.middle = 0, .upper_is_sorted = true};
    int64_t pivot = median(median(samples[0], samples[3], samples[6]), median(samples[1], samples[4], samples[7]),
                           median(samples[2], samples[5], samples[8]));

    /* If the pivot is the greatest key, a second round moves its copies to the end. */
    for (bool is_greatest = false;; is_greatest = true, pivot--) {
        size_t middle = partition(data, count, pivot, type);
        if (middle < count || is_greatest)
            return (Split){.middle = middle, .upper_is_sorted = is_greatest};
        if (pivot == least_key(type))
            return (Split){.middle = 0, .upper_is_sorted = true};
    }
}

VECTORIZED NO_INLINE Split quicksort_split(Elements elements)
{
    switch (elements.type) {
    case TYPE_INT: return split(elements.data, elements.count, TYPE_INT);
    case TYPE_LONG: return split(elements.data, elements.count, TYPE_LONG);
    case TYPE_FLOAT: return split(elements.data, elements.count, TYPE_FLOAT);
    default: return split(elements.data, elements.count, TYPE_DOUBLE);
    }
}

VECTORIZED static NO_INLINE void sort_few(Elements elements)
{
    switch (elements.type) {
    case TYPE_INT: sort_by_network(elements.data, elements.count, TYPE_INT); break;
    case TYPE_LONG: sort_by_network(elements.data, elements.count, TYPE_LONG); break;
    case TYPE_FLOAT: sort_by_network(elements.data, elements.count, TYPE_FLOAT); break;
    default: sort_by_network(elements.data, elements.count, TYPE_DOUBLE); break;
    }
}

static void sort_within_depth(void *data, size_t count, BasicType type, unsigned depth)
{
    while (count * size_of(type) > (size_t)NETWORK_VECTORS * VECTOR_SIZE) {
        if (depth-- == 0) {
            heap_sort((Elements){data, count, type});
            return;
        }
        Split parts = quicksort_split((Elements){data, count, type});
        if (!parts.upper_is_sorted)
            sort_within_depth((uint8_t *)data + parts.middle * size_of(type), count - parts.middle, type, depth);
        count = parts.middle;
    }
    if (count > 1)
        sort_few((Elements){data, count, type});
}

void quicksort(Elements elements)
{
    unsigned bits = 64 - (unsigned)__builtin_clzll(elements.count | 1);
    sort_within_depth(elements.data, elements.count, elements.type, 2 * bits);
}
