/* worker/jit/kernels/big_integers.c: BigInteger's inner loops, on 64-bit limbs.
 * The library keeps 32-bit digits with the most significant first. Limbs have the least significant first. Products
 * are summed a column at a time, which needs one carry chain and stores each limb once. */
#include "worker/jit/kernels/support.h"

typedef unsigned __int128 Wide;

enum { LOCAL_LIMBS = 1024 };

/* Beyond this many digit products, the Java code runs instead: it can be preempted. */
#define MOST_PRODUCTS ((int64_t)1 << 28)

static inline uint32_t *digits_of(Ref array)
{
    return ARRAY_DATA(uint32_t, array);
}

VECTOR_INLINE uint64_t load_limb(const uint32_t *two_digits)
{
    uint64_t limb;
    memcpy(&limb, two_digits, sizeof limb);
    return limb << 32 | limb >> 32;
}

VECTOR_INLINE void store_limb(uint32_t *two_digits, uint64_t limb)
{
    limb = limb << 32 | limb >> 32;
    memcpy(two_digits, &limb, sizeof limb);
}

static inline size_t limbs_for(int64_t digit_count)
{
    return (size_t)(digit_count + 1) / 2;
}

VECTOR_INLINE void to_limbs(uint64_t *limbs, Ref array, size_t digit_count)
{
    const uint32_t *digits = digits_of(array);
    for (; digit_count >= 2; digit_count -= 2)
        *limbs++ = load_limb(digits + digit_count - 2);
    if (digit_count)
        *limbs = digits[0];
}

VECTOR_INLINE void to_digits(Ref array, size_t digit_count, const uint64_t *limbs)
{
    uint32_t *digits = digits_of(array);
    for (; digit_count >= 2; digit_count -= 2)
        store_limb(digits + digit_count - 2, *limbs++);
    if (digit_count)
        digits[0] = (uint32_t)*limbs;
}

/* The sum of a column's products. */
typedef struct {
    uint64_t low;
    uint64_t middle;
    uint64_t high;
} Column;

VECTOR_INLINE void add_product(Column *sum, uint64_t left, uint64_t right)
{
    Wide product = (Wide)left * right;
    /* gcc does not keep a carry in its flag across three words. */
    __asm__("add %3, %0; adc %4, %1; adc $0, %2"
            : "+&r"(sum->low), "+&r"(sum->middle), "+r"(sum->high)
            : "r"((uint64_t)product), "r"((uint64_t)(product >> 64))
            : "cc");
}

/* Adds left[i] * right[column - i] for i from `first` up to `end`. */
VECTOR_INLINE void add_products(Column *sum, const uint64_t *left, const uint64_t *right, size_t column, size_t first,
                                size_t end)
{
#pragma GCC unroll 4
    for (size_t i = first; i < end; i++)
        add_product(sum, left[i], right[column - i]);
}

VECTOR_INLINE size_t first_in_column(size_t column, size_t count)
{
    return column < count ? 0 : column - count + 1;
}

/* Each product off the diagonal comes twice. */
VECTOR_INLINE void add_square_column(Column *sum, const uint64_t *limbs, size_t count, size_t column)
{
    Column half = {0};
    add_products(&half, limbs, limbs, column, first_in_column(column, count), (column + 1) / 2);
    for (int i = 0; i < 2; i++)
        __asm__("add %3, %0; adc %4, %1; adc %5, %2"
                : "+&r"(sum->low), "+&r"(sum->middle), "+r"(sum->high)
                : "r"(half.low), "r"(half.middle), "r"(half.high)
                : "cc");
    if (column % 2 == 0)
        add_product(sum, limbs[column / 2], limbs[column / 2]);
}

/* Gives the column's limb, and leaves the carry to the next. */
VECTOR_INLINE uint64_t close_column(Column *sum)
{
    uint64_t limb = sum->low;
    *sum = (Column){sum->middle, sum->high, 0};
    return limb;
}

