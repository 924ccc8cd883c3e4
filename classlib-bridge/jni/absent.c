/* For the static worker, whose jobs grant no library. So none loads, and there is no handle to ask about. */
#include "classlib-bridge/jni/libraries.h"

/* NOLINTNEXTLINE(readability-non-const-parameter): the header's signature. */
void *jni_library_load(Thread *thread, const char *path, Class *requester, int32_t *version)
{
    return NULL;
}

void jni_library_unload(Thread *thread, void *handle)
{
    CHECK(!handle);
}

void *jni_library_symbol(void *handle, const char *name)
{
    CHECK(!handle);
    return NULL;
}
