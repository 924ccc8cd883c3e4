/* worker/interp/step.h: how the interpreter, the unwinder and compiled code hand control to one another.
 * None calls another. Each returns a Step to the driver, so the C stack stays flat however deep the Java stack is. */
#ifndef CORDON_WORKER_INTERP_STEP_H
#define CORDON_WORKER_INTERP_STEP_H

#include "worker/runtime/frame.h"

typedef enum {
    STEP_INTERPRET, /* Run the top frame, which is interpreted, from its current instruction. */
    STEP_CALL,      /* Call `method` for `link` with `arguments`, in the interpreter. */
    STEP_RUN,       /* The same, at `target` in compiled code. */
    STEP_LOOP,      /* Replace the top frame with the compiled code at `target`. */
    STEP_RETURN,    /* Give `result` to `link`. */
    STEP_THROW,     /* Unwind from the top frame with the pending exception. */
    STEP_CATCH,     /* Continue the top frame, which is compiled, at `target` with the pending exception. */
    STEP_REQUEST,   /* Serve the top frame, which is compiled and has stopped to ask for something. */
    STEP_RESUME,    /* Continue that frame. */
    STEP_SUSPEND,   /* Let other threads run, then take up the top frame again. */
    STEP_FINISH,    /* Return `result`, or the pending exception, to java_call. */
} StepKind;

typedef struct {
    StepKind kind;
    BasicType result_type;
    Link link;
    Method *method;
    Slot *arguments; /* The last, lowest slot. */
    uintptr_t target;
    Value result;
} Step;

/* Runs interpreted frames from a STEP_INTERPRET or STEP_CALL until something else is needed. */
void interpret(Thread *thread, Step *step);

/* Takes the top frame, which has FRAME_ENTERING, one stage on: runs a native, or readies a method to be run. */
void frame_enter(Thread *thread, Step *step);
/* The same for a bound native that has no frame yet. `arguments` is their lowest slot. */
void call_native(Thread *thread, Method *method, Slot *arguments, Link caller, Step *step);
/* Releases the locks of the top frame as it ends. Throws IllegalMonitorStateException if it holds any but its method's
 * own. */
MUST_CHECK bool frame_release_locks(Thread *thread);
/* Called when the script's budget is spent at the top frame's instruction, a loop's first. */
void frame_loop_is_hot(Thread *thread, Step *step);

/* Serves STEP_THROW. */
void unwind(Thread *thread, Step *step);

/* Builds a Frame under `method`'s arguments, whose lowest slot is `arguments`. */
static inline Frame *frame_push_entering(Thread *thread, const Method *method, Slot *arguments, Link caller)
{
    Frame *frame = (Frame *)arguments - 1;
    caller.flags = FRAME_ENTERING;
    *frame = (Frame){.caller = caller, .method = metadata_id(method), .local_count = method->argument_slots};
    stack_set_top(thread, (Link){.depth = stack_depth_of(thread, frame)});
    return frame;
}

#endif
