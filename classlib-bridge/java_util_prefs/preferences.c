/* FileSystemPreferences: the lock file and the modes of its store. Each method reports a failure as an error number. */
#include "classlib-bridge/io/paths.h"

#include <fcntl.h>

/* The library takes EACCES, and nothing else, as a reason to stop retrying. */
static int32_t error_number(int error)
{
    return error == -HOST_DENIED ? EACCES : -error;
}

static int32_t open_and_lock(Thread *thread, const char *path, mode_t mode, bool shared)
{
    int32_t number = guest_file_open(thread, path, shared ? O_RDONLY : O_WRONLY | O_CREAT, mode);
    int error = number < 0 ? 0 : guest_file_lock(number, shared ? F_RDLCK : F_WRLCK, 0, 0);
    if (error == 0)
        return number;
    guest_file_close(number);
    return error;
}

/* Returns the descriptor that holds the lock, or zero, and then the error number. */
NATIVE(preferences_lock)
{
    Path path;
    if (!require_non_null(thread, arguments[0].ref))
        return NO_VALUE;
    Ref result = heap_new_primitive_array(thread, TYPE_INT, 2);
    if (!result)
        return NO_VALUE;
    ROOT(thread, result);
    int32_t number = path_from_string(arguments[0].ref, &path);
    if (number == 0)
        number = open_and_lock(thread, path.text, (mode_t)arguments[1].i, arguments[2].i);
    ARRAY_DATA(int32_t, result)[0] = MAX(number, 0);
    ARRAY_DATA(int32_t, result)[1] = error_number(MIN(number, 0));
    return ref_value(result);
}

NATIVE(preferences_unlock)
{
    return int_value(error_number(guest_file_close(arguments[0].i)));
}

NATIVE(preferences_change_mode)
{
    Path path;
    if (!require_non_null(thread, arguments[0].ref))
        return NO_VALUE;
    int error = path_from_string(arguments[0].ref, &path);
    return int_value(error_number(error < 0 ? error : host_chmod(path.text, (mode_t)arguments[1].i)));
}

NATIVE_CLASS("java/util/prefs/FileSystemPreferences",
             CONCURRENT_ROW("lockFile0", "(Ljava/lang/String;IZ)[I", CAPABILITY_FILE_READ, preferences_lock),
             CONCURRENT_ROW("unlockFile0", "(I)I", CAPABILITY_STDIO, preferences_unlock),
             CONCURRENT_ROW("chmod", "(Ljava/lang/String;I)I", CAPABILITY_FILE_WRITE, preferences_change_mode));
