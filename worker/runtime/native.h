/* worker/runtime/native.h: native methods as table rows, and the one gate through which they are called. */
#ifndef CORDON_WORKER_RUNTIME_NATIVE_H
#define CORDON_WORKER_RUNTIME_NATIVE_H

#include "policy/capability.h"
#include "worker/runtime/carriers.h"

/* `arguments` has one Value for each argument, the receiver first. The collector updates the references in it, so read
 * them again after a call that can collect. With an exception pending or must_suspend set, the result is ignored. */
typedef Value (*NativeFunction)(Thread *thread, Value *arguments);

#define NO_VALUE ((Value){0})

/* Rows bind to trusted classes only. A row for a method that has bytecode replaces that body. */
typedef struct {
    const char *name;
    const char *descriptor;
    Capability capability;
    /* Other carriers may go on while it runs: it reads no other thread's stack, and reads only once what it checks of
     * anything that Java code can change. For any other row they are stopped. */
    bool is_concurrent;
    NativeFunction call;
    /* Instead of `call`: a glue class whose static method of the same name takes the receiver, if any, and the same
     * arguments. */
    const char *forward_to;
    /* If not NULL, called once a refusal is on record, instead of throwing what the capability names. */
    NativeFunction refuse;
} NativeMethod;

/* The rows of one class. The tables may list a class more than once. */
typedef struct {
    const char *owner;
    const NativeMethod *methods;
    size_t count;
} NativeClass;

/* Hands the VM its rows, which it numbers in order. Ends the worker if one is malformed. */
void native_initialize(const NativeClass *classes, size_t count);

/* Called once before a method first runs, and sets `bound`. Finds its row, if any, and then makes it METHOD_NATIVE or
 * METHOD_FORWARD, with the forward's class initialized. May collect, run Java code and throw. */
MUST_CHECK bool native_bind(Thread *thread, Method *method);
/* Checks the row's capability and calls it. Throws UnsatisfiedLinkError if there is no row. */
Value native_call(Thread *thread, Method *method, Value *arguments);
void native_stop_others(Thread *thread);

/* Wherever other carriers may have gone on: stops them if the newest frame is a native's that needs that. */
static inline void native_exclude_others(Thread *thread)
{
    if (carriers_are_several())
        native_stop_others(thread);
}

/* Gives native_call a way to the native methods of guest classes, once a library has been loaded. */
void native_set_guest_linker(Value (*call)(Thread *thread, Method *method, Value *arguments));
/* Whether native_call would pass the gate, so that the compiler may stand in for it. `method` need not be bound. */
bool native_is_allowed(Method *method);

/* A bit for each capability of which this process has let a native through, and so may have bound or compiled a call.
 */
uint64_t native_admitted_capabilities(void);

#endif
