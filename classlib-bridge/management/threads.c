/* The thread bean, which knows platform threads only. Other threads run whenever a native calls Java code, and may
 * end, so across such calls these natives hold a thread by its java.lang.Thread. */
#include "classlib-bridge/java_lang/stack_trace.h"
#include "classlib-bridge/management/rows.h"
#include "worker/runtime/accounting.h"
#include "worker/runtime/blockers.h"
#include "worker/runtime/lifecycle.h"
#include "worker/runtime/monitor.h"

#include <string.h>

#define THREADS "[Ljava/lang/Thread;"
#define INFOS "[Ljava/lang/management/ThreadInfo;"
#define SYNCHRONIZER "java/util/concurrent/locks/AbstractOwnableSynchronizer"

typedef bool (*ThreadTest)(Thread *candidate, LockKinds kinds);

static bool is_listed(Thread *candidate, LockKinds kinds)
{
    return candidate->object && !candidate->is_virtual && thread_of(candidate->object);
}

static int32_t count_threads(ThreadTest test, LockKinds kinds)
{
    int32_t count = 0;
    for (Thread *other = thread_first(); other; other = thread_next(other))
        count += test(other, kinds);
    return count;
}

static Ref list_threads(Thread *thread, ThreadTest test, LockKinds kinds)
{
    Class *class = boot_class(thread, THREADS);
    Ref threads = class ? heap_new_array(thread, class, count_threads(test, kinds)) : 0;
    int32_t count = 0;
    for (Thread *other = thread_first(); threads && other; other = thread_next(other)) {
        if (test(other, kinds))
            array_store(threads, count++, other->object);
    }
    return threads;
}

static Thread *thread_with_id(int64_t id)
{
    for (Thread *other = thread_first(); other; other = thread_next(other)) {
        if (is_listed(other, MONITORS_ONLY) &&
            OBJECT_FIELD(int64_t, other->object, FIELD_OFFSET("java/lang/Thread", "tid")) == id)
            return other;
    }
    return NULL;
}

static bool is_daemon(Thread *candidate, LockKinds kinds)
{
    return is_listed(candidate, MONITORS_ONLY) && candidate->daemon;
}

NATIVE(all_threads)
{
    return ref_value(list_threads(thread, is_listed, MONITORS_ONLY));
}

NATIVE(live_count)
{
    return int_value(count_threads(is_listed, MONITORS_ONLY));
}

NATIVE(daemon_count)
{
    return int_value(count_threads(is_daemon, MONITORS_ONLY));
}

NATIVE(started_count)
{
    return (Value){.bits = accounting_threads()->started};
}

NATIVE(peak_count)
{
    return int_value((int32_t)accounting_threads()->peak);
}

NATIVE(reset_peak_count)
{
    accounting_threads()->peak = accounting_threads()->live;
    return NO_VALUE;
}

NATIVE(start_measuring)
{
    accounting_settle();
    return boolean_value(true);
}

/* `offset` is that of a member of Usage, and the id zero stands for the caller. */
static int64_t measure(Thread *thread, int64_t id, size_t offset)
{
    accounting_settle();
    const Thread *measured = id ? thread_with_id(id) : thread;
    return measured ? *(const int64_t *)((const uint8_t *)&measured->usage + offset) : -1;
}

