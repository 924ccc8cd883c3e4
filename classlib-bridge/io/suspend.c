#include "classlib-bridge/io/suspend.h"

#include "classlib-bridge/io/mappings.h"
#include "classlib-bridge/io/state.h"

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

static const char *or_unknown(const char *origin)
{
    return origin ? origin : "an unknown place";
}

static Status check_file(int32_t number, const GuestFile *file, Problem *problem)
{
    const char *origin = or_unknown(file->origin);
    const char *path;
    if (file->kind == KIND_SOCKET)
        return FAIL(problem, STATUS_UNSUPPORTED, "a socket is open, since %s", origin);
    if (file->kind == KIND_STREAM)
        return file->role != STREAM_PIPE ? STATUS_OK
                                         : FAIL(problem, STATUS_UNSUPPORTED, "a pipe is open, since %s", origin);
    if ((file->flags & O_ACCMODE) != O_RDONLY)
        return FAIL(problem, STATUS_UNSUPPORTED, "%s is open for writing, since %s", file->path, origin);
    if (guest_file_path(number, &path) < 0)
        return FAIL(problem, STATUS_UNSUPPORTED, "%s was moved or deleted but is open, since %s", file->path, origin);
    return STATUS_OK;
}

static void suspend(GuestFile *file)
{
    struct stat status;
    eventfd_t count;
    if (file->kind == KIND_STREAM) {
        file->suspension.position = file->role == STREAM_EVENT && eventfd_read(file->kernel, &count) == 0;
    } else {
        CHECK(host_fstat(file->kernel, &status) == 0);
        file->suspension = (Suspension){lseek(file->kernel, 0, SEEK_CUR), status.st_size, status.st_mtim};
    }
    close(file->kernel);
    file->kernel = -1;
    file->is_suspended = true;
}

Status files_suspend(Problem *problem)
{
    GuestFile **table = io_state->files.table;
    const char *origin;
    io_state->holds_threads = false;
    if (mappings_find_any(&origin))
        return FAIL(problem, STATUS_UNSUPPORTED, "a file is mapped, since %s", or_unknown(origin));
    for (uint32_t number = 0; number < io_state->files.capacity; number++) {
        if (table[number] && table[number]->kernel >= 0)
            TRY(check_file((int32_t)number, table[number], problem));
    }
    for (uint32_t number = 0; number < io_state->files.capacity; number++) {
        if (table[number] && table[number]->kernel >= 0)
            suspend(table[number]);
    }
    return STATUS_OK;
}

/* The service may have written a jar anew, but it names it by its contents. */
static bool is_unchanged(const GuestFile *file, const struct stat *status)
{
    const Suspension *before = &file->suspension;
    if (file->kind == KIND_DIRECTORY)
        return S_ISDIR(status->st_mode);
    bool has_same_time =
        status->st_mtim.tv_sec == before->modified.tv_sec && status->st_mtim.tv_nsec == before->modified.tv_nsec;
    return S_ISREG(status->st_mode) && status->st_size == before->size &&
           (has_same_time || strstr(host_job()->class_path, file->path));
}

static int reopen(GuestFile *file)
{
    struct stat status;
    int kernel = host_open(file->path, file->flags & (O_ACCMODE | O_DIRECTORY), 0);
    if (kernel < 0)
        return kernel;
    if (host_fstat(kernel, &status) < 0 || !is_unchanged(file, &status) ||
        lseek(kernel, file->suspension.position, SEEK_SET) < 0) {
        close(kernel);
        return -ESTALE;
    }
    file->kernel = kernel;
    file->device = status.st_dev;
    file->inode = status.st_ino;
    return 0;
}

/* A selector that is suspended has no interest but in eventfds. */
static int renew_interests(int32_t selector, int epoll)
{
    for (int32_t number = 0; number < (int32_t)io_state->files.capacity; number++) {
        const GuestFile *file = io_state->files.table[number];
        const EarlyInterest *interest = file && file->role == STREAM_EVENT ? file->early_interests : NULL;
        while (interest && interest->selector != selector)
            interest = interest->next;
        if (!interest || !interest->events)
            continue;
        struct epoll_event event = {.events = interest->events, .data.fd = number};
        if (epoll_ctl(epoll, EPOLL_CTL_ADD, guest_file_kernel(number, -1), &event) < 0)
            return -errno;
    }
    return 0;
}

static int renew_stream(int32_t number, GuestFile *file)
{
    int kernel = file->role == STREAM_EVENT ? eventfd((unsigned)file->suspension.position, EFD_NONBLOCK | EFD_CLOEXEC)
                                            : epoll_create1(EPOLL_CLOEXEC);
    int error = kernel < 0 ? -errno : file->role == STREAM_SELECTOR ? renew_interests(number, kernel) : 0;
    if (error < 0 && kernel >= 0)
        close(kernel);
    file->kernel = error < 0 ? -1 : kernel;
    thread_wake_all(&io_state->held_threads);
    return error;
}

bool file_resume(int32_t number)
{
    GuestFile *file = io_state->files.table[number];
    int error = file->kind == KIND_STREAM ? renew_stream(number, file) : reopen(file);
    file->is_suspended = error < 0;
    if (error < 0)
        host_printf(HOST_STDERR, "cordon: cannot open %s again: %s\n", *file->path ? file->path : "a selector",
                    error == -ESTALE ? "it has changed since the function was initialized; deploy that anew"
                                     : host_error_text(error));
    return error == 0;
}

void selectors_hold_threads(void)
{
    io_state->holds_threads = true;
    for (uint32_t number = 0; number < io_state->files.capacity; number++) {
        const GuestFile *file = io_state->files.table[number];
        if (file && file->role == STREAM_SELECTOR && file->kernel >= 0)
            thread_cancel_waits_for(file->kernel);
    }
}

void selectors_release_threads(void)
{
    io_state->holds_threads = false;
    thread_wake_all(&io_state->held_threads);
}

void files_abandon(void)
{
    for (uint32_t number = 0; number < io_state->files.capacity; number++) {
        const GuestFile *file = io_state->files.table[number];
        if (file && file->kernel >= 0)
            close(file->kernel);
    }
    mappings_destroy_all();
}
