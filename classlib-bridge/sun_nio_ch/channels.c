/* Reading, writing and closing any channel, and the calls of file channels. Each method takes a FileDescriptor first.
 */
#include "classlib-bridge/io/guest_file.h"
#include "classlib-bridge/io/mappings.h"
#include "classlib-bridge/unsafe/grants.h"
#include "worker/memory/ledger.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#define FD "Ljava/io/FileDescriptor;"

static int32_t channel_number(const Value *arguments)
{
    return guest_file_number(arguments[0].ref);
}

/* Turns the `result` of a transfer into a count or an IOStatus, or throws. */
static int64_t transfer_status(Thread *thread, const Value *arguments, int64_t result, bool reading)
{
    if (result >= 0)
        return result == 0 && reading ? IO_STATUS_EOF : result;
    if (result == -EAGAIN || result == -EINTR)
        return result == -EAGAIN ? IO_STATUS_UNAVAILABLE : IO_STATUS_INTERRUPTED;
    const GuestFile *file = guest_file_find(channel_number(arguments));
    if (file && file->kind == KIND_SOCKET && reading && result == -ECONNRESET)
        throw_new(thread, "sun/net/ConnectionResetException", "Connection reset");
    else
        throw_error(thread, IO_EXCEPTION, result);
    return 0;
}

static Value read_at(Thread *thread, const Value *arguments, int64_t offset)
{
    int64_t count = guest_file_read(thread, channel_number(arguments), bytes_from_address(arguments + 1), offset);
    return int_value((int32_t)transfer_status(thread, arguments, count, true));
}

static Value write_at(Thread *thread, const Value *arguments, int64_t offset)
{
    int64_t count = guest_file_write(thread, channel_number(arguments), bytes_from_address(arguments + 1), offset);
    return int_value((int32_t)transfer_status(thread, arguments, count, false));
}

NATIVE(channel_read)
{
    return read_at(thread, arguments, AT_POSITION);
}

NATIVE(channel_write)
{
    return write_at(thread, arguments, AT_POSITION);
}

NATIVE(channel_read_at)
{
    return read_at(thread, arguments, arguments[3].j);
}

NATIVE(channel_write_at)
{
    return write_at(thread, arguments, arguments[3].j);
}

NATIVE(channel_read_vector)
{
    int64_t count = guest_file_read_vector(thread, channel_number(arguments), (void *)arguments[1].j, arguments[2].i);
    return long_value(transfer_status(thread, arguments, count, true));
}

NATIVE(channel_write_vector)
{
    int64_t count = guest_file_write_vector(thread, channel_number(arguments), (void *)arguments[1].j, arguments[2].i);
    return long_value(transfer_status(thread, arguments, count, false));
}

#define TRANSFER_ROWS                                                                   \
    CONCURRENT_ROW("read0", "(" FD "JI)I", CAPABILITY_STDIO, channel_read),             \
        CONCURRENT_ROW("write0", "(" FD "JI)I", CAPABILITY_STDIO, channel_write),       \
        CONCURRENT_ROW("readv0", "(" FD "JI)J", CAPABILITY_STDIO, channel_read_vector), \
        CONCURRENT_ROW("writev0", "(" FD "JI)J", CAPABILITY_STDIO, channel_write_vector)

NATIVE_CLASS("sun/nio/ch/SocketDispatcher", TRANSFER_ROWS);

NATIVE(channel_close_number)
{
    return arguments[0].i < 0 ? NO_VALUE : int_or_io_exception(thread, guest_file_close(arguments[0].i));
}

NATIVE(channel_close)
{
    Value number = int_value(channel_number(arguments));
    return channel_close_number(thread, &number);
}

NATIVE(channel_end)
{
    return int_or_io_exception(thread, guest_file_end(channel_number(arguments)));
}

NATIVE_CLASS("sun/nio/ch/UnixDispatcher", NOTHING_TO_DO("init", "()V"),
             CONCURRENT_ROW("close0", "(" FD ")V", CAPABILITY_STDIO, channel_close),
             CONCURRENT_ROW("preClose0", "(" FD ")V", CAPABILITY_STDIO, channel_end));

NATIVE(file_force)
{
    return int_or_io_exception(thread, guest_file_sync(channel_number(arguments), arguments[1].i));
}

