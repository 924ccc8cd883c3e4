/* MappedMemoryUtils. Each method gets a page-aligned range of a live mapping. */
#include "classlib-bridge/io/errors.h"
#include "worker/memory/ledger.h"

#include <sys/mman.h>

NATIVE(mapped_is_loaded)
{
    unsigned char resident[4096];
    uint8_t *next = (uint8_t *)arguments[0].j;
    for (size_t left = (size_t)arguments[2].j; left > 0;) {
        size_t pages = MIN(left, sizeof resident);
        if (mincore(next, pages * PAGE_BYTES, resident) < 0)
            return throw_error(thread, IO_EXCEPTION, errno);
        for (size_t i = 0; i < pages; i++) {
            if (!(resident[i] & 1))
                return boolean_value(false);
        }
        next += pages * PAGE_BYTES;
        left -= pages;
    }
    return boolean_value(true);
}

static Value advise(Thread *thread, const Value *arguments, int advice)
{
    return int_or_io_exception(thread, kernel_result(madvise((void *)arguments[0].j, (size_t)arguments[1].j, advice)));
}

NATIVE(mapped_load)
{
    return advise(thread, arguments, MADV_WILLNEED);
}

NATIVE(mapped_unload)
{
    return advise(thread, arguments, MADV_DONTNEED);
}

NATIVE(mapped_force)
{
    return int_or_io_exception(thread, kernel_result(msync((void *)arguments[1].j, (size_t)arguments[2].j, MS_SYNC)));
}

NATIVE_CLASS("java/nio/MappedMemoryUtils", NOTHING_TO_DO("registerNatives", "()V"),
             CONCURRENT_ROW("isLoaded0", "(JJJ)Z", CAPABILITY_STDIO, mapped_is_loaded),
             CONCURRENT_ROW("load0", "(JJ)V", CAPABILITY_STDIO, mapped_load),
             CONCURRENT_ROW("unload0", "(JJ)V", CAPABILITY_STDIO, mapped_unload),
             CONCURRENT_ROW("force0", "(Ljava/io/FileDescriptor;JJ)V", CAPABILITY_STDIO, mapped_force));
