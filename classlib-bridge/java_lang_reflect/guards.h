/* classlib-bridge/java_lang_reflect/guards.h: refusing a guest the insides of the JDK. */
#ifndef CORDON_CLASSLIB_BRIDGE_JAVA_LANG_REFLECT_GUARDS_H
#define CORDON_CLASSLIB_BRIDGE_JAVA_LANG_REFLECT_GUARDS_H

#include "worker/types.h"

/* Puts the refusal on record, with `class` as its target, and throws `exception`. */
void refuse_internals(Thread *thread, const char *exception, const Class *class);

#endif
