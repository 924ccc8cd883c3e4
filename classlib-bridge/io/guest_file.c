#include "classlib-bridge/io/guest_file.h"

#include "classlib-bridge/io/kernel_memory.h"
#include "classlib-bridge/io/origin.h"
#include "classlib-bridge/io/paths.h"
#include "classlib-bridge/io/scratch.h"
#include "classlib-bridge/io/state.h"
#include "classlib-bridge/io/suspend.h"
#include "worker/gc/references.h"
#include "worker/memory/ledger.h"

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { STANDARD_STREAM_COUNT = 3, FIRST_CAPACITY = 16 };

static void grow_table(void)
{
    uint32_t old = io_state->files.capacity;
    uint32_t capacity = MAX(old * 2, FIRST_CAPACITY);
    io_state->files.table =
        memory_resize(ARENA_NATIVE, io_state->files.table, old * sizeof(GuestFile *), capacity * sizeof(GuestFile *));
    io_state->files.capacity = capacity;
}

static int32_t insert(GuestFileKind kind, int kernel, int flags, const char *path)
{
    uint32_t number = io_state->files.lowest_free;
    while (number < io_state->files.capacity && io_state->files.table[number])
        number++;
    if (number == io_state->files.capacity)
        grow_table();
    uint32_t path_size = (uint32_t)strlen(path) + 1;
    GuestFile *file = memory_allocate(ARENA_NATIVE, sizeof(GuestFile) + path_size);
    *file = (GuestFile){.kernel = kernel, .kind = kind, .flags = flags, .path_size = path_size};
    memcpy(file->path, path, path_size);
    file->origin = kernel >= 0 ? origin_new() : NULL;
    io_state->files.table[number] = file;
    io_state->files.lowest_free = number + 1;
    io_state->files.open++;
    return (int32_t)number;
}

static void open_standard_streams(void)
{
    if (LIKELY(io_state->files.capacity))
        return;
    insert(KIND_STDIN, -1, O_RDONLY, "");
    insert(KIND_STDOUT, -1, O_WRONLY, "");
    insert(KIND_STDERR, -1, O_WRONLY, "");
}

static GuestFile *find_as_it_is(int32_t number)
{
    open_standard_streams();
    return (uint32_t)number < io_state->files.capacity ? io_state->files.table[number] : NULL;
}

GuestFile *guest_file_find(int32_t number)
{
    GuestFile *file = find_as_it_is(number);
    return UNLIKELY(file && file->is_suspended) && !file_resume(number) ? NULL : file;
}

int guest_file_kernel(int32_t number, int otherwise)
{
    const GuestFile *file = guest_file_find(number);
    if (!file)
        return -EBADF;
    return file->kernel < 0 ? otherwise : file->kernel;
}

static bool has_room_for(uint32_t count)
{
    uint64_t counted = io_state->files.open - io_state->files.class_path_jars - io_state->files.detached;
    return counted + count <= host_job()->policy.limits.open_files;
}

int guest_files_reserve(Thread *thread, uint32_t count)
{
    open_standard_streams();
    if (!has_room_for(count)) {
        heap_collect_fully(thread, CAUSE_SYSTEM_GC);
        references_await_cleaners(thread);
    }
    return has_room_for(count) ? 0 : -EMFILE;
}

int32_t guest_file_add(GuestFileKind kind, int kernel, int flags, const char *path)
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
    return io_state->files.class_path_jars < jars;
}

static int32_t open_device(GuestFileKind kind, const char *path, int flags)
{
    if ((flags & O_CREAT) && (flags & O_EXCL))
        return -EEXIST;
    if (flags & O_DIRECTORY)
        return -ENOTDIR;
    if (kind == KIND_RANDOM && !policy_allows(&host_job()->policy, CAPABILITY_ENTROPY)) {
        host_deny(CAPABILITY_ENTROPY, path);
        return -HOST_DENIED;
    }
    return guest_file_add(kind, -1, flags, path);
}

static int32_t open_file(Thread *thread, const char *path, int flags, mode_t mode)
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
    GuestFileKind kind = S_ISREG(status.st_mode)   ? KIND_REGULAR
                         : S_ISDIR(status.st_mode) ? KIND_DIRECTORY
                                                   : KIND_STREAM;
    int32_t number = guest_file_add(kind, kernel, flags, path);
    GuestFile *file = guest_file_find(number);
    file->device = status.st_dev;
    file->inode = status.st_ino;
    file->paid_size = status.st_size;
    if ((flags & O_ACCMODE) != O_RDONLY || flags & O_TRUNC)
        scratch_note_writer(status.st_ino);
    if (kind == KIND_STREAM)
        kernel_memory_charge_pipe(thread, file);
    else if (flags & O_CREAT)
        kernel_memory_note_growth(thread, PAGE_BYTES);
    return number;
}

