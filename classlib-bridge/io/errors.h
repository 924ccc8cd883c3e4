/* classlib-bridge/io/errors.h: error numbers as Java exceptions.
 * As in worker/host/host.h, an I/O function fails with a negated errno value or -HOST_DENIED. These take either sign.
 */
#ifndef CORDON_CLASSLIB_BRIDGE_IO_ERRORS_H
#define CORDON_CLASSLIB_BRIDGE_IO_ERRORS_H

#include "classlib-bridge/natives.h"
#include "worker/host/host.h"

#include <errno.h>

#define IO_EXCEPTION "java/io/IOException"
#define SOCKET_EXCEPTION "java/net/SocketException"

/* What sun.nio.ch expects in place of a count. */
enum { IO_STATUS_EOF = -1, IO_STATUS_UNAVAILABLE = -2, IO_STATUS_INTERRUPTED = -3, IO_STATUS_UNSUPPORTED = -4 };

/* The result of a system call, with a failure as its negated errno. */
static inline int64_t kernel_result(int64_t result)
{
    return result < 0 ? -errno : result;
}

/* Valid until the next call. A refusal or a limit names the flag that lifts it. */
const char *error_text(int64_t error);

/* Each returns NO_VALUE, for the native to return. */
Value throw_error(Thread *thread, const char *class_name, int64_t error);
Value throw_socket_error(Thread *thread, int64_t error);
Value throw_unix_exception(Thread *thread, int64_t error);

/* `result` as a native's int or long, or an IOException if it is negative. */
Value int_or_io_exception(Thread *thread, int64_t result);
Value long_or_io_exception(Thread *thread, int64_t result);

/* For a row's `refuse`: they throw with the words of the gate's refusal. */
Value refuse_with_socket_exception(Thread *thread, Value *arguments);
Value refuse_with_unix_exception(Thread *thread, Value *arguments);

/* A concurrent row whose API documents another way to fail than the capability's usual exception. */
#define ROW_REFUSED_BY(method, signature, needs, function, refusal)                                                    \
    {                                                                                                                  \
        .name = (method), .descriptor = (signature), .capability = (needs), .is_concurrent = true, .call = (function), \
        .refuse = (refusal)                                                                                            \
    }
/* A row of a capability that no policy can grant. */
#define REFUSED(method, signature, needs, refusal) ROW_REFUSED_BY(method, signature, needs, NULL, refusal)

#endif
