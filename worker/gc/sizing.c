#include "worker/gc/sizing.h"

#include "worker/gc/candidates.h"
#include "worker/gc/check.h"
#include "worker/gc/goal.h"
#include "worker/gc/old.h"
#include "worker/memory/spans.h"
#include "worker/runtime/thread.h"

#define HEAP_MAX (28 * GIB)
#define HEAP_MIN (2 * MIB)
#define YOUNG_MAX (1536 * MIB)
#define EDEN_INITIAL (4 * MIB)
#define EDEN_LEAST_GOAL MIB
#define OLD_SLACK_INITIAL (48 * MIB)
#define METADATA_SLACK (48 * MIB)
#define NATIVE_SLACK (64 * MIB)
#define IDLE_KEPT (32 * MIB)

enum {
    DEFAULT_SURVIVOR_RATIO = 4,
    MOST_SURVIVOR_RATIO = 65536,
    DEFAULT_TENURING_AGE = 7,
    /* A generation may grow only while collecting it takes more than one part in this many of the time. */
    YOUNG_TIME_PARTS = 50,
    FULL_TIME_PARTS = 16,
    /* Eden may shrink while collecting it takes less than one part in this many of that. */
    CHEAP_PARTS = 4,
    /* Objects of an age at which this share survives are taken to be long-lived. */
    LASTING_PERCENT = 70,
    /* HotSpot's defaults for Parallel's GCTimeRatio, G1's MaxGCPauseMillis, and SoftRefLRUPolicyMSPerMB. */
    PARALLEL_TIME_RATIO = 99,
    G1_PAUSE_MILLISECONDS = 200,
    SOFT_MILLISECONDS_PER_FREE_MIB = 1000,
};

typedef struct {
    size_t max_heap;
    size_t survivor_ratio;
    size_t initial_heap;
    size_t least_eden;
    size_t eden_target;
    size_t eden_for_goal;
    size_t large_size;
    size_t old_slack;   /* The least that the old space may grow between full collections. */
    size_t old_trigger; /* A full collection is due when the old space holds this much. */
    size_t cycle_trigger;
    int64_t cycle_percent; /* Fixes that as a share of the heap, unless it is OPTION_UNSET. */
    size_t free_after_marking;
    int64_t young_time_parts;
    bool has_pause_goal;
    bool has_fixed_young;
    /* By sizing_clock, when the last of each kind ended. */
    int64_t young_end;
    int64_t full_end;
    size_t last_work;
    double promoted_share; /* Of eden, by the last young collection. */
    /* Nanoseconds of collection since each generation last grew. */
    int64_t young_cost;
    int64_t full_cost;
    int64_t young_savings; /* What the goal allowed for the latest run of cheap young collections. */
    AgeTable last_ages;
    size_t metadata_trigger;
    size_t native_trigger;
    unsigned max_tenuring_age;
    unsigned tenuring_age;
} Sizing;

MODULE_STATE(Sizing, sizing, STATE_SIZING);

static size_t minus(size_t from, size_t amount)
{
    return from > amount ? from - amount : 0;
}

/* All that the ledger could give the heap. */
static size_t ledger_share(void)
{
    size_t others = ledger_total() - spaces_size();
    for (Arena arena = 0; arena < ARENA_COUNT; arena++)
        others -= spans_idle_size(arena);
    return minus(ledger_budget(), others);
}

/* The heap leaves a little, so that the next class or compilation does not overdraw. */
static size_t planned_share(void)
{
    return minus(ledger_share(), MIN(ledger_budget() / 64, 8 * MIB));
}

/* With less than this free, the program would do little but collect. */
static size_t working_room(void)
{
    return MAX(sizing->max_heap / 128, 6 * SPACE_STEP);
}

size_t sizing_max_heap(void)
{
    return sizing->max_heap;
}

/* Bytes that objects could still take, garbage not counted. */
static size_t free_size(void)
{
    return minus(MIN(sizing->max_heap, planned_share()), spaces_used());
}

bool sizing_has_room_for_objects(size_t size)
{
    return size <= minus(free_size(), working_room());
}

