/* worker/runtime/backtrace.h: what a Throwable keeps of the stack until someone asks for its trace.
 * A backtrace is an int[] of TraceFrames. If a frame's class could be unloaded, it is an Object[] instead: that int[],
 * and then mirrors that keep the classes alive. */
#ifndef CORDON_WORKER_RUNTIME_BACKTRACE_H
#define CORDON_WORKER_RUNTIME_BACKTRACE_H

#include "worker/runtime/thread.h"

/* HotSpot's MaxJavaStackTraceDepth. */
enum { BACKTRACE_MAX_DEPTH = 1024 };

typedef struct {
    MethodId method;
    uint32_t bci : 31;
    uint32_t is_below_hidden : 1; /* A newer frame was left out. */
} TraceFrame;

/* Whether stack traces leave the method out. */
bool method_is_hidden(const Method *method);
/* Whether the method is part of Method.invoke or of a method handle, and so calls on someone else's behalf. */
bool method_relays_calls(const Method *method);

/* Records the running thread's stack in `throwable`, without the frames that are constructing it. May collect, but
 * does not throw: with no memory left, the trace is empty. */
void backtrace_fill(Thread *thread, Ref throwable);
/* Gives `throwable` room for `depth` frames, which backtrace_fill_reserved fills without allocating. */
MUST_CHECK bool backtrace_reserve(Thread *thread, Ref throwable, int32_t depth);
void backtrace_fill_reserved(Thread *thread, Ref throwable);
typedef enum { WITHOUT_HIDDEN_FRAMES, WITH_HIDDEN_FRAMES } HiddenFrames;

/* A backtrace of any thread. May collect and throw. */
Ref backtrace_of_thread(Thread *thread, Thread *target, HiddenFrames hidden);

/* The backtrace of a Throwable, or null. */
Ref throwable_backtrace(Ref throwable);
/* Zero for null. */
int32_t backtrace_depth(Ref backtrace);
TraceFrame backtrace_frame(Ref backtrace, int32_t index);

/* StackTraceElement.fileName, or NULL. */
const Symbol *class_source_file(const Class *class);
/* StackTraceElement.lineNumber. */
int trace_frame_line(TraceFrame frame);
/* One line on stderr, for when the library cannot print it. */
void backtrace_print_frame(TraceFrame frame);

#endif
