/* Moving bytes through a descriptor, and paying for those that reach a disk. */
#include "classlib-bridge/io/guest_file.h"
#include "classlib-bridge/io/kernel_memory.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/random.h>
#include <unistd.h>

static bool is_seekable(const GuestFile *file)
{
    return file->kind == KIND_REGULAR || file->kind == KIND_DIRECTORY || file->kind == KIND_NULL ||
           file->kind == KIND_RANDOM;
}

static int poll_now(int kernel, int events)
{
    struct pollfd request = {.fd = kernel, .events = (short)events};
    return poll(&request, 1, 0) > 0 ? request.revents : 0;
}

/* A named pipe reads as ended before its first writer has come, but it polls as hung up only after one has gone. */
static int64_t read_stream(int kernel, void *into, size_t size)
{
    int64_t count = kernel_result(read(kernel, into, size));
    return count == 0 && size > 0 && poll_now(kernel, POLLIN) != POLLHUP ? -EAGAIN : count;
}

static int64_t try_read(const GuestFile *file, void *into, size_t size, int64_t offset)
{
    if (!file || (file->flags & O_ACCMODE) == O_WRONLY)
        return -EBADF;
    if (offset != AT_POSITION && !is_seekable(file))
        return -ESPIPE;
    switch (file->kind) {
    case KIND_STDIN: return size ? host_input_read(into, size) : 0;
    case KIND_STDOUT:
    case KIND_STDERR:
    case KIND_DETACHED: return -EBADF;
    case KIND_NULL:
    case KIND_ENDED: return 0;
    case KIND_RANDOM: return kernel_result(getrandom(into, size, 0));
    case KIND_STREAM: return read_stream(file->kernel, into, size);
    default:
        return kernel_result(offset == AT_POSITION ? read(file->kernel, into, size)
                                                   : pread(file->kernel, into, size, offset));
    }
}

/* A hole costs what its bytes would, because a mapping could fill it unseen. */
static void pay_for_length(GuestFile *file, int64_t length)
{
    struct stat status;
    if (length <= file->paid_size || host_fstat(file->kernel, &status) < 0)
        return;
    if (length > status.st_size)
        host_disk_charge((uint64_t)(length - status.st_size));
    file->paid_size = length;
}

static int64_t write_file(GuestFile *file, const void *from, size_t size, int64_t offset)
{
    if (size == 0)
        return 0;
    if (!(file->flags & O_APPEND))
        pay_for_length(file, offset == AT_POSITION ? file->last_seek : offset);
    host_disk_charge(size);
    if (offset == AT_POSITION)
        return kernel_result(write(file->kernel, from, size));
    int64_t written = kernel_result(pwrite(file->kernel, from, size, offset));
    if (written > 0 && !(file->flags & O_APPEND))
        file->paid_size = MAX(file->paid_size, offset + written);
    return written;
}

static int64_t try_write(GuestFile *file, const void *from, size_t size, int64_t offset)
{
    if (!file || (file->flags & O_ACCMODE) == O_RDONLY)
        return -EBADF;
    if (offset != AT_POSITION && !is_seekable(file))
        return -ESPIPE;
    switch (file->kind) {
    case KIND_STDIN: return -EBADF;
    case KIND_STDOUT: return size ? host_output_write(HOST_STDOUT, from, size) : 0;
    case KIND_STDERR: return size ? host_output_write(HOST_STDERR, from, size) : 0;
    case KIND_NULL:
    case KIND_RANDOM: return (int64_t)size;
    case KIND_ENDED: return -EPIPE;
    case KIND_REGULAR: return write_file(file, from, size, offset);
    default: return kernel_result(write(file->kernel, from, size));
    }
}

static int wait_for_kernel(Thread *thread, int kernel, int events, int64_t milliseconds)
{
    if (milliseconds == 0)
        return poll_now(kernel, events);
    int64_t deadline = milliseconds < 0 ? NO_DEADLINE : clock_now() + MIN(milliseconds, INT32_MAX) * 1000000;
    return thread_wait_descriptor(thread, kernel, events, deadline);
}

int guest_file_wait(Thread *thread, int32_t number, int events, int64_t milliseconds)
{
    const GuestFile *file = guest_file_find(number);
    if (!file)
        return POLLNVAL;
    switch (file->kind) {
    case KIND_STDIN: return wait_for_kernel(thread, host_input_descriptor(), POLLIN, milliseconds);
    case KIND_STDOUT:
    case KIND_STDERR: return wait_for_kernel(thread, host_output_descriptor(), POLLIN, milliseconds) ? POLLOUT : 0;
    case KIND_ENDED: return events | POLLHUP;
    default: return file->kernel < 0 ? events : wait_for_kernel(thread, file->kernel, events, milliseconds);
    }
}

int64_t guest_file_read(Thread *thread, int32_t number, Bytes into, int64_t offset)
{
    for (;;) {
        GuestFile *file = guest_file_find(number);
        int64_t count = try_read(file, bytes_address(into), into.size, offset);
        kernel_memory_note_transfer(thread, file, count);
        if (count != -EAGAIN || file->non_blocking)
            return count;
        if (!guest_file_wait(thread, number, POLLIN, -1))
            return -EINTR;
    }
}

