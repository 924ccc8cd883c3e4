/* worker/jit/kernels/math.c: Math's functions where C's differ. The interpreter calls these too, on any processor. */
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
