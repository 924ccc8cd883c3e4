/* The memory, memory pool and collector beans. They have the names that HotSpot gives to those of the same
 * collector, which tools know, and a bean's name is what tells these natives which it is. */
#include "classlib-bridge/management/rows.h"
#include "worker/gc/collect.h"
#include "worker/host/host.h"

#define POOL_CLASS "sun/management/MemoryPoolImpl"
#define MANAGER_CLASS "sun/management/MemoryManagerImpl"
#define COLLECTOR_CLASS "com/sun/management/internal/GarbageCollectorExtImpl"
#define NOTIFIER_CLASS "jdk/internal/cordon/CollectionNotifier"
#define GC_INFO "Lcom/sun/management/GcInfo;"
#define STRING "Ljava/lang/String;"
#define USAGE "Ljava/lang/management/MemoryUsage;"
#define POOLS "[Ljava/lang/management/MemoryPoolMXBean;"
#define MANAGERS "[Ljava/lang/management/MemoryManagerMXBean;"
#define COLLECTOR "Ljava/lang/management/GarbageCollectorMXBean;"

/* The managers are the collectors, by CollectionKind, and these. */
enum { METADATA_MANAGER = COLLECTION_KIND_COUNT, CODE_MANAGER, MANAGER_COUNT };
enum { NO_THRESHOLD = -1 };

static const char *pool_name(unsigned part)
{
    return part <= PART_OLD ? collect_design()->pools[part] : part == PART_METADATA ? "Metaspace" : "CodeCache";
}

/* NULL for one that this collector does not have. */
static const char *manager_name(unsigned manager)
{
    if (manager < COLLECTION_KIND_COUNT)
        return collect_design()->beans[manager];
    return manager == METADATA_MANAGER ? "Metaspace Manager" : "CodeCacheManager";
}

static unsigned managed_parts(unsigned manager)
{
    unsigned young = 1 << PART_EDEN | 1 << PART_SURVIVOR;
    const unsigned parts[MANAGER_COUNT] = {
        [COLLECTION_YOUNG] = young | (collect_design()->old == OLD_REGIONS) << PART_OLD,
        [COLLECTION_CONCURRENT] = 1 << PART_OLD,
        [COLLECTION_FULL] = young | 1 << PART_OLD,
        [METADATA_MANAGER] = 1 << PART_METADATA,
        [CODE_MANAGER] = 1 << PART_CODE,
    };
    return parts[manager];
}

/* The manager at `index` among the beans, or MANAGER_COUNT past their end. */
static unsigned manager_at(unsigned index)
{
    return index + (index >= COLLECTION_CONCURRENT && !manager_name(COLLECTION_CONCURRENT));
}

static unsigned index_of(Ref name, const char *(*name_at)(unsigned), size_t count)
{
    char text[32];
    string_encode(name, ENCODING_UTF8, text, sizeof text);
    for (unsigned index = 0; index < count; index++) {
        if (name_at(index) && text_equal(text, name_at(index)))
            return index;
    }
    UNREACHABLE();
}

static MemoryPart part_of(Ref pool)
{
    return index_of(object_load(pool, FIELD_OFFSET(POOL_CLASS, "name")), pool_name, PART_COUNT);
}

static unsigned manager_of(Ref manager)
{
    return index_of(object_load(manager, FIELD_OFFSET(MANAGER_CLASS, "name")), manager_name, MANAGER_COUNT);
}

static Ref new_pool(Thread *thread, unsigned part)
{
    Value arguments[] = {{0},
                         {.ref = string_of(thread, pool_name(part))},
                         {.i = part <= PART_OLD},
                         {.j = NO_THRESHOLD},
                         {.j = NO_THRESHOLD}};
    return thread->exception ? 0 : java_construct(thread, POOL_CLASS, "(Ljava/lang/String;ZJJ)V", arguments);
}

static Ref new_manager(Thread *thread, unsigned index)
{
    unsigned manager = manager_at(index);
    const char *class = manager < COLLECTION_KIND_COUNT ? COLLECTOR_CLASS : MANAGER_CLASS;
    Value arguments[] = {{0}, {.ref = string_of(thread, manager_name(manager))}};
    return thread->exception ? 0 : java_construct(thread, class, "(Ljava/lang/String;)V", arguments);
}

static Value new_beans(Thread *thread, const char *array_class, unsigned count, Ref (*new_bean)(Thread *, unsigned))
{
    Ref beans = boot_array(thread, array_class, (int32_t)count);
    ROOT(thread, beans);
    for (unsigned index = 0; index < count && !thread->exception; index++) {
        Ref bean = new_bean(thread, index);
        array_store(beans, (int32_t)index, bean);
    }
    return ref_value(beans);
}