bool sizing_has_room_outside(size_t size)
{
    return size <= minus(planned_share(), spaces_used() + working_room());
}

size_t sizing_eden_size(void)
{
    return MIN(space_size(EDEN_SPACE), sizing->eden_for_goal);
}

bool sizing_is_large(size_t size)
{
    return size >= MIN(sizing->large_size, MAX(sizing_eden_size(), SPACE_STEP) / 2);
}

unsigned sizing_tenuring_age(void)
{
    return sizing->tenuring_age;
}

bool sizing_promotion_is_safe(void)
{
    size_t young_size = spaces_size() - space_size(OLD_SPACE);
    return spaces_used() + young_size + SPACE_STEP <= ledger_share();
}

bool sizing_may_map_ahead(size_t old_end)
{
    size_t more = align_up(words_to_bytes(minus(old_end, OLD_SPACE->end)), SPACE_STEP);
    return !more || spaces_size() + more <= planned_share();
}

bool sizing_old_is_full(size_t size)
{
    /* Gaps are of no use to eden, and where they leave it next to nothing only a compaction helps. */
    size_t gaps = words_to_bytes(OLD_SPACE->unused);
    bool starves_eden = gaps && space_size(EDEN_SPACE) < MIN(gaps / 32, EDEN_LEAST_GOAL / 2);
    return space_used(OLD_SPACE) + size > sizing->old_trigger || (starves_eden && !sizing->has_fixed_young);
}

bool sizing_cycle_is_due(size_t size)
{
    return space_used(OLD_SPACE) + size > sizing->cycle_trigger;
}

/* G1 keeps half for its mixed collections, which is when most of what it finds is freed. */
size_t sizing_cycle_headroom(void)
{
    size_t used = space_used(OLD_SPACE);
    size_t room = MIN(minus(sizing->old_trigger, used), MAX(used, sizing->old_slack));
    return has_regions() ? room / 2 : room / 4 * 3;
}

size_t sizing_evacuation_room(void)
{
    size_t young_size = spaces_size() - space_size(OLD_SPACE);
    return minus(MIN(sizing->max_heap, planned_share()), space_used(OLD_SPACE) + young_size) / 2;
}

size_t sizing_expected_promotion(void)
{
    return (size_t)(sizing->promoted_share * (double)space_used(EDEN_SPACE));
}

size_t sizing_expected_work(void)
{
    return sizing->last_work;
}

bool sizing_has_pause_goal(void)
{
    return sizing->has_pause_goal;
}

int64_t sizing_soft_lifetime(void)
{
    return (int64_t)(sizing->free_after_marking / MIB) * SOFT_MILLISECONDS_PER_FREE_MIB;
}

/* Processor time, which other processes on a busy host do not stretch. With several cores it would count them all. */
int64_t sizing_clock(void)
{
    return cores_count() > 1 ? clock_now() : clock_processor_time();
}

static size_t old_extent(void)
{
    return words_to_bytes(OLD_SPACE->top - OLD_SPACE->start);
}

bool sizing_is_under_pressure(void)
{
    return ledger_charged(ACCOUNT_METADATA) > sizing->metadata_trigger ||
           ledger_charged(ACCOUNT_NATIVE) > sizing->native_trigger || ledger_share() < spaces_used() + SPACE_STEP;
}

static size_t round_size(size_t size)
{
    return align_down(size, size >= 4 * HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : SPACE_STEP);
}

