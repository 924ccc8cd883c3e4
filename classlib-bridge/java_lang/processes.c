/* Processes. A guest can start none, and the only one that it can see is its own. */
#include "classlib-bridge/io/errors.h"

#include <unistd.h>

/* What ProcessHandleImpl takes for a start time. */
enum { START_TIME_UNKNOWN = 0, NO_SUCH_PROCESS = -1 };

NATIVE_CLASS("java/lang/ProcessImpl", NOTHING_TO_DO("init", "()V"),
             REFUSED("forkAndExec", "(I[B[B[BI[BI[B[IZ)I", CAPABILITY_PROCESS, NULL));

NATIVE(process_own_id)
{
    return long_value(getpid());
}

NATIVE(process_start_time)
{
    return long_value(arguments[0].j == getpid() ? START_TIME_UNKNOWN : NO_SUCH_PROCESS);
}

/* Fills arrays of ids, parents and start times with the children of a process, or with every process for id zero. The
 * arrays are new, and so already say that the parent and the start time are unknown. */
NATIVE(process_list)
{
    Ref ids = arguments[1].ref;
    if (arguments[0].j != 0 || !require_non_null(thread, ids))
        return NO_VALUE;
    if (array_length(ids) > 0)
        ARRAY_DATA(int64_t, ids)[0] = getpid();
    return int_value(1);
}

NATIVE_CLASS("java/lang/ProcessHandleImpl", NOTHING_TO_DO("initNative", "()V"), NOTHING_TO_DO("parent0", "(JJ)J"),
             ROW("getCurrentPid0", "()J", CAPABILITY_COMPUTE, process_own_id),
             ROW("isAlive0", "(J)J", CAPABILITY_COMPUTE, process_start_time),
             ROW("getProcessPids0", "(J[J[J[J)I", CAPABILITY_COMPUTE, process_list));

NATIVE(process_describe)
{
    if (arguments[1].j != getpid())
        return NO_VALUE;
    Ref info = arguments[0].ref;
    OBJECT_FIELD(int64_t, info, FIELD_OFFSET("java/lang/ProcessHandleImpl$Info", "startTime")) = START_TIME_UNKNOWN;
    OBJECT_FIELD(int64_t, info, FIELD_OFFSET("java/lang/ProcessHandleImpl$Info", "totalTime")) = clock_processor_time();
    return NO_VALUE;
}

NATIVE_CLASS("java/lang/ProcessHandleImpl$Info", NOTHING_TO_DO("initIDs", "()V"),
             ROW("info0", "(J)V", CAPABILITY_CLOCK, process_describe));
