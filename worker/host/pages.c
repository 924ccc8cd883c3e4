/* What the kernel tells a worker that resets about its own memory. See proc_pid_maps(5) and proc_pid_pagemap(5). */
#include "worker/host/state.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define PAGE_BYTES (4 * KIB)
#define PAGE_IS_PRESENT (UINT64_C(1) << 63)
#define PAGE_IS_SWAPPED (UINT64_C(1) << 62)
#define PAGE_IS_OF_FILE (UINT64_C(1) << 61)

static int mappings = -1;
static int page_map = -1;

void host_open_own_maps(void)
{
    mappings = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    page_map = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
}

/* "START-END rw-p OFFSET MAJOR:MINOR INODE PATH" */
static HostMapping parse_mapping(const char *line)
{
    char *at;
    HostMapping mapping = {.start = strtoull(line, &at, 16)};
    mapping.end = strtoull(at + 1, &at, 16);
    mapping.is_private_data = text_after(at, " rw-p ") != NULL;
    at = strchrnul(strchrnul(at, ':'), ' ');
    mapping.is_anonymous = strtoull(at, NULL, 10) == 0;
    return mapping;
}

bool host_visit_mappings(void (*visit)(const HostMapping *mapping))
{
    Buffer text = {0};
    char part[PAGE_BYTES];
    ssize_t size;
    while ((size = TEMP_FAILURE_RETRY(read(mappings, part, sizeof part))) > 0)
        buffer_append(&text, part, (size_t)size);
    close(mappings);
    mappings = -1;
    buffer_append_string(&text, "");
    for (char *rest = (char *)text.bytes, *line; size == 0 && (line = strsep(&rest, "\n")) && *line;) {
        HostMapping mapping = parse_mapping(line);
        visit(&mapping);
    }
    buffer_free(&text);
    return size == 0;
}

bool host_visit_own_pages(uintptr_t start, uintptr_t end, void (*visit)(uintptr_t address, void *context),
                          void *context)
{
    uint64_t entries[1024];
    for (uintptr_t address = start; address < end;) {
        size_t size = MIN(sizeof entries, (end - address) / PAGE_BYTES * sizeof *entries);
        off_t offset = (off_t)(address / PAGE_BYTES * sizeof *entries);
        if (TEMP_FAILURE_RETRY(pread(page_map, entries, size, offset)) != (ssize_t)size)
            return false;
        for (size_t index = 0; index < size / sizeof *entries; index++, address += PAGE_BYTES) {
            if (entries[index] & (PAGE_IS_PRESENT | PAGE_IS_SWAPPED) && !(entries[index] & PAGE_IS_OF_FILE))
                visit(address, context);
        }
    }
    return true;
}