void sizing_fit(size_t kept)
{
    size_t ratio = sizing->survivor_ratio;
    /* Survivors count as old: their space cannot shrink under them, and they may all be promoted. */
    size_t old_need = align_up(space_used(OLD_SPACE) + space_used(survivor_space()) + kept, SPACE_STEP);
    size_t share = planned_share();
    /* Eden and two survivor spaces, and for the ledger also their promotion: eden and one more. */
    size_t by_heap = minus(sizing->max_heap, old_need) / (ratio + 2) * ratio;
    size_t by_ledger = minus(share, old_need) / (2 * ratio + 3) * ratio;
    size_t by_gaps = minus(MIN(sizing->max_heap, share), old_extent() + kept) / (ratio + 2) * ratio;
    size_t wanted = MIN(sizing->eden_target, MAX(sizing->eden_for_goal, space_size(EDEN_SPACE)));
    size_t eden = MAX(round_size(MIN(MIN(wanted, by_gaps), MIN(by_heap, by_ledger))), SPACE_STEP);
    size_t survivor = round_size(eden / ratio);
    size_t old = align_down(minus(MIN(sizing->max_heap, share), eden + 2 * survivor), SPACE_STEP);

    const size_t sizes[SPACE_COUNT] = {0, MIN(old, space_size(OLD_SPACE)), survivor, eden, survivor};
    for (size_t index = SPACE_OLD; index < SPACE_COUNT; index++) {
        if (sizes[index] < space_size(&spaces->all[index]))
            space_resize(&spaces->all[index], sizes[index]);
    }
    /* A space that the ledger will not grow works at the size that it has. */
    space_resize(EDEN_SPACE, eden);
    space_resize(survivor_space(), survivor);
    space_resize(spare_survivor_space(), survivor);
}

void sizing_give_back(size_t size)
{
    Space *order[] = {OLD_SPACE, survivor_space(), EDEN_SPACE, spare_survivor_space()};
    size_t goal = minus(spaces_size(), align_up(size, SPACE_STEP));
    for (size_t index = 0; index < COUNT_OF(order) && spaces_size() > goal; index++)
        space_resize(order[index], minus(space_size(order[index]), spaces_size() - goal));
}

/* The lowest age at which the younger objects fill half of a survivor space, or that few objects die at. */
static unsigned choose_tenuring_age(const AgeTable *ages)
{
    size_t size = MIN(space_size(survivor_space()), sizing->eden_for_goal / sizing->survivor_ratio);
    size_t total = 0;
    for (unsigned age = 1; age < sizing->max_tenuring_age; age++) {
        total += words_to_bytes(ages->kept[age - 1]);
        size_t survived = ages->kept[age] + ages->promoted[age];
        if (total > size / 2 || survived * 100 > sizing->last_ages.kept[age - 1] * LASTING_PERCENT)
            return age;
    }
    return sizing->max_tenuring_age;
}

/* In nanoseconds. Fresh memory is not free: the kernel clears it, and under a hypervisor that can take longer than
 * collecting it. The price starts at a millisecond for each MiB, and rises with the size, since a large footprint costs
 * the operator too; but not for those who have chosen a collector for large heaps. */
static int64_t price_of(size_t size)
{
    enum { NANOSECONDS_PER_MIB = 1000000, PRICE_DOUBLES_AT_MIB = 32 };
    size_t price = size / MIB * NANOSECONDS_PER_MIB;
    if (spaces->collector == COLLECTOR_SERIAL)
        price = price * (PRICE_DOUBLES_AT_MIB + size / MIB) / PRICE_DOUBLES_AT_MIB;
    return (int64_t)price;
}

/* `size` doubles only once collections at that size have cost as much as the new memory will. */
static size_t grown(size_t size, int64_t *cost, int64_t pause)
{
    *cost += pause;
    if (*cost < price_of(size) || spaces->poison)
        return size;
    *cost = 0;
    return 2 * size;
}

static void follow_pause_goal(void)
{
    sizing->eden_for_goal = SIZE_MAX;
    if (sizing->has_pause_goal && !sizing->has_fixed_young)
        sizing->eden_for_goal = MAX(words_to_bytes(goal_eden_words(candidates_exist())), EDEN_LEAST_GOAL);
}

typedef struct {
    int64_t pause;
    int64_t period; /* Since the end of the last collection of the same kind. */
} PauseCost;

static PauseCost measure(int64_t start, int64_t *last_end)
{
    int64_t now = sizing_clock();
    PauseCost cost = {now - start, now - *last_end};
    *last_end = now;
    return cost;
}

