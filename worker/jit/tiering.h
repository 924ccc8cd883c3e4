/* worker/jit/tiering.h: when to compile, with which tier, and when to give code up. */
#ifndef CORDON_WORKER_JIT_TIERING_H
#define CORDON_WORKER_JIT_TIERING_H

#include "worker/interp/step.h"
#include "worker/jit/debug_info.h"

/* The budget of a new script. */
int32_t tiering_first_budget(void);

/* Counts a call that took the slow way in, and returns the code to run for it, if any. May collect. */
const CompiledMethod *tiering_method_called(Thread *thread, Method *method);

/* The top frame's script has spent its budget at a jump. Leaves `step` alone, or sets it to enter compiled code. */
void tiering_loop_reached(Thread *thread, Step *step);

/* Both are for the top frame, which is compiled, and set `step`. */
void tiering_trap(Thread *thread, const CompiledFrame *frame, TrapReason reason, Step *step);
void tiering_compiled_loop_is_hot(Thread *thread, const CompiledFrame *frame, Step *step);

/* Installs or discards what background_compile was given. `time` is what another core has spent on it. */
void tiering_background_done(CompiledMethod *code, const char *failure, bool still_holds, int64_t time);

/* From code_retire. */
void tiering_code_retired(const CompiledMethod *code, const char *reason);

/* ---- Images ---- */

/* Makes a method count towards its next tier as if it had never run. It keeps its profile. */
void tiering_restart(Method *method);
/* Gives the method its saved code if that fits already, or else quick code if it has none. May collect. */
void tiering_compile_for_image(Thread *thread, Method *method);

/* Compiles saved code for that entry. */
void tiering_save(Method *method, int32_t loop_bci, uint32_t loop_locks);
bool tiering_is_saving(void);
/* tiering_restart for the default options, but `calls` still tells how warm the method was. */
void tiering_rewind(Method *method);

/* For a function's image. The first replaces any code for that entry, and returns whether there is new code. The second
 * takes a method that is more than halfway to its next tier there. */
bool tiering_compile_ahead(Method *method, Tier tier, int32_t loop_bci, uint32_t loop_locks);
void tiering_round_up(Method *method);

/* In a VM that comes from an image: whether the job's options compile as the image's did. */
bool tiering_resume(void);

#endif
