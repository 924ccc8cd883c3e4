/* Native libraries. The JDK's own count as built in, since their natives are rows of the bridge. Others need a grant.
 */
#include "classlib-bridge/jni/libraries.h"

#include "classlib-bridge/natives.h"
#include "worker/host/host.h"

#include <limits.h>
#include <stdio.h>

#define LIBRARY_CLASS "jdk/internal/loader/NativeLibraries$NativeLibraryImpl"

enum { JNI_VERSION_1_8 = 0x10008 };

NATIVE(find_built_in_library)
{
    static const char *const built_in[] = {"awt", "extnet", "java",  "jimage", "management", "management_ext",
                                           "net", "nio",    "prefs", "zip"};
    char file[32];
    string_encode(arguments[0].ref, ENCODING_MODIFIED_UTF8, file, sizeof file);
    for (size_t i = 0; i < COUNT_OF(built_in); i++) {
        char expected[sizeof file];
        snprintf(expected, sizeof expected, "lib%s.so", built_in[i]);
        if (text_equal(file, expected))
            return ref_value(string_of(thread, built_in[i]));
    }
    return NO_VALUE;
}

/* The library only asks that a handle is not zero. */
enum { BUILT_IN_HANDLE = 1 };

/* (NativeLibraryImpl library, String name, boolean isBuiltin, boolean throwExceptionIfFail) */
NATIVE(load_library)
{
    Class *requester = mirror_class(object_load(arguments[0].ref, FIELD_OFFSET(LIBRARY_CLASS, "fromClass")));
    int64_t handle = BUILT_IN_HANDLE;
    int32_t version = JNI_VERSION_1_8;
    if (!arguments[2].i || !requester->trusted) {
        char path[PATH_MAX];
        string_encode(arguments[1].ref, ENCODING_UTF8, path, sizeof path);
        bool is_the_jdks = arguments[2].i || requester->trusted;
        handle = is_the_jdks ? 0 : (intptr_t)jni_library_load(thread, path, requester, &version);
        if (!handle && !thread->exception)
            throw_new(thread, "java/lang/UnsatisfiedLinkError", "%s",
                      host_deny(is_the_jdks ? CAPABILITY_FOREIGN : CAPABILITY_NATIVE_LIBRARY, path));
    }
    OBJECT_FIELD(int64_t, arguments[0].ref, FIELD_OFFSET(LIBRARY_CLASS, "handle")) = handle;
    OBJECT_FIELD(int32_t, arguments[0].ref, FIELD_OFFSET(LIBRARY_CLASS, "jniVersion")) = version;
    return boolean_value(true);
}

/* (String name, boolean isBuiltin, long handle) */
NATIVE(unload_library)
{
    if (!arguments[1].i)
        jni_library_unload(thread, (void *)arguments[2].bits);
    return NO_VALUE;
}

/* (long handle, String name). A built-in library exports no symbol. */
NATIVE(find_entry)
{
    Symbol *name = arguments[0].j == BUILT_IN_HANDLE ? NULL : string_to_symbol(arguments[1].ref, false);
    if (!name)
        return NO_VALUE;
    void *entry = jni_library_symbol((void *)arguments[0].bits, name->text);
    symbol_release(name);
    return long_value((intptr_t)entry);
}

NATIVE_CLASS("jdk/internal/loader/NativeLibraries",
             ROW("findBuiltinLib", "(Ljava/lang/String;)Ljava/lang/String;", CAPABILITY_COMPUTE, find_built_in_library),
             ROW("load", "(L" LIBRARY_CLASS ";Ljava/lang/String;ZZ)Z", CAPABILITY_COMPUTE, load_library),
             ROW("unload", "(Ljava/lang/String;ZJ)V", CAPABILITY_COMPUTE, unload_library));

#define FOR_GUESTS(name) \
    FORWARD(name, "(Ljava/lang/Class;Ljava/lang/String;)V", CAPABILITY_COMPUTE, "java/lang/GuestLibraries")

NATIVE_CLASS("java/lang/Runtime", FOR_GUESTS("load0"), FOR_GUESTS("loadLibrary0"));

NATIVE_CLASS("jdk/internal/loader/NativeLibrary",
             ROW("findEntry0", "(JLjava/lang/String;)J", CAPABILITY_COMPUTE, find_entry));

NATIVE_CLASS("jdk/internal/loader/RawNativeLibraries",
             ROW("load0", "(Ljdk/internal/loader/RawNativeLibraries$RawNativeLibraryImpl;Ljava/lang/String;)Z",
                 CAPABILITY_FOREIGN, NULL));