/* Eden halves once its collections have been cheap for so long that growing again would be within the goal. */
static void adapt_eden(PauseCost cost)
{
    int64_t allowed = cost.period / sizing->young_time_parts;
    size_t half = sizing->eden_target / 2;
    sizing->young_savings = cost.pause < allowed / CHEAP_PARTS ? sizing->young_savings + allowed : 0;
    if (cost.pause > allowed) {
        sizing->eden_target =
            MIN(grown(sizing->eden_target, &sizing->young_cost, cost.pause), space_max_size(EDEN_SPACE));
    } else if (sizing->young_savings > 2 * price_of(half)) {
        sizing->eden_target = MAX(half, sizing->least_eden);
        sizing->young_savings = sizing->young_cost = 0;
    }
}

void sizing_after_young(const CopyResult *result, size_t eden_words, int64_t start)
{
    adapt_eden(measure(start, &sizing->young_end));
    size_t promoted = 0;
    for (size_t age = 0; age <= AGE_MAX; age++)
        promoted += result->ages.promoted[age];
    sizing->promoted_share = (double)MIN(promoted, eden_words) / (double)MAX(eden_words, 1);
    sizing->last_work = goal_work(result->words, result->cards);
    follow_pause_goal();
    sizing_fit(0);
    sizing->tenuring_age = choose_tenuring_age(&result->ages);
    sizing->last_ages = result->ages;
}

static size_t watch(Account account, size_t slack)
{
    size_t trigger = ledger_charged(account) + MAX(ledger_charged(account), slack);
    ledger_watch(account, trigger);
    return trigger;
}

void sizing_watch_outside(void)
{
    sizing->metadata_trigger = watch(ACCOUNT_METADATA, METADATA_SLACK);
    sizing->native_trigger = watch(ACCOUNT_NATIVE, NATIVE_SLACK);
}

static void set_triggers(size_t wanted)
{
    size_t live = space_used(OLD_SPACE) + wanted;
    size_t free = minus(free_size(), wanted);
    size_t growth = MAX(live, sizing->old_slack);
    sizing->free_after_marking = free_size();
    sizing->old_trigger = live + MIN(growth, free / 4 * 3);
    sizing->cycle_trigger = SIZE_MAX;
    /* With less free than this, one cycle would follow another and each would end in a full collection. */
    if (has_cycles() && free > sizing->max_heap / 16) {
        sizing->old_trigger = live + free / 8 * 7;
        sizing->cycle_trigger = sizing->cycle_percent == OPTION_UNSET
                                    ? live + MIN(growth, free / 2)
                                    : sizing->max_heap / 100 * (size_t)sizing->cycle_percent;
    }
    sizing_watch_outside();
}

/* What the old space is expected to hold before it is next made smaller. */
static size_t old_peak(void)
{
    return MIN(sizing->old_trigger, MIN(sizing->old_trigger, sizing->cycle_trigger) + sizing_cycle_headroom());
}

static void shrink_old_space(void)
{
    space_resize(OLD_SPACE, MIN(space_size(OLD_SPACE), align_up(old_peak(), HUGE_PAGE_BYTES)));
}

void sizing_after_full(size_t wanted, int64_t start)
{
    PauseCost cost = measure(start, &sizing->full_end);
    if (wanted && cost.pause * FULL_TIME_PARTS > cost.period)
        sizing->old_slack = MIN(grown(sizing->old_slack, &sizing->full_cost, cost.pause), sizing->max_heap);
    wanted = sizing_has_room_for_objects(wanted) ? wanted : 0;
    set_triggers(wanted);
    shrink_old_space();
    sizing_fit(wanted);
}

void sizing_release_idle_pages(void)
{
    if (spaces_size() <= MAX(spaces_used() + IDLE_KEPT, sizing->initial_heap))
        return;
    sizing_give_back(spaces_size());
    sizing_fit(0);
}

void sizing_after_cycle(void)
{
    if (candidates_exist()) {
        sizing->old_trigger = MAX(sizing->old_trigger, space_used(OLD_SPACE) + free_size() / 2);
        return;
    }
    set_triggers(0);
    old_trim(minus(old_peak(), space_used(OLD_SPACE)) >> WORD_SHIFT);
    shrink_old_space();
}

