#include "tests/support/unit.h"
#include "worker/memory/spans.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define LIMIT (64 * MIB)

static int collections_requested;

static void count_request(void)
{
    collections_requested++;
}

static void start_afresh(void)
{
    CU_ASSERT_EQUAL(munmap((void *)VM_BASE, JIMAGE_BASE - VM_BASE), 0);
    memory_initialize(LIMIT);
    ledger_set_hooks(&(LedgerHooks){.request_collection = count_request});
    collections_requested = 0;
}

static bool is_filled(const uint8_t *bytes, size_t size, uint8_t value)
{
    return size == 0 || (bytes[0] == value && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static size_t random_size(uint64_t *seed)
{
    return unit_random(seed) % ((size_t)16 << unit_random(seed) % 15);
}

TEST(block_sizes_waste_at_most_a_quarter)
{
    for (size_t size = 64; size <= 3584; size++) {
        size_t block = memory_block_size(size);
        CU_ASSERT(block >= size && block <= size + size / 4 && block % 16 == 0);
    }
}

TEST(blocks_are_zeroed_and_disjoint_and_all_comes_back)
{
    enum { SLOTS = 1000 };
    static uint8_t *blocks[SLOTS];
    static size_t sizes[SLOTS];
    start_afresh();
    uint64_t seed = 1;
    for (int step = 0; step < 40000; step++) {
        size_t slot = unit_random(&seed) % SLOTS;
        size_t size = random_size(&seed);
        size_t kept = 0;
        CU_ASSERT_FATAL(is_filled(blocks[slot], sizes[slot], (uint8_t)slot));
        if (step % 4 == 0) {
            kept = MIN(size, sizes[slot]);
            blocks[slot] = memory_resize(ARENA_NATIVE, blocks[slot], sizes[slot], size);
        } else {
            memory_free(ARENA_NATIVE, blocks[slot], sizes[slot]);
            blocks[slot] = memory_allocate(ARENA_NATIVE, size);
        }
        CU_ASSERT_FATAL((uintptr_t)blocks[slot] % 16 == 0 && is_filled(blocks[slot], kept, (uint8_t)slot));
        CU_ASSERT_FATAL(is_filled(blocks[slot] + kept, size - kept, 0));
        memset(blocks[slot], (uint8_t)slot, sizes[slot] = size);
    }
    CU_ASSERT(ledger_charged(ACCOUNT_NATIVE) >= memory_used(ARENA_NATIVE));
    for (size_t slot = 0; slot < SLOTS; slot++)
        memory_free(ARENA_NATIVE, blocks[slot], sizes[slot]);
    spans_trim();
    CU_ASSERT_EQUAL(memory_used(ARENA_NATIVE), 0);
    /* Each size class keeps one slab, and so perhaps one granule. */
    CU_ASSERT(ledger_charged(ACCOUNT_NATIVE) <= 2 * MIB);
}

TEST(only_the_vm_may_overdraw)
{
    start_afresh();
    size_t granted = 0;
    while (memory_try_allocate(ARENA_NATIVE, 64 * KIB))
        granted += 64 * KIB;
    CU_ASSERT(granted > LIMIT / 16 * 15 && ledger_total() <= ledger_budget());
    CU_ASSERT_PTR_NULL(memory_try_allocate(ARENA_STACKS, SIZE_MAX));
    CU_ASSERT_EQUAL(collections_requested, 0);
    CU_ASSERT_PTR_NOT_NULL(memory_allocate(ARENA_METADATA, 256 * KIB));
    CU_ASSERT(collections_requested > 0 && ledger_total() > ledger_budget() && ledger_total() <= LIMIT);
}

TEST(one_arena_gets_what_another_has_freed)
{
    start_afresh();
    memory_free(ARENA_SCRATCH, memory_allocate(ARENA_SCRATCH, 6 * MIB), 6 * MIB);
    CU_ASSERT(spans_idle_size(ARENA_SCRATCH) >= 6 * MIB);
    CU_ASSERT_PTR_NOT_NULL(memory_try_allocate(ARENA_NATIVE, ledger_budget() - MIB));
}

TEST(a_watched_account_asks_for_one_collection)
{
    start_afresh();
    ledger_watch(ACCOUNT_METADATA, MIB);
    for (int i = 0; i < 8; i++)
        memory_allocate(ARENA_METADATA, 256 * KIB);
    CU_ASSERT_EQUAL(collections_requested, 1);
}

TEST(exactly_the_nth_allocation_fails)
{
    start_afresh();
    ledger_fail_after(3);
    for (int number = 1; number <= 5; number++)
        CU_ASSERT_EQUAL(memory_try_allocate(ARENA_NATIVE, 8) == NULL, number == 3);
}

static void fill_pool(Pool *pool, uint64_t seed)
{
    for (int i = 0; i < 100; i++) {
        size_t size = random_size(&seed);
        uint8_t *block = pool_allocate(pool, size);
        CU_ASSERT_FATAL((uintptr_t)block % 8 == 0 && is_filled(block, size, 0));
        if (size)
            memset(block, 0xff, size);
    }
}

static long page_faults(void)
{
    struct rusage usage;
    CU_ASSERT_EQUAL(getrusage(RUSAGE_SELF, &usage), 0);
    return usage.ru_minflt;
}

TEST(scratch_pools_reuse_their_pages)
{
    start_afresh();
    long warm = 0;
    for (int round = 0; round < 50; round++) {
        Pool pool = {.arena = ARENA_SCRATCH};
        Pool other = {.arena = ARENA_SCRATCH};
        fill_pool(&pool, 2);
        fill_pool(&other, 3);
        pool_adopt(&pool, &other);
        CU_ASSERT_EQUAL(pool.size, memory_used(ARENA_SCRATCH));
        pool_release(&pool);
        warm = round == 4 ? page_faults() : warm;
    }
    CU_ASSERT_EQUAL(memory_used(ARENA_SCRATCH), 0);
    CU_ASSERT(page_faults() - warm < 200);
}
