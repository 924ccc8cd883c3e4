#include "classlib-bridge/io/suspend.h"

#include "classlib-bridge/io/mappings.h"
#include "classlib-bridge/io/state.h"

#include <fcntl.h>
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
        return FAIL(problem, STATUS_UNSUPPORTED, "a pipe is open, since %s", origin);
    if ((file->flags & O_ACCMODE) != O_RDONLY)
        return FAIL(problem, STATUS_UNSUPPORTED, "%s is open for writing, since %s", file->path, origin);
    if (guest_file_path(number, &path) < 0)
        return FAIL(problem, STATUS_UNSUPPORTED, "%s was moved or deleted but is open, since %s", file->path, origin);
    return STATUS_OK;
}

static void suspend(GuestFile *file)
{
    struct stat status;
    CHECK(host_fstat(file->kernel, &status) == 0);
    file->suspension = (Suspension){lseek(file->kernel, 0, SEEK_CUR), status.st_size, status.st_mtim};
    close(file->kernel);
    file->kernel = -1;
    file->is_suspended = true;
}

Status files_suspend(Problem *problem)
{
    GuestFile **table = io_state->files.table;
    const char *origin;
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

void file_resume(GuestFile *file)
{
    file->is_suspended = false;
    int error = reopen(file);
    if (error == 0)
        return;
    file->kind = KIND_ENDED;
    host_printf(HOST_STDERR, "cordon: cannot open %s again: %s; deploy the function anew\n", file->path,
                error == -ESTALE ? "it has changed since the function was initialized" : host_error_text(error));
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