static void read_goals(const VmOptions *options)
{
    bool is_g1 = spaces->collector == COLLECTOR_G1;
    bool is_parallel = spaces->collector == COLLECTOR_PARALLEL;
    sizing->young_time_parts = is_parallel ? PARALLEL_TIME_RATIO + 1 : YOUNG_TIME_PARTS;
    if (options->gc_time_ratio != OPTION_UNSET)
        sizing->young_time_parts = options->gc_time_ratio + 1;
    sizing->cycle_percent = is_g1 ? options->initiating_occupancy : options->cms_initiating_occupancy;
    bool is_given = options->max_pause_milliseconds != OPTION_UNSET;
    sizing->has_pause_goal = is_g1 || (is_given && spaces->collector != COLLECTOR_SERIAL);
    if (sizing->has_pause_goal)
        goal_initialize(is_given ? options->max_pause_milliseconds : G1_PAUSE_MILLISECONDS);
    follow_pause_goal();
}

void sizing_initialize(CollectorKind collector, const VmOptions *options)
{
    size_t max_heap = MIN(ledger_budget(), HEAP_MAX);
    if (options->max_heap_size)
        max_heap = MIN(max_heap, MAX(options->max_heap_size, HEAP_MIN));
    size_t ratio = options->survivor_ratio > 0 ? (size_t)MIN(options->survivor_ratio, MOST_SURVIVOR_RATIO)
                                               : DEFAULT_SURVIVOR_RATIO;
    size_t young = options->young_size ? MIN(options->young_size, max_heap) : max_heap / 2;
    size_t eden = MAX(MIN(young, YOUNG_MAX) / (ratio + 2) * ratio, SPACE_STEP);
    /* Promotion may take the old space a little past the heap's bound, until the young spaces have shrunk. */
    spaces_initialize(collector, max_heap + HUGE_PAGE_BYTES + 4 * SPACE_STEP, eden, MAX(eden / ratio, SPACE_STEP));
    spaces->is_changing = true;
    spaces->poison = options->collect_every > 0;
    if (has_regions()) {
        regions_initialize(options->region_size, max_heap);
        candidates_initialize();
    }
    old_reset();
    if (options->verify_heap)
        check_initialize();

    size_t initial_eden = options->young_size ? eden : MIN(eden, MAX(EDEN_INITIAL, options->initial_heap_size / 4));
    bool age_given = options->max_tenuring_threshold != OPTION_UNSET;
    *sizing = (Sizing){
        .max_heap = MIN(max_heap, ledger_share()),
        .survivor_ratio = ratio,
        .has_fixed_young = options->young_size != 0,
        .last_work = SIZE_MAX / 2,
        .initial_heap = options->initial_heap_size,
        .least_eden = initial_eden,
        .eden_target = initial_eden,
        /* A compaction that is short of memory overdraws by one young object, which the reserve must cover. */
        .large_size = MIN(ledger_budget() / 64, 8 * MIB),
        .old_slack = MAX(OLD_SLACK_INITIAL, options->initial_heap_size / 3 * 2),
        .max_tenuring_age = age_given ? (unsigned)MIN(options->max_tenuring_threshold, AGE_MAX) : DEFAULT_TENURING_AGE,
    };
    if (options->pretenure_size_threshold)
        sizing->large_size = MIN(sizing->large_size, options->pretenure_size_threshold);
    if (has_regions())
        sizing->large_size = MIN(sizing->large_size, words_to_bytes(regions_humongous_words()));
    sizing->young_end = sizing->full_end = cores_count() > 1 ? clock_now() : 0;
    read_goals(options);
    sizing->tenuring_age = sizing->max_tenuring_age;
    set_triggers(0);
    sizing_fit(0);
    if (options->initial_heap_size)
        space_resize(OLD_SPACE, minus(MIN(options->initial_heap_size, free_size()), spaces_size()));
    spaces->is_changing = false;
}
