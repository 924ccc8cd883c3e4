/* worker/jit/kernels/sorting.c: sorting a range of a primitive array. */
#include "worker/jit/kernels/quicksort.h"
#include "worker/jit/kernels/support.h"
#include "worker/jit/x86_64/machine.h"

static bool find_elements(Ref array, int32_t from, int32_t end, Elements *elements)
{
    BasicType type = primitive_element(array);
    if ((type != TYPE_INT && type != TYPE_LONG && type != TYPE_FLOAT && type != TYPE_DOUBLE) ||
        !has_range(array, from, (int64_t)end - from))
        return false;
    uint8_t *data = object_address(array) + array_data_offset(type) + ((size_t)from << type_size_shift(type));
    *elements = (Elements){data, (size_t)(end - from), type};
    return true;
}

static void sort(Elements elements)
{
    if (machine_is_supported())
        quicksort(elements);
    else
        heap_sort(elements);
}

int64_t kernel_sort(Ref array, int32_t from, int32_t end)
{
    Elements elements;
    DECLINE_UNLESS(find_elements(array, from, end, &elements));
    sort(elements);
    return 0;
}

int64_t kernel_sort_split(Ref array, int32_t from, int32_t end)
{
    Elements elements;
    DECLINE_UNLESS(find_elements(array, from, end, &elements));
    if (elements.count < QUICKSORT_FEWEST_SPLIT || !machine_is_supported()) {
        sort(elements);
        return ~from;
    }
    Split split = quicksort_split(elements);
    int32_t middle = from + (int32_t)split.middle;
    return split.upper_is_sorted ? ~middle : middle;
}
