/* java.lang.Object, String, Float and Double. */
#include "classlib-bridge/natives.h"
#include "worker/runtime/arraycopy.h"
#include "worker/runtime/monitor.h"
#include "worker/runtime/waits.h"

NATIVE(object_get_class)
{
    return ref_value(*object_class(arguments[0].ref)->mirror);
}

NATIVE(object_hash_code)
{
    return int_value(object_identity_hash(arguments[0].ref));
}

NATIVE(object_clone)
{
    Class *class = object_class(arguments[0].ref);
    if (!class_is_cloneable(class)) {
        char name[512];
        throw_new(thread, "java/lang/CloneNotSupportedException", "%s", class_external_name(class, name, sizeof name));
        return NO_VALUE;
    }
    Ref copy = heap_clone(thread, arguments[0].ref);
    if (copy && class->finalizable) {
        ROOT(thread, copy);
        java_call_static(thread, "java/lang/ref/Finalizer", "register", "(Ljava/lang/Object;)V", &(Value){.ref = copy});
    }
    return ref_value(copy);
}

static bool require_lock(Thread *thread, Ref object)
{
    if (monitor_is_held(thread, object))
        return true;
    throw_new(thread, "java/lang/IllegalMonitorStateException", "current thread is not owner");
    return false;
}

NATIVE(object_notify)
{
    if (require_lock(thread, arguments[0].ref))
        monitor_notify(arguments[0].ref, false);
    return NO_VALUE;
}

NATIVE(object_notify_all)
{
    if (require_lock(thread, arguments[0].ref))
        monitor_notify(arguments[0].ref, true);
    return NO_VALUE;
}

NATIVE(object_wait)
{
    int64_t millis = arguments[1].j;
    bool is_repeated = thread->wait != WAIT_NONE;
    if (is_repeated || require_lock(thread, arguments[0].ref))
        monitor_wait(thread, arguments[0].ref, millis ? deadline_after(nanos_from_millis(millis)) : NO_DEADLINE);
    return NO_VALUE;
}

NATIVE_CLASS("java/lang/Object",
             CONCURRENT_ROW("getClass", "()Ljava/lang/Class;", CAPABILITY_COMPUTE, object_get_class),
             CONCURRENT_ROW("hashCode", "()I", CAPABILITY_COMPUTE, object_hash_code),
             CONCURRENT_ROW("clone", "()Ljava/lang/Object;", CAPABILITY_COMPUTE, object_clone),
             CONCURRENT_ROW("notify", "()V", CAPABILITY_COMPUTE, object_notify),
             CONCURRENT_ROW("notifyAll", "()V", CAPABILITY_COMPUTE, object_notify_all),
             CONCURRENT_ROW("wait0", "(J)V", CAPABILITY_COMPUTE, object_wait));

NATIVE(intern)
{
    return ref_value(string_intern_for_program(thread, arguments[0].ref));
}

NATIVE_CLASS("java/lang/String", CONCURRENT_ROW("intern", "()Ljava/lang/String;", CAPABILITY_COMPUTE, intern));

NATIVE(same_32_bits)
{
    return int_value(arguments[0].i);
}

NATIVE(same_64_bits)
{
    return arguments[0];
}

NATIVE_CLASS("java/lang/Float", CONCURRENT_ROW("floatToRawIntBits", "(F)I", CAPABILITY_COMPUTE, same_32_bits),
             CONCURRENT_ROW("intBitsToFloat", "(I)F", CAPABILITY_COMPUTE, same_32_bits));

NATIVE_CLASS("java/lang/Double", CONCURRENT_ROW("doubleToRawLongBits", "(D)J", CAPABILITY_COMPUTE, same_64_bits),
             CONCURRENT_ROW("longBitsToDouble", "(J)D", CAPABILITY_COMPUTE, same_64_bits));
