/* worker/runtime/c_stack.h: lending a carrier's C stack to one fiber after another.
 * Every fiber's C frames start at the same address, so frames that were copied away can be copied back unchanged. */
#ifndef CORDON_WORKER_RUNTIME_C_STACK_H
#define CORDON_WORKER_RUNTIME_C_STACK_H

#include "worker/types.h"

/* Stores in `*base` the address below which the fiber's frames lie, which is the same for every call from one caller.
 * Then calls `start(thread)`, or if `frames` is not NULL puts them back and returns from their c_stack_leave. Returns
 * when `start` does or the fiber leaves. */
void c_stack_enter(uint8_t **base, void (*start)(Thread *thread), Thread *thread, const uint8_t *frames, size_t size);

/* Calls `save`, which must copy the bytes from `low` up to `base`, and returns from c_stack_enter. */
void c_stack_leave(Thread *thread, void (*save)(Thread *thread, uint8_t *low), uint8_t *base);

#endif
