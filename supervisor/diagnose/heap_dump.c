#include "supervisor/diagnose/heap_dump.h"

#include "shared/path.h"
#include "shared/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The smallest object takes 8 bytes in the heap and 17 in the file. The JDK's names are not charged to a guest. */
#define GROWTH 3
#define NAMES_ALLOWANCE (16 * MIB)

struct HeapDump {
    char *path;
    const char *name;
    int folder;
    int file; /* -1 until it is made. */
    uint64_t size;
    uint64_t most;
    int error;
    bool is_complete;
};

Status heap_dump_open(const char *path, uint64_t memory_limit, HeapDump **out, Problem *problem)
{
    char *parent = path_parent(path);
    int folder = open(parent, O_PATH | O_DIRECTORY | O_CLOEXEC);
    Status status = folder < 0 ? FAIL(problem, STATUS_SYSTEM, "cannot put a heap dump in %s: %m", parent) : STATUS_OK;
    free(parent);
    TRY(status);
    HeapDump *dump = checked_allocate(sizeof *dump);
    dump->path = text_copy(path);
    dump->name = strrchr(dump->path, '/') + 1;
    dump->folder = folder;
    dump->file = -1;
    dump->most = GROWTH * MIN(memory_limit, UINT64_MAX / GROWTH / 2) + NAMES_ALLOWANCE;
    *out = dump;
    return STATUS_OK;
}

static int append(HeapDump *dump, Reader bytes)
{
    if (dump->file < 0)
        dump->file = openat(dump->folder, dump->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (dump->file < 0)
        return errno;
    if (bytes.left > dump->most - dump->size)
        return EFBIG;
    for (size_t done = 0; done < bytes.left;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(dump->file, bytes.next + done, bytes.left - done));
        if (written < 0)
            return errno;
        done += (size_t)written;
    }
    dump->size += bytes.left;
    return 0;
}

void heap_dump_add(HeapDump *dump, Reader bytes)
{
    if (dump->error || dump->is_complete)
        return;
    dump->error = append(dump, bytes);
    dump->is_complete = !dump->error && bytes.left == 0;
}

const char *heap_dump_failure(const HeapDump *dump)
{
    if (dump->is_complete)
        return NULL;
    return dump->error ? strerror(dump->error) : "the run was stopped while it was being written";
}

void heap_dump_announce(const HeapDump *dump)
{
    if (dump->is_complete)
        fprintf(stderr, "cordon: wrote a heap dump of %llu bytes to %s\n", (unsigned long long)dump->size, dump->path);
    else if (dump->error || dump->file >= 0)
        fprintf(stderr, "cordon: no heap dump in %s: %s\n", dump->path, heap_dump_failure(dump));
}

void heap_dump_close(HeapDump *dump)
{
    if (!dump)
        return;
    if (dump->file >= 0 && !dump->is_complete)
        unlinkat(dump->folder, dump->name, 0);
    if (dump->file >= 0)
        close(dump->file);
    close(dump->folder);
    free(dump->path);
    free(dump);
}
