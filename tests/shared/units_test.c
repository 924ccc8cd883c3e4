#include "shared/units.h"
#include "tests/support/unit.h"

static bool reads_as(Unit unit, const char *text, uint64_t expected)
{
    Problem problem;
    uint64_t value;
    return units_parse(unit, text, &value, &problem) == STATUS_OK && value == expected;
}

TEST(sizes_and_times_are_read_as_people_write_them)
{
    const char *sizes[] = {"256m",   "256M",  "256MB", "256MiB",  "256 mb",
                           " 256m ", "0.25g", ".25G",  "262144k", "268435456"};
    for (size_t index = 0; index < COUNT_OF(sizes); index++)
        CU_ASSERT(reads_as(UNIT_BYTES, sizes[index], 256 * MIB));
    const char *times[] = {"1.5s", "1.5", "1500ms", "1500 MS", "0.025m", "1.5 seconds"};
    for (size_t index = 0; index < COUNT_OF(times); index++)
        CU_ASSERT(reads_as(UNIT_TIME, times[index], 1500 * MILLISECOND));
    CU_ASSERT(reads_as(UNIT_TIME, "2m", 120 * SECOND));
}

TEST(nonsense_and_overflow_are_refused)
{
    const char *bad[] = {"",
                         "m",
                         ".",
                         "-1",
                         "1,5g",
                         "1.2.3",
                         "1e3",
                         "0x10",
                         "1.5",
                         "12q",
                         "1 2",
                         "5000000t",
                         "18446744073709551617",
                         "340282366920938463463374607431768211457"};
    Problem problem;
    uint64_t value;
    for (size_t index = 0; index < COUNT_OF(bad); index++)
        CU_ASSERT_EQUAL(units_parse(UNIT_BYTES, bad[index], &value, &problem), STATUS_MALFORMED);
    CU_ASSERT_EQUAL(units_parse(UNIT_COUNT, "4k", &value, &problem), STATUS_MALFORMED);
    CU_ASSERT_EQUAL(units_parse(UNIT_TIME, "4g", &value, &problem), STATUS_MALFORMED);
}

TEST(what_is_written_reads_back)
{
    uint64_t seed = 1;
    for (int round = 0; round < 3000; round++) {
        Unit unit = (Unit)(round % 3);
        uint64_t value = (unit_random(&seed) % 100000) * (round % 2 ? MILLISECOND : 1) << unit_random(&seed) % 22;
        CU_ASSERT(reads_as(unit, units_format(unit, value).text, value));
    }
    CU_ASSERT_STRING_EQUAL(units_format(UNIT_BYTES, 3 * GIB / 2).text, "1536m");
}

TEST(bounds_read_each_operand_once)
{
    int clock = 0;
    CU_ASSERT_EQUAL(MAX(1 - clock++, 0), 1);
    CU_ASSERT_EQUAL(MIN(5, MAX(clock++, -1)), 1);
    CU_ASSERT_EQUAL(clock, 2);
}
