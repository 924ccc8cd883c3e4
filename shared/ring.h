/* shared/ring.h: single-producer, single-consumer message queue in shared memory. No call blocks.
 * The peer may rewrite any mapped byte at any time. The ring's size and our cursor live in private memory; the peer's
 * cursor and each message's header are read once, then checked. */
#ifndef CORDON_SHARED_RING_H
#define CORDON_SHARED_RING_H

#include "shared/status.h"

#include <stdatomic.h>

/* Cursors count bytes from the start of time. Each has a cache line to itself. All zeros is an empty ring. */
typedef struct {
    _Alignas(64) _Atomic uint64_t produced;
    _Alignas(64) _Atomic uint64_t consumed;
} RingCursors;

/* One side's private view: use it only to push, or only to pop. */
typedef struct {
    RingCursors *cursors;
    uint8_t *bytes;
    size_t capacity;
    uint64_t position;
} Ring;

typedef struct {
    uint32_t kind;
    uint32_t size;
} RingHeader;

/* `capacity` is a power of two. */
Ring ring_attach(RingCursors *cursors, uint8_t *bytes, size_t capacity);

/* Returns STATUS_OK; STATUS_FULL; or STATUS_PROTOCOL for a bad cursor. */
MUST_CHECK Status ring_push(Ring *ring, uint32_t kind, const void *payload, size_t size);

/* Copies the oldest message into the caller's `payload`. Returns STATUS_OK and sets `*header`; STATUS_EMPTY; or
 * STATUS_PROTOCOL for a bad cursor or a message longer than `capacity`. */
MUST_CHECK Status ring_pop(Ring *ring, RingHeader *header, void *payload, size_t capacity);

/* For the consumer: whether ring_pop would return STATUS_EMPTY. */
bool ring_is_empty(const Ring *ring);

#endif
