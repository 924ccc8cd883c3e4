/* jdk.internal.misc.Unsafe's loads and stores, unchecked. Threads share one carrier and never switch inside a native,
 * so each of these is atomic and ordered as it stands. */
#include "classlib-bridge/natives.h"

#include <string.h>

#define OBJECT "Ljava/lang/Object;"

/* `place` is an object and an offset in it, or null and an address. */
static uint8_t *address_of(const Value *place)
{
    return place[0].ref ? object_address(place[0].ref) + place[1].j : (uint8_t *)place[1].bits;
}

/* Floating-point values travel as their bits. */
#define DEFINE_ACCESSORS(name, Type, Wide)                              \
    NATIVE(get_##name)                                                  \
    {                                                                   \
        Type value;                                                     \
        memcpy(&value, address_of(arguments + 1), sizeof value);        \
        return (Value){.bits = (Wide)value};                            \
    }                                                                   \
    NATIVE(put_##name)                                                  \
    {                                                                   \
        memcpy(address_of(arguments + 1), &arguments[3], sizeof(Type)); \
        return NO_VALUE;                                                \
    }

DEFINE_ACCESSORS(byte, int8_t, uint32_t)
DEFINE_ACCESSORS(short, int16_t, uint32_t)
DEFINE_ACCESSORS(char, uint16_t, uint32_t)
DEFINE_ACCESSORS(int, uint32_t, uint32_t)
DEFINE_ACCESSORS(long, uint64_t, uint64_t)

NATIVE(get_boolean)
{
    return boolean_value(*address_of(arguments + 1) != 0);
}

NATIVE(put_boolean)
{
    *address_of(arguments + 1) = arguments[3].i & 1;
    return NO_VALUE;
}

NATIVE(put_reference)
{
    object_store(arguments[1].ref, arguments[2].bits, arguments[3].ref);
    return NO_VALUE;
}

NATIVE(exchange_int)
{
    int32_t *slot = (int32_t *)address_of(arguments + 1);
    int32_t witness = *slot;
    if (witness == arguments[3].i)
        *slot = arguments[4].i;
    return int_value(witness);
}

NATIVE(exchange_long)
{
    int64_t *slot = (int64_t *)address_of(arguments + 1);
    int64_t witness = *slot;
    if (witness == arguments[3].j)
        *slot = arguments[4].j;
    return long_value(witness);
}

NATIVE(exchange_reference)
{
    Ref witness = object_load(arguments[1].ref, arguments[2].bits);
    if (witness == arguments[3].ref)
        object_store(arguments[1].ref, arguments[2].bits, arguments[4].ref);
    return ref_value(witness);
}

NATIVE(compare_and_set_int)
{
    return boolean_value(exchange_int(thread, arguments).i == arguments[3].i);
}

NATIVE(compare_and_set_long)
{
    return boolean_value(exchange_long(thread, arguments).j == arguments[3].j);
}

NATIVE(compare_and_set_reference)
{
    return boolean_value(exchange_reference(thread, arguments).ref == arguments[3].ref);
}

NATIVE(set_memory)
{
    memset(address_of(arguments + 1), arguments[4].i, arguments[3].bits);
    return NO_VALUE;
}

NATIVE(copy_memory)
{
    memmove(address_of(arguments + 3), address_of(arguments + 1), arguments[5].bits);
    return NO_VALUE;
}

#define SWAP_ELEMENTS(Type, swap, bytes, size)                         \
    for (size_t offset = 0; offset < (size); offset += sizeof(Type)) { \
        Type element;                                                  \
        memcpy(&element, (bytes) + offset, sizeof element);            \
        element = swap(element);                                       \
        memcpy((bytes) + offset, &element, sizeof element);            \
    }

NATIVE(copy_swap_memory)
{
    copy_memory(thread, arguments);
    uint8_t *bytes = address_of(arguments + 3);
    size_t size = arguments[5].bits;
    if (arguments[6].j == sizeof(uint16_t)) {
        SWAP_ELEMENTS(uint16_t, __builtin_bswap16, bytes, size)
    } else if (arguments[6].j == sizeof(uint32_t)) {
        SWAP_ELEMENTS(uint32_t, __builtin_bswap32, bytes, size)
    } else {
        SWAP_ELEMENTS(uint64_t, __builtin_bswap64, bytes, size)
    }
    return NO_VALUE;
}

#define ACCESSOR_ROWS(Name, type, get, put)                                        \
    ROW("get" Name, "(" OBJECT "J)" type, CAPABILITY_COMPUTE, get),                \
        ROW("get" Name "Volatile", "(" OBJECT "J)" type, CAPABILITY_COMPUTE, get), \
        ROW("put" Name, "(" OBJECT "J" type ")V", CAPABILITY_COMPUTE, put),        \
        ROW("put" Name "Volatile", "(" OBJECT "J" type ")V", CAPABILITY_COMPUTE, put)

#define ATOMIC_ROWS(Name, type, name)                                                                     \
    ROW("compareAndSet" Name, "(" OBJECT "J" type type ")Z", CAPABILITY_COMPUTE, compare_and_set_##name), \
        ROW("compareAndExchange" Name, "(" OBJECT "J" type type ")" type, CAPABILITY_COMPUTE, exchange_##name)

NATIVE_CLASS("jdk/internal/misc/Unsafe", ACCESSOR_ROWS("Reference", OBJECT, get_int, put_reference),
             ACCESSOR_ROWS("Int", "I", get_int, put_int), ACCESSOR_ROWS("Long", "J", get_long, put_long),
             ACCESSOR_ROWS("Boolean", "Z", get_boolean, put_boolean), ACCESSOR_ROWS("Byte", "B", get_byte, put_byte),
             ACCESSOR_ROWS("Short", "S", get_short, put_short), ACCESSOR_ROWS("Char", "C", get_char, put_char),
             ACCESSOR_ROWS("Float", "F", get_int, put_int), ACCESSOR_ROWS("Double", "D", get_long, put_long),
             ATOMIC_ROWS("Reference", OBJECT, reference), ATOMIC_ROWS("Int", "I", int), ATOMIC_ROWS("Long", "J", long),
             NOTHING_TO_DO("fullFence", "()V"), ROW("setMemory0", "(" OBJECT "JJB)V", CAPABILITY_COMPUTE, set_memory),
             ROW("copyMemory0", "(" OBJECT "J" OBJECT "JJ)V", CAPABILITY_COMPUTE, copy_memory),
             ROW("copySwapMemory0", "(" OBJECT "J" OBJECT "JJJ)V", CAPABILITY_COMPUTE, copy_swap_memory));
