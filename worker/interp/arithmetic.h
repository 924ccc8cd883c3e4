/* worker/interp/arithmetic.h: the operations where Java differs from C. The compiler folds with the same functions. */
#ifndef CORDON_WORKER_INTERP_ARITHMETIC_H
#define CORDON_WORKER_INTERP_ARITHMETIC_H

#include "worker/types.h"

/* The divisor is not zero. */
static inline int64_t java_divide(int64_t dividend, int64_t divisor)
{
    return divisor == -1 ? (int64_t)(0 - (uint64_t)dividend) : dividend / divisor;
}

static inline int64_t java_remainder(int64_t dividend, int64_t divisor)
{
    return divisor == -1 ? 0 : dividend % divisor;
}

static inline int32_t java_to_int(double value)
{
    if (value >= 0x1p31)
        return INT32_MAX;
    if (value <= -0x1p31)
        return INT32_MIN;
    return __builtin_isnan(value) ? 0 : (int32_t)value;
}

static inline int64_t java_to_long(double value)
{
    if (value >= 0x1p63)
        return INT64_MAX;
    if (value <= -0x1p63)
        return INT64_MIN;
    return __builtin_isnan(value) ? 0 : (int64_t)value;
}

/* fcmpl and dcmpl when `unordered` is -1; fcmpg and dcmpg when it is 1. */
static inline int32_t java_compare(double left, double right, int32_t unordered)
{
    return __builtin_isunordered(left, right) ? unordered : (left > right) - (left < right);
}

/* What storing `value` in a variable of `type` keeps of it. */
static inline int32_t java_narrow(BasicType type, int32_t value)
{
    switch (type) {
    case TYPE_BOOLEAN: return value & 1;
    case TYPE_BYTE: return (int8_t)value;
    case TYPE_CHAR: return (uint16_t)value;
    case TYPE_SHORT: return (int16_t)value;
    default: return value;
    }
}

/* Reads a variable of `type`, which may be unaligned. A 32-bit result has zeros above it. */
static inline Value variable_read(const void *address, BasicType type)
{
    Value value = {0};
    switch (type_size_shift(type)) {
    case 0: value.i = *(const int8_t *)address; break; /* NOLINT(bugprone-signed-char-misuse,cert-str34-c) */
    case 1: __builtin_memcpy(&value, address, 2), value.i = java_narrow(type, value.i); break;
    case 2: __builtin_memcpy(&value, address, 4); break;
    default: __builtin_memcpy(&value, address, 8); break;
    }
    return value;
}

/* Writes a variable of `type`, without the barrier that a reference needs. */
static inline void variable_write(void *address, BasicType type, Value value)
{
    switch (type_size_shift(type)) {
    case 0: *(int8_t *)address = (int8_t)java_narrow(type, value.i); break;
    case 1: __builtin_memcpy(address, &value, 2); break;
    case 2: __builtin_memcpy(address, &value, 4); break;
    default: __builtin_memcpy(address, &value, 8); break;
    }
}

#endif
