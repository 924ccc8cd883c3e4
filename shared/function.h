/* shared/function.h: what a supervisor and a worker of the form LAUNCH_FUNCTION say to each other.
 *
 * A command travels on the reply ring as the job does, in parts, and such a worker's stdin is empty. An event travels
 * on the output ring, so whatever a call printed comes before its result. The two sides take turns:
 *
 *     the job            the worker initializes the handler, or restores its image      READY, or FAILURE
 *     COMMAND_CALL                                                                      REPLY, or FAILURE; then READY
 *     ... in a worker that resets           REPLY, or FAILURE; perhaps HINTS; then READY, FAILURE or REFUSED
 *     COMMAND_CAPTURE    the worker writes its image, of which it is the only author    CAPTURED, REFUSED or FAILURE
 *     COMMAND_IMPROVE    the same, from a function's image and HINTS; no handler runs   CAPTURED, or REFUSED
 *     COMMAND_DUMP       the worker collects, notes its memory and dumps its heap       READY
 *
 * The supervisor sends a command after READY, or after the result that READY is to follow. It ends the worker after
 * anything that READY does not follow. A warm-up is a call before the capture. A limit or System.exit ends the worker
 * as it ends any run. */
#ifndef CORDON_SHARED_FUNCTION_H
#define CORDON_SHARED_FUNCTION_H

#include "shared/base.h"

/* Of a call, and of its reply. */
#define PAYLOAD_MAX_SIZE (6 * MIB)

/* In nanoseconds. */
#define QUIET_TIME 1000000

/* A UUID and its NUL. */
#define REQUEST_ID_SIZE 37

/* The Java runner repeats the values of COMMAND_CALL and CALL_AS_LAMBDA. */
typedef enum { COMMAND_CALL = 1, COMMAND_CAPTURE, COMMAND_DUMP, COMMAND_IMPROVE } CommandKind;

enum {
    CALL_AS_LAMBDA = 1, /* A String is JSON, as on Lambda, and not the body as it is. */
    CALL_QUIETLY = 2,   /* The READY after its result needs no bell, unless it is QUIET_TIME after the command. */
};

typedef enum {
    EVENT_READY = 1, /* Empty. */
    EVENT_REPLY,     /* One byte, 1 if the rest is JSON; then the body. */
    EVENT_FAILURE,   /* Texts that each end with a NUL: the exception's class, its message, and then its frames. */
    EVENT_CAPTURED,  /* Empty. The image is complete. */
    EVENT_REFUSED,   /* Why there can be no image, or no reset. */
    EVENT_HINTS,     /* The payload for COMMAND_IMPROVE. The worker paces these itself; they may be dropped. */
} EventKind;

/* A call's payload follows. */
typedef struct {
    uint32_t kind;
    uint32_t flags;
    uint64_t payload_size;
    int64_t deadline; /* Milliseconds since 1970, for the handler to know. The supervisor enforces it. */
    char request_id[REQUEST_ID_SIZE];
} Command;

#endif
