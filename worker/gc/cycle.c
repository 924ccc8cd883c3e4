#include "worker/gc/cycle.h"

#include "worker/gc/candidates.h"
#include "worker/gc/log.h"
#include "worker/gc/mark.h"
#include "worker/gc/old.h"
#include "worker/gc/pause.h"
#include "worker/gc/sizing.h"
#include "worker/gc/sweep.h"
#include "worker/gc/walk.h"
#include "worker/jit/jit.h"
#include "worker/runtime/thread.h"

/* Work is counted in words marked. */
enum {
    STEP_WORK = 4096,
    TASK_WORK = 128 * STEP_WORK,
    /* The least and the most that an allocation of one buffer does. */
    LEAST_INCREMENT = 4 * STEP_WORK,
    MOST_INCREMENT = 32 * STEP_WORK,
    /* The remark pause comes once a pass over what has changed finds less than this, or after so many passes. */
    SETTLED_WORK = 8 * STEP_WORK,
    MOST_PASSES = 8,
    SEARCHED_BYTES = 16 * KIB,
    CLEARED_BYTES = 256 * KIB,
};

typedef enum { CYCLE_ROOTS, CYCLE_MARK, CYCLE_REVISIT, CYCLE_COUNT, CYCLE_SWEEP, CYCLE_RESET } Phase;

/* HotSpot's names, for CMS and for G1. A phase that has none is logged as part of the one before. */
static const char *const phase_names[][2] = {
    [CYCLE_ROOTS] = {"Concurrent Mark", "Concurrent Scan Root Regions"},
    [CYCLE_MARK] = {NULL, "Concurrent Mark From Roots"},
    [CYCLE_REVISIT] = {"Concurrent Preclean", NULL},
    [CYCLE_COUNT] = {NULL, "Concurrent Rebuild Remembered Sets and Scrub Regions"},
    [CYCLE_SWEEP] = {"Concurrent Sweep", NULL},
    [CYCLE_RESET] = {"Concurrent Reset", "Concurrent Cleanup for Next Mark"},
};

typedef struct {
    Phase phase;
    bool phase_is_done;
    size_t cursor;
    unsigned passes;
    size_t pass_start; /* `done`, when the pass began. */
    uint64_t number;
    int64_t start_time;
    int64_t phase_time;
    const char *phase_name; /* Of the phase whose start has been logged, if any. */

    size_t expected; /* The whole cycle's work. */
    size_t headroom; /* The words that the old space may take meanwhile. */
    size_t old_allocated_before;
    size_t due;
    _Alignas(CACHE_LINE) _Atomic size_t done;
} Cycle;

MODULE_STATE(Cycle, cycle, STATE_CYCLE);

static Task task;
static atomic_bool task_must_stop;

void cycle_initialize(void)
{
    *cycle = (Cycle){0};
    *heap_snapshot = (SnapshotBarrier){0};
}

void cycle_halt(void)
{
    if (!task_is_running(&task))
        return;
    task_must_stop = true;
    task_await(&task);
}

/* ---- Steps, for any core. Each returns its work. ---- */

static size_t end_phase(void)
{
    cycle->phase_is_done = true;
    return 0;
}

static size_t scan_survivors(void)
{
    size_t work = 0;
    FOR_EACH_OBJECT(object, (Ref)cycle->cursor, survivor_space()->top) {
        if (work >= STEP_WORK) {
            cycle->cursor = object;
            return work;
        }
        work += mark_from_young(object);
    }
    return work + end_phase();
}

static size_t take_shaded(size_t index)
{
    size_t work = 0;
    size_t first = index << (SNAPSHOT_SUMMARY_SHIFT - BLOCK_SHIFT);
    for (size_t block = first; block < first + (1 << (SNAPSHOT_SUMMARY_SHIFT - BLOCK_SHIFT)); block++) {
        uint64_t *word = &heap_snapshot->shaded[block];
        uint64_t bits = __atomic_load_n(word, __ATOMIC_RELAXED) ? __atomic_exchange_n(word, 0, __ATOMIC_SEQ_CST) : 0;
        for (; bits; bits &= bits - 1, work++)
            mark_reach((Ref)(block << BLOCK_SHIFT) + (Ref)__builtin_ctzl(bits));
    }
    return work + 1;
}