VECTOR_INLINE int64_t multiply(Ref x, int32_t x_length, Ref y, int32_t y_length, Ref z, bool squares)
{
    int64_t z_length = (int64_t)x_length + y_length;
    DECLINE_UNLESS(x_length > 0 && y_length > 0 && has_range(x, 0, x_length) && has_range(y, 0, y_length) &&
                   has_range(z, 0, z_length) && z != x && z != y && (int64_t)x_length * y_length <= MOST_PRODUCTS);
    size_t x_count = limbs_for(x_length);
    size_t y_count = limbs_for(y_length);
    size_t count = x_count + y_count;
    uint64_t local[LOCAL_LIMBS];
    size_t size = 2 * count * sizeof *local;
    uint64_t *left = size <= sizeof local ? local : memory_try_allocate(ARENA_SCRATCH, size);
    DECLINE_UNLESS(left);
    uint64_t *right = left + x_count;
    uint64_t *product = left + count;
    to_limbs(left, x, (size_t)x_length);
    if (!squares)
        to_limbs(right, y, (size_t)y_length);
    Column sum = {0};
    if (!squares && y_count == 1) {
        for (size_t i = 0; i < x_count; i++) {
            add_product(&sum, left[i], right[0]);
            product[i] = close_column(&sum);
        }
    } else {
        for (size_t column = 0; column + 1 < count; column++) {
            if (squares)
                add_square_column(&sum, left, x_count, column);
            else
                add_products(&sum, left, right, column, first_in_column(column, y_count), MIN(column + 1, x_count));
            product[column] = close_column(&sum);
        }
    }
    product[count - 1] = sum.low;
    to_digits(z, (size_t)z_length, product);
    if (left != local)
        memory_free(ARENA_SCRATCH, left, size);
    return z;
}

VECTORIZED int64_t kernel_big_multiply(Ref x, int32_t x_length, Ref y, int32_t y_length, Ref z)
{
    return x_length >= y_length ? multiply(x, x_length, y, y_length, z, false)
                                : kernel_big_multiply(y, y_length, x, x_length, z);
}

VECTORIZED int64_t kernel_big_square(Ref x, int32_t length, Ref z, int32_t z_length)
{
    DECLINE_UNLESS(z_length == 2 * (int64_t)length && z && array_length(z) == z_length);
    return multiply(x, length, x, length, z, true);
}

/* Subtracts `modulus` if that leaves no negative number, without a branch on either. */
VECTOR_INLINE void reduce_once(uint64_t *value, uint64_t carry, const uint64_t *modulus, uint64_t *spare, size_t count)
{
    uint64_t borrow = 0;
    for (size_t i = 0; i < count; i++) {
        Wide difference = (Wide)value[i] - modulus[i] - borrow;
        spare[i] = (uint64_t)difference;
        borrow = (uint64_t)(difference >> 64) & 1;
    }
    uint64_t keeps = -(uint64_t)(borrow > carry);
    for (size_t i = 0; i < count; i++)
        value[i] = (value[i] & keeps) | (spare[i] & ~keeps);
}

/* a * b / 2^(32 * length) modulo n, for a and b below n. `inverse` is -1 / n modulo 2^64. */
VECTOR_INLINE int64_t montgomery(Ref a, Ref b, Ref n, int32_t length, uint64_t inverse, Ref product, bool squares)
{
    enum { MOST_LIMBS = LOCAL_LIMBS / 4 };
    DECLINE_UNLESS(length > 0 && length % 2 == 0 && length <= 2 * MOST_LIMBS && has_range(a, 0, length) &&
                   has_range(b, 0, length) && has_range(n, 0, length) && has_range(product, 0, length));
    size_t count = limbs_for(length);
    uint64_t left[MOST_LIMBS];
    uint64_t right[MOST_LIMBS];
    uint64_t modulus[MOST_LIMBS];
    uint64_t result[MOST_LIMBS]; /* First the multiples of n that clear the low columns. */
    to_limbs(left, a, (size_t)length);
    to_limbs(modulus, n, (size_t)length);
    if (!squares)
        to_limbs(right, b, (size_t)length);
    Column sum = {0};
    for (size_t column = 0; column < 2 * count - 1; column++) {
        size_t first = first_in_column(column, count);
        if (squares)
            add_square_column(&sum, left, count, column);
        else
            add_products(&sum, left, right, column, first, MIN(column + 1, count));
        add_products(&sum, result, modulus, column, first, MIN(column, count));
        if (column < count) {
            result[column] = sum.low * inverse;
            add_product(&sum, result[column], modulus[0]);
            close_column(&sum);
        } else {
            result[column - count] = close_column(&sum);
        }
    }
    result[count - 1] = sum.low;
    reduce_once(result, sum.middle, modulus, right, count);
    to_digits(product, (size_t)length, result);
    return product;
}

VECTORIZED int64_t kernel_montgomery_multiply(Ref a, Ref b, Ref n, int32_t length, int64_t inverse, Ref product)
{
    return montgomery(a, b, n, length, (uint64_t)inverse, product, false);
}

VECTORIZED int64_t kernel_montgomery_square(Ref a, Ref n, int32_t length, int64_t inverse, Ref product)
{
    return montgomery(a, a, n, length, (uint64_t)inverse, product, true);
}

