#include "classlib-bridge/io/errors.h"

#include <stdlib.h>

const char *error_text(int64_t error)
{
    return llabs(error) == EMFILE ? "Too many open files: --open-files raises the limit" : host_error_text((int)error);
}

Value throw_error(Thread *thread, const char *class_name, int64_t error)
{
    throw_new(thread, class_name, "%s", error_text(error));
    return NO_VALUE;
}

static const char *socket_exception_for(int64_t error)
{
    switch (llabs(error)) {
    case ECONNREFUSED:
    case ETIMEDOUT:
    case ENOTCONN: return "java/net/ConnectException";
    case EHOSTUNREACH: return "java/net/NoRouteToHostException";
    case EADDRINUSE:
    case EADDRNOTAVAIL:
    case EACCES: return "java/net/BindException";
    case EPROTO: return "java/net/ProtocolException";
    default: return SOCKET_EXCEPTION;
    }
}

Value throw_socket_error(Thread *thread, int64_t error)
{
    return throw_error(thread, socket_exception_for(error), error);
}

Value throw_unix_exception(Thread *thread, int64_t error)
{
    /* The words are fixed now, since another thread's refusal would replace them. */
    Ref words = 0;
    ROOT(thread, words);
    if (llabs(error) == HOST_DENIED && !(words = string_of(thread, error_text(error))))
        return NO_VALUE;
    Value arguments[] = {NO_VALUE, int_value((int32_t)llabs(error))};
    Ref exception = java_construct(thread, "sun/nio/fs/UnixException", "(I)V", arguments);
    if (!thread->exception) {
        object_store(exception, FIELD_OFFSET("sun/nio/fs/UnixException", "msg"), words);
        thread->exception = exception;
    }
    return NO_VALUE;
}

Value int_or_io_exception(Thread *thread, int64_t result)
{
    return result < 0 ? throw_error(thread, IO_EXCEPTION, result) : int_value((int32_t)MIN(result, INT32_MAX));
}

Value long_or_io_exception(Thread *thread, int64_t result)
{
    return result < 0 ? throw_error(thread, IO_EXCEPTION, result) : long_value(result);
}

Value refuse_with_socket_exception(Thread *thread, Value *arguments)
{
    return throw_error(thread, SOCKET_EXCEPTION, HOST_DENIED);
}

Value refuse_with_unix_exception(Thread *thread, Value *arguments)
{
    return throw_unix_exception(thread, HOST_DENIED);
}