static size_t rescan_card(size_t index)
{
    Ref start = (Ref)index << BLOCK_SHIFT;
    Ref top = start < OLD_SPACE->start ? IMAGE_SPACE->top : OLD_SPACE->top;
    return start < top ? mark_card_again((Extent){start, MIN(start + BLOCK_WORDS, top)}) : 0;
}

/* Goes on through the table of what the program has changed. Returns zero at its end. */
static size_t revisit_some(void)
{
    uint8_t *table = has_regions() ? heap_snapshot->summary : spaces->changed_cards;
    size_t length = ((OLD_SPACE->top - 1) >> (has_regions() ? SNAPSHOT_SUMMARY_SHIFT : BLOCK_SHIFT)) + 1;
    size_t end = MIN(cycle->cursor + SEARCHED_BYTES, length);
    size_t work = 0;
    for (; cycle->cursor < end && work < STEP_WORK; work++) {
        uint8_t *found = memchr(table + cycle->cursor, CARD_DIRTY, end - cycle->cursor);
        cycle->cursor = found ? (size_t)(found - table) + 1 : end;
        if (found && __atomic_exchange_n(found, CARD_CLEAN, __ATOMIC_SEQ_CST))
            work += (has_regions() ? take_shaded : rescan_card)(cycle->cursor - 1);
    }
    return work;
}

static size_t mark_step(void)
{
    size_t work = mark_some(STEP_WORK);
    if (work || mark_has_groups())
        return work;
    if (cycle->phase == CYCLE_MARK)
        return end_phase();
    if ((work = revisit_some()) != 0)
        return work;
    if (cycle->done - cycle->pass_start < SETTLED_WORK || ++cycle->passes == MOST_PASSES)
        return end_phase();
    cycle->cursor = 0;
    cycle->pass_start = cycle->done;
    return 1;
}

static size_t count_step(void)
{
    if (cycle->cursor == regions->count)
        return end_phase();
    regions_count_live(cycle->cursor++);
    return region_words() / BLOCK_WORDS;
}

static size_t reset_step(void)
{
    size_t size = align_up((OLD_SPACE->limit >> BLOCK_SHIFT) * sizeof *spaces->marks, CLEARED_BYTES);
    if (cycle->cursor == size) {
        table_clear(spaces->mark_stack, spaces->mark_stack_length * sizeof *spaces->mark_stack);
        return end_phase();
    }
    size_t left = (size_t)(spaces->spare - (uint8_t *)spaces->marks) - cycle->cursor;
    table_clear((uint8_t *)spaces->marks + cycle->cursor, MIN(left, CLEARED_BYTES));
    cycle->cursor += CLEARED_BYTES;
    return STEP_WORK / 4;
}

/* False if the next thing to do is for the core that runs the VM. */
static bool take_step(void)
{
    size_t work = 0;
    switch (cycle->phase) {
    case CYCLE_ROOTS: work = scan_survivors(); break;
    case CYCLE_MARK:
    case CYCLE_REVISIT: work = mark_step(); break;
    case CYCLE_COUNT: work = count_step(); break;
    case CYCLE_SWEEP: work = extent_words(spaces->unswept) ? sweep_step() : end_phase(); break;
    case CYCLE_RESET: work = reset_step(); break;
    }
    atomic_store_explicit(&cycle->done, cycle->done + work, memory_order_relaxed);
    return work && !cycle->phase_is_done;
}

static void run_task(void *context)
{
    for (size_t end = cycle->done + TASK_WORK; cycle->done < end && !task_must_stop && take_step();)
        continue;
}

/* ---- Phases ---- */

