/* shared/status.h: how errors travel up as values. The detail is recorded where it is known. */
#ifndef CORDON_SHARED_STATUS_H
#define CORDON_SHARED_STATUS_H

#include "shared/base.h"

#define STATUSES(X)                                            \
    X(OK, "no error")                                          \
    X(TRUNCATED, "the input ends too early")                   \
    X(MALFORMED, "the input is malformed")                     \
    X(UNSUPPORTED, "not supported")                            \
    X(NOT_FOUND, "not found")                                  \
    X(NO_MEMORY, "out of memory")                              \
    X(DENIED, "denied by policy")                              \
    X(EMPTY, "nothing is waiting")                             \
    X(FULL, "no room is left")                                 \
    X(PROTOCOL, "the peer broke the queue protocol")           \
    X(OUTDATED, "another change came first")                   \
    X(UNREACHABLE, "no answer came, so it may have been done") \
    X(SYSTEM, "a system call failed")

typedef enum {
#define AS_ENUM(name, text) STATUS_##name,
    STATUSES(AS_ENUM)
#undef AS_ENUM
} Status;

const char *status_text(Status status);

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
