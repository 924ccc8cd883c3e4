/* worker/jit/kernels/raw_memory.c: the internal Unsafe's bulk operations, which like the rest of it are unchecked. */
#include "worker/jit/kernels/support.h"
#include "worker/runtime/thread.h"

static inline uint8_t *address_of(Ref base, int64_t offset)
{
    return base ? object_address(base) + offset : (uint8_t *)offset;
}

/* After a fault in a mapped file that has shrunk, the native runs instead, and throws. */
static inline int64_t unless_faulted(void)
{
    return thread_current()->has_memory_fault ? KERNEL_DECLINED : 0;
}

int64_t kernel_copy_memory(Ref unsafe, Ref source, int64_t from, Ref target, int64_t to, int64_t size)
{
    memmove(address_of(target, to), address_of(source, from), (size_t)size);
    return unless_faulted();
}

int64_t kernel_set_memory(Ref unsafe, Ref target, int64_t to, int64_t size, int32_t value)
{
    memset(address_of(target, to), value, (size_t)size);
    return unless_faulted();
}
