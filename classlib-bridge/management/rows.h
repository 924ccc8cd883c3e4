/* classlib-bridge/management/rows.h: what the natives of the management beans share. The beans describe the guest's own
 * VM and its limits, never the host. */
#ifndef CORDON_CLASSLIB_BRIDGE_MANAGEMENT_ROWS_H
#define CORDON_CLASSLIB_BRIDGE_MANAGEMENT_ROWS_H

#include "classlib-bridge/natives.h"

#define BEAN_ROW(method, signature, function) ROW(method, signature, CAPABILITY_MANAGEMENT, function)
#define VM_MANAGEMENT "sun/management/VMManagementImpl"

static inline Value milliseconds_value(int64_t nanoseconds)
{
    return long_value(nanoseconds / 1000000);
}

/* `name` is that of an array class. May collect, run Java code and throw. */
static inline Ref boot_array(Thread *thread, const char *name, int32_t length)
{
    Class *class = boot_class(thread, name);
    return class ? heap_new_array(thread, class, length) : 0;
}

#endif
