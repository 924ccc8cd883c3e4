/* Math's functions that the C library computes within the specified one ulp. Compiled code calls the same functions as
 * kernels, so a result does not change when its method is compiled. StrictMath keeps its Java code. */
#include "classlib-bridge/natives.h"
#include "worker/jit/kernels/kernels.h"

#define UNARY_NATIVE(function)                         \
    NATIVE(math_##function)                            \
    {                                                  \
        return (Value){.d = function(arguments[0].d)}; \
    }

UNARY_NATIVE(sin)
UNARY_NATIVE(cos)
UNARY_NATIVE(tan)
UNARY_NATIVE(exp)
UNARY_NATIVE(log)

NATIVE(math_pow)
{
    return (Value){.d = kernel_pow(arguments[0].d, arguments[1].d)};
}

NATIVE_CLASS("java/lang/Math", ROW("sin", "(D)D", CAPABILITY_COMPUTE, math_sin),
             ROW("cos", "(D)D", CAPABILITY_COMPUTE, math_cos), ROW("tan", "(D)D", CAPABILITY_COMPUTE, math_tan),
             ROW("exp", "(D)D", CAPABILITY_COMPUTE, math_exp), ROW("log", "(D)D", CAPABILITY_COMPUTE, math_log),
             ROW("pow", "(DD)D", CAPABILITY_COMPUTE, math_pow));
