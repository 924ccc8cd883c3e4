#include "classlib-bridge/io/descriptors.h"

#include "classlib-bridge/io/cleaners.h"
#include "classlib-bridge/io/paths.h"
#include "classlib-bridge/io/state.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { STANDARD_STREAM_COUNT = 3, FIRST_CAPACITY = 16 };

static void grow_table(void)
{
    uint32_t old = io_state->descriptors.capacity;
    uint32_t capacity = MAX(old * 2, FIRST_CAPACITY);
    io_state->descriptors.table = memory_resize(ARENA_NATIVE, io_state->descriptors.table, old * sizeof(Descriptor *),
                                                capacity * sizeof(Descriptor *));
    io_state->descriptors.capacity = capacity;
}

static int32_t insert(DescriptorKind kind, int kernel, int flags, const char *path)
{
    uint32_t number = io_state->descriptors.lowest_free;
    while (number < io_state->descriptors.capacity && io_state->descriptors.table[number])
        number++;
    if (number == io_state->descriptors.capacity)
        grow_table();
    uint32_t path_size = (uint32_t)strlen(path) + 1;
    Descriptor *descriptor = memory_allocate(ARENA_NATIVE, sizeof(Descriptor) + path_size);
    *descriptor = (Descriptor){.kernel = kernel, .kind = kind, .flags = flags, .path_size = path_size};
    memcpy(descriptor->path, path, path_size);
    io_state->descriptors.table[number] = descriptor;
    io_state->descriptors.lowest_free = number + 1;
    io_state->descriptors.open++;
    return (int32_t)number;
}

static void open_standard_streams(void)
{
    if (LIKELY(io_state->descriptors.capacity))
        return;
    insert(DESCRIPTOR_STDIN, -1, O_RDONLY, "");
    insert(DESCRIPTOR_STDOUT, -1, O_WRONLY, "");
    insert(DESCRIPTOR_STDERR, -1, O_WRONLY, "");
}

Descriptor *descriptor_find(int32_t number)
{
    open_standard_streams();
    return (uint32_t)number < io_state->descriptors.capacity ? io_state->descriptors.table[number] : NULL;
}

int descriptor_kernel(int32_t number, int otherwise)
{
    const Descriptor *descriptor = descriptor_find(number);
    if (!descriptor)
        return -EBADF;
    return descriptor->kernel < 0 ? otherwise : descriptor->kernel;
}

static bool has_room_for(uint32_t count)
{
    uint64_t counted = io_state->descriptors.open - io_state->descriptors.class_path_jars;
    return counted + count <= host_job()->policy.limits.open_files;
}

int descriptors_reserve(Thread *thread, uint32_t count)
{
    open_standard_streams();
    if (!has_room_for(count))
        cleaners_run(thread);
    return has_room_for(count) ? 0 : -EMFILE;
}

int32_t descriptor_add(DescriptorKind kind, int kernel, int flags, const char *path)
{
    open_standard_streams();
    return insert(kind, kernel, flags, path);
}

/* The class loader holds each jar open, and a long class path must not use up the guest's limit. */
static bool is_class_path_jar(const char *path, int flags)
{
    if ((flags & O_ACCMODE) != O_RDONLY || !text_ends_with(path, ".jar"))
        return false;
    uint32_t jars = 0;
    for (const char *at = strstr(host_job()->class_path, ".jar"); at; at = strstr(at + 1, ".jar"))
        jars++;
    return io_state->descriptors.class_path_jars < jars;
}

static int32_t open_device(DescriptorKind kind, const char *path, int flags)
{
    if ((flags & O_CREAT) && (flags & O_EXCL))
        return -EEXIST;
    if (flags & O_DIRECTORY)
        return -ENOTDIR;
    if (kind == DESCRIPTOR_RANDOM && !policy_allows(&host_job()->policy, CAPABILITY_ENTROPY)) {
        host_deny(CAPABILITY_ENTROPY, path);
        return -HOST_DENIED;
    }
    return descriptor_add(kind, -1, flags, path);
}

