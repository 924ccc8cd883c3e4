/* java.lang.ref. */
#include "classlib-bridge/natives.h"
#include "worker/gc/references.h"
#include "worker/gc/trace.h"

NATIVE(take_pending_list)
{
    Ref list = *references_pending();
    *references_pending() = 0;
    return ref_value(list);
}

NATIVE(has_pending_list)
{
    return boolean_value(*references_pending() != 0);
}

NATIVE(wait_for_pending_list)
{
    if (!*references_pending())
        thread_retry_in(thread, references_waiters());
    return NO_VALUE;
}

NATIVE(refers_to)
{
    return boolean_value(*trace_referent(arguments[0].ref) == arguments[1].ref);
}

NATIVE(clear)
{
    *trace_referent(arguments[0].ref) = 0;
    return NO_VALUE;
}

NATIVE_CLASS("java/lang/ref/Reference",
             ROW("getAndClearReferencePendingList", "()Ljava/lang/ref/Reference;", CAPABILITY_COMPUTE,
                 take_pending_list),
             ROW("hasReferencePendingList", "()Z", CAPABILITY_COMPUTE, has_pending_list),
             ROW("waitForReferencePendingList", "()V", CAPABILITY_COMPUTE, wait_for_pending_list),
             CONCURRENT_ROW("refersTo0", "(Ljava/lang/Object;)Z", CAPABILITY_COMPUTE, refers_to),
             CONCURRENT_ROW("clear0", "()V", CAPABILITY_COMPUTE, clear));

NATIVE_CLASS("java/lang/ref/PhantomReference",
             CONCURRENT_ROW("refersTo0", "(Ljava/lang/Object;)Z", CAPABILITY_COMPUTE, refers_to),
             CONCURRENT_ROW("clear0", "()V", CAPABILITY_COMPUTE, clear));

/* reportComplete feeds only the flight recorder. */
NATIVE_CLASS("java/lang/ref/Finalizer", ALWAYS_TRUE("isFinalizationEnabled", "()Z"),
             NOTHING_TO_DO("reportComplete", "(Ljava/lang/Object;)V"));
