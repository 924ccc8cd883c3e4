/* classlib-bridge/io/origin.h: where a function's initialization opened something, for the refusal of its image. */
#ifndef CORDON_CLASSLIB_BRIDGE_IO_ORIGIN_H
#define CORDON_CLASSLIB_BRIDGE_IO_ORIGIN_H

#include "worker/runtime/thread.h"

/* The newest frame of the guest's own code, or else the newest, as a stack trace words it. */
void origin_describe(Thread *thread, char *text, size_t capacity);

/* The same for the running thread, in the native arena; or NULL unless `io_state->notes_origins`. */
char *origin_new(void);
void origin_free(char *origin);

#endif
