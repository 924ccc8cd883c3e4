/* tests/support/unit.h: makes a file of CUnit tests a program.
 *
 *     TEST(ring_keeps_order)
 *     {
 *         CU_ASSERT_EQUAL(...);
 *     }
 *
 * Tests run in the order of the file, from the repository's root. CORDON_JDK names the JDK, and CORDON_BUILD the build
 * folder. Arguments, if any, name the tests to run. */
#ifndef CORDON_TESTS_SUPPORT_UNIT_H
#define CORDON_TESTS_SUPPORT_UNIT_H

#include <CUnit/CUnit.h>
#include <stdint.h>

void unit_register(const char *name, void (*test)(void));

#define TEST(name)                                                 \
    static void test_##name(void);                                 \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        unit_register(#name, test_##name);                         \
    }                                                              \
    static void test_##name(void)

/* The next number of a seeded sequence, for property tests. Any seed will do. */
uint64_t unit_random(uint64_t *seed);

#endif
