/* java.io.UnixFileSystem. Its methods report a failure, a refusal included, as false, zero or null. */
#include "classlib-bridge/io/paths.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Constants of java.io.FileSystem. Its ACCESS_ bits are those of access(2). */
enum { ATTRIBUTE_EXISTS = 1, ATTRIBUTE_REGULAR = 2, ATTRIBUTE_DIRECTORY = 4 };
enum { SPACE_TOTAL, SPACE_FREE, SPACE_USABLE };

static bool string_path(Thread *thread, Ref string, Path *path)
{
    return require_non_null(thread, string) && path_from_string(string, path) == 0;
}

static bool file_path(Thread *thread, Ref file, Path *path)
{
    return require_non_null(thread, file) &&
           string_path(thread, object_load(file, FIELD_OFFSET("java/io/File", "path")), path);
}

static bool file_stat(Thread *thread, Ref file, Path *path, struct stat *status)
{
    return file_path(thread, file, path) && path_stat(path->text, true, status) == 0;
}

NATIVE(file_canonicalize)
{
    if (!require_non_null(thread, arguments[1].ref))
        return NO_VALUE;
    Path path;
    Path canonical;
    int error = path_from_string(arguments[1].ref, &path);
    if (error == 0)
        error = path_canonicalize(path.text, &canonical);
    return error < 0 ? throw_error(thread, IO_EXCEPTION, error) : ref_value(string_of(thread, canonical.text));
}

NATIVE(file_attributes)
{
    Path path;
    struct stat status;
    if (!file_stat(thread, arguments[1].ref, &path, &status))
        return NO_VALUE;
    return int_value(ATTRIBUTE_EXISTS | (S_ISREG(status.st_mode) ? ATTRIBUTE_REGULAR : 0) |
                     (S_ISDIR(status.st_mode) ? ATTRIBUTE_DIRECTORY : 0));
}

NATIVE(file_check_access)
{
    Path path;
    return boolean_value(file_path(thread, arguments[1].ref, &path) &&
                         path_access(path.text, arguments[2].i & (R_OK | W_OK | X_OK)) == 0);
}

NATIVE(file_modified_time)
{
    Path path;
    struct stat status;
    if (!file_stat(thread, arguments[1].ref, &path, &status))
        return NO_VALUE;
    return long_value(status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1000000);
}

NATIVE(file_length)
{
    Path path;
    struct stat status;
    return file_stat(thread, arguments[1].ref, &path, &status) ? long_value(status.st_size) : NO_VALUE;
}

static Value change_mode(Thread *thread, Ref file, mode_t bits, bool enable)
{
    Path path;
    struct stat status;
    return boolean_value(file_stat(thread, file, &path, &status) &&
                         host_chmod(path.text, (enable ? status.st_mode | bits : status.st_mode & ~bits) & 07777) == 0);
}

NATIVE(file_set_permission)
{
    mode_t others = (mode_t)arguments[2].i & S_IRWXO;
    bool owner_only = arguments[4].i;
    return change_mode(thread, arguments[1].ref, others * (owner_only ? 0100 : 0111), arguments[3].i);
}

NATIVE(file_set_read_only)
{
    return change_mode(thread, arguments[1].ref, S_IWUSR | S_IWGRP | S_IWOTH, false);
}

NATIVE(file_create)
{
    if (!require_non_null(thread, arguments[1].ref))
        return NO_VALUE;
    Path path;
    int32_t number = path_from_string(arguments[1].ref, &path);
    if (number == 0)
        number = guest_file_open(thread, path.text, O_RDWR | O_CREAT | O_EXCL, 0666);
    if (number < 0)
        return number == -EEXIST ? boolean_value(false) : throw_error(thread, IO_EXCEPTION, number);
    guest_file_close(number);
    return boolean_value(true);
}

NATIVE(file_delete)
{
    Path path;
    return boolean_value(file_path(thread, arguments[1].ref, &path) && host_remove(path.text) == 0);
}

static Ref copy_names(Thread *thread, Ref names, int32_t count, int32_t capacity)
{
    ROOT(thread, names);
    Ref copy = boot_array(thread, "[Ljava/lang/String;", capacity);
    for (int32_t i = 0; copy && i < count; i++)
        array_store(copy, i, array_load(names, i));
    return copy;
}

