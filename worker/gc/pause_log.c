#include "worker/gc/pause_log.h"

#include "worker/gc/log.h"

#include <stdio.h>

void pause_log_heap(void)
{
    log_line(TAGS_INIT, LOG_UNNUMBERED, "CardTable entry size: %d", 1 << CARD_SHIFT);
    log_line(TAGS_GC, LOG_UNNUMBERED, "Using %s", collect_design()->name);
    log_line(TAGS_INIT, LOG_UNNUMBERED, "CPUs: %u total, %u available", cores_count(), cores_count());
    if (has_regions()) {
        size_t size = words_to_bytes(region_words());
        log_line(TAGS_INIT, LOG_UNNUMBERED, "Heap Region Size: %zu%c", size / (size < MIB ? KIB : MIB),
                 size < MIB ? 'K' : 'M');
    }
    log_line(TAGS_INIT, LOG_UNNUMBERED, "Heap Initial Capacity: %zuM", heap_committed_size() / MIB);
    log_line(TAGS_INIT, LOG_UNNUMBERED, "Heap Max Capacity: %zuM", heap_max_size() / MIB);
    if (collect_design()->copies_in_parallel)
        log_line(TAGS_INIT, LOG_UNNUMBERED, "Parallel Workers: %u", pause_members(SIZE_MAX));
}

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
    if (has_regions()) {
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

void pause_log_start(Pause *pause)
{
    if (!log_is_on(TAGS_START))
        return;
    log_line(TAGS_START, pause->number, "%s", pause->title);
    (void)getrusage(RUSAGE_SELF, &pause->usage_before);
    if (has_regions())
        pause->regions_before = regions_census();
}

void pause_log_finish(const Pause *pause, const PartUsage *after, int64_t length)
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