static int32_t try_open(Thread *thread, const char *path, int flags, mode_t mode)
{
    bool class_path_jar = is_class_path_jar(path, flags);
    int error = class_path_jar ? 0 : guest_files_reserve(thread, 1);
    if (error < 0)
        return error;
    GuestFileKind device;
    int32_t number =
        path_is_device(path, &device) ? open_device(device, path, flags) : open_file(thread, path, flags, mode);
    if (number >= 0 && class_path_jar) {
        guest_file_find(number)->class_path_jar = true;
        io_state->files.class_path_jars++;
    }
    return number;
}

int32_t guest_file_open(Thread *thread, const char *path, int flags, mode_t mode)
{
    /* The broker never waits, so it cannot open a named pipe for writing until that has a reader. */
    int32_t number;
    while ((number = try_open(thread, path, flags, mode)) == -ENXIO)
        pause_before_retry(thread);
    return number;
}

void guest_file_detach(int32_t number)
{
    guest_file_end(number);
    guest_file_find(number)->kind = KIND_DETACHED;
    io_state->files.detached++;
}

int32_t guest_file_detached_copy(int32_t number)
{
    const GuestFile *original = guest_file_find(number);
    if (!original)
        return -EBADF;
    int32_t copy = guest_file_add(KIND_ENDED, -1, original->flags, original->path);
    guest_file_find(copy)->device = original->device;
    guest_file_find(copy)->inode = original->inode;
    guest_file_detach(copy);
    return copy;
}

/* The next selector may get the same number. */
static void forget_selector(int32_t selector)
{
    for (uint32_t number = 0; number < io_state->files.capacity; number++) {
        const GuestFile *file = io_state->files.table[number];
        for (EarlyInterest *interest = file ? file->early_interests : NULL; interest; interest = interest->next) {
            if (interest->selector == selector)
                interest->events = 0;
        }
    }
}

int guest_file_end(int32_t number)
{
    GuestFile *file = find_as_it_is(number);
    if (!file)
        return -EBADF;
    while (file->early_interests) {
        EarlyInterest *interest = file->early_interests;
        file->early_interests = interest->next;
        memory_free(ARENA_NATIVE, interest, sizeof *interest);
    }
    if (file->role == STREAM_SELECTOR)
        forget_selector(number);
    if (file->is_suspended)
        thread_wake_all(&io_state->held_threads);
    io_state->files.detached -= file->kind == KIND_DETACHED;
    io_state->files.class_path_jars -= file->class_path_jar;
    file->class_path_jar = file->is_suspended = false;
    int kernel = file->kernel;
    file->kernel = -1;
    file->kind = KIND_ENDED;
    if (kernel < 0)
        return 0;
    thread_cancel_waits_for(kernel);
    /* A lingering close would stop every thread. The kernel sends what is left all the same. */
    if (file->lingers)
        setsockopt(kernel, SOL_SOCKET, SO_LINGER, &(struct linger){0}, sizeof(struct linger));
    /* Linux releases the descriptor even when a signal interrupts the call. */
    int result = close(kernel) < 0 && errno != EINTR ? -errno : 0;
    kernel_memory_refund(file);
    return result;
}

int guest_file_close(int32_t number)
{
    GuestFile *file = find_as_it_is(number);
    if (!file)
        return -EBADF;
    int result = guest_file_end(number);
    if (number < STANDARD_STREAM_COUNT) {
        file->kind = KIND_NULL;
        return result;
    }
    io_state->files.table[number] = NULL;
    io_state->files.lowest_free = MIN(io_state->files.lowest_free, (uint32_t)number);
    io_state->files.open--;
    origin_free(file->origin);
    memory_free(ARENA_NATIVE, file, sizeof(GuestFile) + file->path_size);
    return result;
}

static int stat_by_path(const GuestFile *file, struct stat *out)
{
    int error = host_stat(file->path, true, out);
    if (error == -ENOENT || (error == 0 && (out->st_dev != file->device || out->st_ino != file->inode)))
        return -ESTALE;
    return error;
}

int guest_file_stat(int32_t number, struct stat *out)
{
    const GuestFile *file = guest_file_find(number);
    if (!file)
        return -EBADF;
    if (file->kernel >= 0)
        return host_fstat(file->kernel, out);
    if (file->kind == KIND_DETACHED)
        return stat_by_path(file, out);
    device_stat(file->kind, out);
    return 0;
}

int guest_file_path(int32_t number, const char **path)
{
    const GuestFile *file = guest_file_find(number);
    if (!file)
        return -EBADF;
    struct stat status;
    *path = file->path;
    return stat_by_path(file, &status);
}
