/* UnixNativeDispatcher: opening, listing, making and removing files. */
#include "classlib-bridge/sun_nio_fs/dispatcher.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

int path_at(const Value *arguments, Path *out)
{
    const char *name = path_argument(arguments[1]);
    const char *directory = "";
    if (arguments[0].i != AT_FDCWD && name[0] != '/') {
        int error = guest_file_path(arguments[0].i, &directory);
        if (error < 0)
            return error;
    }
    int length = snprintf(out->text, sizeof out->text, "%s%s%s", directory, directory[0] ? "/" : "", name);
    return (size_t)length < sizeof out->text ? 0 : -ENAMETOOLONG;
}

static Value text_bytes(Thread *thread, const char *text)
{
    return ref_value(bytes_to_array(thread, text, strlen(text)));
}

NATIVE(dispatcher_features)
{
    enum { SUPPORTS_OPENAT = 1 << 1 };
    return int_value(SUPPORTS_OPENAT);
}

NATIVE(dispatcher_error_text)
{
    return text_bytes(thread, error_text(arguments[0].i));
}

NATIVE(dispatcher_working_directory)
{
    return text_bytes(thread, host_job()->working_directory);
}

NATIVE(dispatcher_open)
{
    int32_t number = guest_file_open(thread, path_argument(arguments[0]), arguments[1].i, (mode_t)arguments[2].i);
    return int_or_unix_exception(thread, number);
}

NATIVE(dispatcher_open_at)
{
    Path path;
    int32_t number = path_at(arguments, &path);
    if (number == 0)
        number = guest_file_open(thread, path.text, arguments[2].i, (mode_t)arguments[3].i);
    return int_or_unix_exception(thread, number);
}

/* The library duplicates only the directory of a DirectoryStream, to name files from there. */
NATIVE(dispatcher_duplicate)
{
    return int_or_unix_exception(thread, guest_file_detached_copy(arguments[0].i));
}

NATIVE(dispatcher_close)
{
    return int_or_unix_exception(thread, guest_file_close(arguments[0].i));
}

static Value listing_new(Thread *thread, int32_t number)
{
    const GuestFile *file = guest_file_find(number);
    if (!file || file->kind != KIND_DIRECTORY)
        return throw_unix_exception(thread, file ? ENOTDIR : EBADF);
    Listing *listing = memory_allocate(ARENA_NATIVE, sizeof *listing);
    listing->number = number;
    return long_value((int64_t)listing);
}

NATIVE(dispatcher_list_descriptor)
{
    return listing_new(thread, arguments[0].i);
}

NATIVE(dispatcher_list_path)
{
    int32_t number = guest_file_open(thread, path_argument(arguments[0]), O_RDONLY, 0);
    if (number < 0)
        return throw_unix_exception(thread, number);
    Value listing = listing_new(thread, number);
    if (thread->exception)
        guest_file_close(number);
    return listing;
}

NATIVE(dispatcher_next_name)
{
    const char *name;
    int found = listing_next((Listing *)arguments[0].j, &name);
    return found > 0 ? text_bytes(thread, name) : int_or_unix_exception(thread, found);
}

NATIVE(dispatcher_close_listing)
{
    Listing *listing = (Listing *)arguments[0].j;
    int error = guest_file_close(listing->number);
    memory_free(ARENA_NATIVE, listing, sizeof *listing);
    return int_or_unix_exception(thread, error);
}

NATIVE(dispatcher_read_link)
{
    Path target;
    int length = host_readlink(path_argument(arguments[0]), target.text, sizeof target.text);
    return length < 0 ? throw_unix_exception(thread, length) : text_bytes(thread, target.text);
}

NATIVE(dispatcher_real_path)
{
    Path real;
    int error = path_resolve(path_argument(arguments[0]), &real);
    return error < 0 ? throw_unix_exception(thread, error) : text_bytes(thread, real.text);
}

NATIVE(dispatcher_link)
{
    return int_or_unix_exception(thread, host_link(path_argument(arguments[0]), path_argument(arguments[1])));
}

NATIVE(dispatcher_symbolic_link)
{
    return int_or_unix_exception(thread, host_symlink(path_argument(arguments[0]), path_argument(arguments[1])));
}

NATIVE(dispatcher_unlink)
{
    return int_or_unix_exception(thread, host_unlink(path_argument(arguments[0])));
}

NATIVE(dispatcher_unlink_at)
{
    Path path;
    int error = path_at(arguments, &path);
    if (error == 0)
        error = arguments[2].i & AT_REMOVEDIR ? host_rmdir(path.text) : host_unlink(path.text);
    return int_or_unix_exception(thread, error);
}

NATIVE(dispatcher_rename)
{
    return int_or_unix_exception(thread, host_rename(path_argument(arguments[0]), path_argument(arguments[1])));
}

