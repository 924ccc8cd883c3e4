/* java.lang.Thread, and parking. Without continuations the library runs each virtual thread as a platform thread,
 * which here is a fiber like any other. */
#include "classlib-bridge/java_lang/stack_trace.h"
#include "classlib-bridge/natives.h"
#include "shared/clock.h"
#include "worker/link/reflect.h"
#include "worker/runtime/lifecycle.h"
#include "worker/runtime/monitor.h"
#include "worker/runtime/stack.h"
#include "worker/runtime/waits.h"

NATIVE(current_thread)
{
    return ref_value(thread->object);
}

NATIVE(scoped_value_cache)
{
    return ref_value(thread->scoped_value_cache);
}

NATIVE(set_scoped_value_cache)
{
    thread->scoped_value_cache = arguments[0].ref;
    return NO_VALUE;
}

/* The newest runWith frame has the bindings as its first argument. */
NATIVE(find_scoped_value_bindings)
{
    StackWalk walk;
    for (stack_walk_begin(&walk, thread); stack_walk_next(&walk);) {
        const Class *owner = walk.method->owner;
        if (walk.method->info->member.name != SYMBOL("runWith") || !owner->trusted ||
            (owner != core_class(CORE_THREAD) && owner->name != SYMBOL("java/lang/ScopedValue$Carrier")))
            continue;
        Ref bindings = stack_walk_local(&walk, 1);
        if (bindings)
            return ref_value(bindings);
    }
    return NO_VALUE;
}

NATIVE(yield)
{
    thread_yield(thread);
    return NO_VALUE;
}

NATIVE(sleep_nanos)
{
    thread_sleep(thread, arguments[0].j);
    return NO_VALUE;
}

NATIVE(start)
{
    thread_start(thread, arguments[0].ref);
    return NO_VALUE;
}

NATIVE(holds_lock)
{
    return boolean_value(require_non_null(thread, arguments[0].ref) && monitor_is_held(thread, arguments[0].ref));
}

NATIVE(interrupt)
{
    Thread *target = thread_of(arguments[0].ref);
    if (target)
        thread_interrupt(target);
    return NO_VALUE;
}

NATIVE(get_stack_trace)
{
    return ref_value(stack_trace_of_thread(thread, arguments[0].ref, WITHOUT_HIDDEN_FRAMES));
}

NATIVE(dump_threads)
{
    Ref traces = boot_array(thread, "[[Ljava/lang/StackTraceElement;", array_length(arguments[0].ref));
    ROOT(thread, traces);
    for (int32_t i = 0; traces && i < array_length(traces); i++) {
        Ref trace = stack_trace_of_thread(thread, array_load(arguments[0].ref, i), WITH_HIDDEN_FRAMES);
        if (thread->exception)
            return NO_VALUE;
        array_store(traces, i, trace);
    }
    return ref_value(traces);
}

/* The live platform threads. */
NATIVE(get_threads)
{
    int32_t count = 0;
    for (const Thread *each = thread_first(); each; each = thread_next(each))
        count += !each->is_virtual;
    Ref threads = array_of_class(thread, core_class(CORE_THREAD), count);
    count = 0;
    for (const Thread *each = thread_first(); threads && each; each = thread_next(each))
        if (!each->is_virtual)
            array_store(threads, count++, each->object);
    return ref_value(threads);
}

NATIVE(next_thread_id_address)
{
    return long_value((int64_t)(uintptr_t)thread_id_counter());
}

