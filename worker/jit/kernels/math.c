/* worker/jit/kernels/math.c: Math's functions where C's differ. The interpreter calls these too, on any processor,
 * but for the remainders. */
#include "worker/jit/kernels/kernels.h"

double kernel_pow(double base, double exponent)
{
    if (exponent == 2)
        return base * base;
    /* C gives 1 for these. */
    if (UNLIKELY(!isfinite(exponent)) && fabs(base) == 1)
        return NAN;
    return pow(base, exponent);
}

/* The same as fmod, which finds one bit of the quotient at a time. A remainder is always representable, so the fused
 * product leaves it exact; but the division may have rounded up to a whole number. */
__attribute__((target("avx,fma"))) double kernel_double_remainder(double dividend, double divisor)
{
    double magnitude = fabs(dividend);
    double unit = fabs(divisor);
    double quotient = trunc(magnitude / unit);
    if (UNLIKELY(!(quotient < 0x1p52) || isinf(unit)))
        return fmod(dividend, divisor);
    double rest = fma(-quotient, unit, magnitude);
    return copysign(rest < 0 ? fma(1 - quotient, unit, magnitude) : rest, dividend);
}

float kernel_float_remainder(float dividend, float divisor)
{
    return (float)kernel_double_remainder(dividend, divisor);
}

/* Beyond this, glibc reduces an angle with too few bits to stay within one ulp near a multiple of pi/2. */
#define LARGE_ANGLE 1e8

/* The binary digits of 2/pi, after one word for those before the point. */
static const uint64_t two_over_pi[] = {0,
                                       0xa2f9836e4e441529,
                                       0xfc2757d1f534ddc0,
                                       0xdb6295993c439041,
                                       0xfe5163abdebbc561,
                                       0xb7246e3a424dd2e0,
                                       0x06492eea09d1921c,
                                       0xfe1deb1cb129a73e,
                                       0xe88235f52ebb4484,
                                       0xe99c7026b45f7e41,
                                       0x3991d639835339f4,
                                       0x9c845f8bbdf9283b,
                                       0x1ff897ffde05980f,
                                       0xef2f118b5a0a6d1f,
                                       0x6d367ecf27cb09b7,
                                       0x4f463f669e5fea2d,
                                       0x7527bac7ebe5f17b,
                                       0x3d0739f78a5292ea,
                                       0x6bfb5fb11f8d5d08,
                                       0x56033046fc7b6bab};

static uint64_t digits_from(unsigned position)
{
    const uint64_t *word = &two_over_pi[position / 64];
    return (uint64_t)(((unsigned __int128)word[0] << 64 | word[1]) >> (64 - position % 64));
}

/* Payne and Hanek's method: `angle` is `*quadrant` right angles, modulo four, and the result. No double is nearer than
 * 2^-62 to a right angle, so 126 bits of fraction leave the 64 that a long double holds. */
static long double reduce(double angle, unsigned *quadrant)
{
    int exponent;
    uint64_t mantissa = (uint64_t)ldexp(frexp(fabs(angle), &exponent), 53);
    /* Earlier digits only add whole turns. */
    unsigned first = (unsigned)(64 + exponent - 53 - 2);
    unsigned __int128 product = ((unsigned __int128)digits_from(first) << 64 | digits_from(first + 64)) * mantissa +
                                (((unsigned __int128)digits_from(first + 128) * mantissa) >> 64);
    if (angle < 0)
        product = -product;
    *quadrant = (unsigned)((product + ((unsigned __int128)1 << 125)) >> 126);
    return (long double)(__int128)(product << 2) * 0x1p-128L * M_PI_2l;
}

static bool is_large(double angle)
{
    return UNLIKELY(fabs(angle) > LARGE_ANGLE) && isfinite(angle);
}

static double large_sine(double angle, unsigned added_quadrants)
{
    unsigned quadrant;
    long double rest = reduce(angle, &quadrant);
    quadrant += added_quadrants;
    double magnitude = (double)(quadrant & 1 ? cosl(rest) : sinl(rest));
    return quadrant & 2 ? -magnitude : magnitude;
}

double kernel_sin(double angle)
{
    return is_large(angle) ? large_sine(angle, 0) : sin(angle);
}

double kernel_cos(double angle)
{
    return is_large(angle) ? large_sine(angle, 1) : cos(angle);
}

double kernel_tan(double angle)
{
    if (!is_large(angle))
        return tan(angle);
    unsigned quadrant;
    long double tangent = tanl(reduce(angle, &quadrant));
    return (double)(quadrant & 1 ? -1 / tangent : tangent);
}
