/* worker/gc/references.h: java.lang.ref, for any collector. A tracer offers each Reference whose referent it has not
 * reached; once it has nothing left to trace, references_process decides their fate. Nothing here throws.
 */
#ifndef CORDON_WORKER_GC_REFERENCES_H
#define CORDON_WORKER_GC_REFERENCES_H

#include "worker/runtime/thread.h"

/* The References of one collection, chained through `discovered`. The last of a chain refers to itself. */
typedef struct {
    Ref weak; /* With the soft references that may be cleared. */
    Ref final;
    Ref phantom;
    /* A soft reference that has gone unused for this many milliseconds may be cleared. */
    int64_t soft_lifetime;
    bool is_concurrent; /* A task may be the one that discovers, and the program may clear what is listed. */
} Discovery;

#define SOFT_KEEP_ALL INT64_MAX
#define SOFT_CLEAR_ALL (-1)

typedef struct {
    /* Where `object` is now if it has been reached, else null. */
    Ref (*survivor)(Ref object, void *context);
    /* Traces the slot and everything that it leads to. */
    RefVisitor keep_alive;
    void *context;
} Tracer;

/* Call after tracing the other fields of `reference`. If this returns false, trace the referent too. */
MUST_CHECK bool references_discover(Discovery *discovery, Ref reference);
/* Looks up the fields that it uses, which a task may not do. */
void references_prepare(void);
/* Moves the References of `from`. */
void references_merge(Discovery *into, Discovery *from);
/* Leaves them as they were before they were discovered. */
void references_abandon(Discovery *discovery);
/* Clears references and adds them to the pending list, and keeps alive what is to be finalized. */
void references_process(Discovery *discovery, const Tracer *tracer);
/* After a collection: advances SoftReference's clock and wakes the reference handler if it has work. */
void references_finish(int64_t now_in_milliseconds);

/* Blocks for as long as other threads run and free native memory, as the cleaners of pending references do. Returns
 * false at once if no other thread is ready. Other threads may collect meanwhile. */
bool references_await_cleaners(Thread *thread);

/* The head of the pending list. */
Ref *references_pending(void);
/* Where the reference handler waits for that list. */
ThreadQueue *references_waiters(void);

/* For an image: the clock of soft references will start from zero again. */
void references_rewind_clock(void);

#endif
