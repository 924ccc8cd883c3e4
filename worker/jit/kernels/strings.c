/* worker/jit/kernels/strings.c: kernels over the byte arrays of strings. */
#include <string.h>

#include "worker/gc/object.h"
#include "worker/jit/kernels/kernels.h"

int64_t kernel_bytes_equal(Ref first, Ref second)
{
    if (!first || !second)
        return KERNEL_DECLINED;
    int32_t length = array_length(first);
    return length == array_length(second) &&
           !memcmp(ARRAY_DATA(uint8_t, first), ARRAY_DATA(uint8_t, second), (size_t)length);
}
