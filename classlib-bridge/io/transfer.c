/* Moving bytes through a descriptor, and paying for those that reach a disk. */
#include "classlib-bridge/io/descriptors.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/random.h>
#include <unistd.h>

static bool is_seekable(const Descriptor *descriptor)
{
    return descriptor->kind == DESCRIPTOR_FILE || descriptor->kind == DESCRIPTOR_DIRECTORY ||
           descriptor->kind == DESCRIPTOR_NULL || descriptor->kind == DESCRIPTOR_RANDOM;
}

static int64_t try_read(const Descriptor *descriptor, void *into, size_t size, int64_t offset)
{
    if (!descriptor || (descriptor->flags & O_ACCMODE) == O_WRONLY)
        return -EBADF;
    if (offset != AT_POSITION && !is_seekable(descriptor))
        return -ESPIPE;
    switch (descriptor->kind) {
    case DESCRIPTOR_STDIN: return size ? host_input_read(into, size) : 0;
    case DESCRIPTOR_STDOUT:
    case DESCRIPTOR_STDERR: return -EBADF;
    case DESCRIPTOR_NULL:
    case DESCRIPTOR_ENDED: return 0;
    case DESCRIPTOR_RANDOM: return kernel_result(getrandom(into, size, 0));
    default:
        return kernel_result(offset == AT_POSITION ? read(descriptor->kernel, into, size)
                                                   : pread(descriptor->kernel, into, size, offset));
    }
}

/* A hole costs what its bytes would, because a mapping could fill it unseen. */
static void pay_for_length(Descriptor *descriptor, int64_t length)
{
    struct stat status;
    if (length <= descriptor->paid_size || host_fstat(descriptor->kernel, &status) < 0)
        return;
    if (length > status.st_size)
        host_disk_charge((uint64_t)(length - status.st_size));
    descriptor->paid_size = length;
}

static int64_t write_file(Descriptor *descriptor, const void *from, size_t size, int64_t offset)
{
    if (size == 0)
        return 0;
    if (!(descriptor->flags & O_APPEND))
        pay_for_length(descriptor, offset == AT_POSITION ? descriptor->last_seek : offset);
    host_disk_charge(size);
    if (offset == AT_POSITION)
        return kernel_result(write(descriptor->kernel, from, size));
    int64_t written = kernel_result(pwrite(descriptor->kernel, from, size, offset));
    if (written > 0 && !(descriptor->flags & O_APPEND))
        descriptor->paid_size = MAX(descriptor->paid_size, offset + written);
    return written;
}

static int64_t try_write(Descriptor *descriptor, const void *from, size_t size, int64_t offset)
{
    if (!descriptor || (descriptor->flags & O_ACCMODE) == O_RDONLY)
        return -EBADF;
    if (offset != AT_POSITION && !is_seekable(descriptor))
        return -ESPIPE;
    switch (descriptor->kind) {
    case DESCRIPTOR_STDIN: return -EBADF;
    case DESCRIPTOR_STDOUT: return size ? host_output_write(HOST_STDOUT, from, size) : 0;
    case DESCRIPTOR_STDERR: return size ? host_output_write(HOST_STDERR, from, size) : 0;
    case DESCRIPTOR_NULL:
    case DESCRIPTOR_RANDOM: return (int64_t)size;
    case DESCRIPTOR_ENDED: return -EPIPE;
    case DESCRIPTOR_FILE: return write_file(descriptor, from, size, offset);
    default: return kernel_result(write(descriptor->kernel, from, size));
    }
}

static int wait_for_kernel(Thread *thread, int kernel, int events, int64_t milliseconds)
{
    if (milliseconds == 0) {
        struct pollfd request = {.fd = kernel, .events = (short)events};
        return poll(&request, 1, 0) > 0 ? request.revents : 0;
    }
    int64_t deadline = milliseconds < 0 ? NO_DEADLINE : clock_now() + MIN(milliseconds, INT32_MAX) * 1000000;
    return thread_wait_descriptor(thread, kernel, events, deadline);
}

int descriptor_wait(Thread *thread, int32_t number, int events, int64_t milliseconds)
{
    const Descriptor *descriptor = descriptor_find(number);
    if (!descriptor)
        return POLLNVAL;
    switch (descriptor->kind) {
    case DESCRIPTOR_STDIN: return wait_for_kernel(thread, host_input_descriptor(), POLLIN, milliseconds);
    case DESCRIPTOR_STDOUT:
    case DESCRIPTOR_STDERR:
        return wait_for_kernel(thread, host_output_descriptor(), POLLIN, milliseconds) ? POLLOUT : 0;
    case DESCRIPTOR_ENDED: return events | POLLHUP;
    default: return descriptor->kernel < 0 ? events : wait_for_kernel(thread, descriptor->kernel, events, milliseconds);
    }
}

int64_t descriptor_read(Thread *thread, int32_t number, Bytes into, int64_t offset)
{
    for (;;) {
        const Descriptor *descriptor = descriptor_find(number);
        int64_t count = try_read(descriptor, bytes_address(into), into.size, offset);
        if (count != -EAGAIN || descriptor->non_blocking)
            return count;
        if (!descriptor_wait(thread, number, POLLIN, -1))
            return -EINTR;
    }
}

