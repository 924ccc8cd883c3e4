/* classlib-bridge/unsafe/grants.h: the memory outside the heap that sun.misc.Unsafe lets the guest touch. */
#ifndef CORDON_CLASSLIB_BRIDGE_UNSAFE_GRANTS_H
#define CORDON_CLASSLIB_BRIDGE_UNSAFE_GRANTS_H

#include "worker/runtime/thread.h"

/* For a native that is about to free or unmap memory that a buffer may have covered. If this returns false, another
 * thread is between its check and its access: the native returns at once, and is called again. */
MUST_CHECK bool grants_revoke(Thread *thread, uintptr_t address, size_t size);

#endif
