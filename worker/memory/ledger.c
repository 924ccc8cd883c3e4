#include "worker/memory/ledger.h"

#include "worker/memory/spans.h"

#include <errno.h>
#include <sys/mman.h>

#define RESERVE_MIN (512 * KIB)
#define RESERVE_MAX (16 * MIB)

typedef struct {
    size_t limit;
    size_t budget;
    size_t total;
    size_t peak;
    size_t charged[ACCOUNT_COUNT];
    size_t watched[ACCOUNT_COUNT]; /* Zero for no threshold. */
    uint64_t failure_countdown;
} Ledger;

MODULE_STATE(Ledger, ledger, STATE_LEDGER);

static LedgerHooks hooks;

static void (*pages_observer)(uintptr_t address, size_t size);

void pages_observe(void (*observer)(uintptr_t address, size_t size))
{
    pages_observer = observer;
}

bool pages_map(uintptr_t address, size_t size)
{
    if (pages_observer)
        pages_observer(address, size);
    void *wanted = (void *)address;
    void *got = mmap(wanted, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    CHECK(got == wanted || (got == MAP_FAILED && errno == ENOMEM));
    return got == wanted;
}

void pages_unmap(uintptr_t address, size_t size)
{
    if (pages_observer)
        pages_observer(address, size);
    /* It fails only if a hole would take the process past the kernel's count of mappings. */
    if (munmap((void *)address, size) != 0)
        ledger_exhausted();
}

void ledger_set_limit(size_t limit)
{
    size_t reserve = MIN(MAX(limit / 32, RESERVE_MIN), RESERVE_MAX);
    ledger->limit = limit;
    ledger->budget = limit > reserve ? limit - reserve : 0;
}

void ledger_open(size_t limit)
{
    CHECK(pages_map(STATE_BASE, STATE_SIZE));
    ledger_set_limit(limit);
    ledger->total = ledger->charged[ACCOUNT_METADATA] = STATE_SIZE;
}

void ledger_seal(size_t size)
{
    size += ledger->charged[ACCOUNT_IMAGE];
    *ledger = (Ledger){.total = size, .charged[ACCOUNT_IMAGE] = size};
}

void ledger_set_hooks(const LedgerHooks *new_hooks)
{
    hooks = *new_hooks;
}

size_t ledger_budget(void)
{
    return ledger->budget;
}

size_t ledger_available(void)
{
    return ledger->total < ledger->budget ? ledger->budget - ledger->total : 0;
}

size_t ledger_charged(Account account)
{
    return ledger->charged[account];
}

size_t ledger_total(void)
{
    return ledger->total;
}

size_t ledger_peak(void)
{
    return ledger->peak;
}

static bool fits(size_t size)
{
    return size <= ledger_available();
}

bool ledger_make_available(size_t size)
{
    if (fits(size))
        return true;
    if (size > ledger->budget)
        return false;
    spans_trim();
    if (!fits(size) && hooks.reclaim)
        hooks.reclaim(ledger->total + size - ledger->budget);
    return fits(size);
}

static void request_collection(void)
{
    if (hooks.request_collection)
        hooks.request_collection();
}

static void record(Account account, size_t size)
{
    ledger->total += size;
    ledger->charged[account] += size;
    ledger->peak = MAX(ledger->peak, ledger->total);
    if (ledger->watched[account] && ledger->charged[account] > ledger->watched[account]) {
        ledger->watched[account] = 0;
        request_collection();
    }
}

bool ledger_try_charge(Account account, size_t size)
{
    if (!ledger_make_available(size))
        return false;
    record(account, size);
    return true;
}

void ledger_charge(Account account, size_t size)
{
    if (!ledger_make_available(size)) {
        if (ledger->total > ledger->limit || size > ledger->limit - ledger->total)
            ledger_exhausted();
        request_collection();
    }
    record(account, size);
}

void ledger_refund(Account account, size_t size)
{
    ASSERT(size <= ledger->charged[account]);
    ledger->total -= size;
    ledger->charged[account] -= size;
}

void ledger_exhausted(void)
{
    if (hooks.exhausted)
        hooks.exhausted();
    invariant_failed(__FILE__, __LINE__, "the memory limit suffices");
}

void ledger_watch(Account account, size_t threshold)
{
    ledger->watched[account] = threshold;
}

void ledger_fail_after(uint64_t count)
{
    ledger->failure_countdown = count;
}

bool ledger_injected_failure(void)
{
    return UNLIKELY(ledger->failure_countdown) && --ledger->failure_countdown == 0;
}

void ledger_grow_table(Account account, uintptr_t base, size_t *mapped, size_t size)
{
    if (size <= *mapped)
        return;
    size_t more = align_up(size, PAGE_BYTES) - *mapped;
    ledger_charge(account, more);
    if (!pages_map(base + *mapped, more))
        ledger_exhausted();
    *mapped += more;
}
