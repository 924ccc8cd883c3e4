/* classlib-bridge/natives.h: how a bridge file declares its natives.
 *
 *     NATIVE(object_hash_code)
 *     {
 *         return int_value(object_identity_hash(arguments[0].ref));
 *     }
 *
 *     NATIVE_CLASS("java/lang/Object",
 *         NOTHING_TO_DO("registerNatives", "()V"),
 *         ROW("hashCode", "()I", CAPABILITY_COMPUTE, object_hash_code),
 *         FORWARD("toString", "()Ljava/lang/String;", CAPABILITY_COMPUTE, "jdk/internal/cordon/Objects"));
 *
 * The linker gathers the tables into one array, in the order of the object files, so a row has the same index in every
 * process of one build. Bridge objects must therefore be linked directly, never through an archive. */
#ifndef CORDON_CLASSLIB_BRIDGE_NATIVES_H
#define CORDON_CLASSLIB_BRIDGE_NATIVES_H

#include "worker/interp/interpreter.h"
#include "worker/link/link.h"
#include "worker/runtime/native.h"
#include "worker/runtime/strings.h"
#include "worker/runtime/throw.h"

/* Begins the definition of a NativeFunction whose parameters are `thread` and `arguments`. */
#define NATIVE(function) \
    static Value function(Thread *thread __attribute__((unused)), Value *arguments __attribute__((unused)))

#define ROW(method, signature, needs, function)                                                \
    {                                                                                          \
        .name = (method), .descriptor = (signature), .capability = (needs), .call = (function) \
    }
/* See NativeMethod.is_concurrent. */
#define CONCURRENT_ROW(method, signature, needs, function)                                                            \
    {                                                                                                                 \
        .name = (method), .descriptor = (signature), .capability = (needs), .is_concurrent = true, .call = (function) \
    }
#define FORWARD(method, signature, needs, glue_class)                                                  \
    {                                                                                                  \
        .name = (method), .descriptor = (signature), .capability = (needs), .forward_to = (glue_class) \
    }
/* For a method whose right behaviour here is to return nothing, zero, false or null. */
#define NOTHING_TO_DO(method, signature) CONCURRENT_ROW(method, signature, CAPABILITY_COMPUTE, native_return_zero)
#define ALWAYS_TRUE(method, signature) CONCURRENT_ROW(method, signature, CAPABILITY_COMPUTE, native_return_true)

/* The stated alignment keeps the compiler from padding between entries; ASan leaves a named section alone. */
#define NATIVE_CLASS_NAMED(rows, entry, class_name, ...)                                                             \
    static const NativeMethod rows[] = {__VA_ARGS__};                                                                \
    __attribute__((used, section("cordon_natives"), aligned(8))) static const NativeClass entry = {class_name, rows, \
                                                                                                   COUNT_OF(rows)}
#define NATIVE_CLASS_NUMBERED(number, ...) NATIVE_CLASS_NAMED(native_rows_##number, native_class_##number, __VA_ARGS__)
#define NATIVE_CLASS_EXPANDED(number, ...) NATIVE_CLASS_NUMBERED(number, __VA_ARGS__)
#define NATIVE_CLASS(class_name, ...) NATIVE_CLASS_EXPANDED(__COUNTER__, class_name, __VA_ARGS__)

/* Every table of the program. */
const NativeClass *bridge_natives(size_t *count);

/* A new array of a boot class such as "[Ljava/lang/Thread;". May collect and throw, and then returns null. */
Ref boot_array(Thread *thread, const char *array_class, int32_t length);

Value native_return_zero(Thread *thread, Value *arguments);
Value native_return_true(Thread *thread, Value *arguments);

/* Each leaves the unused bits of the Value zero. */
static inline Value int_value(int32_t value)
{
    return (Value){.bits = (uint32_t)value};
}

static inline Value boolean_value(bool value)
{
    return (Value){.bits = value};
}

static inline Value long_value(int64_t value)
{
    return (Value){.j = value};
}

static inline Value ref_value(Ref value)
{
    return (Value){.bits = value};
}

/* Throws NullPointerException and returns false for null. */
static inline MUST_CHECK bool require_non_null(Thread *thread, Ref object)
{
    if (UNLIKELY(!object))
        throw_new(thread, "java/lang/NullPointerException", NULL);
    return object != 0;
}

#endif
