/* worker/jit/kernels/quicksort.h: sorting int, long, float or double in place, with a quicksort in AVX2.
 *
 * Floating values are ordered by sign and magnitude, so -0.0 is below 0.0 and a NaN goes to the end that its sign bit
 * names. Another thread may change the elements meanwhile: the order is then undefined, but nothing outside them is
 * touched, and each holds a value that one of them was given. */
#ifndef CORDON_WORKER_JIT_KERNELS_QUICKSORT_H
#define CORDON_WORKER_JIT_KERNELS_QUICKSORT_H

#include "worker/types.h"

typedef struct {
    void *data;
    size_t count;
    BasicType type;
} Elements;

/* No element before `middle` is greater than one from there on. */
typedef struct {
    size_t middle;
    bool upper_is_sorted;
} Split;

/* Any split of fewer elements than this would cost more than sorting them. */
enum { QUICKSORT_FEWEST_SPLIT = 129 };

/* Takes O(n log n) time, whatever the input. */
void quicksort(Elements elements);
/* One step of it, in linear time, for at least QUICKSORT_FEWEST_SPLIT elements. */
Split quicksort_split(Elements elements);

/* What quicksort falls back on. It needs no vector instructions. */
void heap_sort(Elements elements);

#endif
