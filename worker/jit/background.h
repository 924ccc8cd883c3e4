/* worker/jit/background.h: optimizing methods on idle cores, while their quick code runs.
 *
 * A graph is built, and its code installed, under the VM lock. The passes between are a task: they read only the graph
 * and what never changes in a class, and delegate their allocations. There is no queue. A method that finds the cores
 * taken by others asks again soon, so the hottest go first, with the newest profiles. Nothing here collects or throws.
 */
#ifndef CORDON_WORKER_JIT_BACKGROUND_H
#define CORDON_WORKER_JIT_BACKGROUND_H

#include "worker/jit/code.h"

typedef enum {
    BACKGROUND_FREE,
    BACKGROUND_BUSY,   /* With this method, or with others. */
    BACKGROUND_ABSENT, /* Java threads or the collector have the other cores, if there are any. */
} BackgroundState;

BackgroundState background_state(const Method *method);

/* After BACKGROUND_FREE: compiles `code`, an empty record, and sooner or later gives it to tiering_background_done. */
void background_compile(CompiledMethod *code);

/* Stops and discards what is being compiled. */
void background_cancel(void);

#endif