NATIVE(all_pools)
{
    return new_beans(thread, POOLS, PART_COUNT, new_pool);
}

NATIVE(all_managers)
{
    return new_beans(thread, MANAGERS, MANAGER_COUNT - !manager_name(COLLECTION_CONCURRENT), new_manager);
}

/* Those of the beans that MemoryImpl's `getter` has cached whose bits are in `chosen`. */
static Value some_beans(Thread *thread, const char *getter, const char *descriptor, unsigned chosen)
{
    Ref all = java_call_static(thread, "sun/management/MemoryImpl", getter, descriptor, NULL).ref;
    ROOT(thread, all);
    Ref some = thread->exception ? 0 : heap_new_array(thread, object_class(all), __builtin_popcount(chosen));
    for (int32_t index = 0; some && chosen; chosen &= chosen - 1)
        array_store(some, index++, array_load(all, __builtin_ctz(chosen)));
    return ref_value(some);
}

NATIVE(pools_of_manager)
{
    return some_beans(thread, "getMemoryPools", "()" POOLS, managed_parts(manager_of(arguments[0].ref)));
}

NATIVE(managers_of_pool)
{
    MemoryPart part = part_of(arguments[0].ref);
    unsigned chosen = 0;
    for (unsigned index = 0; manager_at(index) < MANAGER_COUNT; index++)
        chosen |= (managed_parts(manager_at(index)) >> part & 1) << index;
    return some_beans(thread, "getMemoryManagers", "()" MANAGERS, chosen);
}

/* No size is promised at the start, which -1 says. */
static Value new_usage(Thread *thread, PartUsage usage)
{
    Value arguments[] = {
        {0}, {.j = -1}, {.bits = usage.used}, {.bits = usage.committed}, {.j = usage.max ? (int64_t)usage.max : -1}};
    return ref_value(java_construct(thread, "java/lang/management/MemoryUsage", "(JJJJ)V", arguments));
}

NATIVE(total_usage)
{
    if (arguments[1].i)
        return new_usage(thread,
                         (PartUsage){heap_committed_size() - heap_free_size(), heap_committed_size(), heap_max_size()});
    PartUsage metadata = collect_usage(PART_METADATA);
    PartUsage code = collect_usage(PART_CODE);
    return new_usage(thread, (PartUsage){metadata.used + code.used, metadata.committed + code.committed, 0});
}

NATIVE(pool_usage)
{
    return new_usage(thread, collect_usage(part_of(arguments[0].ref)));
}

NATIVE(pool_peak)
{
    MemoryPart part = part_of(arguments[0].ref);
    collect_usage(part);
    return new_usage(thread, collect_statistics()->peak[part]);
}

NATIVE(reset_pool_peak)
{
    MemoryPart part = part_of(arguments[0].ref);
    collect_statistics()->peak[part] = collect_usage(part);
    return NO_VALUE;
}

NATIVE(pool_usage_after_collection)
{
    MemoryPart part = part_of(arguments[0].ref);
    const CollectionRecord *kinds = collect_statistics()->kinds;
    CollectionKind last = COLLECTION_FULL;
    for (CollectionKind kind = 0; kind < COLLECTION_FULL; kind++) {
        if (managed_parts(kind) >> part & 1 && kinds[kind].last_end > kinds[last].last_end)
            last = kind;
    }
    return part > PART_OLD ? NO_VALUE : new_usage(thread, kinds[last].after[part]);
}

static const CollectionRecord *record_of(Ref collector)
{
    return &collect_statistics()->kinds[manager_of(collector)];
}

NATIVE(collection_count)
{
    return (Value){.bits = record_of(arguments[0].ref)->count};
}

NATIVE(collection_time)
{
    return milliseconds_value(record_of(arguments[0].ref)->total_time);
}

/* (builder, collector, int, Object[] extras, char[], MemoryUsage[] before, MemoryUsage[] after) */
NATIVE(last_collection)
{
    enum { EXTRAS = 3, BEFORE = 5, AFTER = 6 };
    CollectionRecord record = *record_of(arguments[1].ref);
    for (int32_t index = 0; record.count && index < 2 * PART_COUNT && !thread->exception; index++) {
        bool after = index >= PART_COUNT;
        Ref usage = new_usage(thread, (after ? record.after : record.before)[index % PART_COUNT]).ref;
        array_store(arguments[after ? AFTER : BEFORE].ref, index % PART_COUNT, usage);
    }
    if (!record.count || thread->exception)
        return NO_VALUE;
    int64_t zero = collect_statistics()->start_time;
    Value fields[] = {{0},
                      arguments[0],
                      {.bits = record.count},
                      milliseconds_value(record.last_start - zero),
                      milliseconds_value(record.last_end - zero),
                      arguments[BEFORE],
                      arguments[AFTER],
                      arguments[EXTRAS]};
    return ref_value(java_construct(
        thread, "com/sun/management/GcInfo",
        "(Lcom/sun/management/internal/GcInfoBuilder;JJJ[" USAGE "[" USAGE "[Ljava/lang/Object;)V", fields));
}