static void log_phase(const char *next_name)
{
    LogTags tags = has_regions() ? TAGS_MARKING : TAGS_GC;
    int64_t now = clock_now();
    if (cycle->phase_name)
        log_duration(tags, cycle->number, cycle->phase_name, now - cycle->phase_time);
    if (next_name)
        log_line(tags, cycle->number, "%s", next_name);
    cycle->phase_name = next_name;
    cycle->phase_time = now;
}

static void enter_phase(Phase phase)
{
    cycle->phase = phase;
    cycle->phase_is_done = false;
    cycle->cursor = 0;
    cycle->pass_start = cycle->done;
    if (phase_names[phase][has_regions()])
        log_phase(phase_names[phase][has_regions()]);
}

void cycle_begin(void)
{
    size_t survivors = space_used(survivor_space()) >> WORD_SHIFT;
    size_t old = (space_used(OLD_SPACE) + space_used(IMAGE_SPACE)) >> WORD_SHIFT;
    *cycle = (Cycle){
        .cursor = survivor_space()->first,
        .expected = survivors + old + old / (has_regions() ? 2 : 4) + LEAST_INCREMENT,
        .headroom = MAX(sizing_cycle_headroom() >> WORD_SHIFT, 1),
        .old_allocated_before = spaces->old_allocated,
        .due = survivors,
    };
    spaces->cycle_is_running = spaces->allocates_marked = true;
    if (has_regions()) {
        size_t bitmap_size = (OLD_SPACE->limit >> BLOCK_SHIFT) * sizeof(uint64_t);
        uint8_t *summary = spaces->spare + align_up(bitmap_size, 8 * CACHE_LINE);
        *heap_snapshot =
            (SnapshotBarrier){true, spaces->young_start, spaces->marks, (uint64_t *)spaces->spare, summary};
        jit_prepare_for_snapshot();
    } else {
        spaces->changed_cards = spaces->spare;
    }
    mark_begin(sizing_soft_lifetime());
}

void cycle_announce(uint64_t number)
{
    cycle->number = number;
    cycle->start_time = clock_now();
    if (has_regions())
        log_line(TAGS_GC, number, "Concurrent Mark Cycle");
    log_phase(phase_names[CYCLE_ROOTS][has_regions()]);
}

void cycle_finish_roots(void)
{
    if (!cycle_is_running() || cycle->phase != CYCLE_ROOTS)
        return;
    while (!cycle->phase_is_done)
        take_step();
    enter_phase(CYCLE_MARK);
}

static void stop_watching(void)
{
    heap_snapshot->is_active = false;
    spaces->changed_cards = NULL;
}

static void end_cycle(void)
{
    log_phase(NULL);
    if (has_regions())
        log_duration(TAGS_GC, cycle->number, "Concurrent Mark Cycle", clock_now() - cycle->start_time);
    spaces->cycle_is_running = false;
}

void cycle_abandon(void)
{
    if (has_regions())
        candidates_clear();
    if (!cycle_is_running())
        return;
    if (cycle->phase <= CYCLE_REVISIT)
        mark_abandon();
    stop_watching();
    spaces->allocates_marked = false;
    spaces->unswept = (Extent){0};
    spaces_clear_marks();
    log_phase(NULL);
    log_line(has_regions() ? TAGS_MARKING : TAGS_GC, cycle->number,
             has_regions() ? "Concurrent Mark Abort" : "Concurrent mode failure");
    end_cycle();
}

/* Incremental update must look at all that is young, and at the dirty cards. A young collection leaves little of the
 * one and notes the other. */
static void remark(void)
{
    log_phase(NULL);
    if (!has_regions() && !collect_young(CAUSE_FINAL_REMARK)) {
        collect_full(CAUSE_ALLOCATION, 0, false);
        return;
    }
    Pause pause;
    pause_start(&pause, has_regions() ? COLLECTION_CONCURRENT : COLLECTION_FULL,
                has_regions() ? CAUSE_CYCLE : CAUSE_FINAL_REMARK, cycle->number, "Pause Remark");
    mark_roots_again(!has_regions());
    if (!has_regions()) {
        CHECK(!space_used(EDEN_SPACE));
        FOR_EACH_OBJECT(object, survivor_space()->first, survivor_space()->top)
            mark_from_young(object);
    }
    for (cycle->cursor = 0; revisit_some();)
        mark_some(SIZE_MAX);
    stop_watching();
    mark_finish();
    collect_unload();
    old_begin_sweep();
    spaces->unswept = (Extent){space_used(IMAGE_SPACE) ? IMAGE_SPACE->start : OLD_SPACE->start, OLD_SPACE->top};
    pause_finish(&pause);
    enter_phase(has_regions() ? CYCLE_COUNT : CYCLE_SWEEP);
}