NATIVE_CLASS(
    "java/lang/Thread", NOTHING_TO_DO("registerNatives", "()V"),
    CONCURRENT_ROW("currentThread", "()Ljava/lang/Thread;", CAPABILITY_COMPUTE, current_thread),
    CONCURRENT_ROW("currentCarrierThread", "()Ljava/lang/Thread;", CAPABILITY_COMPUTE, current_thread),
    CONCURRENT_ROW("scopedValueCache", "()[Ljava/lang/Object;", CAPABILITY_COMPUTE, scoped_value_cache),
    CONCURRENT_ROW("setScopedValueCache", "([Ljava/lang/Object;)V", CAPABILITY_COMPUTE, set_scoped_value_cache),
    CONCURRENT_ROW("findScopedValueBindings", "()Ljava/lang/Object;", CAPABILITY_COMPUTE, find_scoped_value_bindings),
    NOTHING_TO_DO("ensureMaterializedForStackWalk", "(Ljava/lang/Object;)V"),
    CONCURRENT_ROW("yield0", "()V", CAPABILITY_COMPUTE, yield),
    /* On one carrier, what a thread spins for cannot happen until it gives way. */
    CONCURRENT_ROW("onSpinWait", "()V", CAPABILITY_COMPUTE, yield),
    CONCURRENT_ROW("sleepNanos0", "(J)V", CAPABILITY_COMPUTE, sleep_nanos),
    CONCURRENT_ROW("start0", "()V", CAPABILITY_THREADS, start),
    CONCURRENT_ROW("holdsLock", "(Ljava/lang/Object;)Z", CAPABILITY_COMPUTE, holds_lock),
    CONCURRENT_ROW("interrupt0", "()V", CAPABILITY_COMPUTE, interrupt), NOTHING_TO_DO("clearInterruptEvent", "()V"),
    NOTHING_TO_DO("setPriority0", "(I)V"), NOTHING_TO_DO("setNativeName", "(Ljava/lang/String;)V"),
    ROW("getStackTrace0", "()Ljava/lang/Object;", CAPABILITY_COMPUTE, get_stack_trace),
    ROW("dumpThreads", "([Ljava/lang/Thread;)[[Ljava/lang/StackTraceElement;", CAPABILITY_COMPUTE, dump_threads),
    ROW("getThreads", "()[Ljava/lang/Thread;", CAPABILITY_COMPUTE, get_threads),
    CONCURRENT_ROW("getNextThreadIdOffset", "()J", CAPABILITY_COMPUTE, next_thread_id_address));

static int64_t nanos_until_epoch_millis(int64_t millis)
{
    return millis <= 0 ? 0 : nanos_from_millis(millis) - clock_read(CLOCK_REALTIME);
}

/* The time is in milliseconds of the epoch if it is absolute; else in nanoseconds from now, or zero for ever. */
NATIVE(unsafe_park)
{
    bool is_absolute = arguments[1].i;
    int64_t time = arguments[2].j;
    if (!is_absolute && time == 0) {
        thread_park(thread, NO_DEADLINE);
        return NO_VALUE;
    }
    int64_t nanos = is_absolute ? nanos_until_epoch_millis(time) : time;
    if (nanos > 0 || thread->wait != WAIT_NONE)
        thread_park(thread, deadline_after(nanos));
    else
        thread->permit = false;
    return NO_VALUE;
}

NATIVE(unsafe_unpark)
{
    Thread *target = object_is_instance(arguments[1].ref, core_class(CORE_THREAD)) ? thread_of(arguments[1].ref) : NULL;
    if (target)
        thread_unpark(target);
    return NO_VALUE;
}

NATIVE_CLASS("jdk/internal/misc/Unsafe", CONCURRENT_ROW("park", "(ZJ)V", CAPABILITY_COMPUTE, unsafe_park),
             CONCURRENT_ROW("unpark", "(Ljava/lang/Object;)V", CAPABILITY_COMPUTE, unsafe_unpark));

/* No VirtualThread is ever made, so its unblocker thread waits for good. */
NATIVE(take_threads_to_unblock)
{
    thread_park(thread, NO_DEADLINE);
    return NO_VALUE;
}

NATIVE_CLASS("java/lang/VirtualThread", NOTHING_TO_DO("registerNatives", "()V"),
             ROW("takeVirtualThreadListToUnblock", "()Ljava/lang/VirtualThread;", CAPABILITY_COMPUTE,
                 take_threads_to_unblock));

NATIVE_CLASS("jdk/internal/vm/ContinuationSupport", NOTHING_TO_DO("isSupported0", "()Z"));

/* The library pins around some critical sections without asking whether there are continuations. */
NATIVE_CLASS("jdk/internal/vm/Continuation", NOTHING_TO_DO("registerNatives", "()V"), NOTHING_TO_DO("pin", "()V"),
             NOTHING_TO_DO("unpin", "()V"));
