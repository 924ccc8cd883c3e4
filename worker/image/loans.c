#include "worker/image/loans.h"

#include "worker/host/host.h"
#include "worker/memory/ledger.h"

#include <sys/mman.h>

#define SHORTEST_LOAN (128 * KIB)

Loans loans_open(void)
{
    struct stat status;
    if (host_fstat(host_base_image_descriptor(), &status) < 0)
        return (Loans){0};
    void *file = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, host_base_image_descriptor(), 0);
    return file == MAP_FAILED ? (Loans){0} : (Loans){.file = file, .file_size = (size_t)status.st_size};
}

void loans_close(Loans *loans)
{
    CHECK(!loans->file || munmap((void *)loans->file, loans->file_size) == 0);
    loans->file = NULL;
    size_t found = 0;
    for (size_t index = 0; index < loans->count; index++)
        found += loans->runs[index].size;
    if (found < loans->searched / 2)
        loans->count = 0;
}

static const ImageDirectory *directory_of(const Loans *loans)
{
    return (const ImageDirectory *)(loans->file + IMAGE_DIRECTORY_OFFSET);
}

uint64_t loans_code_size(const Loans *loans, uint64_t size)
{
    uint64_t lent = loans->file ? directory_of(loans)->code_size : 0;
    return lent && lent <= size && memcmp((void *)CODE_BASE, loans->file + IMAGE_CODE_OFFSET, lent) == 0 ? lent : 0;
}

static void offer(Loans *loans, ImageRegion run)
{
    if (run.size < SHORTEST_LOAN)
        return;
    if (loans->count < IMAGE_MOST_LOANS) {
        loans->runs[loans->count++] = run;
        return;
    }
    ImageRegion *shortest = loans->runs;
    for (ImageRegion *other = loans->runs; other < loans->runs + loans->count; other++)
        shortest = other->size < shortest->size ? other : shortest;
    if (run.size > shortest->size)
        *shortest = run;
}

static void search_region(Loans *loans, const ImageRegion *region, uintptr_t start, uintptr_t end)
{
    ImageRegion run = {0};
    for (uintptr_t page = start; page + PAGE_BYTES <= end; page += PAGE_BYTES) {
        uint64_t offset = region->offset + (page - region->address);
        if (offset + PAGE_BYTES > loans->file_size || memcmp((void *)page, loans->file + offset, PAGE_BYTES) != 0) {
            offer(loans, run);
            run.size = 0;
        } else if (run.size) {
            run.size += PAGE_BYTES;
        } else {
            run = (ImageRegion){.address = page, .size = PAGE_BYTES, .offset = offset, .is_borrowed = true};
        }
    }
    offer(loans, run);
}

void loans_search(uintptr_t address, size_t size, void *context)
{
    Loans *loans = context;
    loans->searched += size;
    for (size_t index = 0; loans->file && index < directory_of(loans)->region_count; index++) {
        const ImageRegion *region = &directory_of(loans)->regions[index];
        search_region(loans, region, MAX(align_up(address, PAGE_BYTES), region->address),
                      MIN(address + size, region->address + region->size));
    }
}

const ImageRegion *loans_first_in(const Loans *loans, uintptr_t address, size_t size)
{
    const ImageRegion *first = NULL;
    for (const ImageRegion *run = loans->runs; run < loans->runs + loans->count; run++) {
        if (run->address - address < size && (!first || run->address < first->address))
            first = run;
    }
    return first;
}