#define DEFINE_MEASURE(member)                                                                    \
    NATIVE(member##_of_one)                                                                       \
    {                                                                                             \
        return long_value(measure(thread, arguments[0].j, offsetof(Usage, member)));              \
    }                                                                                             \
    NATIVE(member##_of_many)                                                                      \
    {                                                                                             \
        for (int32_t i = 0; i < array_length(arguments[0].ref); i++)                              \
            ARRAY_DATA(int64_t, arguments[1].ref)                                                 \
        [i] = measure(thread, ARRAY_DATA(int64_t, arguments[0].ref)[i], offsetof(Usage, member)); \
        return NO_VALUE;                                                                          \
    }

DEFINE_MEASURE(cpu_time)
DEFINE_MEASURE(user_time)
DEFINE_MEASURE(allocated)

NATIVE(allocated_by_all)
{
    return long_value(accounting_process_usage().allocated);
}

static bool is_deadlocked(Thread *candidate, LockKinds kinds)
{
    return is_listed(candidate, kinds) && thread_is_deadlocked(candidate, kinds);
}

NATIVE(monitor_deadlocks)
{
    return ref_value(list_threads(thread, is_deadlocked, MONITORS_ONLY));
}

NATIVE(all_deadlocks)
{
    return ref_value(list_threads(thread, is_deadlocked, MONITORS_AND_SYNCHRONIZERS));
}

typedef struct {
    const Class *synchronizer;
    const Thread *owner;
    Ref found; /* Null while only counting. */
    int32_t count;
} Search;

static void add_found(Search *search, Ref object)
{
    if (search->found)
        array_store(search->found, search->count, object);
    search->count++;
}

static void add_if_owned(Ref object, void *context)
{
    Search *search = context;
    if (object_is_instance(object, search->synchronizer) && synchronizer_owner(object) == search->owner->object) {
        snapshot_keep(&object);
        add_found(search, object);
    }
}

static void search_locks(Search *search)
{
    search->count = 0;
    if (search->synchronizer) {
        heap_visit_objects(add_if_owned, search);
        return;
    }
    for (const LockEntry *entry = search->owner->lock_top; entry != search->owner->locks;) {
        if (!(--entry)->recursive)
            add_found(search, entry->object);
    }
}

/* The synchronizers that `owner` holds or, without that class, its monitors. Lets no other thread run. */
static Ref held_locks(Thread *thread, const Thread *owner, const Class *synchronizer)
{
    Search search = {.synchronizer = synchronizer, .owner = owner};
    search_locks(&search);
    /* The allocation may collect a synchronizer that was counted. */
    do {
        search.found = heap_new_array(thread, core_class(CORE_OBJECT_ARRAY), search.count);
        search_locks(&search);
    } while (search.found && search.count != array_length(search.found));
    return search.found;
}

static Ref newest_frames(Thread *thread, Ref object, int32_t max_depth)
{
    Ref frames = max_depth ? stack_trace_of_thread(thread, object, WITH_HIDDEN_FRAMES) : 0;
    if (!frames || max_depth < 0 || array_length(frames) <= max_depth)
        return frames;
    ROOT(thread, frames);
    Ref newest = heap_new_array(thread, object_class(frames), max_depth);
    for (int32_t i = 0; newest && i < max_depth; i++)
        array_store(newest, i, array_load(frames, i));
    return newest;
}

typedef struct {
    int32_t max_depth;
    bool monitors;
    bool synchronizers;
} Detail;

/* Null if the thread has ended. */
static Ref describe(Thread *thread, Ref object, Detail detail)
{
    /* Times are measured only with contention monitoring, and no record says which frame took a monitor. */
    enum { UNKNOWN = -1 };
    ROOT(thread, object);
    const Class *synchronizer = boot_class(thread, SYNCHRONIZER);
    Ref frames = synchronizer ? newest_frames(thread, object, detail.max_depth) : 0;
    ROOT(thread, frames);
    const Thread *target = thread->exception ? NULL : thread_of(object);
    if (!target)
        return 0;
    Ref monitors = detail.monitors ? held_locks(thread, target, NULL) : 0;
    ROOT(thread, monitors);
    Ref synchronizers = detail.synchronizers && !thread->exception ? held_locks(thread, target, synchronizer) : 0;
    ROOT(thread, synchronizers);
    Ref depths =
        monitors && !thread->exception ? heap_new_primitive_array(thread, TYPE_INT, array_length(monitors)) : 0;
    if (thread->exception)
        return 0;
    if (depths)
        memset(ARRAY_DATA(int32_t, depths), UNKNOWN, (size_t)array_length(depths) * sizeof(int32_t));

    Ref fields = object_load(object, FIELD_OFFSET("java/lang/Thread", "holder"));
    int32_t status = OBJECT_FIELD(int32_t, fields, FIELD_OFFSET("java/lang/Thread$FieldHolder", "threadStatus"));
    const Thread *holder = thread_blocker_holder(target, MONITORS_AND_SYNCHRONIZERS);
    Value arguments[] = {
        {0},
        {.ref = object},
        {.i = status},
        {.ref = thread_blocker(target)},
        {.ref = holder ? holder->object : 0},
        {.j = target->blocked_count},
        {.j = UNKNOWN},
        {.j = target->waited_count},
        {.j = UNKNOWN},
        {.ref = frames},
        {.ref = monitors},
        {.ref = depths},
        {.ref = synchronizers},
    };
    return java_construct(thread, "java/lang/management/ThreadInfo",
                          "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;"
                          "[Ljava/lang/Object;[I[Ljava/lang/Object;)V",
                          arguments);
}

/* `chosen` is a long[] of ids or a Thread[]. */
static Ref describe_all(Thread *thread, Ref chosen, Ref infos, Detail detail)
{
    ROOT(thread, chosen);
    ROOT(thread, infos);
    for (int32_t i = 0; !thread->exception && i < array_length(infos); i++) {
        bool by_id = object_class(chosen)->element_type == TYPE_LONG;
        const Thread *target =
            by_id ? thread_with_id(ARRAY_DATA(int64_t, chosen)[i]) : thread_of(array_load(chosen, i));
        Ref info = target ? describe(thread, target->object, detail) : 0;
        array_store(infos, i, info);
    }
    return infos;
}

NATIVE(thread_infos)
{
    return ref_value(describe_all(thread, arguments[0].ref, arguments[2].ref, (Detail){.max_depth = arguments[1].i}));
}

NATIVE(dump_threads)
{
    Ref chosen = arguments[0].ref ? arguments[0].ref : list_threads(thread, is_listed, MONITORS_ONLY);
    ROOT(thread, chosen);
    Ref infos = chosen ? boot_array(thread, INFOS, array_length(chosen)) : 0;
    return ref_value(describe_all(thread, chosen, infos, (Detail){arguments[3].i, arguments[1].i, arguments[2].i}));
}

/* ThreadImpl keeps the switches itself, and asks for their first position when it is made. */
NATIVE_CLASS(VM_MANAGEMENT, BEAN_ROW("isThreadCpuTimeEnabled", "()Z", start_measuring),
             BEAN_ROW("isThreadAllocatedMemoryEnabled", "()Z", start_measuring),
             BEAN_ROW("getTotalThreadCount", "()J", started_count), BEAN_ROW("getLiveThreadCount", "()I", live_count),
             BEAN_ROW("getPeakThreadCount", "()I", peak_count), BEAN_ROW("getDaemonThreadCount", "()I", daemon_count));

#define MEASURE_ROWS(name, member) \
    BEAN_ROW(name "0", "(J)J", member##_of_one), BEAN_ROW(name "1", "([J[J)V", member##_of_many)

NATIVE_CLASS("sun/management/ThreadImpl", BEAN_ROW("getThreads", "()" THREADS, all_threads),
             BEAN_ROW("getThreadInfo1", "([JI" INFOS ")V", thread_infos),
             BEAN_ROW("dumpThreads0", "([JZZI)" INFOS, dump_threads), MEASURE_ROWS("getThreadTotalCpuTime", cpu_time),
             MEASURE_ROWS("getThreadUserCpuTime", user_time), MEASURE_ROWS("getThreadAllocatedMemory", allocated),
             BEAN_ROW("getTotalThreadAllocatedMemory", "()J", allocated_by_all),
             NOTHING_TO_DO("setThreadCpuTimeEnabled0", "(Z)V"),
             NOTHING_TO_DO("setThreadAllocatedMemoryEnabled0", "(Z)V"),
             BEAN_ROW("findMonitorDeadlockedThreads0", "()" THREADS, monitor_deadlocks),
             BEAN_ROW("findDeadlockedThreads0", "()" THREADS, all_deadlocks),
             BEAN_ROW("resetPeakThreadCount0", "()V", reset_peak_count));
