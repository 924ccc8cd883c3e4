/* Reflection generates classes when a method is first called, which pays after some thousands of calls. In a call that
 * a reset will follow they would be made again each time, so the VM makes those calls by itself instead. */
#include "classlib-bridge/function/state.h"
#include "classlib-bridge/natives.h"
#include "worker/host/host.h"

#define FACTORY "jdk/internal/reflect/ReflectionFactory"

NATIVE(uses_native_accessors)
{
    if (host_resets() && function_state->has_served)
        return boolean_value(true);
    Ref config = java_call_static(thread, FACTORY, "config", "()L" FACTORY "$Config;", NULL).ref;
    return boolean_value(config &&
                         OBJECT_FIELD(bool, config, FIELD_OFFSET(FACTORY "$Config", "useNativeAccessorOnly")));
}

NATIVE_CLASS(FACTORY, ROW("useNativeAccessorOnly", "()Z", CAPABILITY_COMPUTE, uses_native_accessors));
