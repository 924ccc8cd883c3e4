/* UnixNativeDispatcher: reading and changing the attributes of files and file stores. */
#include "classlib-bridge/sun_nio_fs/dispatcher.h"

#include <fcntl.h>
#include <string.h>

#define SET_ATTRIBUTE(Type, object, name, value) \
    (OBJECT_FIELD(Type, object, FIELD_OFFSET("sun/nio/fs/UnixFileAttributes", name)) = (Type)(value))
#define SET_STORE_ATTRIBUTE(object, name, value) \
    (OBJECT_FIELD(uint64_t, object, FIELD_OFFSET("sun/nio/fs/UnixFileStoreAttributes", name)) = (value))

/* Fills the UnixFileAttributes if the `error` of the call that filled `status` is none. */
static Value deliver_status(Thread *thread, int error, const struct stat *status, Ref attributes)
{
    if (error < 0)
        return throw_unix_exception(thread, error);
    if (!require_non_null(thread, attributes))
        return NO_VALUE;
    SET_ATTRIBUTE(int32_t, attributes, "st_mode", status->st_mode);
    SET_ATTRIBUTE(int64_t, attributes, "st_ino", status->st_ino);
    SET_ATTRIBUTE(int64_t, attributes, "st_dev", status->st_dev);
    SET_ATTRIBUTE(int64_t, attributes, "st_rdev", status->st_rdev);
    SET_ATTRIBUTE(int32_t, attributes, "st_nlink", status->st_nlink);
    SET_ATTRIBUTE(int32_t, attributes, "st_uid", status->st_uid);
    SET_ATTRIBUTE(int32_t, attributes, "st_gid", status->st_gid);
    SET_ATTRIBUTE(int64_t, attributes, "st_size", status->st_size);
    SET_ATTRIBUTE(int64_t, attributes, "st_atime_sec", status->st_atim.tv_sec);
    SET_ATTRIBUTE(int64_t, attributes, "st_atime_nsec", status->st_atim.tv_nsec);
    SET_ATTRIBUTE(int64_t, attributes, "st_mtime_sec", status->st_mtim.tv_sec);
    SET_ATTRIBUTE(int64_t, attributes, "st_mtime_nsec", status->st_mtim.tv_nsec);
    SET_ATTRIBUTE(int64_t, attributes, "st_ctime_sec", status->st_ctim.tv_sec);
    SET_ATTRIBUTE(int64_t, attributes, "st_ctime_nsec", status->st_ctim.tv_nsec);
    return NO_VALUE;
}

/* This and attributes_access return an error number, and throw nothing. */
NATIVE(attributes_of_path)
{
    struct stat status;
    int error = path_stat(path_argument(arguments[0]), true, &status);
    return error < 0 ? int_value(-error) : deliver_status(thread, 0, &status, arguments[1].ref);
}

NATIVE(attributes_access)
{
    return int_value(-path_access(path_argument(arguments[0]), arguments[1].i));
}

NATIVE(refuse_with_error_number)
{
    return int_value(HOST_DENIED);
}

NATIVE(attributes_of_link)
{
    struct stat status;
    int error = path_stat(path_argument(arguments[0]), false, &status);
    return deliver_status(thread, error, &status, arguments[1].ref);
}

NATIVE(attributes_of_descriptor)
{
    struct stat status;
    int error = guest_file_stat(arguments[0].i, &status);
    return deliver_status(thread, error, &status, arguments[1].ref);
}

NATIVE(attributes_at)
{
    Path path;
    struct stat status;
    int error = path_at(arguments, &path);
    if (error == 0)
        error = path_stat(path.text, !(arguments[2].i & AT_SYMLINK_NOFOLLOW), &status);
    return deliver_status(thread, error, &status, arguments[3].ref);
}

NATIVE(mode_of_path)
{
    return int_or_unix_exception(thread, host_chmod(path_argument(arguments[0]), (mode_t)arguments[1].i & 07777));
}

NATIVE(mode_of_descriptor)
{
    const char *path;
    int error = guest_file_path(arguments[0].i, &path);
    return int_or_unix_exception(thread, error < 0 ? error : host_chmod(path, (mode_t)arguments[1].i & 07777));
}

NATIVE(mode_at)
{
    Path path;
    struct stat status;
    int error = path_at(arguments, &path);
    if (error == 0 && (arguments[3].i & AT_SYMLINK_NOFOLLOW) && (error = path_stat(path.text, false, &status)) == 0 &&
        S_ISLNK(status.st_mode))
        error = -EOPNOTSUPP;
    return int_or_unix_exception(thread, error < 0 ? error : host_chmod(path.text, (mode_t)arguments[2].i & 07777));
}

/* Like a user without privileges, a guest can "change" a file's owner and group only to what they are. */
static Value keep_owner(Thread *thread, int error, const struct stat *status, const Value *wanted)
{
    if (error == 0 && ((wanted[0].i != -1 && (uid_t)wanted[0].i != status->st_uid) ||
                       (wanted[1].i != -1 && (gid_t)wanted[1].i != status->st_gid)))
        error = -EPERM;
    return int_or_unix_exception(thread, error);
}

NATIVE(owner_of_path)
{
    struct stat status;
    return keep_owner(thread, path_stat(path_argument(arguments[0]), true, &status), &status, arguments + 1);
}

NATIVE(owner_of_link)
{
    struct stat status;
    return keep_owner(thread, path_stat(path_argument(arguments[0]), false, &status), &status, arguments + 1);
}

