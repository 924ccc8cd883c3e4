/* worker/memory/spans.h: runs of pages in the arenas, under the allocators of memory.h.
 * An arena is mapped and unmapped in granules of 16 pages. A few empty granules stay mapped, so that work which
 * allocates and frees over and over costs neither system calls nor page faults. */
#ifndef CORDON_WORKER_MEMORY_SPANS_H
#define CORDON_WORKER_MEMORY_SPANS_H

#include "worker/memory/ledger.h"
#include "worker/memory/memory.h"

/* A span of exactly this many pages is aligned to its size. */
enum { SLAB_PAGES = 4 };

/* Returns `count` zeroed pages. With `fallible` it returns NULL where it would otherwise overdraw the ledger. */
void *span_allocate(Arena arena, size_t count, bool fallible);
void span_free(Arena arena, void *span, size_t count);

/* Maps empty granules for `size` bytes where the next spans will lie, if the ledger has plenty of room. */
void spans_map_ahead(Arena arena, size_t size);
/* Unmaps every empty granule. */
void spans_trim(void);
/* The bytes that spans_trim would refund to `arena`. */
size_t spans_idle_size(Arena arena);

/* Visits the arena's granules for an image. */
void spans_visit(Arena arena, RangeVisitor visit, void *context);
/* Leaves every granule so far to the image, so that later spans lie above them. */
void spans_seal(void);
/* Makes spans_seal pass over the granules of `arena` that are not sealed yet. */
void spans_abandon(Arena arena);
bool spans_are_sealed_at(Arena arena, const void *address);

#endif
