#include "worker/gc/pause.h"

#include "worker/gc/check.h"
#include "worker/gc/cycle.h"
#include "worker/gc/log.h"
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

static void log_start_up(void)
{
    log_line(TAGS_INIT, LOG_UNNUMBERED, "CardTable entry size: %d", 1 << CARD_SHIFT);
    log_line(TAGS_GC, LOG_UNNUMBERED, "Using %s", collect_design()->name);
    log_line(TAGS_INIT, LOG_UNNUMBERED, "CPUs: %u total, %u available", cores_count(), cores_count());
    if (spaces->old_kind == OLD_REGIONS) {
        size_t size = words_to_bytes(region_words());
        log_line(TAGS_INIT, LOG_UNNUMBERED, "Heap Region Size: %zu%c", size / (size < MIB ? KIB : MIB),
                 size < MIB ? 'K' : 'M');
    }
    log_line(TAGS_INIT, LOG_UNNUMBERED, "Heap Initial Capacity: %zuM", heap_committed_size() / MIB);
    log_line(TAGS_INIT, LOG_UNNUMBERED, "Heap Max Capacity: %zuM", heap_max_size() / MIB);
    if (collect_design()->copies_in_parallel)
        log_line(TAGS_INIT, LOG_UNNUMBERED, "Parallel Workers: %u", pause_members(SIZE_MAX));
}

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
        log_start_up();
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

/* ---- The detailed log ---- */

typedef struct {
    char text[96];
} Change;

static Change word_change(PartUsage before, PartUsage after)
{
    Change change;
    (void)snprintf(change.text, sizeof change.text, "%zuK(%zuK)->%zuK(%zuK)", before.used / KIB, before.committed / KIB,
                   after.used / KIB, after.committed / KIB);
    return change;
}

static PartUsage young_usage(const PartUsage *parts)
{
    const PartUsage *eden = &parts[PART_EDEN];
    return (PartUsage){eden->used + parts[PART_SURVIVOR].used, eden->committed + parts[PART_SURVIVOR].committed, 0};
}

static size_t in_regions(size_t size)
{
    return align_up(size >> WORD_SHIFT, region_words()) / region_words();
}

static void log_parts(const Pause *pause, const PartUsage *after)
{
    const PartUsage *before = pause->before;
    uint64_t number = pause->number;
    if (spaces->old_kind == OLD_REGIONS) {
        for (MemoryPart part = PART_EDEN; part <= PART_SURVIVOR; part++)
            log_line(TAGS_HEAP, number, "%s regions: %zu->%zu(%zu)", part == PART_EDEN ? "Eden" : "Survivor",
                     in_regions(before[part].used), in_regions(after[part].used), in_regions(after[part].committed));
        RegionCensus census = regions_census();
        log_line(TAGS_HEAP, number, "Old regions: %zu->%zu", pause->regions_before.old, census.old);
        log_line(TAGS_HEAP, number, "Humongous regions: %zu->%zu", pause->regions_before.humongous, census.humongous);
    } else {
        log_line(TAGS_HEAP, number, "%s: %s Eden: %s From: %s", collect_design()->young_name,
                 word_change(young_usage(before), young_usage(after)).text,
                 word_change(before[PART_EDEN], after[PART_EDEN]).text,
                 word_change(before[PART_SURVIVOR], after[PART_SURVIVOR]).text);
        log_line(TAGS_HEAP, number, "%s: %s", collect_design()->old_name,
                 word_change(before[PART_OLD], after[PART_OLD]).text);
    }
    log_line(TAGS_METASPACE, number, "Metaspace: %s", word_change(before[PART_METADATA], after[PART_METADATA]).text);
}

static double seconds_between(struct timeval start, struct timeval end)
{
    return (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_usec - start.tv_usec) / 1e6;
}

static void log_pause(const Pause *pause, const PartUsage *after, int64_t length)
{
    if (log_is_on(TAGS_HEAP) && pause->kind != COLLECTION_CONCURRENT)
        log_parts(pause, after);
    log_line(TAGS_GC, pause->number, "%s %zuM->%zuM(%zuM) %.3fms", pause->title, pause->used_before / MIB,
             spaces_used() / MIB, heap_committed_size() / MIB, (double)length / 1e6);
    struct rusage usage;
    if (log_is_on(TAGS_CPU) && getrusage(RUSAGE_SELF, &usage) == 0)
        log_line(TAGS_CPU, pause->number, "User=%.2fs Sys=%.2fs Real=%.2fs",
                 seconds_between(pause->usage_before.ru_utime, usage.ru_utime),
                 seconds_between(pause->usage_before.ru_stime, usage.ru_stime), (double)length / 1e9);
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
    if (!log_is_on(TAGS_START))
        return;
    log_line(TAGS_START, number, "%s", title);
    (void)getrusage(RUSAGE_SELF, &pause->usage_before);
    if (spaces->old_kind == OLD_REGIONS)
        pause->regions_before = regions_census();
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
        log_pause(pause, record->after, now - pause->start);
    references_finish((now - statistics->start_time) / 1000000);
    if (pauses->verify && !pause->skips_check && !spaces->has_husks)
        check_heap("after a collection");
    spaces->is_changing = false;
}
