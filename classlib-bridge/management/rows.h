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

#endif