static Ref list_names(Thread *thread, int32_t number)
{
    Listing listing = {.number = number};
    Ref names = 0;
    ROOT(thread, names);
    for (int32_t count = 0;; count++) {
        const char *text;
        int found = listing_next(&listing, &text);
        if (found <= 0)
            return found < 0 ? 0 : copy_names(thread, names, count, count);
        if ((!names || count == array_length(names)) && !(names = copy_names(thread, names, count, 2 * count + 16)))
            return 0;
        Ref name = string_of(thread, text);
        if (!name)
            return 0;
        array_store(names, count, name);
    }
}

NATIVE(file_list)
{
    Path path;
    if (!file_path(thread, arguments[1].ref, &path))
        return NO_VALUE;
    int32_t number = guest_file_open(thread, path.text, O_RDONLY | O_DIRECTORY, 0);
    if (number < 0)
        return NO_VALUE;
    Ref names = list_names(thread, number);
    guest_file_close(number);
    return ref_value(names);
}

NATIVE(file_make_directory)
{
    Path path;
    return boolean_value(file_path(thread, arguments[1].ref, &path) && host_mkdir(path.text, 0777) == 0);
}

NATIVE(file_rename)
{
    Path from;
    Path to;
    return boolean_value(file_path(thread, arguments[1].ref, &from) && file_path(thread, arguments[2].ref, &to) &&
                         host_rename(from.text, to.text) == 0);
}

NATIVE(file_set_modified_time)
{
    Path path;
    int64_t milliseconds = arguments[2].j;
    struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, {milliseconds / 1000, milliseconds % 1000 * 1000000}};
    return boolean_value(file_path(thread, arguments[1].ref, &path) && host_utimes(path.text, true, times) == 0);
}

NATIVE(file_space)
{
    Path path;
    struct statvfs status;
    if (!file_path(thread, arguments[1].ref, &path) || host_statvfs(path.text, &status) < 0)
        return NO_VALUE;
    int32_t which = arguments[2].i;
    uint64_t blocks = which == SPACE_TOTAL ? status.f_blocks : which == SPACE_FREE ? status.f_bfree : status.f_bavail;
    return long_value((int64_t)(blocks * status.f_frsize));
}

NATIVE(file_name_max)
{
    Path path;
    struct statvfs status;
    bool known =
        arguments[1].ref && path_from_string(arguments[1].ref, &path) == 0 && host_statvfs(path.text, &status) == 0;
    return long_value(known ? (int64_t)status.f_namemax : NAME_MAX);
}

#define READS(name, signature, function) \
    ROW_REFUSED_BY(name, signature, CAPABILITY_FILE_READ, function, native_return_zero)
#define WRITES(name, signature, function) \
    ROW_REFUSED_BY(name, signature, CAPABILITY_FILE_WRITE, function, native_return_zero)

NATIVE_CLASS("java/io/UnixFileSystem", NOTHING_TO_DO("initIDs", "()V"),
             CONCURRENT_ROW("canonicalize0", "(Ljava/lang/String;)Ljava/lang/String;", CAPABILITY_FILE_READ,
                            file_canonicalize),
             CONCURRENT_ROW("createFileExclusively0", "(Ljava/lang/String;)Z", CAPABILITY_FILE_WRITE, file_create),
             CONCURRENT_ROW("getNameMax0", "(Ljava/lang/String;)J", CAPABILITY_FILE_READ, file_name_max),
             READS("getBooleanAttributes0", "(Ljava/io/File;)I", file_attributes),
             READS("checkAccess0", "(Ljava/io/File;I)Z", file_check_access),
             READS("getLastModifiedTime0", "(Ljava/io/File;)J", file_modified_time),
             READS("getLength0", "(Ljava/io/File;)J", file_length),
             READS("list0", "(Ljava/io/File;)[Ljava/lang/String;", file_list),
             READS("getSpace0", "(Ljava/io/File;I)J", file_space),
             WRITES("setPermission0", "(Ljava/io/File;IZZ)Z", file_set_permission),
             WRITES("setReadOnly0", "(Ljava/io/File;)Z", file_set_read_only),
             WRITES("delete0", "(Ljava/io/File;)Z", file_delete),
             WRITES("createDirectory0", "(Ljava/io/File;)Z", file_make_directory),
             WRITES("rename0", "(Ljava/io/File;Ljava/io/File;)Z", file_rename),
             WRITES("setLastModifiedTime0", "(Ljava/io/File;J)Z", file_set_modified_time));

/* A class file in a folder is then read to its end, which saves asking the broker for the length of what is open. */
NATIVE(resource_length_is_unknown)
{
    return int_value(-1);
}

NATIVE_CLASS("jdk/internal/loader/URLClassPath$FileLoader$1",
             ROW("getContentLength", "()I", CAPABILITY_COMPUTE, resource_length_is_unknown));
