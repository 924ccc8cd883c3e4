#include "classlib-bridge/io/mappings.h"

#include "classlib-bridge/io/origin.h"
#include "classlib-bridge/io/state.h"
#include "worker/memory/ledger.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef struct Mapping {
    uintptr_t start;
    size_t size;
    MappingMode mode;
    char *origin;
} Mapping;

#define FILE_MAPPINGS_END CODE_WRITE_BASE

/* Half of Linux's default for a process, so that the VM can always map its own memory. */
enum { MAX_MAPPINGS = 32768 };

/* The first address that a mapping inserted at `index` may have. An unmapped page keeps it from the one before. */
static uintptr_t gap_start(uint32_t index)
{
    if (index == 0)
        return FILE_MAPPINGS_BASE;
    const Mapping *before = &io_state->mappings.sorted[index - 1];
    return before->start + before->size + PAGE_BYTES;
}

static bool gap_holds(uint32_t index, size_t size)
{
    uintptr_t end = index == io_state->mappings.count ? FILE_MAPPINGS_END : io_state->mappings.sorted[index].start;
    return size < end - gap_start(index);
}

/* The last gap comes first, so the search is rare. */
static bool find_gap(size_t size, uint32_t *index)
{
    *index = io_state->mappings.count;
    while (!gap_holds(*index, size)) {
        if ((*index)-- == 0)
            return false;
    }
    return true;
}

static void insert(uint32_t index, Mapping mapping)
{
    uint32_t count = io_state->mappings.count++;
    if (count == io_state->mappings.capacity) {
        io_state->mappings.capacity = 2 * count + 8;
        io_state->mappings.sorted = memory_resize(ARENA_NATIVE, io_state->mappings.sorted, count * sizeof(Mapping),
                                                  io_state->mappings.capacity * sizeof(Mapping));
    }
    Mapping *slot = &io_state->mappings.sorted[index];
    memmove(slot + 1, slot, (count - index) * sizeof(Mapping));
    *slot = mapping;
}

/* The kernel keeps a record of the mapping, and a word for each page that is touched. */
static size_t charge_for(const Mapping *mapping)
{
    enum { KERNEL_RECORD_SIZE = 256 };
    size_t tables = KERNEL_RECORD_SIZE + (mapping->size / PAGE_BYTES + 1) * sizeof(uint64_t);
    return tables + (mapping->mode == MAPPING_PRIVATE ? mapping->size : 0);
}

int64_t mapping_create(int kernel_descriptor, MappingMode mode, int64_t offset, size_t size)
{
    uint32_t index;
    if (io_state->mappings.count == MAX_MAPPINGS || size > FILE_MAPPINGS_END - FILE_MAPPINGS_BASE ||
        !find_gap(align_up(size, PAGE_BYTES), &index))
        return -ENOMEM;
    Mapping mapping = {.start = gap_start(index), .size = align_up(size, PAGE_BYTES), .mode = mode};
    if (!ledger_try_charge(ACCOUNT_FILES, charge_for(&mapping)))
        return -ENOMEM;
    int protection = mode == MAPPING_READ_ONLY ? PROT_READ : PROT_READ | PROT_WRITE;
    int flags = MAP_FIXED_NOREPLACE | (mode == MAPPING_PRIVATE ? MAP_PRIVATE : MAP_SHARED);
    if (mmap((void *)mapping.start, mapping.size, protection, flags, kernel_descriptor, offset) == MAP_FAILED) {
        int error = errno;
        ledger_refund(ACCOUNT_FILES, charge_for(&mapping));
        return -error;
    }
    mapping.origin = origin_new();
    insert(index, mapping);
    return (int64_t)mapping.start;
}

static int compare_start(const void *key, const void *element)
{
    uintptr_t address = *(const uintptr_t *)key;
    uintptr_t start = ((const Mapping *)element)->start;
    return (address > start) - (address < start);
}

int mapping_destroy(uintptr_t address)
{
    Mapping *first = io_state->mappings.sorted;
    Mapping *mapping = first ? bsearch(&address, first, io_state->mappings.count, sizeof *first, compare_start) : NULL;
    if (!mapping)
        return -EINVAL;
    pages_unmap(mapping->start, mapping->size);
    ledger_refund(ACCOUNT_FILES, charge_for(mapping));
    origin_free(mapping->origin);
    const Mapping *end = first + io_state->mappings.count--;
    memmove(mapping, mapping + 1, (size_t)(end - mapping - 1) * sizeof *mapping);
    return 0;
}

void mappings_destroy_all(void)
{
    while (io_state->mappings.count)
        mapping_destroy(io_state->mappings.sorted[io_state->mappings.count - 1].start);
}

bool mappings_find_any(const char **origin)
{
    *origin = io_state->mappings.count ? io_state->mappings.sorted->origin : NULL;
    return io_state->mappings.count > 0;
}
