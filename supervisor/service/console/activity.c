#include "supervisor/service/console/activity.h"

#include "shared/units.h"
#include "supervisor/process.h"

#include <math.h>

enum {
    SECONDS_SHOWN = 120,
    SLOTS = SECONDS_SHOWN + 1, /* The present second is not shown until it is over. */
    ENTRIES_KEPT = 20,
    DENIALS_KEPT_OF_ONE_OUTCOME = 4,
    /* Durations are counted in microseconds, in four buckets to each doubling, up to two minutes. */
    BUCKETS_PER_DOUBLING = 4,
    BUCKETS = 27 * BUCKETS_PER_DOUBLING,
};

typedef struct {
    uint32_t calls;
    uint32_t runs;
    uint32_t failures;
    uint32_t refusals;
    uint64_t memory; /* The most that was charged. */
    uint32_t durations[BUCKETS];
} Second;

typedef struct {
    uint64_t number;
    int64_t time;
    const char *kind;
    const char *status;
    uint64_t wall_time;
    uint64_t peak_memory;
    char tenant[NAME_MAX_LENGTH + 1];
    char function[NAME_MAX_LENGTH + 1];
    char request_id[40];
    char message[256];
} Entry;

typedef struct {
    Entry entries[ENTRIES_KEPT];
    uint64_t count;
} Latest;

/* Each has its own list, so that a stream of successes pushes no failure out. */
typedef enum { LIST_SUCCESSES, LIST_FAILURES, LIST_REFUSALS, LIST_COUNT } List;

typedef struct Activity {
    uint64_t present; /* The latest second that has a slot. */
    uint64_t memory;
    Second seconds[SLOTS];
    Latest lists[LIST_COUNT];
} Activity;

static Activity everyone;

static Activity *activity_of(Tenant *tenant)
{
    if (!tenant->activity)
        tenant->activity = checked_allocate(sizeof(Activity));
    return tenant->activity;
}

/* Seconds in which nothing was noted get their slots here, with the memory that was held through them. */
static Second *present_second(Activity *activity)
{
    uint64_t now = monotonic_now() / SECOND + SLOTS;
    for (uint64_t second = MAX(activity->present, now - SLOTS) + 1; second <= now; second++)
        activity->seconds[second % SLOTS] = (Second){.memory = activity->memory};
    activity->present = now;
    return &activity->seconds[now % SLOTS];
}

/* ---- Noting ---- */

static void copy_text(char *out, size_t capacity, const char *text)
{
    size_t length = strnlen(text, capacity - 1);
    /* Not in the middle of a character. */
    while (length > 0 && ((uint8_t)text[length] & 0xc0) == 0x80)
        length--;
    memcpy(out, text, length);
    out[length] = '\0';
}

static void add_entry(Tenant *tenant, List list, Entry *entry, const char *message)
{
    static uint64_t entries_made;
    entry->number = ++entries_made;
    copy_text(entry->message, sizeof entry->message, message);
    Latest *const both[] = {&activity_of(tenant)->lists[list], &everyone.lists[list]};
    for (size_t index = 0; index < COUNT_OF(both); index++)
        both[index]->entries[both[index]->count++ % ENTRIES_KEPT] = *entry;
}

static Entry entry_of(const Tenant *tenant, const char *function, const char *request_id, const char *kind,
                      const char *status)
{
    Entry entry = {.time = wall_clock_milliseconds(), .kind = kind, .status = status};
    copy_text(entry.tenant, sizeof entry.tenant, tenant->name);
    copy_text(entry.function, sizeof entry.function, function);
    copy_text(entry.request_id, sizeof entry.request_id, request_id);
    return entry;
}

static void count_outcome(Second *second, WorkKind kind, const Outcome *outcome)
{
    if (kind == WORK_DEPLOY)
        return;
    second->calls += kind == WORK_CALL;
    second->runs += kind == WORK_RUN;
    second->failures += outcome->verdict != VERDICT_OK;
    if (kind == WORK_CALL) {
        double bucket = log2(MAX((double)outcome->wall_time / 1000, 1)) * BUCKETS_PER_DOUBLING;
        second->durations[MIN((size_t)bucket, BUCKETS - 1)]++;
    }
}

