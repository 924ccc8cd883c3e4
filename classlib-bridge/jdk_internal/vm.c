/* What the library asks about the VM that it runs on. */
#include "classlib-bridge/natives.h"
#include "worker/host/host.h"
#include "worker/jit/jit.h"
#include "worker/link/reflect.h"
#include "worker/runtime/stack.h"
#include "worker/runtime/waits.h"

/* The conventional id of the user and group that own nothing. */
enum { NOBODY = 65534 };

NATIVE(latest_user_defined_loader)
{
    StackWalk walk;
    for (stack_walk_begin(&walk, thread); stack_walk_next(&walk);) {
        Ref loader = class_loader_object(walk.method->owner);
        const Class *class = loader ? object_class(loader) : NULL;
        if (class && !(class->trusted && class->name == SYMBOL("jdk/internal/loader/ClassLoaders$PlatformClassLoader")))
            return ref_value(loader);
    }
    return NO_VALUE;
}

NATIVE(nobody)
{
    return long_value(NOBODY);
}

NATIVE(runtime_arguments)
{
    const StringList *words = &host_job()->vm_arguments;
    return ref_value(string_array_of(thread, (const char *const *)words->items, words->count));
}

NATIVE_CLASS("jdk/internal/misc/VM", NOTHING_TO_DO("initialize", "()V"),
             ROW("latestUserDefinedLoader0", "()Ljava/lang/ClassLoader;", CAPABILITY_COMPUTE,
                 latest_user_defined_loader),
             ROW("getuid", "()J", CAPABILITY_COMPUTE, nobody), ROW("geteuid", "()J", CAPABILITY_COMPUTE, nobody),
             ROW("getgid", "()J", CAPABILITY_COMPUTE, nobody), ROW("getegid", "()J", CAPABILITY_COMPUTE, nobody),
             ROW("getRuntimeArguments", "()[Ljava/lang/String;", CAPABILITY_COMPUTE, runtime_arguments));

/* There is no class-data archive, and none is being dumped. */
NATIVE_CLASS("jdk/internal/misc/CDS", NOTHING_TO_DO("getCDSConfigStatus", "()I"),
             NOTHING_TO_DO("initializeFromArchive", "(Ljava/lang/Class;)V"),
             NOTHING_TO_DO("getRandomSeedForDumping", "()J"),
             NOTHING_TO_DO("needsClassInitBarrier0", "(Ljava/lang/Class;)Z"));

NATIVE(is_preview_enabled)
{
    return boolean_value(host_job()->options.enable_preview);
}

NATIVE_CLASS("jdk/internal/misc/PreviewFeatures",
             ROW("isPreviewEnabled", "()Z", CAPABILITY_COMPUTE, is_preview_enabled));
NATIVE_CLASS("jdk/internal/vm/ForeignLinkerSupport", NOTHING_TO_DO("isSupported0", "()Z"));
NATIVE_CLASS("jdk/internal/platform/CgroupMetrics", NOTHING_TO_DO("isUseContainerSupport", "()Z"));

NATIVE(nano_counter)
{
    return long_value(clock_now());
}

NATIVE(nanos_per_second)
{
    return long_value(1000000000);
}

NATIVE_CLASS("jdk/internal/perf/Perf", NOTHING_TO_DO("registerNatives", "()V"),
             FORWARD("createLong", "(Ljava/lang/String;IIJ)Ljava/nio/ByteBuffer;", CAPABILITY_COMPUTE,
                     "jdk/internal/cordon/Counters"),
             ROW("highResCounter", "()J", CAPABILITY_CLOCK, nano_counter),
             ROW("highResFrequency", "()J", CAPABILITY_COMPUTE, nanos_per_second));

/* A thread inside a @Scoped method may have found the session alive and not yet made its access, so the memory must
 * stay until each such thread has left that method. A compiled loop may have tested the session before it began. */
NATIVE(close_scope)
{
    for (Thread *other = thread_first(); other && thread->wait == WAIT_NONE; other = thread_next(other))
        jit_forget_loads(other);
    thread_wait_for_scoped_accesses(thread);
    return NO_VALUE;
}

NATIVE_CLASS("jdk/internal/misc/ScopedMemoryAccess", NOTHING_TO_DO("registerNatives", "()V"),
             ROW("closeScope0",
                 "(Ljdk/internal/foreign/MemorySessionImpl;Ljdk/internal/misc/ScopedMemoryAccess$ScopedAccessError;)V",
                 CAPABILITY_COMPUTE, close_scope));
