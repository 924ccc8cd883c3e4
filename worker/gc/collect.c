#include "worker/gc/collect.h"

#include "worker/gc/candidates.h"
#include "worker/gc/compact.h"
#include "worker/gc/cycle.h"
#include "worker/gc/goal.h"
#include "worker/gc/log.h"
#include "worker/gc/mark.h"
#include "worker/gc/old.h"
#include "worker/gc/pause.h"
#include "worker/gc/references.h"
#include "worker/gc/sizing.h"
#include "worker/jit/jit.h"
#include "worker/link/link.h"

#include <stdio.h>
#include <string.h>

const Design *collect_design(void)
{
    return &designs[spaces->collector];
}

const char *collect_cause_name(CollectionCause cause, CollectionKind kind)
{
    static const char *const names[] = {
        [CAUSE_ALLOCATION] = "Allocation Failure", [CAUSE_LARGE_OBJECT] = "Allocation Failure",
        [CAUSE_SYSTEM_GC] = "System.gc()",         [CAUSE_METADATA] = "Metadata GC Threshold",
        [CAUSE_FINAL_REMARK] = "CMS Final Remark", [CAUSE_STRESS] = "CollectEvery",
        [CAUSE_INITIAL_MARK] = "CMS Initial Mark", [CAUSE_CYCLE] = "No GC",
    };
    if (!has_regions() || cause > CAUSE_LARGE_OBJECT)
        return names[cause];
    if (kind == COLLECTION_FULL)
        return "G1 Compaction Pause";
    return cause == CAUSE_ALLOCATION ? "G1 Evacuation Pause" : "G1 Humongous Allocation";
}

uint64_t collect_count_classes(const ClassGroup *group)
{
    uint64_t count = 0;
    for (const Class *class = group->classes; class; class = class->next_in_group)
        count += class->file != NULL;
    return count;
}

void collect_unload(void)
{
    jit_forget_dead();
    for (const ClassGroup *group = class_groups(); group; group = group->next)
        collect_statistics()->unloaded_classes += group->marked ? 0 : collect_count_classes(group);
    class_groups_unload();
}

/* ---- Full collections ---- */

static int64_t begin_phase(const Pause *pause, const char *name)
{
    log_line(TAGS_PHASES_START, pause->number, "%s", name);
    return clock_now();
}

static void mark_and_compact(const Pause *pause, bool clear_soft_references)
{
    static const char *const names[][2] = {{"Phase 1: Mark live objects", "Phase 2: Compact heap"},
                                           {"Marking Phase", "Compaction Phase"}};
    const char *const *phases = names[spaces->collector == COLLECTOR_PARALLEL];
    unsigned members = collect_design()->compacts_in_parallel ? pause_members(spaces_used() >> WORD_SHIFT) : 1;
    if (has_regions())
        log_line(TAGS_TASK, pause->number, "Using %u workers of %u for full compaction", members, cores_count());
    cycle_abandon();
    int64_t start = begin_phase(pause, phases[0]);
    mark_heap(members, clear_soft_references ? SOFT_CLEAR_ALL : sizing_soft_lifetime());
    log_duration(TAGS_PHASES, pause->number, phases[0], clock_now() - start);
    start = begin_phase(pause, phases[1]);
    compact_heap(members);
    old_reset();
    log_duration(TAGS_PHASES, pause->number, phases[1], clock_now() - start);
}

void collect_full(CollectionCause cause, size_t wanted, bool clear_soft_references)
{
    char title[64];
    (void)snprintf(title, sizeof title, "Pause Full (%s)", collect_cause_name(cause, COLLECTION_FULL));
    Pause pause;
    pause_start(&pause, COLLECTION_FULL, cause, pause_take_number(), title);
    int64_t start = sizing_clock();
    mark_and_compact(&pause, clear_soft_references);
    spaces->has_husks = false;
    collect_unload();
    sizing_after_full(wanted, start);
    if (cause == CAUSE_SYSTEM_GC)
        sizing_release_idle_pages();
    pause_finish(&pause);
}

/* ---- Young collections ---- */

bool collect_can_begin_cycle(void)
{
    return has_cycles() && !cycle_is_running() && !candidates_exist();
}

bool collect_cycle_is_due(size_t size)
{
    return has_cycles() && !cycle_is_running() && sizing_cycle_is_due(size);
}

