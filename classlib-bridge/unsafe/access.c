/* jdk.internal.misc.Unsafe's loads and stores, unchecked. The processor keeps loads in order, and stores too. */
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

#define DEFINE_VOLATILE_PUT(name)      \
    NATIVE(put_volatile_##name)        \
    {                                  \
        put_##name(thread, arguments); \
        carriers_fence();              \
        return NO_VALUE;               \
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

DEFINE_VOLATILE_PUT(boolean)
DEFINE_VOLATILE_PUT(byte)
DEFINE_VOLATILE_PUT(short)
DEFINE_VOLATILE_PUT(char)
DEFINE_VOLATILE_PUT(int)
DEFINE_VOLATILE_PUT(long)
DEFINE_VOLATILE_PUT(reference)

NATIVE(full_fence)
{
    carriers_fence();
    return NO_VALUE;
}

NATIVE(exchange_int)
{
    return int_value(__sync_val_compare_and_swap((int32_t *)address_of(arguments + 1), arguments[3].i, arguments[4].i));
}

NATIVE(exchange_long)
{
    return long_value(
        __sync_val_compare_and_swap((int64_t *)address_of(arguments + 1), arguments[3].j, arguments[4].j));
}

NATIVE(exchange_reference)
{
    return ref_value(object_compare_exchange(arguments[1].ref, arguments[2].bits, arguments[3].ref, arguments[4].ref));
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

#define ACCESSOR_ROWS(Name, type, loaded, stored)                                                      \
    CONCURRENT_ROW("get" Name, "(" OBJECT "J)" type, CAPABILITY_COMPUTE, get_##loaded),                \
        CONCURRENT_ROW("get" Name "Volatile", "(" OBJECT "J)" type, CAPABILITY_COMPUTE, get_##loaded), \
        CONCURRENT_ROW("put" Name, "(" OBJECT "J" type ")V", CAPABILITY_COMPUTE, put_##stored),        \
        CONCURRENT_ROW("put" Name "Volatile", "(" OBJECT "J" type ")V", CAPABILITY_COMPUTE, put_volatile_##stored)

#define ATOMIC_ROWS(Name, type, name)                                                                                \
    CONCURRENT_ROW("compareAndSet" Name, "(" OBJECT "J" type type ")Z", CAPABILITY_COMPUTE, compare_and_set_##name), \
        CONCURRENT_ROW("compareAndExchange" Name, "(" OBJECT "J" type type ")" type, CAPABILITY_COMPUTE,             \
                       exchange_##name)

NATIVE_CLASS("jdk/internal/misc/Unsafe", ACCESSOR_ROWS("Reference", OBJECT, int, reference),
             ACCESSOR_ROWS("Int", "I", int, int), ACCESSOR_ROWS("Long", "J", long, long),
             ACCESSOR_ROWS("Boolean", "Z", boolean, boolean), ACCESSOR_ROWS("Byte", "B", byte, byte),
             ACCESSOR_ROWS("Short", "S", short, short), ACCESSOR_ROWS("Char", "C", char, char),
             ACCESSOR_ROWS("Float", "F", int, int), ACCESSOR_ROWS("Double", "D", long, long),
             ATOMIC_ROWS("Reference", OBJECT, reference), ATOMIC_ROWS("Int", "I", int), ATOMIC_ROWS("Long", "J", long),
             CONCURRENT_ROW("fullFence", "()V", CAPABILITY_COMPUTE, full_fence),
             CONCURRENT_ROW("setMemory0", "(" OBJECT "JJB)V", CAPABILITY_COMPUTE, set_memory),
             CONCURRENT_ROW("copyMemory0", "(" OBJECT "J" OBJECT "JJ)V", CAPABILITY_COMPUTE, copy_memory),
             CONCURRENT_ROW("copySwapMemory0", "(" OBJECT "J" OBJECT "JJJ)V", CAPABILITY_COMPUTE, copy_swap_memory));
