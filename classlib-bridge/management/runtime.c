/* The runtime, class loading, compilation and operating system beans. */
#include "classlib-bridge/io/state.h"
#include "classlib-bridge/management/rows.h"
#include "shared/clock.h"
#include "worker/gc/collect.h"
#include "worker/host/host.h"
#include "worker/jit/jit.h"
#include "worker/memory/ledger.h"
#include "worker/runtime/accounting.h"

#include <unistd.h>

NATIVE(version)
{
    return ref_value(string_of(thread, "4.0"));
}

NATIVE(set_support_fields)
{
    static const char *const supported[] = {
        "compTimeMonitoringSupport", "currentThreadCpuTimeSupport", "otherThreadCpuTimeSupport",
        "objectMonitorUsageSupport", "synchronizerUsageSupport",    "threadAllocatedMemorySupport",
    };
    const Class *class = boot_class(thread, VM_MANAGEMENT);
    for (size_t i = 0; class && i < COUNT_OF(supported); i++)
        OBJECT_FIELD(bool, *class->mirror, boot_field_offset(VM_MANAGEMENT, supported[i])) = true;
    return NO_VALUE;
}

NATIVE(total_class_count)
{
    uint64_t count = collect_statistics()->unloaded_classes;
    for (const ClassGroup *group = class_groups(); group; group = group->next)
        count += collect_count_classes(group);
    return (Value){.bits = count};
}

NATIVE(unloaded_class_count)
{
    return (Value){.bits = collect_statistics()->unloaded_classes};
}

NATIVE(is_verbose_class)
{
    return boolean_value(host_job()->options.verbose_class);
}

NATIVE(set_verbose_class)
{
    ((Job *)host_job())->options.verbose_class = arguments[0].i;
    return NO_VALUE;
}

NATIVE(process_id)
{
    return int_value(getpid());
}

NATIVE(vm_arguments)
{
    const StringList *words = &host_job()->vm_arguments;
    return ref_value(string_array_of(thread, (const char *const *)words->items, words->count));
}

static int64_t uptime(void)
{
    return clock_now() - collect_statistics()->start_time;
}

NATIVE(get_uptime)
{
    return milliseconds_value(uptime());
}

NATIVE(startup_time)
{
    return milliseconds_value(clock_read(CLOCK_REALTIME) - uptime());
}

NATIVE(processors)
{
    return int_value((int32_t)MIN(host_job()->policy.limits.cpus, INT32_MAX));
}

NATIVE(compile_time)
{
    return milliseconds_value(jit_total_time());
}

NATIVE_CLASS(VM_MANAGEMENT, BEAN_ROW("getVersion0", "()Ljava/lang/String;", version),
             BEAN_ROW("initOptionalSupportFields", "()V", set_support_fields),
             BEAN_ROW("getTotalClassCount", "()J", total_class_count),
             BEAN_ROW("getUnloadedClassCount", "()J", unloaded_class_count),
             BEAN_ROW("getVerboseClass", "()Z", is_verbose_class), BEAN_ROW("getProcessId", "()I", process_id),
             BEAN_ROW("getVmArguments0", "()[Ljava/lang/String;", vm_arguments),
             BEAN_ROW("getStartupTime", "()J", startup_time), BEAN_ROW("getUptime0", "()J", get_uptime),
             BEAN_ROW("getAvailableProcessors", "()I", processors),
             BEAN_ROW("getTotalCompileTime", "()J", compile_time));

NATIVE_CLASS("sun/management/ClassLoadingImpl", BEAN_ROW("setVerboseClass", "(Z)V", set_verbose_class));

NATIVE(committed_memory)
{
    return (Value){.bits = ledger_total()};
}

NATIVE(total_memory)
{
    return (Value){.bits = host_job()->policy.limits.memory};
}

NATIVE(free_memory)
{
    return (Value){.bits = host_job()->policy.limits.memory - ledger_total()};
}

NATIVE(max_descriptors)
{
    return (Value){.bits = MIN(host_job()->policy.limits.open_files, INT64_MAX)};
}

NATIVE(open_descriptors)
{
    return long_value(io_state->files.open);
}

NATIVE(process_time)
{
    return long_value(clock_processor_time());
}

/* The guest's process is all of its system. */
NATIVE(cpu_load)
{
    return (Value){.d = accounting_recent_load() / (double)host_job()->policy.limits.cpus};
}

/* A guest has no swap. */
NATIVE_CLASS("com/sun/management/internal/OperatingSystemImpl", NOTHING_TO_DO("initialize0", "()V"),
             BEAN_ROW("getCommittedVirtualMemorySize0", "()J", committed_memory),
             BEAN_ROW("getTotalMemorySize0", "()J", total_memory), BEAN_ROW("getFreeMemorySize0", "()J", free_memory),
             NOTHING_TO_DO("getTotalSwapSpaceSize0", "()J"), NOTHING_TO_DO("getFreeSwapSpaceSize0", "()J"),
             BEAN_ROW("getMaxFileDescriptorCount0", "()J", max_descriptors),
             BEAN_ROW("getOpenFileDescriptorCount0", "()J", open_descriptors),
             BEAN_ROW("getProcessCpuTime0", "()J", process_time), BEAN_ROW("getProcessCpuLoad0", "()D", cpu_load),
             BEAN_ROW("getCpuLoad0", "()D", cpu_load));

/* None of HotSpot's flags exists. */
NATIVE_CLASS("com/sun/management/internal/Flag", NOTHING_TO_DO("initialize", "()V"),
             NOTHING_TO_DO("getInternalFlagCount", "()I"),
             NOTHING_TO_DO("getFlags", "([Ljava/lang/String;[Lcom/sun/management/internal/Flag;I)I"));

NATIVE_CLASS("com/sun/management/internal/HotSpotDiagnostic",
             ROW("dumpHeap0", "(Ljava/lang/String;Z)V", CAPABILITY_VM_INTERNALS, NULL));
