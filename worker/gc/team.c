#include "worker/gc/team.h"

#include <string.h>

static struct {
    _Alignas(CACHE_LINE) atomic_bool is_hungry;
    SpinLock lock;
    _Atomic uint32_t changes;
    unsigned size;
    unsigned idle;
    size_t count;
    uint64_t entries[TEAM_MOST_ENTRIES];
} team;

void team_run(unsigned size, void (*work)(unsigned member, void *context), void *context)
{
    team.size = size;
    team.idle = 0;
    team.is_hungry = false;
    if (size == 1)
        work(0, context);
    else
        gang_run(size, work, context);
}

bool team_is_hungry(void)
{
    return atomic_load_explicit(&team.is_hungry, memory_order_relaxed);
}

static void unlock_and_wake(void)
{
    team.changes++;
    spin_unlock(&team.lock);
    if (team.size > 1)
        futex_wake(&team.changes);
}

bool team_give(const uint64_t *entries, size_t count)
{
    spin_lock(&team.lock);
    if (!team.is_hungry) {
        spin_unlock(&team.lock);
        return false;
    }
    memcpy(team.entries, entries, count * sizeof *entries);
    team.count = count;
    team.is_hungry = false;
    unlock_and_wake();
    return true;
}

size_t team_take(uint64_t *entries)
{
    spin_lock(&team.lock);
    team.idle++;
    while (!team.count && team.idle < team.size) {
        team.is_hungry = true;
        uint32_t changes = team.changes;
        spin_unlock(&team.lock);
        futex_await_change(&team.changes, changes);
        spin_lock(&team.lock);
    }
    if (!team.count) {
        unlock_and_wake();
        return 0;
    }
    size_t share = (team.count + team.idle - 1) / team.idle;
    team.count -= share;
    memcpy(entries, team.entries + team.count, share * sizeof *entries);
    team.idle--;
    team.is_hungry = team.idle && !team.count;
    spin_unlock(&team.lock);
    return share;
}
