/* Native libraries. The JDK's own count as built in, since their natives are rows of the bridge. No other can load. */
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

/* (NativeLibraryImpl library, String name, boolean isBuiltin, boolean throwExceptionIfFail) */
NATIVE(load_library)
{
    Ref library = arguments[0].ref;
    const Class *requester = mirror_class(object_load(library, FIELD_OFFSET(LIBRARY_CLASS, "fromClass")));
    if (arguments[2].i && requester->trusted) {
        /* The library only asks that a handle is not zero. */
        OBJECT_FIELD(int64_t, library, FIELD_OFFSET(LIBRARY_CLASS, "handle")) = 1;
        OBJECT_FIELD(int32_t, library, FIELD_OFFSET(LIBRARY_CLASS, "jniVersion")) = JNI_VERSION_1_8;
        return boolean_value(true);
    }
    char path[PATH_MAX];
    string_encode(arguments[1].ref, ENCODING_UTF8, path, sizeof path);
    throw_new(thread, "java/lang/UnsatisfiedLinkError", "%s", host_deny(CAPABILITY_NATIVE_LIBRARY, path));
    return NO_VALUE;
}

NATIVE_CLASS("jdk/internal/loader/NativeLibraries",
             ROW("findBuiltinLib", "(Ljava/lang/String;)Ljava/lang/String;", CAPABILITY_COMPUTE, find_built_in_library),
             ROW("load", "(L" LIBRARY_CLASS ";Ljava/lang/String;ZZ)Z", CAPABILITY_COMPUTE, load_library),
             NOTHING_TO_DO("unload", "(Ljava/lang/String;ZJ)V"));

/* A built-in library exports no symbol. */
NATIVE_CLASS("jdk/internal/loader/NativeLibrary", NOTHING_TO_DO("findEntry0", "(JLjava/lang/String;)J"));

NATIVE_CLASS("jdk/internal/loader/RawNativeLibraries",
             ROW("load0", "(Ljdk/internal/loader/RawNativeLibraries$RawNativeLibraryImpl;Ljava/lang/String;)Z",
                 CAPABILITY_NATIVE_LIBRARY, NULL));