NATIVE(owner_of_descriptor)
{
    struct stat status;
    return keep_owner(thread, guest_file_stat(arguments[0].i, &status), &status, arguments + 1);
}

/* `nanoseconds` holds the access time, then the modification time. */
static int set_times(const char *path, bool follow_links, const Value *nanoseconds)
{
    const int64_t second = 1000000000;
    struct timespec times[2];
    for (size_t i = 0; i < COUNT_OF(times); i++)
        times[i] = (struct timespec){nanoseconds[i].j / second, nanoseconds[i].j % second};
    return host_utimes(path, follow_links, times);
}

NATIVE(times_of_descriptor)
{
    const char *path;
    int error = guest_file_path(arguments[0].i, &path);
    return int_or_unix_exception(thread, error < 0 ? error : set_times(path, true, arguments + 1));
}

NATIVE(times_at)
{
    Path path;
    int error = path_at(arguments, &path);
    if (error == 0)
        error = set_times(path.text, !(arguments[4].i & AT_SYMLINK_NOFOLLOW), arguments + 2);
    return int_or_unix_exception(thread, error);
}

/* A guest is shown no user database, so the library names users and groups by their numbers. */
NATIVE(principal_name)
{
    return throw_unix_exception(thread, ENOENT);
}

NATIVE(principal_number)
{
    return int_value(-1);
}

NATIVE(extended_attribute)
{
    return throw_unix_exception(thread, EOPNOTSUPP);
}

NATIVE(store_attributes)
{
    struct statvfs status;
    int error = host_statvfs(path_argument(arguments[0]), &status);
    if (error < 0)
        return throw_unix_exception(thread, error);
    Ref attributes = arguments[1].ref;
    if (require_non_null(thread, attributes)) {
        SET_STORE_ATTRIBUTE(attributes, "f_frsize", status.f_frsize);
        SET_STORE_ATTRIBUTE(attributes, "f_blocks", status.f_blocks);
        SET_STORE_ATTRIBUTE(attributes, "f_bfree", status.f_bfree);
        SET_STORE_ATTRIBUTE(attributes, "f_bavail", status.f_bavail);
    }
    return NO_VALUE;
}

#define ATTRIBUTES "Lsun/nio/fs/UnixFileAttributes;"

NATIVE_CLASS(DISPATCHER,
             ROW_REFUSED_BY("stat0", "(J" ATTRIBUTES ")I", CAPABILITY_FILE_READ, attributes_of_path,
                            refuse_with_error_number),
             ROW_REFUSED_BY("access0", "(JI)I", CAPABILITY_FILE_READ, attributes_access, refuse_with_error_number),
             READS("lstat0", "(J" ATTRIBUTES ")V", attributes_of_link),
             HELD("fstat0", "(I" ATTRIBUTES ")V", attributes_of_descriptor),
             READS("fstatat0", "(IJI" ATTRIBUTES ")V", attributes_at),
             READS("statvfs0", "(JLsun/nio/fs/UnixFileStoreAttributes;)V", store_attributes),
             WRITES("chmod0", "(JI)V", mode_of_path), WRITES("fchmod0", "(II)V", mode_of_descriptor),
             WRITES("fchmodat0", "(IJII)V", mode_at), ALWAYS_TRUE("fchmodatNoFollowSupported0", "()Z"),
             WRITES("chown0", "(JII)V", owner_of_path), WRITES("lchown0", "(JII)V", owner_of_link),
             WRITES("fchown0", "(III)V", owner_of_descriptor), WRITES("futimens0", "(IJJ)V", times_of_descriptor),
             WRITES("utimensat0", "(IJJJI)V", times_at),
             CONCURRENT_ROW("getpwuid", "(I)[B", CAPABILITY_COMPUTE, principal_name),
             CONCURRENT_ROW("getgrgid", "(I)[B", CAPABILITY_COMPUTE, principal_name),
             CONCURRENT_ROW("getpwnam0", "(J)I", CAPABILITY_COMPUTE, principal_number),
             CONCURRENT_ROW("getgrnam0", "(J)I", CAPABILITY_COMPUTE, principal_number),
             HELD("fgetxattr0", "(IJJI)I", extended_attribute), HELD("fsetxattr0", "(IJJI)V", extended_attribute),
             HELD("fremovexattr0", "(IJ)V", extended_attribute), HELD("flistxattr", "(IJI)I", extended_attribute));

/* Every file lies on one nameless mount, since the real ones and the way to them are outside the grants. */
NATIVE(store_mount_entry)
{
    static const char *const fields[][2] = {
        {"name", "sandbox"}, {"dir", "/"}, {"fstype", "sandbox"}, {"opts", "rw,nouser_xattr"}};
    Value receiver[] = {NO_VALUE};
    Ref entry = java_construct(thread, "sun/nio/fs/UnixMountEntry", "()V", receiver);
    ROOT(thread, entry);
    for (size_t i = 0; i < COUNT_OF(fields) && !thread->exception; i++) {
        Ref value = bytes_to_array(thread, fields[i][1], strlen(fields[i][1]));
        object_store(entry, boot_field_offset("sun/nio/fs/UnixMountEntry", fields[i][0]), value);
    }
    return ref_value(entry);
}

NATIVE_CLASS("sun/nio/fs/LinuxFileStore",
             CONCURRENT_ROW("findMountEntry", "()Lsun/nio/fs/UnixMountEntry;", CAPABILITY_COMPUTE, store_mount_entry));