NATIVE(dispatcher_rename_at)
{
    Path from;
    Path to;
    int error = path_at(arguments, &from);
    if (error == 0)
        error = path_at(arguments + 2, &to);
    return int_or_unix_exception(thread, error < 0 ? error : host_rename(from.text, to.text));
}

NATIVE(dispatcher_make_directory)
{
    return int_or_unix_exception(thread, host_mkdir(path_argument(arguments[0]), (mode_t)arguments[1].i));
}

NATIVE(dispatcher_remove_directory)
{
    return int_or_unix_exception(thread, host_rmdir(path_argument(arguments[0])));
}

NATIVE(dispatcher_make_special_file)
{
    return throw_unix_exception(thread, EPERM);
}

NATIVE_CLASS(DISPATCHER, CONCURRENT_ROW("init", "()I", CAPABILITY_COMPUTE, dispatcher_features),
             CONCURRENT_ROW("strerror", "(I)[B", CAPABILITY_COMPUTE, dispatcher_error_text),
             CONCURRENT_ROW("getcwd", "()[B", CAPABILITY_COMPUTE, dispatcher_working_directory),
             READS("open0", "(JII)I", dispatcher_open), READS("openat0", "(IJII)I", dispatcher_open_at),
             HELD("dup", "(I)I", dispatcher_duplicate), HELD("close0", "(I)V", dispatcher_close),
             READS("opendir0", "(J)J", dispatcher_list_path), HELD("fdopendir", "(I)J", dispatcher_list_descriptor),
             HELD("readdir0", "(J)[B", dispatcher_next_name), HELD("closedir", "(J)V", dispatcher_close_listing),
             READS("readlink0", "(J)[B", dispatcher_read_link), READS("realpath0", "(J)[B", dispatcher_real_path),
             WRITES("link0", "(JJ)V", dispatcher_link), WRITES("symlink0", "(JJ)V", dispatcher_symbolic_link),
             WRITES("unlink0", "(J)V", dispatcher_unlink), WRITES("unlinkat0", "(IJI)V", dispatcher_unlink_at),
             WRITES("rename0", "(JJ)V", dispatcher_rename), WRITES("renameat0", "(IJIJ)V", dispatcher_rename_at),
             WRITES("mkdir0", "(JI)V", dispatcher_make_directory),
             WRITES("rmdir0", "(J)V", dispatcher_remove_directory),
             WRITES("mknod0", "(JIJ)V", dispatcher_make_special_file));

/* Arguments: the target's and the source's descriptors, a buffer with its size, and an int that cancels when set. */
NATIVE(file_copy)
{
    Bytes buffer = bytes_from_address(arguments + 2);
    const volatile int32_t *cancelled = (const int32_t *)arguments[4].j;
    for (;;) {
        int64_t count = guest_file_read(thread, arguments[1].i, buffer, AT_POSITION);
        if (count <= 0)
            return int_or_unix_exception(thread, count);
        if (cancelled && *cancelled)
            return throw_unix_exception(thread, ECANCELED);
        for (Bytes rest = bytes_at(bytes_address(buffer), (size_t)count); rest.size > 0;) {
            int64_t written = guest_file_write(thread, arguments[0].i, rest, AT_POSITION);
            if (written < 0)
                return throw_unix_exception(thread, written);
            rest = bytes_after(rest, (size_t)written);
        }
    }
}

NATIVE_CLASS("sun/nio/fs/UnixFileSystem", HELD("bufferedCopy0", "(IIJIJ)V", file_copy));

/* A copy inside the kernel would pass the disk limit unseen. */
NATIVE(linux_direct_copy)
{
    return int_value(IO_STATUS_UNSUPPORTED);
}

/* A guest is shown no mount table. */
NATIVE(linux_open_mount_table)
{
    return throw_unix_exception(thread, ENOENT);
}

NATIVE_CLASS("sun/nio/fs/LinuxNativeDispatcher", NOTHING_TO_DO("init", "()V"),
             NOTHING_TO_DO("posix_fadvise", "(IJJI)I"),
             CONCURRENT_ROW("directCopy0", "(IIJ)I", CAPABILITY_COMPUTE, linux_direct_copy),
             CONCURRENT_ROW("setmntent0", "(JJ)J", CAPABILITY_COMPUTE, linux_open_mount_table));

NATIVE_CLASS("sun/nio/fs/UnixException",
             FORWARD("translateToIOException", "(Ljava/lang/String;Ljava/lang/String;)Ljava/io/IOException;",
                     CAPABILITY_COMPUTE, "sun/nio/fs/BrokeredFiles"));

NATIVE_CLASS("sun/nio/fs/LinuxFileSystem", FORWARD("newWatchService", "()Ljava/nio/file/WatchService;",
                                                   CAPABILITY_FILE_READ, "sun/nio/fs/BrokeredFiles"));
