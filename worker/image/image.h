/* worker/image/image.h: writing a VM out, and mapping it back; see docs/images.md.
 *
 * An image is the arenas of worker/memory/layout.h as they are, so nothing in it is relocated. The supervisor has
 * checked that it fits this build, JDK and processor. What the class library remembers of its process is the caller's
 * concern. */
#ifndef CORDON_WORKER_IMAGE_IMAGE_H
#define CORDON_WORKER_IMAGE_IMAGE_H

#include "policy/capability.h"
#include "shared/text.h"
#include "worker/runtime/thread.h"

/* Whole pages, mapped privately from `offset` in the file. */
typedef struct {
    uint64_t address;
    uint64_t size;
    uint64_t offset;
    uint64_t is_borrowed; /* The file is the base image. */
} ImageRegion;

/* Runs the other threads until all of them wait, and collects until no reference is left to process. Blocks. */
void image_settle(Thread *thread);

/* Follows image_settle. Writes the image, after which the VM cannot be used; or ends the run as an internal error that
 * gives the reason. No other thread may have C frames, and those of `thread` are dropped: after image_restore it goes
 * on from its `phase` and its Java stack. `notes` are the caller's own.
 *
 * Whoever maps the image pays for all that was allocated since the VM started or was restored, unless it `is_shared`
 * library state, of which a run writes only a little. */
void image_capture(Thread *thread, const Buffer *notes, bool is_shared);

/* Whether the host holds an image that was not made as shared. */
bool image_is_guests(void);

/* Whether that image may call natives of the capability without asking the gate. */
bool image_relies_on(Capability capability);

/* Writes an image of the metadata and code as they are, and of all else as it is in the image that the run started
 * from. Follows link_rewind, and leaves a VM that can only end. */
void image_capture_rewound(void);

/* Reads the notes of the image that the host holds. */
void image_read_notes(Buffer *notes);

/* Stands in for memory_initialize, heap_initialize and thread_create_main: maps the image that the host holds, and
 * gives the VM the limits and options of the job. Ends the run if that fails. */
void image_restore(void);

#endif