/* A negative offset asks for the position. */
NATIVE(file_seek)
{
    int64_t offset = arguments[1].j;
    int whence = offset < 0 ? SEEK_CUR : SEEK_SET;
    return long_or_io_exception(thread, guest_file_seek(channel_number(arguments), MAX(offset, 0), whence));
}

NATIVE(file_truncate)
{
    return int_or_io_exception(thread, guest_file_truncate(thread, channel_number(arguments), arguments[1].j));
}

NATIVE(file_size)
{
    return long_or_io_exception(thread, guest_file_size(channel_number(arguments)));
}

NATIVE(file_available)
{
    return int_or_io_exception(thread, guest_file_available(channel_number(arguments)));
}

NATIVE(file_is_other)
{
    const GuestFile *file = guest_file_find(channel_number(arguments));
    if (!file)
        return throw_error(thread, IO_EXCEPTION, EBADF);
    return boolean_value(file->kind != KIND_REGULAR && file->kind != KIND_DIRECTORY);
}

/* `range` is a position and a size. */
static int set_lock(int32_t number, short type, const Value *range)
{
    return guest_file_lock(number, type, range[0].j, range[1].j == INT64_MAX ? 0 : range[1].j);
}

NATIVE(file_lock)
{
    enum { NO_LOCK = -1, LOCKED = 0, INTERRUPTED = 2 };
    int error = set_lock(channel_number(arguments), arguments[4].i ? F_RDLCK : F_WRLCK, arguments + 2);
    if (error != -EAGAIN && error != -EACCES)
        return error < 0 ? throw_error(thread, IO_EXCEPTION, error) : int_value(LOCKED);
    if (!arguments[1].i)
        return int_value(NO_LOCK);
    /* The caller tries again for as long as its channel is open. */
    pause_before_retry(thread);
    return int_value(INTERRUPTED);
}

NATIVE(file_unlock)
{
    return int_or_io_exception(thread, set_lock(channel_number(arguments), F_UNLCK, arguments + 1));
}

NATIVE(file_page_size)
{
    return long_value(PAGE_BYTES);
}

NATIVE(file_map)
{
    MappingMode mode = (MappingMode)arguments[1].i;
    size_t size = (size_t)arguments[3].j;
    if (arguments[4].i) {
        throw_new(thread, IO_EXCEPTION, "map with mode MAP_SYNC unsupported");
        return NO_VALUE;
    }
    if (mode == MAPPING_PRIVATE && !heap_make_room(thread, ARENA_NATIVE, size))
        return NO_VALUE;
    int kernel = guest_file_kernel(channel_number(arguments), -ENODEV);
    int64_t address = kernel < 0 ? kernel : mapping_create(kernel, mode, arguments[2].j, size);
    if (address != -ENOMEM)
        return long_or_io_exception(thread, address);
    throw_out_of_memory(thread, "Map failed");
    return NO_VALUE;
}

NATIVE(file_unmap)
{
    if (!grants_revoke(thread, arguments[0].bits, arguments[1].bits))
        return NO_VALUE;
    return int_or_io_exception(thread, mapping_destroy((uintptr_t)arguments[0].j));
}

NATIVE(file_set_direct)
{
    return throw_error(thread, IO_EXCEPTION, EOPNOTSUPP);
}

NATIVE_CLASS("sun/nio/ch/UnixFileDispatcherImpl", TRANSFER_ROWS,
             CONCURRENT_ROW("pread0", "(" FD "JIJ)I", CAPABILITY_STDIO, channel_read_at),
             CONCURRENT_ROW("pwrite0", "(" FD "JIJ)I", CAPABILITY_STDIO, channel_write_at),
             CONCURRENT_ROW("closeIntFD", "(I)V", CAPABILITY_STDIO, channel_close_number),
             CONCURRENT_ROW("force0", "(" FD "Z)I", CAPABILITY_STDIO, file_force),
             CONCURRENT_ROW("seek0", "(" FD "J)J", CAPABILITY_STDIO, file_seek),
             CONCURRENT_ROW("truncate0", "(" FD "J)I", CAPABILITY_STDIO, file_truncate),
             CONCURRENT_ROW("size0", "(" FD ")J", CAPABILITY_STDIO, file_size),
             CONCURRENT_ROW("available0", "(" FD ")I", CAPABILITY_STDIO, file_available),
             CONCURRENT_ROW("isOther0", "(" FD ")Z", CAPABILITY_STDIO, file_is_other),
             CONCURRENT_ROW("lock0", "(" FD "ZJJZ)I", CAPABILITY_STDIO, file_lock),
             CONCURRENT_ROW("release0", "(" FD "JJ)V", CAPABILITY_STDIO, file_unlock),
             CONCURRENT_ROW("allocationGranularity0", "()J", CAPABILITY_COMPUTE, file_page_size),
             CONCURRENT_ROW("map0", "(" FD "IJJZ)J", CAPABILITY_STDIO, file_map),
             CONCURRENT_ROW("unmap0", "(JJ)I", CAPABILITY_STDIO, file_unmap),
             CONCURRENT_ROW("setDirect0", "(" FD ")I", CAPABILITY_STDIO, file_set_direct));