static void name_young_pause(char *title, size_t size, CollectionCause cause, bool begins_cycle, bool is_mixed)
{
    const char *sort = begins_cycle ? " (Concurrent Start)" : is_mixed ? " (Mixed)" : " (Normal)";
    (void)snprintf(title, size, "Pause Young%s (%s)", has_regions() ? sort : "",
                   collect_cause_name(cause, COLLECTION_YOUNG));
}

static bool map_ahead(size_t words)
{
    return sizing_may_map_ahead(OLD_SPACE->top + words) && old_space_try_reach(OLD_SPACE->top + words);
}

/* A team cannot map memory, so all that it might need is mapped first. It counts on the old space's free words only if
 * it must, since they may be in pieces that fit nothing. Where that fails too, one core does the work. */
static unsigned choose_members(size_t old_work)
{
    unsigned members = collect_design()->copies_in_parallel ? pause_members(sizing_expected_work() + old_work) : 1;
    if (members == 1)
        return 1;
    size_t most = ((spaces_used() - space_used(OLD_SPACE)) >> WORD_SHIFT) + old_work;
    size_t covered = MIN(most, has_regions() ? OLD_SPACE->unused : OLD_SPACE->unused / 2);
    size_t margin = (size_t)members * COPY_MOST_BUFFER_WORDS + (has_regions() ? 2 * region_words() : 0);
    return map_ahead(most + margin) || map_ahead(most - covered + margin) ? members : 1;
}

static void begin_cycle_in_own_pause(void)
{
    Pause pause;
    pause_start(&pause, COLLECTION_FULL, CAUSE_INITIAL_MARK, pause_take_number(), "Pause Initial Mark");
    pause.is_uncounted = true;
    cycle_begin();
    pause_finish(&pause);
    cycle_announce(pause.number);
}

/* False after a promotion failure. */
static bool run_young(CollectionCause cause)
{
    bool is_wanted = cause == CAUSE_LARGE_OBJECT || cause == CAUSE_METADATA || cause == CAUSE_STRESS;
    bool begins_cycle = collect_can_begin_cycle() && (is_wanted || sizing_cycle_is_due(sizing_expected_promotion()));
    bool is_mixed = candidates_exist() && !cycle_is_running();
    char title[96];
    name_young_pause(title, sizeof title, cause, begins_cycle, is_mixed);
    Pause pause;
    pause_start(&pause, COLLECTION_YOUNG, cause, pause_take_number(), title);
    int64_t start = sizing_clock();
    cycle_finish_roots();

    size_t eden_words = space_used(EDEN_SPACE) >> WORD_SHIFT;
    size_t old_work =
        is_mixed ? candidates_condemn(goal_old_work(eden_words), sizing_evacuation_room() >> WORD_SHIFT) : 0;
    CopyOrder order = {choose_members(old_work), sizing_tenuring_age(), old_work != 0};
    if (has_regions())
        log_line(TAGS_TASK, pause.number, "Using %u workers of %u for evacuation", order.members, cores_count());
    CopyResult result;
    copy_young(order, &result);
    if (result.has_failed) {
        spaces->has_husks = true;
        if (has_regions())
            strcat(pause.title, " (Evacuation Failure: Allocation)");
        else
            log_line(TAGS_PROMOTION, pause.number, "Promotion failed");
        pause_finish(&pause);
        return false;
    }

    if (old_work)
        candidates_free_condemned();
    if (is_mixed && !candidates_exist())
        sizing_after_cycle();
    if (begins_cycle && has_regions())
        cycle_begin();
    if (sizing_has_pause_goal())
        goal_record(sizing_clock() - start, goal_work(result.words, result.cards), old_work, eden_words);
    sizing_after_young(&result, eden_words, start);
    /* What a young collection breaks, the check before the next one finds; twice would double a stress run. */
    pause.skips_check = cause == CAUSE_STRESS;
    pause_finish(&pause);
    if (begins_cycle && has_regions())
        cycle_announce(pause_take_number());
    else if (begins_cycle)
        begin_cycle_in_own_pause();
    return true;
}

bool collect_young(CollectionCause cause)
{
    if (!sizing_promotion_is_safe() || sizing_old_is_full(0))
        cycle_finish_sweep();
    return sizing_promotion_is_safe() && !sizing_old_is_full(0) && run_young(cause);
}