static int32_t open_file(const char *path, int flags, mode_t mode)
{
    int kernel = host_open(path, flags, mode);
    if (kernel < 0)
        return kernel;
    struct stat status;
    int error = host_fstat(kernel, &status);
    if (error < 0) {
        close(kernel);
        return error;
    }
    DescriptorKind kind = S_ISREG(status.st_mode)   ? DESCRIPTOR_FILE
                          : S_ISDIR(status.st_mode) ? DESCRIPTOR_DIRECTORY
                                                    : DESCRIPTOR_STREAM;
    int32_t number = descriptor_add(kind, kernel, flags, path);
    descriptor_find(number)->paid_size = status.st_size;
    return number;
}

int32_t descriptor_open(Thread *thread, const char *path, int flags, mode_t mode)
{
    bool class_path_jar = is_class_path_jar(path, flags);
    int error = class_path_jar ? 0 : descriptors_reserve(thread, 1);
    if (error < 0)
        return error;
    DescriptorKind device;
    int32_t number = path_is_device(path, &device) ? open_device(device, path, flags) : open_file(path, flags, mode);
    if (number >= 0 && class_path_jar) {
        descriptor_find(number)->class_path_jar = true;
        io_state->descriptors.class_path_jars++;
    }
    return number;
}

int32_t descriptor_duplicate(Thread *thread, int32_t number)
{
    int error = descriptors_reserve(thread, 1);
    if (error < 0)
        return error;
    const Descriptor *original = descriptor_find(number);
    if (!original)
        return -EBADF;
    int kernel = -1;
    if (original->kernel >= 0 && (kernel = dup(original->kernel)) < 0)
        return -errno;
    return descriptor_add(original->kind, kernel, original->flags, original->path);
}

int descriptor_end(int32_t number)
{
    Descriptor *descriptor = descriptor_find(number);
    if (!descriptor)
        return -EBADF;
    while (descriptor->early_interests) {
        EarlyInterest *interest = descriptor->early_interests;
        descriptor->early_interests = interest->next;
        memory_free(ARENA_NATIVE, interest, sizeof *interest);
    }
    int kernel = descriptor->kernel;
    descriptor->kernel = -1;
    descriptor->kind = DESCRIPTOR_ENDED;
    if (kernel < 0)
        return 0;
    thread_cancel_waits_for(kernel);
    /* Linux releases the descriptor even when a signal interrupts the call. */
    return close(kernel) < 0 && errno != EINTR ? -errno : 0;
}

int descriptor_close(int32_t number)
{
    Descriptor *descriptor = descriptor_find(number);
    if (!descriptor)
        return -EBADF;
    int result = descriptor_end(number);
    if (number < STANDARD_STREAM_COUNT) {
        descriptor->kind = DESCRIPTOR_NULL;
        return result;
    }
    io_state->descriptors.table[number] = NULL;
    io_state->descriptors.lowest_free = MIN(io_state->descriptors.lowest_free, (uint32_t)number);
    io_state->descriptors.open--;
    io_state->descriptors.class_path_jars -= descriptor->class_path_jar;
    memory_free(ARENA_NATIVE, descriptor, sizeof(Descriptor) + descriptor->path_size);
    return result;
}

int descriptor_stat(int32_t number, struct stat *out)
{
    const Descriptor *descriptor = descriptor_find(number);
    if (!descriptor)
        return -EBADF;
    if (descriptor->kernel >= 0)
        return host_fstat(descriptor->kernel, out);
    device_stat(descriptor->kind, out);
    return 0;
}

int descriptor_path(int32_t number, const char **path)
{
    struct stat opened;
    struct stat named;
    int error = descriptor_stat(number, &opened);
    if (error < 0)
        return error;
    *path = descriptor_find(number)->path;
    error = path_stat(*path, true, &named);
    if (error == -ENOENT || (error == 0 && (named.st_dev != opened.st_dev || named.st_ino != opened.st_ino)))
        return -ESTALE;
    return error;
}