/* (collector): sends its listeners the notification of its last collection. */
NATIVE(announce_collection)
{
    unsigned kind = manager_of(arguments[0].ref);
    static const char *const actions[] = {"end of minor GC", "end of concurrent GC pause", "end of major GC"};
    const char *const texts[] = {manager_name(kind), actions[kind],
                                 collect_cause_name(record_of(arguments[0].ref)->last_cause, kind)};
    Value now = java_call_static(thread, "java/lang/System", "currentTimeMillis", "()J", NULL);
    Ref words = thread->exception ? 0 : string_array_of(thread, texts, COUNT_OF(texts));
    if (!words)
        return NO_VALUE;
    ROOT(thread, words);
    Ref info = java_call_virtual(thread, COLLECTOR_CLASS, "getLastGcInfo", "()" GC_INFO, arguments).ref;
    if (!info)
        return NO_VALUE;
    Value values[] = {arguments[0],
                      now,
                      ref_value(array_load(words, 0)),
                      ref_value(array_load(words, 1)),
                      ref_value(array_load(words, 2)),
                      ref_value(info)};
    return java_call_virtual(thread, COLLECTOR_CLASS, "createGCNotification", "(J" STRING STRING STRING GC_INFO ")V",
                             values);
}

NATIVE(is_verbose)
{
    return boolean_value(collect_statistics()->verbose);
}

NATIVE(set_verbose)
{
    collect_statistics()->verbose = arguments[1].i;
    return NO_VALUE;
}

NATIVE_CLASS(VM_MANAGEMENT, BEAN_ROW("getVerboseGC", "()Z", is_verbose));

NATIVE_CLASS("sun/management/MemoryImpl", BEAN_ROW("getMemoryPools0", "()" POOLS, all_pools),
             BEAN_ROW("getMemoryManagers0", "()" MANAGERS, all_managers),
             BEAN_ROW("getMemoryUsage0", "(Z)" USAGE, total_usage), BEAN_ROW("setVerboseGC", "(Z)V", set_verbose));

NATIVE_CLASS(POOL_CLASS, BEAN_ROW("getUsage0", "()" USAGE, pool_usage),
             BEAN_ROW("getPeakUsage0", "()" USAGE, pool_peak),
             BEAN_ROW("getCollectionUsage0", "()" USAGE, pool_usage_after_collection),
             BEAN_ROW("resetPeakUsage0", "()V", reset_pool_peak),
             BEAN_ROW("getMemoryManagers0", "()" MANAGERS, managers_of_pool));

NATIVE_CLASS(MANAGER_CLASS, BEAN_ROW("getMemoryPools0", "()" POOLS, pools_of_manager));

NATIVE_CLASS("sun/management/GarbageCollectorImpl", BEAN_ROW("getCollectionCount", "()J", collection_count),
             BEAN_ROW("getCollectionTime", "()J", collection_time));

NATIVE_CLASS(COLLECTOR_CLASS, FORWARD("setNotificationEnabled", "(Lcom/sun/management/GarbageCollectorMXBean;Z)V",
                                      CAPABILITY_MANAGEMENT, NOTIFIER_CLASS));

NATIVE_CLASS(NOTIFIER_CLASS, BEAN_ROW("countOf", "(Ljava/lang/Object;)J", collection_count),
             BEAN_ROW("announce", "(Ljava/lang/Object;)V", announce_collection));

/* A collection has no attributes beyond the standard ones. */
NATIVE_CLASS("com/sun/management/internal/GcInfoBuilder", NOTHING_TO_DO("getNumGcExtAttributes", "(" COLLECTOR ")I"),
             NOTHING_TO_DO("fillGcAttributeInfo", "(" COLLECTOR "I[Ljava/lang/String;[C[Ljava/lang/String;)V"),
             BEAN_ROW("getLastGcInfo0",
                      "(" COLLECTOR "I[Ljava/lang/Object;[C[" USAGE "[" USAGE ")Lcom/sun/management/GcInfo;",
                      last_collection));
