/* Math's functions that the C library computes within the specified one ulp. Compiled code calls the same functions as
 * kernels, so a result does not change when its method is compiled. StrictMath keeps its Java code, but for the
 * square root, which is exact. */
#include "classlib-bridge/natives.h"
#include "worker/jit/kernels/kernels.h"

#define UNARY_NATIVE(name, function)                   \
    NATIVE(math_##name)                                \
    {                                                  \
        return (Value){.d = function(arguments[0].d)}; \
    }

UNARY_NATIVE(sin, kernel_sin)
UNARY_NATIVE(cos, kernel_cos)
UNARY_NATIVE(tan, kernel_tan)
UNARY_NATIVE(exp, exp)
UNARY_NATIVE(log, log)
UNARY_NATIVE(sqrt, sqrt)

NATIVE(math_pow)
{
    return (Value){.d = kernel_pow(arguments[0].d, arguments[1].d)};
}

/* The library's own code for these computes in BigDecimal. */
NATIVE(math_fma)
{
    return (Value){.d = fma(arguments[0].d, arguments[1].d, arguments[2].d)};
}

NATIVE(math_float_fma)
{
    return (Value){.f = fmaf(arguments[0].f, arguments[1].f, arguments[2].f)};
}

NATIVE_CLASS("java/lang/Math", CONCURRENT_ROW("sin", "(D)D", CAPABILITY_COMPUTE, math_sin),
             CONCURRENT_ROW("cos", "(D)D", CAPABILITY_COMPUTE, math_cos),
             CONCURRENT_ROW("tan", "(D)D", CAPABILITY_COMPUTE, math_tan),
             CONCURRENT_ROW("exp", "(D)D", CAPABILITY_COMPUTE, math_exp),
             CONCURRENT_ROW("log", "(D)D", CAPABILITY_COMPUTE, math_log),
             CONCURRENT_ROW("pow", "(DD)D", CAPABILITY_COMPUTE, math_pow),
             CONCURRENT_ROW("fma", "(DDD)D", CAPABILITY_COMPUTE, math_fma),
             CONCURRENT_ROW("fma", "(FFF)F", CAPABILITY_COMPUTE, math_float_fma));

NATIVE_CLASS("java/lang/StrictMath", CONCURRENT_ROW("sqrt", "(D)D", CAPABILITY_COMPUTE, math_sqrt));
