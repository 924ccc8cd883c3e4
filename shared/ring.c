#include "shared/ring.h"

#include <string.h>

/* Cursors are sequentially consistent, so that "publish, then look whether the peer sleeps" on one side and "say that
 * we sleep, then look at the cursor" on the other cannot both miss. */

Ring ring_attach(RingCursors *cursors, uint8_t *bytes, size_t capacity)
{
    CHECK(capacity >= sizeof(RingHeader) && (capacity & (capacity - 1)) == 0);
    return (Ring){.cursors = cursors, .bytes = bytes, .capacity = capacity};
}

static void copy_in(const Ring *ring, uint64_t position, const uint8_t *from, size_t size)
{
    size_t offset = position & (ring->capacity - 1);
    size_t first = MIN(size, ring->capacity - offset);
    memcpy(ring->bytes + offset, from, first);
    memcpy(ring->bytes, from + first, size - first);
}

static void copy_out(const Ring *ring, uint64_t position, uint8_t *to, size_t size)
{
    size_t offset = position & (ring->capacity - 1);
    size_t first = MIN(size, ring->capacity - offset);
    memcpy(to, ring->bytes + offset, first);
    memcpy(to + first, ring->bytes, size - first);
    atomic_signal_fence(memory_order_seq_cst); /* The compiler must use the copy, not read the peer's bytes again. */
}

Status ring_push(Ring *ring, uint32_t kind, const void *payload, size_t size)
{
    uint64_t used = ring->position - atomic_load(&ring->cursors->consumed);
    if (used > ring->capacity)
        return STATUS_PROTOCOL;
    RingHeader header = {.kind = kind, .size = (uint32_t)size};
    if (size > ring->capacity || sizeof header + size > ring->capacity - used)
        return STATUS_FULL;
    copy_in(ring, ring->position, (const uint8_t *)&header, sizeof header);
    if (size > 0)
        copy_in(ring, ring->position + sizeof header, payload, size);
    ring->position += sizeof header + size;
    atomic_store(&ring->cursors->produced, ring->position);
    return STATUS_OK;
}

Status ring_pop(Ring *ring, RingHeader *header, void *payload, size_t capacity)
{
    uint64_t waiting = atomic_load(&ring->cursors->produced) - ring->position;
    if (waiting == 0)
        return STATUS_EMPTY;
    if (waiting > ring->capacity || waiting < sizeof *header)
        return STATUS_PROTOCOL;
    copy_out(ring, ring->position, (uint8_t *)header, sizeof *header);
    if (header->size > waiting - sizeof *header || header->size > capacity)
        return STATUS_PROTOCOL;
    copy_out(ring, ring->position + sizeof *header, payload, header->size);
    ring->position += sizeof *header + header->size;
    atomic_store(&ring->cursors->consumed, ring->position);
    return STATUS_OK;
}

bool ring_is_empty(const Ring *ring)
{
    return atomic_load(&ring->cursors->produced) == ring->position;
}
