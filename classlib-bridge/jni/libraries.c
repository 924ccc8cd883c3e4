/* Loading. What is mapped is always the supervisor's sealed copy of a granted library, never the file that was named.
 */
#include "classlib-bridge/jni/libraries.h"

#include "classlib-bridge/jni/environment.h"
#include "policy/library.h"
#include "worker/host/host.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static const char *culprit(void)
{
    return jni_is_in_library ? jni_culprit() : NULL;
}

static void initialize(void)
{
    static bool is_done;
    if (is_done)
        return;
    is_done = true;
    jni_environment_initialize();
    c_library_initialize();
    native_set_guest_linker(binding_call);
    host_set_library_hooks((HostLibraryHooks){.culprit = culprit, .answer_system_call = system_call_answer});
}

static bool have_same_bytes(int left, int right)
{
    static uint8_t blocks[2][32 * KIB];
    for (off_t offset = 0;;) {
        ssize_t size = pread(left, blocks[0], sizeof blocks[0], offset);
        if (size < 0 || pread(right, blocks[1], sizeof blocks[1], offset) != size ||
            memcmp(blocks[0], blocks[1], (size_t)size) != 0)
            return false;
        if (size == 0)
            return true;
        offset += size;
    }
}

/* Content decides, since many a jar unpacks its library under a new name. The caller frees the granted path. */
static char *find_grant(const char *path)
{
    const Policy *policy = &host_job()->policy;
    const StringList *granted = &policy->libraries;
    int file = policy_allows(policy, CAPABILITY_NATIVE_LIBRARY) ? host_open(path, O_RDONLY, 0) : -1;
    if (file < 0)
        return NULL;
    size_t index = 0;
    while (index < granted->count && !have_same_bytes(file, host_library_descriptor(index)))
        index++;
    close(file);
    return index < granted->count ? library_path(granted->items[index]) : NULL;
}

void *jni_library_load(Thread *thread, const char *path, Class *requester, int32_t *version)
{
    char *granted = find_grant(path);
    if (!granted)
        return NULL;
    initialize();
    Activation activation;
    activation_begin(thread, &activation, requester, NULL);
    jni_is_in_library = true;
    void *handle = dlopen(granted, RTLD_LAZY);
    char *error = handle ? NULL : text_copy(dlerror());
    jint (*on_load)(JavaVM *, void *) = handle ? dlsym(handle, "JNI_OnLoad") : NULL;
    *version = on_load ? on_load(&jni_machine, NULL) : JNI_VERSION_1_1;
    bool is_loaded = handle && !activation.exception && jni_version_is_supported(*version);
    if (handle && !is_loaded)
        dlclose(handle);
    jni_is_in_library = false;
    activation_end(thread, &activation);

    if (error)
        throw_new(thread, "java/lang/UnsatisfiedLinkError", "%s: %s", path, error);
    else if (!is_loaded && !thread->exception)
        throw_new(thread, "java/lang/UnsatisfiedLinkError", "unsupported JNI version 0x%X required by %s",
                  (unsigned)*version, path);
    free(error);
    free(granted);
    return thread->exception ? NULL : handle;
}

void jni_library_unload(Thread *thread, void *handle)
{
    void (*on_unload)(JavaVM *, void *) = dlsym(handle, "JNI_OnUnload");
    Activation activation;
    activation_begin(thread, &activation, NULL, NULL);
    jni_is_in_library = true;
    if (on_unload)
        on_unload(&jni_machine, NULL);
    dlclose(handle);
    jni_is_in_library = false;
    activation_end(thread, &activation);
}

void *jni_library_symbol(void *handle, const char *name)
{
    return dlsym(handle, name);
}
