/* worker/jit/kernels/scoped_values.c: the cache that each use of a ScopedValue asks its thread for. */
#include "worker/jit/kernels/kernels.h"
#include "worker/runtime/scheduler.h"

int64_t kernel_scoped_value_cache(void)
{
    return thread_current()->scoped_value_cache;
}

int64_t kernel_set_scoped_value_cache(Ref cache)
{
    thread_current()->scoped_value_cache = cache;
    return 0;
}
