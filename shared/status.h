/* shared/status.h: how errors travel up as values. The detail is recorded where it is known. */
#ifndef CORDON_SHARED_STATUS_H
#define CORDON_SHARED_STATUS_H

#include "shared/base.h"

typedef enum {
    STATUS_OK,
    STATUS_TRUNCATED, /* The input ends too early. */
    STATUS_MALFORMED,
    STATUS_UNSUPPORTED,
    STATUS_NOT_FOUND,
    STATUS_NO_MEMORY,
    STATUS_DENIED,      /* By a policy. */
    STATUS_EMPTY,       /* Nothing is waiting. */
    STATUS_FULL,        /* No room is left. */
    STATUS_PROTOCOL,    /* The peer broke the queue protocol. */
    STATUS_OUTDATED,    /* Another change came first. */
    STATUS_UNREACHABLE, /* No answer came, so it may have been done. */
    STATUS_SYSTEM,      /* A system call failed. */
} Status;

/* For code that owns nothing, or allocates from an arena. With a descriptor or lock held, use one `goto out`. */
#define TRY(call)              \
    do {                       \
        Status try_ = (call);  \
        if (try_ != STATUS_OK) \
            return try_;       \
    } while (0)

/* A sentence for the user that says what went wrong. */
typedef struct {
    char text[1024];
} Problem;

PRINTF_LIKE(2, 3) void problem_describe(Problem *problem, const char *format, ...);

/* Describes the problem and yields `status`, for `return FAIL(problem, STATUS_..., "...", ...)`. */
#define FAIL(problem, status, ...) (problem_describe((problem), __VA_ARGS__), (status))

#endif
