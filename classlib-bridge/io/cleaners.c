#include "classlib-bridge/io/cleaners.h"

enum { CLEANER_TURNS = 4 };

void cleaners_run(Thread *thread)
{
    heap_collect_fully(thread, CAUSE_SYSTEM_GC);
    for (int turn = 0; turn < CLEANER_TURNS && !thread->exception; turn++)
        java_call_static(thread, "java/lang/Thread", "yield", "()V", NULL);
    /* The caller is about to learn whether this helped, and reports its own failure if not. */
    exception_take(thread);
}
