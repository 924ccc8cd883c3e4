#include "classlib-bridge/io/scratch.h"

#include "classlib-bridge/io/state.h"
#include "worker/host/host.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A file, link or folder. The list has each folder before what it holds, and starts with the private folder itself. */
typedef struct ScratchEntry {
    struct ScratchEntry *next;
    size_t index;
    mode_t mode;
    struct timespec times[2];
    size_t size;
    char *contents; /* With a NUL behind them. For a link, its text. */
    char path[];
} ScratchEntry;

typedef struct {
    char path[PATH_MAX];
    ScratchEntry **tail;
    bool *is_intact; /* By index. */
} Walk;

/* By index: what this worker has in each entry's place, or zero if that may have been written. */
PROCESS_STATE static ino_t *inodes;
/* host_file_changes when the folder last held what was kept. */
PROCESS_STATE static uint64_t changes_seen;

/* Below, an int is 0, or an errno value negated. After a failure, the walk's path is the one that failed. */

static int read_names(const char *path, StringList *names)
{
    int folder = host_open(path, O_RDONLY | O_DIRECTORY, 0);
    if (folder < 0)
        return folder;
    _Alignas(struct dirent64) static char entries[4 * KIB];
    ssize_t size;
    while ((size = getdents64(folder, entries, sizeof entries)) > 0) {
        for (const char *at = entries; at < entries + size; at += ((const struct dirent64 *)at)->d_reclen) {
            const char *name = at + offsetof(struct dirent64, d_name);
            if (!text_equal(name, ".") && !text_equal(name, ".."))
                string_list_add(names, name);
        }
    }
    int error = size < 0 ? -errno : 0;
    close(folder);
    return error;
}

static int visit_folder(Walk *walk, int (*visit)(Walk *walk, const struct stat *status))
{
    StringList names = {0};
    size_t length = strlen(walk->path);
    int error = read_names(walk->path, &names);
    for (size_t index = 0; index < names.count && !error; index++) {
        struct stat status;
        size_t room = sizeof walk->path - length;
        bool fits = (size_t)snprintf(walk->path + length, room, "/%s", names.items[index]) < room;
        error = fits ? host_stat(walk->path, false, &status) : -ENAMETOOLONG;
        error = error ? error : visit(walk, &status);
    }
    if (!error)
        walk->path[length] = '\0';
    string_list_free(&names);
    return error;
}

static int transfer(ScratchEntry *entry, int flags)
{
    int file = host_open(entry->path, flags, S_IRUSR | S_IWUSR);
    int error = MIN(file, 0);
    for (size_t done = 0; !error && done < entry->size;) {
        ssize_t count = TEMP_FAILURE_RETRY(flags == O_RDONLY ? read(file, entry->contents + done, entry->size - done)
                                                             : write(file, entry->contents + done, entry->size - done));
        error = count < 0 ? -errno : count == 0 ? -EIO : 0;
        done += (size_t)count;
    }
    if (file >= 0)
        close(file);
    return error;
}

/* ---- Keeping ---- */

static int keep(Walk *walk, const struct stat *status)
{
    size_t path_size = strlen(walk->path) + 1;
    size_t size = S_ISDIR(status->st_mode) ? 0 : (size_t)status->st_size;
    ScratchEntry *entry = memory_try_allocate(ARENA_NATIVE, sizeof *entry + path_size + size + 1);
    if (!entry)
        return -ENOMEM;
    *entry = (ScratchEntry){.index = io_state->scratch.count++,
                            .mode = status->st_mode,
                            .times = {status->st_atim, status->st_mtim},
                            .size = size,
                            .contents = entry->path + path_size};
    memcpy(entry->path, walk->path, path_size);
    *walk->tail = entry;
    walk->tail = &entry->next;
    if (S_ISDIR(status->st_mode))
        return visit_folder(walk, keep);
    return S_ISLNK(status->st_mode) ? MIN(host_readlink(walk->path, entry->contents, size + 1), 0)
                                    : transfer(entry, O_RDONLY);
}

static Status explain(int error, const char *verb, const Walk *walk, Problem *problem)
{
    return error ? FAIL(problem, STATUS_SYSTEM, "cannot %s %s: %s", verb, walk->path, host_error_text(error))
                 : STATUS_OK;
}

