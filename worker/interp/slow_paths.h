/* worker/interp/slow_paths.h: the rare or long parts of instructions, kept out of the bytecode loop.
 * Each works on the saved top frame, may collect and move the stack, and returns false or NULL after throwing. */
#ifndef CORDON_WORKER_INTERP_SLOW_PATHS_H
#define CORDON_WORKER_INTERP_SLOW_PATHS_H

#include "worker/interp/script.h"
#include "worker/interp/step.h"
#include "worker/runtime/throw.h"

MUST_CHECK bool slow_load_constant(Thread *thread);
MUST_CHECK bool slow_new_nested_array(Thread *thread);
MUST_CHECK bool slow_unlock(Thread *thread, Ref object);
MUST_CHECK bool slow_register_finalizer(Thread *thread, Ref object);

/* These always throw. */
MUST_CHECK bool slow_bad_array_store(Thread *thread, const Class *value);
bool slow_failed_check(Thread *thread, FailedCheck check, uint32_t first, uint32_t second);

/* What the call at `site` runs for `receiver`. Collects only when it throws. */
Method *slow_select(Thread *thread, Site *site, Class *receiver);

/* Follows a method without code of its own to the one that runs in its place, perhaps popping one of step->arguments.
 * Where there is none it throws, and sets `step` to pass the exception to `caller`. */
Method *slow_redirect(Thread *thread, Method *method, Link caller, Step *step);

/* monitor_enter on behalf of `frame`. Neither collects nor throws. */
MUST_CHECK bool frame_lock(Thread *thread, Frame *frame, Ref object);

Cell *switch_destination(const Method *method, const Cell *instruction, int32_t key);

#endif