static void choose_candidates(void)
{
    candidates_choose();
    spaces->unswept.end = OLD_SPACE->top;
    enter_phase(CYCLE_SWEEP);
}

static void clean_up(void)
{
    log_phase(NULL);
    spaces->allocates_marked = false;
    spaces->unswept = (Extent){0};
    if (has_regions()) {
        Pause pause;
        pause_start(&pause, COLLECTION_CONCURRENT, CAUSE_CYCLE, cycle->number, "Pause Cleanup");
        sizing_after_cycle();
        pause_finish(&pause);
    } else {
        sizing_after_cycle();
        pause_note_sweep();
    }
    enter_phase(CYCLE_RESET);
}

static void leave_phase(void)
{
    switch (cycle->phase) {
    case CYCLE_ROOTS:
    case CYCLE_MARK: enter_phase(cycle->phase + 1); break;
    case CYCLE_REVISIT: remark(); break;
    case CYCLE_COUNT: choose_candidates(); break;
    case CYCLE_SWEEP: clean_up(); break;
    case CYCLE_RESET: end_cycle(); break;
    }
}

/* Works until `done` has reached `goal`, and past that until the next thing to do is a step. A pause ends it, so that
 * the program gets a turn. */
static void work_until(size_t goal)
{
    cycle_halt();
    while (cycle_is_running()) {
        if (cycle->phase_is_done) {
            bool pauses = cycle->phase == CYCLE_REVISIT || cycle->phase == CYCLE_SWEEP;
            leave_phase();
            if (pauses)
                return;
        } else if (cycle->phase <= CYCLE_REVISIT && mark_next_group()) {
            continue;
        } else if (cycle->done < goal) {
            take_step();
        } else {
            return;
        }
    }
}

/* ---- Pace ---- */

/* The work that should be done by now: its share is that of the headroom which is used, or soon will be, and the cycle
 * must outrun what is promoted, which it has to visit too. So that every cycle ends, each word allocated brings a
 * little. */
static size_t work_due(size_t words)
{
    size_t used = spaces->old_allocated - cycle->old_allocated_before + (sizing_expected_promotion() >> WORD_SHIFT);
    size_t by_headroom = (size_t)((double)cycle->expected * (double)used / (double)cycle->headroom);
    cycle->due = MAX(cycle->due + words / 4 + 1, by_headroom + 2 * used);
    return cycle->due;
}

void cycle_pace(size_t words)
{
    size_t due = work_due(words);
    size_t done = atomic_load_explicit(&cycle->done, memory_order_relaxed);
    size_t allowance = LEAST_INCREMENT + cycle->expected / 8;
    if (task_is_running(&task) && due < done + allowance)
        return;
    bool has_core = pause_may_use_tasks();
    if (due > done + (has_core ? allowance : 0))
        work_until(done + MIN(MAX(due - done, LEAST_INCREMENT), MOST_INCREMENT + 16 * words));
    else
        work_until(0);
    task_must_stop = false;
    if (has_core && cycle_is_running() && !cycle->phase_is_done)
        (void)!task_start(&task, run_task, NULL); /* If every core is busy, the work falls due in time. */
}

void cycle_hurry(size_t parts)
{
    work_until(cycle->done + cycle->expected / parts);
}

void cycle_finish_sweep(void)
{
    while (cycle_is_running() && cycle->phase >= CYCLE_COUNT)
        work_until(SIZE_MAX);
}
