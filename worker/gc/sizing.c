#include "worker/gc/sizing.h"

#include "worker/gc/spaces.h"
#include "worker/memory/spans.h"

#define HEAP_MAX (28 * GIB)
#define HEAP_MIN (2 * MIB)
#define YOUNG_MAX (1536 * MIB)
#define EDEN_INITIAL (4 * MIB)
#define OLD_SLACK_INITIAL (48 * MIB)
#define METADATA_SLACK (48 * MIB)
#define NATIVE_SLACK (64 * MIB)

enum {
    DEFAULT_SURVIVOR_RATIO = 4,
    DEFAULT_TENURING_AGE = 7,
    /* A generation may grow only while collecting it takes more than one part in this many of the time. */
    YOUNG_TIME_PARTS = 50,
    FULL_TIME_PARTS = 16,
    /* Objects of an age at which this share survives are taken to be long-lived. */
    LASTING_PERCENT = 70,
};

typedef struct {
    size_t max_heap;
    size_t survivor_ratio;
    size_t eden_target;
    size_t large_size;
    size_t old_slack;   /* The least that the old space may grow between full collections. */
    size_t old_trigger; /* A full collection is due when the old space holds this much. */
    /* Nanoseconds of collection since each generation last grew. */
    int64_t young_cost;
    int64_t full_cost;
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

size_t sizing_free(void)
{
    return minus(MIN(sizing->max_heap, planned_share()), spaces_used());
}

bool sizing_has_room_for_objects(size_t size)
{
    return size <= minus(sizing_free(), working_room());
}

bool sizing_has_room_outside(size_t size)
{
    return size <= minus(planned_share(), spaces_used() + working_room());
}

bool sizing_is_large(size_t size)
{
    return size >= MIN(sizing->large_size, MAX(space_size(EDEN_SPACE), SPACE_STEP) / 2);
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

bool sizing_old_is_full(size_t size)
{
    return space_used(OLD_SPACE) + size > sizing->old_trigger;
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
    size_t eden = MAX(round_size(MIN(sizing->eden_target, MIN(by_heap, by_ledger))), SPACE_STEP);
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
    size_t total = 0;
    for (unsigned age = 1; age < sizing->max_tenuring_age; age++) {
        total += words_to_bytes(ages->kept[age - 1]);
        size_t survived = ages->kept[age] + ages->promoted[age];
        if (total > space_size(survivor_space()) / 2 ||
            survived * 100 > sizing->last_ages.kept[age - 1] * LASTING_PERCENT)
            return age;
    }
    return sizing->max_tenuring_age;
}

/* Fresh memory is not free: the kernel clears it, and under a hypervisor that can take longer than collecting it. So
 * `size` doubles only once collections at that size have cost as much as the new memory will. The price starts at a
 * millisecond for each MiB, and rises with the size, since a large footprint costs the operator too. */
static size_t grown(size_t size, int64_t *cost, int64_t pause)
{
    enum { NANOSECONDS_PER_MIB = 1000000, PRICE_DOUBLES_AT_MIB = 32 };
    size_t price = size / MIB * NANOSECONDS_PER_MIB * (PRICE_DOUBLES_AT_MIB + size / MIB) / PRICE_DOUBLES_AT_MIB;
    *cost += pause;
    if ((size_t)*cost < price || spaces->poison)
        return size;
    *cost = 0;
    return 2 * size;
}

void sizing_after_young(const AgeTable *ages, PauseCost cost)
{
    if (cost.pause * YOUNG_TIME_PARTS > cost.period)
        sizing->eden_target =
            MIN(grown(sizing->eden_target, &sizing->young_cost, cost.pause), space_max_size(EDEN_SPACE));
    sizing_fit(0);
    sizing->tenuring_age = choose_tenuring_age(ages);
    sizing->last_ages = *ages;
}

static size_t watch(Account account, size_t slack)
{
    size_t trigger = ledger_charged(account) + MAX(ledger_charged(account), slack);
    ledger_watch(account, trigger);
    return trigger;
}

static void set_triggers(size_t wanted)
{
    size_t live = space_used(OLD_SPACE) + wanted;
    size_t free = minus(sizing_free(), wanted);
    sizing->old_trigger = live + MIN(MAX(live, sizing->old_slack), free / 4 * 3);
    sizing->metadata_trigger = watch(ACCOUNT_METADATA, METADATA_SLACK);
    sizing->native_trigger = watch(ACCOUNT_NATIVE, NATIVE_SLACK);
}

void sizing_after_full(size_t wanted, PauseCost cost)
{
    if (wanted && cost.pause * FULL_TIME_PARTS > cost.period)
        sizing->old_slack = MIN(grown(sizing->old_slack, &sizing->full_cost, cost.pause), sizing->max_heap);
    wanted = sizing_has_room_for_objects(wanted) ? wanted : 0;
    set_triggers(wanted);
    space_resize(OLD_SPACE, MIN(space_size(OLD_SPACE), align_up(sizing->old_trigger, HUGE_PAGE_BYTES)));
    sizing_fit(wanted);
}

void sizing_initialize(const VmOptions *options)
{
    size_t max_heap = MIN(ledger_budget(), HEAP_MAX);
    if (options->max_heap_size)
        max_heap = MIN(max_heap, MAX(options->max_heap_size, HEAP_MIN));
    size_t ratio = options->survivor_ratio > 0 ? (size_t)options->survivor_ratio : DEFAULT_SURVIVOR_RATIO;
    size_t young = options->young_size ? MIN(options->young_size, max_heap) : max_heap / 2;
    size_t eden = MAX(MIN(young, YOUNG_MAX) / (ratio + 2) * ratio, SPACE_STEP);
    /* Promotion may take the old space a little past the heap's bound, until the young spaces have shrunk. */
    spaces_initialize(max_heap + HUGE_PAGE_BYTES + 4 * SPACE_STEP, eden, MAX(eden / ratio, SPACE_STEP));

    size_t initial_eden = MAX(EDEN_INITIAL, options->initial_heap_size / 4);
    bool age_given = options->max_tenuring_threshold != OPTION_UNSET;
    *sizing = (Sizing){
        .max_heap = MIN(max_heap, ledger_share()),
        .survivor_ratio = ratio,
        .eden_target = options->young_size ? eden : MIN(eden, initial_eden),
        /* A compaction that is short of memory overdraws by one young object, which the reserve must cover. */
        .large_size = MIN(ledger_budget() / 64, 8 * MIB),
        .old_slack = MAX(OLD_SLACK_INITIAL, options->initial_heap_size / 3 * 2),
        .max_tenuring_age = age_given ? (unsigned)MIN(options->max_tenuring_threshold, AGE_MAX) : DEFAULT_TENURING_AGE,
    };
    if (options->pretenure_size_threshold)
        sizing->large_size = MIN(sizing->large_size, options->pretenure_size_threshold);
    sizing->tenuring_age = sizing->max_tenuring_age;
    set_triggers(0);
    sizing_fit(0);
    if (options->initial_heap_size)
        space_resize(OLD_SPACE, minus(MIN(options->initial_heap_size, sizing_free()), spaces_size()));
}
