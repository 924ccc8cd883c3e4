#include "classlib-bridge/io/bytes.h"

#include <string.h>

bool bytes_from_array(Thread *thread, const Value *arguments, Bytes *bytes)
{
    if (!require_non_null(thread, arguments[0].ref))
        return false;
    if (!array_has_range(arguments[0].ref, arguments[1].i, arguments[2].i)) {
        throw_new(thread, "java/lang/IndexOutOfBoundsException", NULL);
        return false;
    }
    *bytes = (Bytes){.array = &arguments[0].ref, .start = (uintptr_t)arguments[1].i, .size = (size_t)arguments[2].i};
    return true;
}

Ref bytes_to_array(Thread *thread, const void *data, size_t size)
{
    Ref array = heap_new_primitive_array(thread, TYPE_BYTE, (int32_t)size);
    if (array)
        memcpy(ARRAY_DATA(uint8_t, array), data, size);
    return array;
}
