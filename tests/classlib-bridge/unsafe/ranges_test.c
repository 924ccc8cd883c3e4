#include "classlib-bridge/unsafe/ranges.h"
#include "tests/support/unit.h"
#include "worker/memory/memory.h"

enum { ADDRESSES = 2000, LENGTH_MAX = 24 };

/* The model: for each address, the range that holds it. */
static Range holders[ADDRESSES + LENGTH_MAX];

/* Clears the ranges that overlap `*range`, and widens it to cover them. */
static bool model_remove(Range *range)
{
    bool removed = false;
    for (uintptr_t address = range->start, end = range->end; address < end; address++) {
        Range found = holders[address];
        if (!found.end)
            continue;
        removed = true;
        *range = (Range){.start = MIN(range->start, found.start), .end = MAX(range->end, found.end)};
        for (uintptr_t inside = found.start; inside < found.end; inside++)
            holders[inside] = (Range){0};
    }
    return removed;
}

TEST(ranges_agree_with_a_table_of_addresses)
{
    memory_initialize(16 * MIB);
    RangeSet set = {0};
    uint64_t seed = 1;
    for (int step = 0; step < 100000; step++) {
        uintptr_t start = unit_random(&seed) % ADDRESSES;
        Range range = {.start = start, .end = start + 1 + unit_random(&seed) % LENGTH_MAX};
        if (step % 3) {
            ranges_add(&set, range.start, range.end);
            model_remove(&range);
            for (uintptr_t address = range.start; address < range.end; address++)
                holders[address] = range;
        } else {
            bool removed = ranges_remove(&set, range.start, range.end);
            CU_ASSERT_EQUAL_FATAL(removed, model_remove(&range));
        }
        uintptr_t address = unit_random(&seed) % ADDRESSES;
        const Range *found = ranges_find(&set, address, address + 1);
        CU_ASSERT_EQUAL_FATAL(found ? found->start : 0, holders[address].start);
        CU_ASSERT_EQUAL_FATAL(found ? found->end : 0, holders[address].end);
    }
    CU_ASSERT(ranges_remove(&set, 0, UINTPTR_MAX));
    CU_ASSERT_EQUAL(memory_used(ARENA_NATIVE), 0);
}