void activity_note_outcome(Tenant *tenant, WorkKind kind, const char *function, const char *request_id,
                           const Outcome *outcome)
{
    static const char *const kinds[] = {[WORK_CALL] = "call", [WORK_RUN] = "run", [WORK_DEPLOY] = "deploy"};
    count_outcome(present_second(activity_of(tenant)), kind, outcome);
    count_outcome(present_second(&everyone), kind, outcome);
    Entry entry = entry_of(tenant, function, request_id, kinds[kind], verdict_name(outcome->verdict));
    entry.wall_time = outcome->wall_time;
    entry.peak_memory = outcome->peak_memory;
    add_entry(tenant, outcome->verdict == VERDICT_OK ? LIST_SUCCESSES : LIST_FAILURES, &entry, outcome->message);
    for (size_t index = 0; index < MIN(outcome->denial_count, DENIALS_KEPT_OF_ONE_OUTCOME); index++) {
        entry.status = capability_info[outcome->denials[index].capability].name;
        add_entry(tenant, LIST_REFUSALS, &entry, outcome->denials[index].target);
    }
}

void activity_note_refusal(Tenant *tenant, const char *function, const char *request_id, const char *reason,
                           const char *message)
{
    present_second(activity_of(tenant))->refusals++;
    present_second(&everyone)->refusals++;
    Entry entry = entry_of(tenant, function, request_id, "request", reason);
    add_entry(tenant, LIST_REFUSALS, &entry, message);
}

static void set_memory(Activity *activity, uint64_t memory)
{
    Second *second = present_second(activity);
    second->memory = MAX(second->memory, memory);
    activity->memory = memory;
}

void activity_note_memory(Tenant *tenant)
{
    Activity *activity = activity_of(tenant);
    set_memory(&everyone, everyone.memory + tenant->used.memory - activity->memory);
    set_memory(activity, tenant->used.memory);
}

/* ---- Showing ---- */

/* In milliseconds: the middle of the bucket that holds it, which is within a tenth of the truth. */
static json_t *percentile(const Second *second, uint64_t percent)
{
    uint64_t count = 0;
    for (size_t bucket = 0; second->calls > 0 && bucket < BUCKETS; bucket++) {
        count += second->durations[bucket];
        if (count * 100 >= second->calls * percent)
            return json_real(round(exp2(((double)bucket + 0.5) / BUCKETS_PER_DOUBLING)) / 1000);
    }
    return json_null();
}

static json_t *seconds_to_json(const Activity *activity)
{
    json_t *list = json_array();
    for (uint64_t ago = SECONDS_SHOWN; ago > 0; ago--) {
        const Second *second = &activity->seconds[(activity->present - ago) % SLOTS];
        json_array_append_new(list,
                              json_pack("{sI sI sI sI sI so so}", "calls", (json_int_t)second->calls, "runs",
                                        (json_int_t)second->runs, "failures", (json_int_t)second->failures, "refusals",
                                        (json_int_t)second->refusals, "memory_bytes", (json_int_t)second->memory,
                                        "median_ms", percentile(second, 50), "p99_ms", percentile(second, 99)));
    }
    return list;
}

/* Counted back from the newest; NULL past the oldest. */
static const Entry *entry_at(const Latest *latest, uint64_t back)
{
    return back < MIN(latest->count, ENTRIES_KEPT) ? &latest->entries[(latest->count - 1 - back) % ENTRIES_KEPT] : NULL;
}

static json_t *entry_to_json(const Entry *entry)
{
    return json_pack("{so ss so ss ss ss so sf sI}", "time", document_time(entry->time), "tenant", entry->tenant,
                     "function", document_lossy_text(entry->function), "request_id", entry->request_id, "kind",
                     entry->kind, "status", entry->status, "message", document_lossy_text(entry->message), "wall_ms",
                     (double)entry->wall_time / MILLISECOND, "peak_memory_bytes", (json_int_t)entry->peak_memory);
}

/* The entries of both, the newest first. */
static json_t *merge_to_json(const Latest *one, const Latest *other)
{
    json_t *list = json_array();
    for (uint64_t of_one = 0, of_other = 0; entry_at(one, of_one) || entry_at(other, of_other);) {
        const Entry *left = entry_at(one, of_one);
        const Entry *right = entry_at(other, of_other);
        bool takes_left = !right || (left && left->number > right->number);
        json_array_append_new(list, entry_to_json(takes_left ? left : right));
        of_one += takes_left;
        of_other += !takes_left;
    }
    return list;
}

json_t *activity_to_json(Tenant *tenant)
{
    static const Latest none;
    Activity *activity = tenant ? activity_of(tenant) : &everyone;
    present_second(activity);
    return json_pack("{so so so}", "seconds", seconds_to_json(activity), "verdicts",
                     merge_to_json(&activity->lists[LIST_SUCCESSES], &activity->lists[LIST_FAILURES]), "refusals",
                     merge_to_json(&activity->lists[LIST_REFUSALS], &none));
}
