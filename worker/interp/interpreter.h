/* worker/interp/interpreter.h: running Java code. The interpreter also drives compiled code, so these calls run a
 * method in whichever form it has. */
#ifndef CORDON_WORKER_INTERP_INTERPRETER_H
#define CORDON_WORKER_INTERP_INTERPRETER_H

#include "worker/runtime/thread.h"

/* The `entry` of a method without compiled code. */
uintptr_t interpreter_entry(void);

/* Calls exactly `method` and returns its result, or leaves an exception pending. `arguments` is read before anything
 * can collect. The method's class is initialized or being initialized, and no exception is pending. Other threads may
 * run meanwhile. */
Value java_call(Thread *thread, Method *method, const Value *arguments);

/* Calls a static method of a boot class, loading and initializing that first. `arguments` may be updated. */
Value java_call_static(Thread *thread, const char *class_name, const char *name, const char *descriptor,
                       Value *arguments);
/* Calls the method that a boot class declares, selected for the non-null receiver in arguments[0]. */
Value java_call_virtual(Thread *thread, const char *class_name, const char *name, const char *descriptor,
                        Value *arguments);
/* Makes an instance of a boot class. arguments[0] is overwritten with the new object, which is also returned. */
Ref java_construct(Thread *thread, const char *class_name, const char *descriptor, Value *arguments);

/* What multianewarray makes of an array class and its ints. May collect and throw. */
Ref new_nested_array(Thread *thread, Class *class, const int32_t *lengths, uint32_t dimensions);

/* Makes `method` the first activation of a thread with an empty stack. Neither collects nor throws. */
void interpreter_start(Thread *thread, Method *method, const Value *arguments);
/* Runs the current thread, which has no C frames. Returns true when its first activation has ended, perhaps with an
 * exception pending, and false when it has suspended itself and wants another call once it is woken. */
bool interpreter_resume(Thread *thread);

#endif
