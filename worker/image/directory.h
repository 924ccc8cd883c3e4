/* worker/image/directory.h: the worker's list of what an image file holds. */
#ifndef CORDON_WORKER_IMAGE_DIRECTORY_H
#define CORDON_WORKER_IMAGE_DIRECTORY_H

#include "shared/image_file.h"
#include "worker/image/image.h"

enum { IMAGE_MOST_LOANS = 32, IMAGE_MOST_REGIONS = 16 + 2 * IMAGE_MOST_LOANS };

typedef struct {
    uint64_t code_size;
    uint64_t borrowed_code_size;
    int64_t clock; /* When it was made, by clock_now. */
    uint64_t is_shared;
    uint64_t capabilities; /* As native_admitted_capabilities, with those of the image that it was made from. */
    uint64_t notes_offset;
    uint64_t notes_size;
    uint64_t region_count;
    ImageRegion regions[IMAGE_MOST_REGIONS];
} ImageDirectory;

/* The variables that are declared IMAGE_CACHE, which follow the directory in the file. worker/statics.ld gathers them.
 */
extern uint8_t image_cache_start[] __attribute__((weak));
extern uint8_t image_cache_end[] __attribute__((weak));
#define IMAGE_CACHE_OFFSET (IMAGE_DIRECTORY_OFFSET + sizeof(ImageDirectory))
#define IMAGE_CACHE_SIZE ((size_t)(image_cache_end - image_cache_start))

/* Both read the image that the host holds, and end the run if they cannot. */
ImageDirectory image_read_directory(void);
void image_read_at(uint64_t offset, void *bytes, size_t size);

#endif