/* A copy inside the kernel would pass the disk limit unseen, so the library copies for itself. */
NATIVE(file_transfer)
{
    return long_value(IO_STATUS_UNSUPPORTED);
}

NATIVE_CLASS("sun/nio/ch/FileDispatcherImpl", NOTHING_TO_DO("init0", "()V"),
             CONCURRENT_ROW("transferTo0", "(" FD "JJ" FD "Z)J", CAPABILITY_COMPUTE, file_transfer),
             CONCURRENT_ROW("transferFrom0", "(" FD FD "JJZ)J", CAPABILITY_COMPUTE, file_transfer));

NATIVE(file_key)
{
    struct stat status;
    int error = guest_file_stat(channel_number(arguments), &status);
    Ref key = arguments[1].ref;
    if (error == 0 && (!key || array_length(key) < 2))
        error = -EINVAL;
    if (error < 0)
        return throw_error(thread, IO_EXCEPTION, error);
    ARRAY_DATA(uint64_t, key)[0] = status.st_dev;
    ARRAY_DATA(uint64_t, key)[1] = status.st_ino;
    return NO_VALUE;
}

NATIVE_CLASS("sun/nio/ch/FileKey", CONCURRENT_ROW("init", "(" FD "[J)V", CAPABILITY_STDIO, file_key));

/* A channel keeps this during an operation, or for good if a StackOverflowError cuts its clean-up short. */
NATIVE(native_thread_current)
{
    return long_value((int64_t)thread);
}

NATIVE(native_thread_signal)
{
    thread_cancel_wait((Thread *)arguments[0].j);
    return NO_VALUE;
}

NATIVE_CLASS("sun/nio/ch/NativeThread", NOTHING_TO_DO("init", "()V"), NOTHING_TO_DO("supportPendingSignals0", "()Z"),
             CONCURRENT_ROW("current0", "()J", CAPABILITY_COMPUTE, native_thread_current),
             CONCURRENT_ROW("signal0", "(J)V", CAPABILITY_COMPUTE, native_thread_signal));

NATIVE(util_number)
{
    return int_value(channel_number(arguments));
}

NATIVE(util_set_number)
{
    if (require_non_null(thread, arguments[0].ref))
        guest_file_set_number(arguments[0].ref, arguments[1].i);
    return NO_VALUE;
}

NATIVE(util_configure_blocking)
{
    GuestFile *file = guest_file_find(channel_number(arguments));
    if (!file)
        return throw_error(thread, IO_EXCEPTION, EBADF);
    file->non_blocking = !arguments[1].i;
    return NO_VALUE;
}

NATIVE(util_descriptor_limit)
{
    return int_value((int32_t)MIN(host_job()->policy.limits.open_files, INT32_MAX));
}

NATIVE(util_vector_limit)
{
    return int_value(IOV_MAX);
}

NATIVE(util_vector_bytes_limit)
{
    return long_value(INT32_MAX);
}

NATIVE_CLASS("sun/nio/ch/IOUtil", NOTHING_TO_DO("initIDs", "()V"),
             CONCURRENT_ROW("fdVal", "(" FD ")I", CAPABILITY_COMPUTE, util_number),
             CONCURRENT_ROW("setfdVal", "(" FD "I)V", CAPABILITY_COMPUTE, util_set_number),
             CONCURRENT_ROW("configureBlocking", "(" FD "Z)V", CAPABILITY_STDIO, util_configure_blocking),
             CONCURRENT_ROW("fdLimit", "()I", CAPABILITY_COMPUTE, util_descriptor_limit),
             CONCURRENT_ROW("iovMax", "()I", CAPABILITY_COMPUTE, util_vector_limit),
             CONCURRENT_ROW("writevMax", "()J", CAPABILITY_COMPUTE, util_vector_bytes_limit));
