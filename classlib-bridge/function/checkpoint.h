/* classlib-bridge/function/checkpoint.h: the state of a function that every call starts from.
 *
 * The main thread stands in one native there. It repeats that native when the state is run again, from an image or
 * after a reset. Every other thread is only data. */
#ifndef CORDON_CLASSLIB_BRIDGE_FUNCTION_CHECKPOINT_H
#define CORDON_CLASSLIB_BRIDGE_FUNCTION_CHECKPOINT_H

#include "shared/function.h"
#include "worker/runtime/thread.h"

/* The body of that native. With `captures` the first pass writes an image, or refuses to, and never returns. Without,
 * it is the point that resets return to in a worker that has no function's image. */
void checkpoint_pass(Thread *thread, bool captures);

/* In a worker that resets, after the result of a call has been sent. No more of the call's code runs. */
_Noreturn void checkpoint_return(Thread *thread);

/* Sends an event that READY does not follow, and waits for the worker's end. */
_Noreturn void function_end_with(EventKind kind, const char *text);

#endif
