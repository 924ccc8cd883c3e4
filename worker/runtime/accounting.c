#include "worker/runtime/accounting.h"

#include "worker/gc/collect.h"
#include "worker/runtime/carriers.h"

#include <sys/resource.h>

/* Nanoseconds for which the clock stands in for the kernel's count, which takes system calls to read. */
enum { ESTIMATE_WINDOW = 200000 };

typedef struct {
    ThreadCounts threads;
    bool is_measuring;
    bool is_ahead; /* Estimates have shared out more than was used, and none is made until that is worked off. */
    Usage shared_out;
    int64_t settled_at;
    int64_t switched_at;
    int64_t load_clock;
    int64_t load_cpu_time;
} Accounting;

MODULE_STATE(Accounting, accounting, STATE_ACCOUNTING);

ThreadCounts *accounting_threads(void)
{
    return &accounting->threads;
}

void accounting_thread_started(const Thread *thread)
{
    ThreadCounts *counts = &accounting->threads;
    counts->started += !thread->is_virtual;
    counts->live += !thread->is_virtual;
    counts->peak = MAX(counts->peak, counts->live);
}

void accounting_thread_ended(const Thread *thread)
{
    accounting->threads.live -= !thread->is_virtual;
}

void accounting_seal(void)
{
    uint32_t live = accounting->threads.live;
    *accounting = (Accounting){.threads = {.started = live, .live = live, .peak = live}};
}

Usage accounting_process_usage(void)
{
    /* The clock comes first: reading it brings up to date the figures that getrusage divides. */
    int64_t cpu_time = clock_processor_time();
    struct rusage usage;
    CHECK(getrusage(RUSAGE_SELF, &usage) == 0);
    int64_t user_time = usage.ru_utime.tv_sec * 1000000000 + usage.ru_utime.tv_usec * 1000;
    return (Usage){cpu_time, user_time, (int64_t)heap_allocated_size()};
}

static int64_t running_count(const Thread *newcomer)
{
    int64_t count = 0;
    for (unsigned core = 0; core < cores_count(); core++)
        count += carriers[core].thread && carriers[core].thread != newcomer;
    return count;
}

static int64_t bytes_newly_allocated(unsigned core)
{
    static int64_t counted[MOST_CORES];
    const AllocationBuffer *buffer = carrier_buffer(core);
    int64_t words = collect_words_given[core] - (int64_t)(buffer->end - buffer->top) - counted[core];
    counted[core] += words;
    return words * (int64_t)sizeof(uint64_t);
}

/* Threads that have run at the same time get equal shares of the time. */
static void share_out(Usage total, const Thread *newcomer)
{
    Usage *shared = &accounting->shared_out;
    int64_t count = running_count(newcomer);
    total.cpu_time = MAX(total.cpu_time, shared->cpu_time);
    total.user_time = MAX(total.user_time, shared->user_time);
    for (unsigned core = 0; core < cores_count(); core++) {
        Thread *running = carriers[core].thread;
        if (!running || running == newcomer)
            continue;
        Usage *usage = &running->usage;
        usage->cpu_time += (total.cpu_time - shared->cpu_time) / count;
        usage->user_time = MIN(usage->user_time + (total.user_time - shared->user_time) / count, usage->cpu_time);
        usage->allocated += bytes_newly_allocated(core);
    }
    *shared = total;
}

static void settle(const Thread *newcomer)
{
    Usage total = accounting_process_usage();
    accounting->is_measuring = true;
    accounting->is_ahead = total.cpu_time < accounting->shared_out.cpu_time;
    accounting->settled_at = accounting->switched_at = clock_now();
    share_out(total, newcomer);
}

void accounting_settle(void)
{
    settle(NULL);
}

void accounting_switch(const Thread *newcomer)
{
    if (LIKELY(!accounting->is_measuring))
        return;
    int64_t now = clock_now();
    if (now - accounting->settled_at > ESTIMATE_WINDOW) {
        settle(newcomer);
        return;
    }
    int64_t turns = accounting->is_ahead ? 0 : (now - accounting->switched_at) * running_count(newcomer);
    const Usage *shared = &accounting->shared_out;
    accounting->switched_at = now;
    share_out((Usage){shared->cpu_time + turns, shared->user_time + turns, 0}, newcomer);
}

double accounting_recent_load(void)
{
    int64_t since = accounting->load_clock ? accounting->load_clock : collect_statistics()->start_time;
    int64_t used_before = accounting->load_cpu_time;
    accounting->load_clock = clock_now();
    accounting->load_cpu_time = clock_processor_time();
    double load = (double)(accounting->load_cpu_time - used_before) / (double)MAX(accounting->load_clock - since, 1);
    return MIN(load, cores_count());
}
