/* classlib-bridge/java_lang_reflect/calls.h: telling a caller from the machinery that it calls through. */
#ifndef CORDON_CLASSLIB_BRIDGE_JAVA_LANG_REFLECT_CALLS_H
#define CORDON_CLASSLIB_BRIDGE_JAVA_LANG_REFLECT_CALLS_H

#include "worker/types.h"

/* Whether the method is part of Method.invoke or of a method handle, and so calls on someone else's behalf. */
bool method_relays_calls(const Method *method);

#endif
