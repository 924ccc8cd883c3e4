#include "worker/runtime/arraycopy.h"

#include "worker/classfile/descriptor.h"
#include "worker/link/link.h"
#include "worker/runtime/carriers.h"
#include "worker/runtime/throw.h"

#define STORE_EXCEPTION "java/lang/ArrayStoreException"
#define BOUNDS_EXCEPTION "java/lang/ArrayIndexOutOfBoundsException"

enum { MAX_NAME = 256 };

/* Copies between two reference arrays whose bounds have been checked, and returns how many elements it copied: fewer
 * than `count` if one does not fit the target. Neither collects nor throws. */
static int32_t copy_references(Ref source, int32_t source_index, Ref target, int32_t target_index, int32_t count)
{
    const Ref *from = ARRAY_DATA(Ref, source) + source_index;
    Ref *to = ARRAY_DATA(Ref, target) + target_index;
    const Class *target_class = object_class(target);
    if (object_class(source) != target_class && !class_is_subtype(object_class(source), target_class)) {
        /* The arrays differ, so they do not overlap. Another thread may change the source: it is read once. */
        int32_t fitting = 0;
        for (; fitting < count; fitting++) {
            Ref element = __atomic_load_n(&from[fitting], __ATOMIC_RELAXED);
            if (element && !object_is_instance(element, target_class->component))
                break;
            array_store(target, target_index + fitting, element);
        }
        return fitting;
    }
    if (count > 0) {
        snapshot_keep_all(to, (size_t)count);
        elements_move(to, from, (size_t)count * sizeof(Ref));
        heap_references_written(to, (size_t)count);
    }
    return count;
}

static bool are_alike(const Class *source, const Class *target)
{
    return class_is_array(source) && class_is_array(target) && source->element_type == target->element_type;
}

bool array_try_copy(Ref source, int32_t source_index, Ref target, int32_t target_index, int32_t count)
{
    if (!source || !target || !are_alike(object_class(source), object_class(target)) ||
        !array_has_range(source, source_index, count) || !array_has_range(target, target_index, count))
        return false;
    BasicType type = object_class(source)->element_type;
    if (type == TYPE_REFERENCE)
        return copy_references(source, source_index, target, target_index, count) == count;
    unsigned shift = type_size_shift(type);
    size_t start = array_data_offset(type);
    elements_move(object_address(target) + start + ((size_t)target_index << shift),
                  object_address(source) + start + ((size_t)source_index << shift), (size_t)count << shift);
    return true;
}

static const char *kind_name(const Class *array)
{
    return array->element_type == TYPE_REFERENCE ? "object array" : primitive_name(array->element_type);
}

static void throw_wrong_kinds(Thread *thread, const Class *source, const Class *target)
{
    char name[MAX_NAME];
    if (!class_is_array(source))
        throw_new(thread, STORE_EXCEPTION, "arraycopy: source type %s is not an array",
                  class_external_name(source, name, sizeof name));
    else if (!class_is_array(target))
        throw_new(thread, STORE_EXCEPTION, "arraycopy: destination type %s is not an array",
                  class_external_name(target, name, sizeof name));
    else
        throw_new(thread, STORE_EXCEPTION, "arraycopy: type mismatch: can not copy %s[] into %s[]", kind_name(source),
                  kind_name(target));
}

static void throw_out_of_bounds(Thread *thread, const char *which, int64_t index, Ref array)
{
    throw_new(thread, BOUNDS_EXCEPTION, "arraycopy: %s index %lld out of bounds for %s[%d]", which, (long long)index,
              kind_name(object_class(array)), array_length(array));
}

static void throw_wrong_element(Thread *thread, Class *source, Class *target)
{
    char source_name[MAX_NAME];
    char target_name[MAX_NAME];
    class_external_name(source, source_name, sizeof source_name);
    class_external_name(target, target_name, sizeof target_name);
    if (class_is_subtype(target, source))
        throw_new(thread, STORE_EXCEPTION,
                  "arraycopy: element type mismatch: can not cast one of the elements of %s[] to the type of the "
                  "destination array, %s",
                  source_name, target_name);
    else
        throw_new(thread, STORE_EXCEPTION, "arraycopy: type mismatch: can not copy %s[] into %s[]", source_name,
                  target_name);
}

void array_copy(Thread *thread, Ref source, int32_t source_index, Ref target, int32_t target_index, int32_t count)
{
    if (LIKELY(array_try_copy(source, source_index, target, target_index, count)))
        return;
    if (!source || !target)
        throw_new(thread, "java/lang/NullPointerException", NULL);
    else if (!are_alike(object_class(source), object_class(target)))
        throw_wrong_kinds(thread, object_class(source), object_class(target));
    else if (source_index < 0)
        throw_out_of_bounds(thread, "source", source_index, source);
    else if (target_index < 0)
        throw_out_of_bounds(thread, "destination", target_index, target);
    else if (count < 0)
        throw_new(thread, BOUNDS_EXCEPTION, "arraycopy: length %d is negative", count);
    else if (!array_has_range(source, source_index, count))
        throw_out_of_bounds(thread, "last source", (int64_t)source_index + count, source);
    else if (!array_has_range(target, target_index, count))
        throw_out_of_bounds(thread, "last destination", (int64_t)target_index + count, target);
    else
        throw_wrong_element(thread, object_class(source)->component, object_class(target)->component);
}
