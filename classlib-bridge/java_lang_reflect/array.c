/* java.lang.reflect.Array. Its natives are public, so they check everything. */
#include "classlib-bridge/natives.h"
#include "worker/link/reflect.h"

#include <string.h>

enum { MAX_DIMENSIONS = 255 };

static const char *const ILLEGAL_ARGUMENT = "java/lang/IllegalArgumentException";

static bool require_array(Thread *thread, Ref array)
{
    if (require_non_null(thread, array) && !class_is_array(object_class(array)))
        throw_new(thread, ILLEGAL_ARGUMENT, "Argument is not an array");
    return !thread->exception;
}

/* The address of element arguments[1] of the array in arguments[0], or NULL with an exception. */
static uint8_t *element_address(Thread *thread, const Value *arguments, bool primitive_only, BasicType *type)
{
    Ref array = arguments[0].ref;
    if (!require_array(thread, array))
        return NULL;
    *type = object_class(array)->element_type;
    if (primitive_only && *type == TYPE_REFERENCE)
        throw_new(thread, ILLEGAL_ARGUMENT, "Argument is not an array of primitive type");
    else if (!array_has_range(array, arguments[1].i, 1))
        throw_new(thread, "java/lang/ArrayIndexOutOfBoundsException", NULL);
    else
        return object_address(array) + array_data_offset(*type) + ((size_t)arguments[1].i << type_size_shift(*type));
    return NULL;
}

static bool widen(Thread *thread, Value *value, BasicType from, BasicType to)
{
    if (!value_widen(value, from, to))
        throw_new(thread, ILLEGAL_ARGUMENT, "argument type mismatch");
    return !thread->exception;
}

NATIVE(get_length)
{
    return int_value(require_array(thread, arguments[0].ref) ? array_length(arguments[0].ref) : 0);
}

NATIVE(get)
{
    BasicType type;
    const uint8_t *element = element_address(thread, arguments, false, &type);
    return ref_value(element ? box_value(thread, type, value_load(element, type)) : 0);
}

NATIVE(set)
{
    BasicType type;
    Ref array = arguments[0].ref;
    Ref object = arguments[2].ref;
    Value value;
    BasicType from = unbox_value(object, &value);
    if (!require_array(thread, array))
        return NO_VALUE;
    if (object_class(array)->element_type != TYPE_REFERENCE && !object) {
        throw_new(thread, ILLEGAL_ARGUMENT, NULL);
        return NO_VALUE;
    }
    uint8_t *element = element_address(thread, arguments, false, &type);
    if (!element)
        return NO_VALUE;
    if (type != TYPE_REFERENCE) {
        if (widen(thread, &value, from, type))
            value_store(element, type, value);
    } else if (!object || object_is_instance(object, object_class(array)->component)) {
        array_store(array, arguments[1].i, object);
    } else {
        throw_new(thread, ILLEGAL_ARGUMENT, "array element type mismatch");
    }
    return NO_VALUE;
}

static Value get_primitive(Thread *thread, const Value *arguments, BasicType wanted)
{
    BasicType type;
    const uint8_t *element = element_address(thread, arguments, true, &type);
    Value value = element ? value_load(element, type) : NO_VALUE;
    return element && widen(thread, &value, type, wanted) ? value : NO_VALUE;
}

static Value set_primitive(Thread *thread, const Value *arguments, BasicType given)
{
    BasicType type;
    uint8_t *element = element_address(thread, arguments, true, &type);
    Value value = arguments[2];
    if (element && widen(thread, &value, given, type))
        value_store(element, type, value);
    return NO_VALUE;
}

/* clang-format off */
#define PRIMITIVES(X) \
    X(Boolean, "Z", TYPE_BOOLEAN) X(Byte, "B", TYPE_BYTE) X(Char, "C", TYPE_CHAR) X(Short, "S", TYPE_SHORT) \
    X(Int, "I", TYPE_INT) X(Long, "J", TYPE_LONG) X(Float, "F", TYPE_FLOAT) X(Double, "D", TYPE_DOUBLE)

#define AS_NATIVES(Name, letter, type) \
    NATIVE(get_##Name) { return get_primitive(thread, arguments, type); } \
    NATIVE(set_##Name) { return set_primitive(thread, arguments, type); }
PRIMITIVES(AS_NATIVES)
/* clang-format on */

/* The class of `dimensions` levels of array around the class of a mirror. */
static Class *array_class_around(Thread *thread, Ref mirror, int32_t dimensions)
{
    Class *class = mirror_class(mirror);
    if (class == primitive_class(TYPE_VOID) || strspn(class->name->text, "[") + (size_t)dimensions > MAX_DIMENSIONS) {
        throw_new(thread, ILLEGAL_ARGUMENT, NULL);
        return NULL;
    }
    for (; class && dimensions > 0; dimensions--)
        class = class_array_of(thread, class);
    return class;
}

static bool require_length(Thread *thread, int32_t length)
{
    if (length < 0)
        throw_new(thread, "java/lang/NegativeArraySizeException", "%d", length);
    return length >= 0;
}

NATIVE(new_array)
{
    if (!require_non_null(thread, arguments[0].ref) || !require_length(thread, arguments[1].i))
        return NO_VALUE;
    Class *class = array_class_around(thread, arguments[0].ref, 1);
    return ref_value(class ? heap_new_array_blocking(thread, class, arguments[1].i) : 0);
}

NATIVE(new_multi_array)
{
    if (!require_non_null(thread, arguments[1].ref) || !require_non_null(thread, arguments[0].ref))
        return NO_VALUE;
    int32_t count = array_length(arguments[1].ref);
    if (count == 0 || count > MAX_DIMENSIONS) {
        throw_new(thread, ILLEGAL_ARGUMENT, NULL);
        return NO_VALUE;
    }
    int32_t lengths[MAX_DIMENSIONS];
    for (int32_t i = 0; i < count; i++) {
        lengths[i] = ARRAY_DATA(int32_t, arguments[1].ref)[i];
        if (!require_length(thread, lengths[i]))
            return NO_VALUE;
    }
    Class *class = array_class_around(thread, arguments[0].ref, count);
    return ref_value(class ? new_nested_array(thread, class, lengths, (uint32_t)count) : 0);
}

#define AS_ROWS(Name, letter, type)                                                              \
    CONCURRENT_ROW("get" #Name, "(Ljava/lang/Object;I)" letter, CAPABILITY_COMPUTE, get_##Name), \
        CONCURRENT_ROW("set" #Name, "(Ljava/lang/Object;I" letter ")V", CAPABILITY_COMPUTE, set_##Name),

NATIVE_CLASS("java/lang/reflect/Array",
             CONCURRENT_ROW("getLength", "(Ljava/lang/Object;)I", CAPABILITY_COMPUTE, get_length),
             CONCURRENT_ROW("get", "(Ljava/lang/Object;I)Ljava/lang/Object;", CAPABILITY_COMPUTE, get),
             CONCURRENT_ROW("set", "(Ljava/lang/Object;ILjava/lang/Object;)V", CAPABILITY_COMPUTE, set),
             CONCURRENT_ROW("newArray", "(Ljava/lang/Class;I)Ljava/lang/Object;", CAPABILITY_COMPUTE, new_array),
             CONCURRENT_ROW("multiNewArray", "(Ljava/lang/Class;[I)Ljava/lang/Object;", CAPABILITY_COMPUTE,
                            new_multi_array),
             PRIMITIVES(AS_ROWS));
