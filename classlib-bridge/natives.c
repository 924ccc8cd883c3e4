#include "classlib-bridge/natives.h"

/* The linker defines these for a section whose name is a C identifier. */
extern const NativeClass section_start[] __asm__("__start_cordon_natives");
extern const NativeClass section_end[] __asm__("__stop_cordon_natives");

const NativeClass *bridge_natives(size_t *count)
{
    *count = ((uintptr_t)section_end - (uintptr_t)section_start) / sizeof(NativeClass);
    return section_start;
}

Ref boot_array(Thread *thread, const char *array_class, int32_t length)
{
    Class *class = boot_class(thread, array_class);
    return class ? heap_new_array(thread, class, length) : 0;
}

Value native_return_zero(Thread *thread, Value *arguments)
{
    (void)thread;
    (void)arguments;
    return NO_VALUE;
}

Value native_return_true(Thread *thread, Value *arguments)
{
    (void)thread;
    (void)arguments;
    return boolean_value(true);
}