int64_t descriptor_write(Thread *thread, int32_t number, Bytes from, int64_t offset)
{
    int64_t total = 0;
    for (;;) {
        Descriptor *descriptor = descriptor_find(number);
        int64_t count = try_write(descriptor, bytes_address(from), from.size, offset);
        if (count >= 0) {
            total += count;
            from = bytes_after(from, (size_t)count);
            if (from.size == 0 || descriptor->non_blocking || offset != AT_POSITION)
                return total;
        } else if (count != -EAGAIN || descriptor->non_blocking) {
            return total ? total : count;
        } else if (!descriptor_wait(thread, number, POLLOUT, -1)) {
            return total ? total : -EINTR;
        }
    }
}

int64_t descriptor_read_vector(Thread *thread, int32_t number, const struct iovec *parts, int count)
{
    int64_t total = 0;
    for (const struct iovec *part = parts; part < parts + count; part++) {
        int64_t got = total ? try_read(descriptor_find(number), part->iov_base, part->iov_len, AT_POSITION)
                            : descriptor_read(thread, number, bytes_at(part->iov_base, part->iov_len), AT_POSITION);
        if (got < 0)
            return total ? total : got;
        total += got;
        if ((size_t)got < part->iov_len)
            break;
    }
    return total;
}

int64_t descriptor_write_vector(Thread *thread, int32_t number, const struct iovec *parts, int count)
{
    /* One call keeps a header and its body in one packet. The loop then writes whatever that left. */
    const Descriptor *descriptor = descriptor_find(number);
    int64_t total = 0;
    if (descriptor && descriptor->kind == DESCRIPTOR_SOCKET) {
        total = kernel_result(writev(descriptor->kernel, parts, count));
        if (descriptor->non_blocking || (total < 0 && total != -EAGAIN))
            return total;
        total = MAX(total, 0);
    }
    size_t sent = (size_t)total;
    for (const struct iovec *part = parts; part < parts + count; part++) {
        size_t skipped = MIN(sent, part->iov_len);
        sent -= skipped;
        Bytes rest = bytes_after(bytes_at(part->iov_base, part->iov_len), skipped);
        int64_t written = rest.size ? descriptor_write(thread, number, rest, AT_POSITION) : 0;
        if (written < 0)
            return total ? total : written;
        total += written;
        if ((size_t)written < rest.size)
            break;
    }
    return total;
}

int64_t descriptor_seek(int32_t number, int64_t offset, int whence)
{
    Descriptor *descriptor = descriptor_find(number);
    if (!descriptor)
        return -EBADF;
    if (!is_seekable(descriptor))
        return -ESPIPE;
    if (descriptor->kernel < 0)
        return 0;
    int64_t position = kernel_result(lseek(descriptor->kernel, offset, whence));
    if (position >= 0)
        descriptor->last_seek = position;
    return position;
}

int64_t descriptor_size(int32_t number)
{
    struct stat status;
    int error = descriptor_stat(number, &status);
    return error < 0 ? error : status.st_size;
}

int64_t descriptor_available(int32_t number)
{
    const Descriptor *descriptor = descriptor_find(number);
    if (!descriptor)
        return -EBADF;
    if (descriptor->kind == DESCRIPTOR_STDIN)
        return (int64_t)host_input_available();
    if (descriptor->kernel < 0)
        return 0;
    if (descriptor->kind != DESCRIPTOR_FILE) {
        int count = 0;
        return ioctl(descriptor->kernel, FIONREAD, &count) < 0 ? -errno : count;
    }
    int64_t position = descriptor_seek(number, 0, SEEK_CUR);
    if (position < 0)
        return position;
    int64_t size = descriptor_size(number);
    return size < 0 ? size : MAX(size - position, 0);
}

int descriptor_truncate(int32_t number, int64_t size)
{
    Descriptor *descriptor = descriptor_find(number);
    if (!descriptor)
        return -EBADF;
    if (descriptor->kind != DESCRIPTOR_FILE || (descriptor->flags & O_ACCMODE) == O_RDONLY || size < 0)
        return -EINVAL;
    pay_for_length(descriptor, size);
    descriptor->paid_size = size;
    return (int)kernel_result(TEMP_FAILURE_RETRY(ftruncate(descriptor->kernel, size)));
}

int descriptor_sync(int32_t number, bool metadata)
{
    int kernel = descriptor_kernel(number, -EINVAL);
    if (kernel < 0)
        return kernel;
    return (int)kernel_result(TEMP_FAILURE_RETRY(metadata ? fsync(kernel) : fdatasync(kernel)));
}

int descriptor_lock(int32_t number, short type, int64_t offset, int64_t size)
{
    int kernel = descriptor_kernel(number, -EINVAL);
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = offset, .l_len = size};
    return kernel < 0 ? kernel : (int)kernel_result(fcntl(kernel, F_SETLK, &lock));
}
