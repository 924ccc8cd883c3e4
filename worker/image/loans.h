/* worker/image/loans.h: the parts of a new image that the host's base image has too, and so need not be written.
 * Each costs whoever starts from the image two more mappings, so only the longest are taken, and none unless
 * they halve the image. */
#ifndef CORDON_WORKER_IMAGE_LOANS_H
#define CORDON_WORKER_IMAGE_LOANS_H

#include "worker/image/directory.h"

typedef struct {
    const uint8_t *file; /* The base image while it is open, or NULL if there is none. */
    size_t file_size;
    size_t searched;
    size_t count;
    ImageRegion runs[IMAGE_MOST_LOANS];
} Loans;

Loans loans_open(void);
void loans_close(Loans *loans);

/* How many of the first `size` bytes of the code arena can be borrowed. */
uint64_t loans_code_size(const Loans *loans, uint64_t size);

/* A RangeVisitor whose context is Loans, while they are open: looks for runs in memory that is to be written. */
void loans_search(uintptr_t address, size_t size, void *context);

/* The lowest run in that memory, or NULL. */
const ImageRegion *loans_first_in(const Loans *loans, uintptr_t address, size_t size);

#endif
