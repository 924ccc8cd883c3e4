#include "supervisor/files/scratch.h"

#include "shared/path.h"
#include "shared/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "cordon-scratch-"

static uint64_t random_number(void)
{
    uint64_t number;
    CHECK(TEMP_FAILURE_RETRY(getrandom(&number, sizeof number, 0)) == sizeof number);
    return number;
}

char *scratch_name(const char *parent)
{
    return text_format("%s/" PREFIX "%016" PRIx64, text_equal(parent, "/") ? "" : parent, random_number());
}

char *scratch_prefix_of(const char *path)
{
    char *parent = path_parent(path);
    char *prefix = path_absolute(parent, PREFIX);
    free(parent);
    return prefix;
}

Status scratch_create(const char *path, int *directory, Problem *problem)
{
    if (mkdir(path, 0700) != 0)
        return FAIL(problem, STATUS_SYSTEM, "cannot make %s: %m; set TMPDIR to a folder that can be written", path);
    *directory = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (*directory >= 0)
        return STATUS_OK;
    problem_describe(problem, "cannot open %s: %m", path);
    rmdir(path);
    return STATUS_SYSTEM;
}

/* Removes the entries of `directory`. One that is a directory and not empty is handed to `deal_with`. Returns whether
 * anything changed. */
static bool sweep(int root, int directory, bool (*deal_with)(int root, int directory, const char *name))
{
    bool changed = false;
    _Alignas(struct dirent64) char entries[16 * KIB];
    lseek(directory, 0, SEEK_SET);
    for (ssize_t size; (size = getdents64(directory, entries, sizeof entries)) > 0;) {
        for (ssize_t offset = 0; offset < size; offset += ((struct dirent64 *)(entries + offset))->d_reclen) {
            const char *name = entries + offset + offsetof(struct dirent64, d_name);
            if (text_equal(name, ".") || text_equal(name, ".."))
                continue;
            if (unlinkat(directory, name, 0) == 0 || unlinkat(directory, name, AT_REMOVEDIR) == 0) {
                changed = true;
            } else if (errno == ENOTEMPTY && fchmodat(directory, name, 0700, AT_SYMLINK_NOFOLLOW) == 0) {
                changed |= deal_with(root, directory, name);
            }
        }
    }
    return changed;
}

static bool move_to_root(int root, int directory, const char *name)
{
    char fresh[32];
    snprintf(fresh, sizeof fresh, "%016" PRIx64, random_number());
    return renameat(directory, name, root, fresh) == 0;
}

static bool empty_into_root(int root, int directory, const char *name)
{
    int child = openat(directory, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (child < 0)
        return false;
    bool changed = sweep(root, child, move_to_root);
    close(child);
    return changed;
}

/* A guest can nest directories deeper than any path or stack. So this never goes down more than one level: it moves
 * what lies deeper up to the root, for the next pass. */
void scratch_remove(const char *path, int directory)
{
    while (rmdir(path) != 0) {
        fchmod(directory, 0700);
        if (!sweep(directory, directory, empty_into_root))
            break;
    }
    close(directory);
}
