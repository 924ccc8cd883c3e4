/* The kernel wall lets no system call through that takes a path. For a library, the common ones are answered here by
 * the file broker, so it reaches what its Java code can and no more. This is a service, not a wall. */
#include "classlib-bridge/jni/environment.h"
#include "policy/library.h"
#include "worker/host/host.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NOBODY = 65534 };

/* Calls with one answer, after which the C library and most others carry on. */
static const struct {
    long number;
    long result;
} fixed_answers[] = {
    {SYS_getuid, NOBODY},      {SYS_geteuid, NOBODY}, {SYS_getgid, NOBODY},    {SYS_getegid, NOBODY},
    {SYS_fchown, -EPERM},      {SYS_fchmod, -EPERM},  {SYS_ioctl, -ENOTTY},    {SYS_statx, -ENOSYS},
    {SYS_faccessat2, -ENOSYS}, {SYS_statfs, -ENOSYS}, {SYS_fstatfs, -ENOSYS},  {SYS_fallocate, -EOPNOTSUPP},
    {SYS_fadvise64, -ENOSYS},  {SYS_uname, -ENOSYS},  {SYS_prlimit64, -EPERM}, {SYS_sched_getaffinity, -ENOSYS},
    {SYS_mlock, -EPERM},       {SYS_munlock, 0},
};

/* The dynamic linker gets the sealed copy of a granted library, also when it finds that as another's dependency. */
static int open_path(const char *path, int flags, mode_t mode)
{
    const StringList *granted = &host_job()->policy.libraries;
    for (size_t index = 0; index < granted->count && (flags & O_ACCMODE) == O_RDONLY; index++) {
        if (library_has_path(granted->items[index], path)) {
            int copy = dup(host_library_descriptor(index));
            return copy >= 0 && lseek(copy, 0, SEEK_SET) == 0 ? copy : -errno;
        }
    }
    return host_open(path, flags, mode);
}

static long copy_working_directory(char *out, size_t capacity)
{
    size_t size = strlen(host_job()->working_directory) + 1;
    if (size > capacity)
        return -ERANGE;
    memcpy(out, host_job()->working_directory, size);
    return (long)size;
}

static long read_link(const char *path, char *out, size_t capacity)
{
    char target[PATH_MAX];
    int length = host_readlink(path, target, sizeof target);
    if (length < 0)
        return length;
    memcpy(out, target, MIN((size_t)length, capacity));
    return (long)MIN((size_t)length, capacity);
}

/* The calls whose path may be relative to a descriptor, which the broker cannot follow. */
static long answer_at(long number, int base, const char *path, const long *rest)
{
    if (number == SYS_newfstatat && (rest[1] & AT_EMPTY_PATH) && (!path || !*path))
        return host_fstat(base, (struct stat *)rest[0]);
    if (base != AT_FDCWD && *path != '/')
        return -EACCES;
    switch (number) {
    case SYS_openat: return open_path(path, (int)rest[0], (mode_t)rest[1]);
    case SYS_newfstatat: return host_stat(path, !(rest[1] & AT_SYMLINK_NOFOLLOW), (struct stat *)rest[0]);
    case SYS_faccessat: return host_access(path, (int)rest[0]);
    case SYS_mkdirat: return host_mkdir(path, (mode_t)rest[0]);
    default: return rest[0] & AT_REMOVEDIR ? host_rmdir(path) : host_unlink(path);
    }
}

static bool answer_by_broker(long number, const long *arguments, long *result)
{
    const char *path = (const char *)arguments[0];
    void *second = (void *)arguments[1];
    switch (number) {
    case SYS_openat:
    case SYS_newfstatat:
    case SYS_faccessat:
    case SYS_mkdirat:
    case SYS_unlinkat: *result = answer_at(number, (int)arguments[0], second, arguments + 2); break;
    case SYS_open: *result = open_path(path, (int)arguments[1], (mode_t)arguments[2]); break;
    case SYS_stat:
    case SYS_lstat: *result = host_stat(path, number == SYS_stat, second); break;
    case SYS_access: *result = host_access(path, (int)arguments[1]); break;
    case SYS_readlink: *result = read_link(path, second, (size_t)arguments[2]); break;
    case SYS_mkdir: *result = host_mkdir(path, (mode_t)arguments[1]); break;
    case SYS_chmod: *result = host_chmod(path, (mode_t)arguments[1]); break;
    case SYS_rmdir: *result = host_rmdir(path); break;
    case SYS_unlink: *result = host_unlink(path); break;
    case SYS_rename: *result = host_rename(path, second); break;
    case SYS_link: *result = host_link(path, second); break;
    case SYS_symlink: *result = host_symlink(path, second); break;
    case SYS_getcwd: *result = copy_working_directory((char *)arguments[0], (size_t)arguments[1]); break;
    default: return false;
    }
    if (*result == -HOST_DENIED)
        *result = -EACCES;
    return true;
}

bool system_call_answer(long number, const long arguments[6], long *result)
{
    for (size_t i = 0; i < COUNT_OF(fixed_answers); i++) {
        if (fixed_answers[i].number == number) {
            *result = fixed_answers[i].result;
            return true;
        }
    }
    return answer_by_broker(number, arguments, result);
}
