#include "supervisor/files/lone_jar.h"

#include "policy/resolve.h"
#include "supervisor/process.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

int lone_jar_open(Job *job, const Grants *given)
{
    Resolution place;
    struct stat file;
    if (strchr(job->class_path, ':') || !text_ends_with(job->class_path, ".jar") ||
        !resolve_by_spelling(&place, job->working_directory, job->class_path) || lstat(place.path, &file) != 0 ||
        !S_ISREG(file.st_mode) || !grants_let_read(given, job, place.path))
        return -1;
    struct open_how how = {.flags = O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS};
    int jar = (int)syscall(SYS_openat2, AT_FDCWD, place.path, &how, sizeof how);
    /* It may have been swapped since it was looked at. */
    if (jar >= 0 && (fstat(jar, &file) != 0 || !S_ISREG(file.st_mode)))
        descriptor_close(&jar);
    if (jar >= 0)
        text_replace(&job->lone_jar, text_copy(place.path));
    return jar;
}
