#include "worker/host/host.h"
#include "worker/image/code.h"
#include "worker/image/directory.h"
#include "worker/link/link.h"
#include "worker/memory/ledger.h"
#include "worker/runtime/scheduler.h"
#include "worker/runtime/stack.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static _Noreturn void fail(const char *reason)
{
    char message[256];
    snprintf(message, sizeof message, "cannot map the image: %s", reason);
    host_finish(VERDICT_INTERNAL_ERROR, 0, NULL, message);
}

void image_read_at(uint64_t offset, void *bytes, size_t size)
{
    ssize_t count = TEMP_FAILURE_RETRY(pread(host_image_descriptor(), bytes, size, (off_t)offset));
    if (count != (ssize_t)size)
        fail(count < 0 ? strerror(errno) : "it is cut short");
}

ImageDirectory image_read_directory(void)
{
    ImageDirectory directory;
    image_read_at(IMAGE_DIRECTORY_OFFSET, &directory, sizeof directory);
    if (directory.region_count > IMAGE_MOST_REGIONS)
        fail("it is malformed");
    return directory;
}

bool image_is_guests(void)
{
    return host_image_descriptor() >= 0 && !image_read_directory().is_shared;
}

bool image_relies_on(Capability capability)
{
    return image_read_directory().capabilities >> capability & 1;
}

void image_read_notes(Buffer *notes)
{
    ImageDirectory directory = image_read_directory();
    *notes = (Buffer){checked_allocate(directory.notes_size), directory.notes_size, directory.notes_size};
    image_read_at(directory.notes_offset, notes->bytes, notes->size);
}

static void map_region(const ImageRegion *region)
{
    int file = region->is_borrowed ? host_base_image_descriptor() : host_image_descriptor();
    if (region->size && mmap((void *)region->address, region->size, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_FIXED_NOREPLACE, file, (off_t)region->offset) == MAP_FAILED)
        fail(strerror(errno));
}

void image_restore(void)
{
    const Job *job = host_job();
    ImageDirectory directory = image_read_directory();
    for (size_t index = 0; index < directory.region_count; index++)
        map_region(&directory.regions[index]);
    /* The worker for native libraries is another program, with its variables in other places. */
    if (!job->policy.libraries.count)
        image_read_at(IMAGE_CACHE_OFFSET, image_cache_start, IMAGE_CACHE_SIZE);
    ledger_set_limit(job->policy.limits.memory);
    heap_initialize();
    link_restore(host_jimage_descriptor());
    image_restore_code();
    scheduler_restore(clock_now() - directory.clock);
    Thread *thread = thread_current();
    thread->stack.max_size = stack_size_for(job->options.stack_size);
    thread->poll_limit = thread->stack.limit;
}
