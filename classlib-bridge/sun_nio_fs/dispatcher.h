/* classlib-bridge/sun_nio_fs/dispatcher.h: what the natives of UnixNativeDispatcher share.
 * The class passes each path as the address of a C string, and expects a failure as a UnixException. */
#ifndef CORDON_CLASSLIB_BRIDGE_SUN_NIO_FS_DISPATCHER_H
#define CORDON_CLASSLIB_BRIDGE_SUN_NIO_FS_DISPATCHER_H

#include "classlib-bridge/io/paths.h"

#define DISPATCHER "sun/nio/fs/UnixNativeDispatcher"

#define READS(name, signature, function) \
    ROW_REFUSED_BY(name, signature, CAPABILITY_FILE_READ, function, refuse_with_unix_exception)
#define WRITES(name, signature, function) \
    ROW_REFUSED_BY(name, signature, CAPABILITY_FILE_WRITE, function, refuse_with_unix_exception)
#define HELD(name, signature, function) \
    ROW_REFUSED_BY(name, signature, CAPABILITY_STDIO, function, refuse_with_unix_exception)

static inline const char *path_argument(Value argument)
{
    return (const char *)argument.j;
}

static inline Value int_or_unix_exception(Thread *thread, int64_t result)
{
    return result < 0 ? throw_unix_exception(thread, result) : int_value((int32_t)result);
}

/* The path that two arguments name: a directory's descriptor or AT_FDCWD, and a path from there. The broker knows no
 * descriptors, so this goes by the directory's path, after checking that it is still the same directory. */
int path_at(const Value *arguments, Path *out);

#endif
