/* java.lang.System, Runtime and Shutdown, the clocks, and the environment. */
#include "classlib-bridge/io/errors.h"
#include "classlib-bridge/natives.h"
#include "worker/host/host.h"
#include "worker/jit/kernels/kernels.h"
#include "worker/link/reflect.h"
#include "worker/runtime/arraycopy.h"
#include "worker/runtime/lifecycle.h"
#include "worker/runtime/monitor.h"

enum { MAX_LIBRARY_NAME = 240 };

static Value set_stream(Thread *thread, const char *field, Ref stream)
{
    ROOT(thread, stream);
    const Class *system = boot_class(thread, "java/lang/System");
    object_store(*system->mirror, class_declared_field(system, field)->offset, stream);
    return NO_VALUE;
}

NATIVE(system_set_in)
{
    return set_stream(thread, "in", arguments[0].ref);
}

NATIVE(system_set_out)
{
    return set_stream(thread, "out", arguments[0].ref);
}

NATIVE(system_set_err)
{
    return set_stream(thread, "err", arguments[0].ref);
}

NATIVE(system_current_time_millis)
{
    return long_value(kernel_current_millis());
}

NATIVE(system_nano_time)
{
    return long_value(clock_now());
}

NATIVE(system_arraycopy)
{
    array_copy(thread, arguments[0].ref, arguments[1].i, arguments[2].ref, arguments[3].i, arguments[4].i);
    return NO_VALUE;
}

NATIVE(system_identity_hash_code)
{
    return int_value(arguments[0].ref ? object_identity_hash(arguments[0].ref) : 0);
}

NATIVE(system_map_library_name)
{
    if (!require_non_null(thread, arguments[0].ref))
        return NO_VALUE;
    if (string_length(arguments[0].ref) > MAX_LIBRARY_NAME) {
        throw_new(thread, "java/lang/IllegalArgumentException", "name too long");
        return NO_VALUE;
    }
    char name[sizeof "lib.so" + (size_t)3 * MAX_LIBRARY_NAME] = "lib";
    size_t length = strlen("lib");
    length += string_encode(arguments[0].ref, ENCODING_MODIFIED_UTF8, name + length, sizeof name - length);
    memcpy(name + length, ".so", sizeof ".so");
    return ref_value(string_of(thread, name));
}

NATIVE_CLASS("java/lang/System", NOTHING_TO_DO("registerNatives", "()V"),
             ROW("setIn0", "(Ljava/io/InputStream;)V", CAPABILITY_COMPUTE, system_set_in),
             ROW("setOut0", "(Ljava/io/PrintStream;)V", CAPABILITY_COMPUTE, system_set_out),
             ROW("setErr0", "(Ljava/io/PrintStream;)V", CAPABILITY_COMPUTE, system_set_err),
             CONCURRENT_ROW("currentTimeMillis", "()J", CAPABILITY_CLOCK, system_current_time_millis),
             CONCURRENT_ROW("nanoTime", "()J", CAPABILITY_CLOCK, system_nano_time),
             CONCURRENT_ROW("arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V", CAPABILITY_COMPUTE,
                            system_arraycopy),
             CONCURRENT_ROW("identityHashCode", "(Ljava/lang/Object;)I", CAPABILITY_COMPUTE, system_identity_hash_code),
             ROW("mapLibraryName", "(Ljava/lang/String;)Ljava/lang/String;", CAPABILITY_COMPUTE,
                 system_map_library_name));

NATIVE(vm_nano_time_adjustment)
{
    return long_value(kernel_nanos_since(arguments[0].j));
}

NATIVE_CLASS("jdk/internal/misc/VM",
             CONCURRENT_ROW("getNanoTimeAdjustment", "(J)J", CAPABILITY_CLOCK, vm_nano_time_adjustment));

NATIVE(time_zone_system_id)
{
    return ref_value(string_of(thread, "UTC"));
}

NATIVE(time_zone_system_offset_id)
{
    return ref_value(string_of(thread, "GMT"));
}

NATIVE_CLASS("java/util/TimeZone",
             ROW("getSystemTimeZoneID", "(Ljava/lang/String;)Ljava/lang/String;", CAPABILITY_COMPUTE,
                 time_zone_system_id),
             ROW("getSystemGMTOffsetID", "()Ljava/lang/String;", CAPABILITY_COMPUTE, time_zone_system_offset_id));

NATIVE(runtime_available_processors)
{
    return int_value((int32_t)MIN(host_job()->policy.limits.cpus, INT32_MAX));
}

NATIVE(runtime_free_memory)
{
    return long_value((int64_t)heap_free_size());
}

NATIVE(runtime_total_memory)
{
    return long_value((int64_t)heap_committed_size());
}

NATIVE(runtime_max_memory)
{
    return long_value((int64_t)heap_max_size());
}

NATIVE(runtime_gc)
{
    heap_collect_fully(thread, CAUSE_SYSTEM_GC);
    return NO_VALUE;
}

NATIVE_CLASS("java/lang/Runtime",
             CONCURRENT_ROW("availableProcessors", "()I", CAPABILITY_COMPUTE, runtime_available_processors),
             ROW("freeMemory", "()J", CAPABILITY_COMPUTE, runtime_free_memory),
             ROW("totalMemory", "()J", CAPABILITY_COMPUTE, runtime_total_memory),
             ROW("maxMemory", "()J", CAPABILITY_COMPUTE, runtime_max_memory),
             ROW("gc", "()V", CAPABILITY_COMPUTE, runtime_gc));

NATIVE(shutdown_halt)
{
    runtime_halt(thread, arguments[0].i);
}

NATIVE_CLASS("java/lang/Shutdown", NOTHING_TO_DO("beforeHalt", "()V"),
             ROW("halt0", "(I)V", CAPABILITY_COMPUTE, shutdown_halt),
             /* It loads some 300 classes to find that a debug logger is off. The report tells of an exit instead. */
             NOTHING_TO_DO("logRuntimeExit", "(I)V"));

static bool store_bytes(Thread *thread, const Ref *array, size_t index, const char *text, size_t length)
{
    Ref bytes = heap_new_primitive_array(thread, TYPE_BYTE, (int32_t)length);
    if (!bytes)
        return false;
    memcpy(ARRAY_DATA(uint8_t, bytes), text, length);
    array_store(*array, (int32_t)index, bytes);
    return true;
}

/* Names and values by turns. */
NATIVE(process_environment_environ)
{
    const StringList *variables = &host_job()->policy.env;
    Ref array = array_of_class(thread, primitive_array_class(TYPE_BYTE), (int32_t)(2 * variables->count));
    ROOT(thread, array);
    for (size_t i = 0; array && i < variables->count; i++) {
        const char *name = variables->items[i];
        const char *value = strchr(name, '=') + 1;
        if (!store_bytes(thread, &array, 2 * i, name, (size_t)(value - 1 - name)) ||
            !store_bytes(thread, &array, 2 * i + 1, value, strlen(value)))
            return NO_VALUE;
    }
    return ref_value(array);
}

/* The library asks from an initializer, where an exception would break every later call with an Error. */
NATIVE(empty_environment)
{
    return ref_value(array_of_class(thread, primitive_array_class(TYPE_BYTE), 0));
}

NATIVE_CLASS("java/lang/ProcessEnvironment", ROW_REFUSED_BY("environ", "()[[B", CAPABILITY_ENVIRONMENT,
                                                            process_environment_environ, empty_environment));
