#include "worker/gc/collect.h"

#include "worker/gc/check.h"
#include "worker/gc/compact.h"
#include "worker/gc/mark.h"
#include "worker/gc/references.h"
#include "worker/gc/sizing.h"
#include "worker/gc/spaces.h"
#include "worker/host/host.h"
#include "worker/jit/jit.h"
#include "worker/link/link.h"
#include "worker/memory/ledger.h"
#include "worker/runtime/carriers.h"

#include <inttypes.h>

#define NANOSECONDS_PER_MILLISECOND 1000000
/* HotSpot's SoftRefLRUPolicyMSPerMB. */
#define SOFT_MILLISECONDS_PER_FREE_MIB 1000

typedef struct {
    CollectionStatistics statistics;
    size_t free_after_full;
    int64_t last_processor_time[COLLECTION_KIND_COUNT];
    bool verify;
} Collector;

MODULE_STATE(Collector, collector, STATE_COLLECTOR);

typedef struct {
    CollectionKind kind;
    CollectionCause cause;
    int64_t start;
    int64_t start_processor_time;
    size_t used_before;
} Pause;

static const char *const cause_names[] = {
    [CAUSE_ALLOCATION] = "Allocation Failure",
    [CAUSE_SYSTEM_GC] = "System.gc()",
    [CAUSE_METADATA] = "Metadata GC Threshold",
    [CAUSE_STRESS] = "CollectEvery",
};

static int64_t uptime(int64_t now)
{
    return now - collector->statistics.start_time;
}

void collect_initialize(const VmOptions *options)
{
    CollectionStatistics *statistics = &collector->statistics;
    *statistics = (CollectionStatistics){0};
    statistics->start_time = clock_now();
    statistics->verbose = options->print_gc;
    for (size_t kind = 0; kind < COLLECTION_KIND_COUNT; kind++)
        statistics->kinds[kind].last_end = statistics->start_time;
    collector->verify = options->verify_heap;
    collector->free_after_full = sizing_free();
    if (statistics->verbose)
        host_printf(HOST_STDOUT, "[0.000s][info][gc] Using Serial\n");
}

CollectionStatistics *collect_statistics(void)
{
    return &collector->statistics;
}

static PartUsage current_usage(MemoryPart part)
{
    if (part == PART_METADATA)
        return (PartUsage){memory_used(ARENA_METADATA), ledger_charged(ACCOUNT_METADATA), 0};
    if (part == PART_CODE)
        return (PartUsage){ledger_charged(ACCOUNT_CODE), ledger_charged(ACCOUNT_CODE), 0};
    const Space *space = (const Space *[]){EDEN_SPACE, survivor_space(), OLD_SPACE}[part];
    return (PartUsage){space_used(space), space_size(space), space_max_size(space)};
}

const char *collect_cause_name(CollectionCause cause)
{
    return cause_names[cause];
}

PartUsage collect_usage(MemoryPart part)
{
    PartUsage usage = current_usage(part);
    PartUsage *peak = &collector->statistics.peak[part];
    *peak = (PartUsage){MAX(peak->used, usage.used), MAX(peak->committed, usage.committed), usage.max};
    return usage;
}

uint64_t collect_count_classes(const ClassGroup *group)
{
    uint64_t count = 0;
    for (const Class *class = group->classes; class; class = class->next_in_group)
        count += class->file != NULL;
    return count;
}

static Pause begin_pause(CollectionKind kind, CollectionCause cause)
{
    carriers_stop();
    for (unsigned core = 0; core < cores_count(); core++) {
        AllocationBuffer *buffer = carrier_buffer(core);
        if (buffer->end == EDEN_SPACE->top)
            EDEN_SPACE->top = (Ref)buffer->top;
        *buffer = (AllocationBuffer){0};
    }
    for (MemoryPart part = 0; part < PART_COUNT; part++)
        collector->statistics.kinds[kind].before[part] = collect_usage(part);
    if (collector->verify)
        check_heap("before a collection");
    return (Pause){kind, cause, clock_now(), clock_processor_time(), spaces_used()};
}

static void log_pause(const Pause *pause, int64_t now)
{
    const CollectionStatistics *statistics = &collector->statistics;
    uint64_t number = statistics->kinds[COLLECTION_YOUNG].count + statistics->kinds[COLLECTION_FULL].count;
    host_printf(HOST_STDOUT, "[%.3fs][info][gc] GC(%" PRIu64 ") Pause %s (%s) %zuM->%zuM(%zuM) %.3fms\n",
                (double)uptime(now) / 1e9, number, pause->kind == COLLECTION_YOUNG ? "Young" : "Full",
                cause_names[pause->cause], pause->used_before / MIB, spaces_used() / MIB, heap_committed_size() / MIB,
                (double)(now - pause->start) / NANOSECONDS_PER_MILLISECOND);
}

static void end_pause(const Pause *pause)
{
    CollectionStatistics *statistics = &collector->statistics;
    int64_t now = clock_now();
    if (statistics->verbose)
        log_pause(pause, now);
    statistics->kinds[pause->kind].count++;
    statistics->kinds[pause->kind].total_time += now - pause->start;
    statistics->kinds[pause->kind].last_start = pause->start;
    statistics->kinds[pause->kind].last_end = now;
    statistics->kinds[pause->kind].last_cause = pause->cause;
    statistics->freed_bytes += pause->used_before - spaces_used();
    for (MemoryPart part = 0; part < PART_COUNT; part++)
        statistics->kinds[pause->kind].after[part] = collect_usage(part);
    references_finish(uptime(now) / NANOSECONDS_PER_MILLISECOND);
    /* What a young collection breaks, the check before the next one finds; twice would double a stress run. */
    if (collector->verify && (pause->cause != CAUSE_STRESS || pause->kind == COLLECTION_FULL))
        check_heap("after a collection");
}

/* Sizing goes by processor time, which other processes on a busy host do not stretch. */
static PauseCost measure(const Pause *pause)
{
    int64_t now = clock_processor_time();
    int64_t *last = &collector->last_processor_time[pause->kind];
    PauseCost cost = {now - pause->start_processor_time, now - *last};
    *last = now;
    return cost;
}

void collect_young(CollectionCause cause)
{
    Pause pause = begin_pause(COLLECTION_YOUNG, cause);
    AgeTable ages;
    copy_young(sizing_tenuring_age(), &ages);
    sizing_after_young(&ages, measure(&pause));
    end_pause(&pause);
}

void collect_full(CollectionCause cause, size_t wanted, bool clear_soft_references)
{
    Pause pause = begin_pause(COLLECTION_FULL, cause);
    int64_t soft_lifetime = (int64_t)(collector->free_after_full / MIB) * SOFT_MILLISECONDS_PER_FREE_MIB;
    mark_heap(clear_soft_references ? SOFT_CLEAR_ALL : soft_lifetime);
    compact_heap();
    jit_forget_dead();
    for (const ClassGroup *group = class_groups(); group; group = group->next)
        collector->statistics.unloaded_classes += group->marked ? 0 : collect_count_classes(group);
    class_groups_unload();
    sizing_after_full(wanted, measure(&pause));
    collector->free_after_full = sizing_free();
    end_pause(&pause);
}