Status scratch_keep(Problem *problem)
{
    if (io_state->scratch.entries)
        return STATUS_OK; /* A better image is being made, and no code of the guest's has run. */
    Walk walk = {.tail = &io_state->scratch.entries};
    snprintf(walk.path, sizeof walk.path, "%s", host_job()->temporary_directory);
    struct stat status;
    int error = host_stat(walk.path, false, &status);
    changes_seen = host_file_changes();
    return explain(error ? error : keep(&walk, &status), "keep", &walk, problem);
}

Status scratch_adopt(Problem *problem)
{
    if (!host_alias_scratch(io_state->scratch.entries->path))
        return FAIL(problem, STATUS_UNSUPPORTED, "the function's image was made with another TMPDIR");
    changes_seen = io_state->scratch.count > 1 ? UINT64_MAX : host_file_changes();
    return STATUS_OK;
}

/* ---- Restoring ---- */

void scratch_note_writer(ino_t inode)
{
    for (size_t index = 0; inodes && index < io_state->scratch.count; index++)
        inodes[index] = inodes[index] == inode ? 0 : inodes[index];
}

/* A link is always made anew: one of another text can have the inode of one that was removed. */
static bool is_as_kept(const ScratchEntry *entry, const struct stat *status)
{
    if (S_ISDIR(entry->mode))
        return S_ISDIR(status->st_mode);
    return S_ISREG(entry->mode) && S_ISREG(status->st_mode) && status->st_ino == inodes[entry->index];
}

static int remove_unless_kept(Walk *walk, const struct stat *status)
{
    const ScratchEntry *entry = io_state->scratch.entries;
    while (entry && !text_equal(entry->path, walk->path))
        entry = entry->next;
    bool stays = entry && is_as_kept(entry, status);
    if (stays)
        walk->is_intact[entry->index] = true;
    if (!S_ISDIR(status->st_mode))
        return stays ? 0 : host_unlink(walk->path);
    int error = (status->st_mode & S_IRWXU) == S_IRWXU ? 0 : host_chmod(walk->path, S_IRWXU);
    error = error ? error : visit_folder(walk, remove_unless_kept);
    return error || stays ? error : host_rmdir(walk->path);
}

static int make(ScratchEntry *entry)
{
    if (S_ISDIR(entry->mode))
        return host_mkdir(entry->path, S_IRWXU);
    if (S_ISLNK(entry->mode))
        return host_symlink(entry->contents, entry->path);
    host_disk_charge(entry->size);
    struct stat status;
    int error = transfer(entry, O_WRONLY | O_CREAT | O_EXCL);
    error = error ? error : host_stat(entry->path, false, &status);
    inodes[entry->index] = error ? 0 : status.st_ino;
    return error;
}

static int set_attributes(const ScratchEntry *entry)
{
    int error = S_ISLNK(entry->mode) ? 0 : host_chmod(entry->path, entry->mode & ALLPERMS);
    return error ? error : host_utimes(entry->path, false, entry->times);
}

static int restore(Walk *walk)
{
    struct stat status;
    ScratchEntry *first = io_state->scratch.entries;
    snprintf(walk->path, sizeof walk->path, "%s", first->path);
    int error = host_stat(walk->path, false, &status);
    error = error ? error : remove_unless_kept(walk, &status);
    for (ScratchEntry *entry = first; entry && !error; entry = entry->next) {
        snprintf(walk->path, sizeof walk->path, "%s", entry->path);
        error = walk->is_intact[entry->index] ? 0 : make(entry);
    }
    for (const ScratchEntry *entry = first; entry && !error; entry = entry->next) {
        snprintf(walk->path, sizeof walk->path, "%s", entry->path);
        error = set_attributes(entry);
    }
    return error;
}

Status scratch_restore(Problem *problem)
{
    if (changes_seen == host_file_changes())
        return STATUS_OK;
    if (!inodes)
        inodes = checked_allocate(io_state->scratch.count * sizeof *inodes);
    Walk walk = {.is_intact = checked_allocate(io_state->scratch.count * sizeof(bool))};
    int error = restore(&walk);
    free(walk.is_intact);
    changes_seen = host_file_changes();
    return explain(error, "restore", &walk, problem);
}
