/* classlib-bridge/java_lang/stack_trace.h: making StackTraceElements. Both functions may collect and throw. */
#ifndef CORDON_CLASSLIB_BRIDGE_JAVA_LANG_STACK_TRACE_H
#define CORDON_CLASSLIB_BRIDGE_JAVA_LANG_STACK_TRACE_H

#include "worker/runtime/backtrace.h"

/* The caller keeps the frame's class alive. */
MUST_CHECK bool stack_trace_element_fill(Thread *thread, Ref element, TraceFrame frame);

/* The StackTraceElement[] of a java.lang.Thread, or null if that is not alive. On HotSpot, thread dumps show hidden
 * frames. */
Ref stack_trace_of_thread(Thread *thread, Ref object, HiddenFrames hidden);

#endif
