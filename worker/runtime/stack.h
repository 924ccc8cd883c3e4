/* worker/runtime/stack.h: a thread's Java stack, which holds interpreted and compiled frames. It grows by moving, so
 * no frame holds an address in it. */
#ifndef CORDON_WORKER_RUNTIME_STACK_H
#define CORDON_WORKER_RUNTIME_STACK_H

#include "worker/runtime/thread.h"

/* Gives the thread an empty stack that may grow to `max_size` bytes, and sets its poll_limit. */
void stack_create(Thread *thread, size_t max_size);
void stack_destroy(Thread *thread);

/* Shrinks a small stack to just its frames, while its thread is off the carrier and has no C frames. It can still be
 * walked, but must be unpacked before the thread runs. Neither collects. */
void stack_pack(Thread *thread);
void stack_unpack(Thread *thread);

/* The size that holds about as many frames as a HotSpot stack of `requested` bytes; zero asks for the default. */
size_t stack_size_for(size_t requested);

/* Visits every reference in the frames. With `full` set it also visits what keeps their methods and compiled code
 * alive, through copies that the visitor may rewrite to no effect. */
void stack_visit_references(Thread *thread, bool full, RefVisitor visit, void *context);

/* A cursor over the Java activations of a thread, newest first, natives and inlined methods included. It stays valid
 * across calls and collections for as long as its activation has not returned, and may be copied. */
typedef struct {
    Method *method;
    uint32_t bci;
    /* Private. */
    Thread *thread;
    const struct CompiledMethod *code;
    uint32_t depth;
    uint32_t scope;
    uint32_t parent;
    bool started;
} StackWalk;

/* Positions the cursor before the newest activation. */
void stack_walk_begin(StackWalk *walk, Thread *thread);
/* Moves to the next activation and sets `method` and `bci`, or returns false. */
bool stack_walk_next(StackWalk *walk);
/* A local variable of the activation if it holds a reference that the method will still use, else null. */
Ref stack_walk_local(const StackWalk *walk, uint32_t index);

#endif
