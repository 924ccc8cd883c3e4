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

/* Each level of a removal holds a descriptor and a buffer. */
enum { DEEPEST = 8 };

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

static bool empty(int root, int directory, unsigned depth);

/* A guest can nest directories deeper than any path or stack. What lies too deep is moved up to the root, for the next
 * pass. Like the next two, returns whether anything changed. */
static bool remove_full_directory(int root, int directory, const char *name, unsigned depth)
{
    if (fchmodat(directory, name, 0700, AT_SYMLINK_NOFOLLOW) != 0)
        return false;
    if (depth == DEEPEST) {
        char fresh[32];
        snprintf(fresh, sizeof fresh, "%016" PRIx64, random_number());
        return renameat(directory, name, root, fresh) == 0;
    }
    int child = openat(directory, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (child < 0)
        return false;
    bool changed = empty(root, child, depth + 1);
    close(child);
    return unlinkat(directory, name, AT_REMOVEDIR) == 0 || changed;
}

static bool remove_entry(int root, int directory, const char *name, unsigned depth)
{
    if (text_equal(name, ".") || text_equal(name, ".."))
        return false;
    if (unlinkat(directory, name, 0) == 0 || unlinkat(directory, name, AT_REMOVEDIR) == 0)
        return true;
    return errno == ENOTEMPTY && remove_full_directory(root, directory, name, depth);
}

static bool empty(int root, int directory, unsigned depth)
{
    bool changed = false;
    _Alignas(struct dirent64) char entries[4 * KIB];
    for (ssize_t size; (size = getdents64(directory, entries, sizeof entries)) > 0;)
        for (ssize_t offset = 0; offset < size; offset += ((struct dirent64 *)(entries + offset))->d_reclen)
            changed |= remove_entry(root, directory, entries + offset + offsetof(struct dirent64, d_name), depth);
    return changed;
}

void scratch_remove(const char *path, int directory)
{
    while (rmdir(path) != 0) {
        fchmod(directory, 0700);
        lseek(directory, 0, SEEK_SET);
        if (!empty(directory, directory, 0))
            break;
    }
    close(directory);
}
