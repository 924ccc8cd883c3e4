/* classlib-bridge/jni/libraries.h: native libraries that the policy grants; see docs/native-libraries.md.
 * cordon-worker-jni links this folder. The ordinary worker is a static program, and links absent.c in its place. */
#ifndef CORDON_CLASSLIB_BRIDGE_JNI_LIBRARIES_H
#define CORDON_CLASSLIB_BRIDGE_JNI_LIBRARIES_H

#include "worker/runtime/thread.h"

/* Loads the granted library that has the same bytes as the file at `path`, and runs its JNI_OnLoad on behalf of
 * `requester`. Returns its handle; or NULL, with no exception pending if the policy grants no such library. May
 * collect, run Java code and throw. */
void *jni_library_load(Thread *thread, const char *path, Class *requester, int32_t *version);

/* Runs JNI_OnUnload, for a library whose class loader is gone. */
void jni_library_unload(Thread *thread, void *handle);

/* NULL if the library has no such symbol. */
void *jni_library_symbol(void *handle, const char *name);

#endif