int64_t guest_file_write(Thread *thread, int32_t number, Bytes from, int64_t offset)
{
    int64_t total = 0;
    for (;;) {
        GuestFile *file = guest_file_find(number);
        int64_t count = try_write(file, bytes_address(from), from.size, offset);
        kernel_memory_note_transfer(thread, file, count);
        if (count >= 0) {
            if (file->kind == KIND_REGULAR)
                kernel_memory_note_growth(thread, (uint64_t)count);
            total += count;
            from = bytes_after(from, (size_t)count);
            if (from.size == 0 || file->non_blocking || offset != AT_POSITION)
                return total;
        } else if (count != -EAGAIN || file->non_blocking) {
            return total ? total : count;
        } else if (!guest_file_wait(thread, number, POLLOUT, -1)) {
            return total ? total : -EINTR;
        }
    }
}

int64_t guest_file_read_vector(Thread *thread, int32_t number, const struct iovec *parts, int count)
{
    int64_t total = 0;
    for (const struct iovec *part = parts; part < parts + count; part++) {
        int64_t got = total ? try_read(guest_file_find(number), part->iov_base, part->iov_len, AT_POSITION)
                            : guest_file_read(thread, number, bytes_at(part->iov_base, part->iov_len), AT_POSITION);
        if (got < 0)
            return total ? total : got;
        if (total)
            kernel_memory_note_transfer(thread, guest_file_find(number), got);
        total += got;
        if ((size_t)got < part->iov_len)
            break;
    }
    return total;
}

int64_t guest_file_write_vector(Thread *thread, int32_t number, const struct iovec *parts, int count)
{
    /* One call keeps a header and its body in one packet. The loop then writes whatever that left. */
    GuestFile *file = guest_file_find(number);
    int64_t total = 0;
    if (file && file->kind == KIND_SOCKET) {
        total = kernel_result(writev(file->kernel, parts, count));
        kernel_memory_note_transfer(thread, file, total);
        if (file->non_blocking || (total < 0 && total != -EAGAIN))
            return total;
        total = MAX(total, 0);
    }
    size_t sent = (size_t)total;
    for (const struct iovec *part = parts; part < parts + count; part++) {
        size_t skipped = MIN(sent, part->iov_len);
        sent -= skipped;
        Bytes rest = bytes_after(bytes_at(part->iov_base, part->iov_len), skipped);
        int64_t written = rest.size ? guest_file_write(thread, number, rest, AT_POSITION) : 0;
        if (written < 0)
            return total ? total : written;
        total += written;
        if ((size_t)written < rest.size)
            break;
    }
    return total;
}

int64_t guest_file_seek(int32_t number, int64_t offset, int whence)
{
    GuestFile *file = guest_file_find(number);
    if (!file)
        return -EBADF;
    if (!is_seekable(file))
        return -ESPIPE;
    if (file->kernel < 0)
        return 0;
    int64_t position = kernel_result(lseek(file->kernel, offset, whence));
    if (position >= 0)
        file->last_seek = position;
    return position;
}

int64_t guest_file_size(int32_t number)
{
    struct stat status;
    int error = guest_file_stat(number, &status);
    return error < 0 ? error : status.st_size;
}

int64_t guest_file_available(int32_t number)
{
    const GuestFile *file = guest_file_find(number);
    if (!file)
        return -EBADF;
    if (file->kind == KIND_STDIN)
        return (int64_t)host_input_available();
    if (file->kernel < 0)
        return 0;
    if (file->kind != KIND_REGULAR) {
        int count = 0;
        return ioctl(file->kernel, FIONREAD, &count) < 0 ? -errno : count;
    }
    int64_t position = guest_file_seek(number, 0, SEEK_CUR);
    if (position < 0)
        return position;
    int64_t size = guest_file_size(number);
    return size < 0 ? size : MAX(size - position, 0);
}

int guest_file_truncate(Thread *thread, int32_t number, int64_t size)
{
    GuestFile *file = guest_file_find(number);
    if (!file)
        return -EBADF;
    if (file->kind != KIND_REGULAR || (file->flags & O_ACCMODE) == O_RDONLY || size < 0)
        return -EINVAL;
    pay_for_length(file, size);
    file->paid_size = size;
    int result = (int)kernel_result(TEMP_FAILURE_RETRY(ftruncate(file->kernel, size)));
    kernel_memory_note_growth(thread, (uint64_t)size);
    return result;
}

int guest_file_sync(int32_t number, bool metadata)
{
    int kernel = guest_file_kernel(number, -EINVAL);
    if (kernel < 0)
        return kernel;
    return (int)kernel_result(TEMP_FAILURE_RETRY(metadata ? fsync(kernel) : fdatasync(kernel)));
}

int guest_file_lock(int32_t number, short type, int64_t offset, int64_t size)
{
    int kernel = guest_file_kernel(number, -EINVAL);
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = offset, .l_len = size};
    return kernel < 0 ? kernel : (int)kernel_result(fcntl(kernel, F_SETLK, &lock));
}
