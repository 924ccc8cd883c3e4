/* The helpful message of a NullPointerException. */
#include "classlib-bridge/natives.h"
#include "worker/classfile/null_message.h"
#include "worker/runtime/backtrace.h"

NATIVE(extended_null_message)
{
    Ref backtrace = throwable_backtrace(arguments[0].ref);
    if (backtrace_depth(backtrace) == 0)
        return NO_VALUE;
    TraceFrame top = backtrace_frame(backtrace, 0);
    const Method *method = method_at(top.method);
    if (top.is_below_hidden || method->kind != METHOD_BYTECODE)
        return NO_VALUE;
    size_t size = null_message(method->owner->file, method->info, top.bci, NULL, 0) + 1;
    if (size == 1)
        return NO_VALUE;
    char *message = memory_allocate(ARENA_SCRATCH, size);
    null_message(method->owner->file, method->info, top.bci, message, size);
    Ref text = string_of(thread, message);
    memory_free(ARENA_SCRATCH, message, size);
    return ref_value(text);
}

NATIVE_CLASS("java/lang/NullPointerException",
             ROW("getExtendedNPEMessage", "()Ljava/lang/String;", CAPABILITY_COMPUTE, extended_null_message));