/* Adds or subtracts `factor` times the `count` digits at `source`. Returns the carry or borrow. */
VECTOR_INLINE int64_t accumulate(uint32_t *target, const uint32_t *source, size_t count, uint32_t factor, bool adds)
{
    uint64_t carry = 0;
#pragma GCC unroll 2
    for (; count >= 2; count -= 2) {
        Wide product = (Wide)load_limb(source + count - 2) * factor;
        uint64_t limb = load_limb(target + count - 2);
        uint64_t high = (uint64_t)(product >> 64);
        /* The incoming carry comes last, since only it depends on the step before. */
        if (adds)
            __asm__("add %2, %0; adc $0, %1; add %3, %0; adc $0, %1"
                    : "+&r"(limb), "+&r"(high)
                    : "r"((uint64_t)product), "r"(carry)
                    : "cc");
        else
            __asm__("sub %2, %0; adc $0, %1; sub %3, %0; adc $0, %1"
                    : "+&r"(limb), "+&r"(high)
                    : "r"((uint64_t)product), "r"(carry)
                    : "cc");
        store_limb(target + count - 2, limb);
        carry = high;
    }
    if (count) {
        uint64_t product = (uint64_t)source[0] * factor + carry;
        uint32_t low = (uint32_t)product;
        carry = (product >> 32) + (adds ? __builtin_add_overflow(target[0], low, target)
                                        : __builtin_sub_overflow(target[0], low, target));
    }
    return (int32_t)carry;
}

VECTORIZED int64_t kernel_big_multiply_add(Ref target, Ref source, int32_t offset, int32_t count, int32_t factor)
{
    DECLINE_UNLESS(has_range(source, 0, count) && has_range(target, offset, count) && target != source);
    uint32_t *digits = digits_of(target) + (array_length(target) - offset - count);
    return accumulate(digits, digits_of(source), (size_t)count, (uint32_t)factor, true);
}

VECTORIZED int64_t kernel_big_multiply_subtract(Ref self, Ref target, Ref source, int32_t factor, int32_t count,
                                                int32_t offset)
{
    DECLINE_UNLESS(has_range(source, 0, count) && has_range(target, (int64_t)offset + 1, count) && target != source);
    return accumulate(digits_of(target) + offset + 1, digits_of(source), (size_t)count, (uint32_t)factor, false);
}

/* Sets `count` digits from `at` on to source[i] << left | source[i + 1] >> right, reading before it writes. */
VECTOR_INLINE void shift_digits(uint32_t *target, const uint32_t *source, int32_t at, int32_t count, int32_t left)
{
    int32_t right = -left & 31;
    if (count == 1) {
        target[at] = source[at] << left | source[at + 1] >> right;
        return;
    }
    __m256i upper = _mm256_sllv_epi32(load_vector(source + at), _mm256_set1_epi32(left));
    __m256i lower = _mm256_srlv_epi32(load_vector(source + at + 1), _mm256_set1_epi32(right));
    _mm256_storeu_si256((void *)(target + at), _mm256_or_si256(upper, lower));
}

enum { SHIFTED_AT_ONCE = VECTOR_SIZE / sizeof(uint32_t) };

VECTORIZED int64_t kernel_big_shift_left(Ref target, Ref source, int32_t to, int32_t bits, int32_t count)
{
    if (count <= 0)
        return 0;
    DECLINE_UNLESS(has_range(source, 1, count) && has_range(target, to, count) && (target != source || to == 0));
    int32_t at = 0;
    for (; at <= count - SHIFTED_AT_ONCE; at += SHIFTED_AT_ONCE)
        shift_digits(digits_of(target) + to, digits_of(source), at, SHIFTED_AT_ONCE, bits & 31);
    for (; at < count; at++)
        shift_digits(digits_of(target) + to, digits_of(source), at, 1, bits & 31);
    return 0;
}

VECTORIZED int64_t kernel_big_shift_right(Ref target, Ref source, int32_t to, int32_t bits, int32_t count)
{
    DECLINE_UNLESS(to == 1 || (to == 0 && target != source));
    if (count == 0)
        return 0;
    DECLINE_UNLESS(has_range(source, 1, count) && has_range(target, to, count));
    for (; count >= SHIFTED_AT_ONCE; count -= SHIFTED_AT_ONCE)
        shift_digits(digits_of(target) + to, digits_of(source), count - SHIFTED_AT_ONCE, SHIFTED_AT_ONCE, -bits & 31);
    while (count-- > 0)
        shift_digits(digits_of(target) + to, digits_of(source), count, 1, -bits & 31);
    return 0;
}
