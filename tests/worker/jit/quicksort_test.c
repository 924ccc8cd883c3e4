/* Each sort must agree with qsort, and stay within its elements even if they change meanwhile. */
#include "tests/support/unit.h"
#include "worker/jit/kernels/quicksort.h"
#include "worker/jit/x86_64/machine.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 6000, MARGIN = 64, FILLER = 0x5a };
typedef enum { RANDOM, FEW_VALUES, EXTREMES, RISING, FALLING, ALMOST_RISING, SAWTOOTH, PATTERN_COUNT } Pattern;

static const BasicType types[] = {TYPE_INT, TYPE_LONG, TYPE_FLOAT, TYPE_DOUBLE};
static uint64_t seed = 1;
static _Alignas(8) uint8_t actual[MARGIN + MOST * sizeof(int64_t) + MARGIN];
static _Alignas(8) uint8_t expected[sizeof actual];

static int64_t number_at(Pattern pattern, size_t index, BasicType type)
{
    int64_t random = (int64_t)unit_random(&seed);
    int64_t greatest = type == TYPE_INT ? INT32_MAX : INT64_MAX;
    switch (pattern) {
    case FEW_VALUES: return random % 3;
    case EXTREMES: return random % 16 ? ~greatest : greatest;
    case RISING: return (int64_t)index / 2 - 100;
    case FALLING: return 100 - (int64_t)index / 2;
    case ALMOST_RISING: return random % 200 ? (int64_t)index : -1;
    case SAWTOOTH: return (int64_t)index % 17;
    default: return random;
    }
}

static Elements fill(BasicType type, size_t count, Pattern pattern)
{
    memset(actual, FILLER, sizeof actual);
    void *data = actual + MARGIN;
    for (size_t index = 0; index < count; index++) {
        int64_t number = number_at(pattern, index, type);
        switch (type) {
        case TYPE_INT: ((int32_t *)data)[index] = (int32_t)number; break;
        case TYPE_LONG: ((int64_t *)data)[index] = number; break;
        case TYPE_FLOAT: ((float *)data)[index] = (float)number / 7; break;
        default: ((double *)data)[index] = (double)number / 7; break;
        }
    }
    memcpy(expected, actual, sizeof actual);
    return (Elements){data, count, type};
}

#define COMPARE(Type) ((*(const Type *)first > *(const Type *)second) - (*(const Type *)first < *(const Type *)second))

static int compare(const void *first, const void *second, void *type)
{
    switch (*(BasicType *)type) {
    case TYPE_INT: return COMPARE(int32_t);
    case TYPE_LONG: return COMPARE(int64_t);
    case TYPE_FLOAT: return COMPARE(float);
    default: return COMPARE(double);
    }
}

static void check(void (*sort)(Elements elements), size_t fewest)
{
    for (size_t count = fewest; count <= MOST; count += count < 300 ? 1 : count / 3) {
        for (size_t type = 0; type < COUNT_OF(types); type++) {
            for (Pattern pattern = 0; pattern < PATTERN_COUNT; pattern++) {
                Elements elements = fill(types[type], count, pattern);
                qsort_r(expected + MARGIN, count, (size_t)1 << type_size_shift(elements.type), compare, &elements.type);
                sort(elements);
                CU_ASSERT_EQUAL_FATAL(memcmp(actual, expected, sizeof actual), 0);
            }
        }
    }
}

TEST(heap_sort_agrees_with_qsort)
{
    check(heap_sort, 0);
}

TEST(quicksort_agrees_with_qsort)
{
    if (machine_is_supported())
        check(quicksort, 0);
}

static void sort_both_parts(Elements elements)
{
    Split split = quicksort_split(elements);
    CU_ASSERT(split.middle < elements.count);
    quicksort((Elements){elements.data, split.middle, elements.type});
    uint8_t *upper = (uint8_t *)elements.data + (split.middle << type_size_shift(elements.type));
    if (!split.upper_is_sorted)
        quicksort((Elements){upper, elements.count - split.middle, elements.type});
}

TEST(a_split_leaves_parts_that_sort_alone)
{
    if (machine_is_supported())
        check(sort_both_parts, QUICKSORT_FEWEST_SPLIT);
}

static atomic_bool is_sorting;

static void *scribble(void *argument)
{
    for (uint64_t state = 2; is_sorting;)
        ((volatile uint64_t *)(actual + MARGIN))[unit_random(&state) % MOST] = unit_random(&state);
    return NULL;
}

TEST(changing_elements_keep_the_sort_within_them)
{
    Elements elements = fill(TYPE_LONG, MOST, RANDOM);
    pthread_t scribbler;
    is_sorting = true;
    CU_ASSERT_EQUAL_FATAL(pthread_create(&scribbler, NULL, scribble, NULL), 0);
    for (int round = 0; round < 300 && machine_is_supported(); round++)
        quicksort(elements);
    is_sorting = false;
    pthread_join(scribbler, NULL);
    CU_ASSERT_EQUAL(memcmp(actual, expected, MARGIN), 0);
    CU_ASSERT_EQUAL(memcmp(actual + sizeof actual - MARGIN, expected, MARGIN), 0);
}
