#include "worker/gc/pause.h"

#include "worker/gc/check.h"
#include "worker/gc/cycle.h"
#include "worker/gc/pause_log.h"
#include "worker/gc/references.h"
#include "worker/gc/sizing.h"
#include "worker/memory/ledger.h"
#include "worker/runtime/carriers.h"

#include <stdio.h>

/* Waking a core costs about as much as copying a tenth of this. */
enum { WORDS_PER_MEMBER = 32 * 1024 };

typedef struct {
    CollectionStatistics statistics;
    uint64_t numbers_taken;
    unsigned fixed_members; /* Or zero. */
    bool uses_tasks;
    bool verify;
} Pauses;

MODULE_STATE(Pauses, pauses, STATE_COLLECTOR);

int64_t collect_words_given[MOST_CORES];

void pause_initialize(const VmOptions *options)
{
    *pauses = (Pauses){
        .statistics = {.start_time = clock_now(),
                       .verbose = options->print_gc || options->print_gc_details,
                       .is_detailed = options->print_gc_details},
        .fixed_members = (unsigned)MAX(options->parallel_gc_threads, 0),
        .uses_tasks = cores_count() > 1 && options->concurrent_gc_threads != 0,
        .verify = options->verify_heap,
    };
    if (pauses->statistics.verbose)
        pause_log_heap();
}

uint64_t pause_take_number(void)
{
    return pauses->numbers_taken++;
}

unsigned pause_members(size_t words)
{
    size_t wanted = pauses->fixed_members ? pauses->fixed_members : 1 + words / WORDS_PER_MEMBER;
    return (unsigned)MIN(wanted, gang_size());
}

bool pause_may_use_tasks(void)
{
    return pauses->uses_tasks;
}

void pause_keep_to_one_core(void)
{
    cycle_halt();
    pauses->fixed_members = 1;
    pauses->uses_tasks = false;
}

/* ---- Statistics ---- */

CollectionStatistics *collect_statistics(void)
{
    return &pauses->statistics;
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

PartUsage collect_usage(MemoryPart part)
{
    PartUsage usage = current_usage(part);
    PartUsage *peak = &pauses->statistics.peak[part];
    *peak = (PartUsage){MAX(peak->used, usage.used), MAX(peak->committed, usage.committed), usage.max};
    return usage;
}

void pause_note_sweep(void)
{
    pauses->statistics.kinds[COLLECTION_FULL].after[PART_OLD] = collect_usage(PART_OLD);
}

/* ---- Beginning and ending ---- */

/* What is left of other carriers' buffers has been counted as allocated, and that count must never fall. */
static void retire_buffers(void)
{
    const AllocationBuffer *own = carrier_buffer(core_index());
    if (own->end == EDEN_SPACE->top)
        EDEN_SPACE->top = (Ref)own->top;
    for (unsigned core = 0; core < cores_count(); core++)
        collect_replace_buffer(core, carrier_buffer(core), (AllocationBuffer){0});
}

/* The checker's time is no part of the pause, whose length steers the sizes. */
void pause_start(Pause *pause, CollectionKind kind, CollectionCause cause, uint64_t number, const char *title)
{
    *pause = (Pause){.kind = kind, .cause = cause, .number = number, .start = clock_now()};
    carriers_stop();
    cycle_halt();
    retire_buffers();
    spaces->is_changing = true;
    if (pauses->verify && !spaces->has_husks) {
        check_heap("before a collection");
        pause->start = clock_now();
    }
    pause->used_before = spaces_used();
    for (MemoryPart part = 0; part < PART_COUNT; part++)
        pause->before[part] = collect_usage(part);
    (void)snprintf(pause->title, sizeof pause->title, "%s", title);
    pause_log_start(pause);
}

void pause_finish(Pause *pause)
{
    CollectionStatistics *statistics = &pauses->statistics;
    CollectionRecord *record = &statistics->kinds[pause->kind];
    int64_t now = clock_now();
    record->count += !pause->is_uncounted;
    record->total_time += now - pause->start;
    record->last_start = pause->start;
    record->last_end = now;
    record->last_cause = pause->cause;
    for (MemoryPart part = 0; part < PART_COUNT; part++) {
        record->before[part] = pause->before[part];
        record->after[part] = collect_usage(part);
    }
    statistics->allocated_bytes += pause->before[PART_EDEN].used - record->after[PART_EDEN].used;
    if (statistics->verbose)
        pause_log_finish(pause, record->after, now - pause->start);
    references_finish((now - statistics->start_time) / 1000000);
    if (pauses->verify && !pause->skips_check && !spaces->has_husks)
        check_heap("after a collection");
    spaces->is_changing = false;
}
