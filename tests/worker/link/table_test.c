#include "tests/support/unit.h"
#include "worker/link/table.h"

enum { KEYS = 3000, STEPS = 30000 };

/* The table never looks behind an address. */
static void *address(uint64_t number)
{
    return (void *)(METADATA_BASE + 8 * number);
}

static bool is_odd(const void *key)
{
    return ((uintptr_t)key - METADATA_BASE) / 8 % 2 == 1;
}

TEST(table_agrees_with_an_array)
{
    memory_initialize(64 * MIB);
    static void *model[KEYS];
    Table table = {0};
    uint64_t seed = 1;
    for (unsigned step = 1; step <= STEPS; step++) {
        uint64_t key = unit_random(&seed) % KEYS;
        CU_ASSERT_PTR_EQUAL_FATAL(table_get(&table, address(key)), model[key]);
        model[key] = address(step);
        table_put(&table, address(key), model[key]);
        if (step % 7001 == 0) {
            table_remove_if(&table, is_odd);
            for (size_t odd = 1; odd < KEYS; odd += 2)
                model[odd] = NULL;
        }
    }
    uint32_t expected = 0;
    for (size_t i = 0; i < KEYS; i++)
        expected += model[i] != NULL;
    uint32_t seen = 0;
    void *key;
    void *value;
    for (uint32_t position = 0; table_next(&table, &position, &key, &value); seen++)
        CU_ASSERT_PTR_EQUAL(value, model[((uintptr_t)key - METADATA_BASE) / 8]);
    CU_ASSERT_EQUAL(seen, expected);
    CU_ASSERT_EQUAL(table.count, expected);
    table_release(&table);
    CU_ASSERT_PTR_NULL(table_get(&table, address(0)));
}
