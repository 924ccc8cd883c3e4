/* Math's functions that the C library computes within the specified one ulp. Compiled code calls the same functions as
 * kernels, so a result does not change when its method is compiled. StrictMath keeps its Java code. */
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

NATIVE(math_pow)
{
    return (Value){.d = kernel_pow(arguments[0].d, arguments[1].d)};
}

NATIVE_CLASS("java/lang/Math", CONCURRENT_ROW("sin", "(D)D", CAPABILITY_COMPUTE, math_sin),
             CONCURRENT_ROW("cos", "(D)D", CAPABILITY_COMPUTE, math_cos),
             CONCURRENT_ROW("tan", "(D)D", CAPABILITY_COMPUTE, math_tan),
             CONCURRENT_ROW("exp", "(D)D", CAPABILITY_COMPUTE, math_exp),
             CONCURRENT_ROW("log", "(D)D", CAPABILITY_COMPUTE, math_log),
             CONCURRENT_ROW("pow", "(DD)D", CAPABILITY_COMPUTE, math_pow));
