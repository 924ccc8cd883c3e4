/* Arrays.sort and parallelSort for int, long, float and double. */
#include "classlib-bridge/natives.h"
#include "worker/jit/kernels/kernels.h"

static Value call_on_range(Thread *thread, int64_t (*kernel)(Ref array, int32_t from, int32_t end), Value *arguments)
{
    carrier_begin_leaf_work();
    int64_t result = kernel(arguments[0].ref, arguments[1].i, arguments[2].i);
    carrier_end_leaf_work();
    if (result == KERNEL_DECLINED)
        throw_new(thread, "java/lang/IllegalArgumentException", "not a range of a primitive array");
    return int_value((int32_t)result);
}

NATIVE(sort_piece)
{
    return call_on_range(thread, kernel_sort, arguments);
}

NATIVE(split)
{
    return call_on_range(thread, kernel_sort_split, arguments);
}

#define GLUE "jdk/internal/cordon/PrimitiveSort"
#define SORT(array) FORWARD("sort", "(Ljava/util/DualPivotQuicksort$Sorter;" array "III)V", CAPABILITY_COMPUTE, GLUE)

NATIVE_CLASS("java/util/DualPivotQuicksort", SORT("[I"), SORT("[J"), SORT("[F"), SORT("[D"));

NATIVE_CLASS(GLUE, CONCURRENT_ROW("sortPiece", "(Ljava/lang/Object;II)V", CAPABILITY_COMPUTE, sort_piece),
             CONCURRENT_ROW("split", "(Ljava/lang/Object;II)I", CAPABILITY_COMPUTE, split));
