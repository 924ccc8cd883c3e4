/* worker/runtime/throw.h: raising Java exceptions from C. Each call leaves some exception pending in the thread: the
 * one asked for, or the error that got in its way. All may collect. */
#ifndef CORDON_WORKER_RUNTIME_THROW_H
#define CORDON_WORKER_RUNTIME_THROW_H

#include "worker/runtime/thread.h"

/* `class_name` is the internal name of a boot class. The message is modified UTF-8; a NULL format gives none. */
void throw_new(Thread *thread, const char *class_name, const char *format, ...) PRINTF_LIKE(3, 4);
/* The same with a cause. */
void throw_caused(Thread *thread, Ref cause, const char *class_name, const char *format, ...) PRINTF_LIKE(4, 5);
/* Without a message, so that getMessage describes the top frame's instruction. */
void throw_null_pointer(Thread *thread);
/* The checks that an instruction makes itself, each with the numbers that its message needs. */
typedef enum {
    FAILED_NULL_CHECK,
    FAILED_INDEX_CHECK, /* The index and the length. */
    FAILED_DIVISOR_CHECK,
    FAILED_CAST, /* The ids of the object's class and of the wanted one. */
    FAILED_CHECK_COUNT,
} FailedCheck;

/* Once the VM has started, these three run no Java code. */
void throw_failed_check(Thread *thread, FailedCheck check, uint32_t first, uint32_t second);
void throw_stack_overflow(Thread *thread);
void throw_out_of_memory(Thread *thread, const char *message);

/* The class that throw_failed_check throws, or NULL while the VM starts. */
Class *failed_check_class(FailedCheck check);

/* Prepares the errors that need no Java code. Until then, running out of memory or stack ends the worker. */
MUST_CHECK bool throw_initialize(Thread *thread);
/* Whether `exception` reports that the memory limit was reached, as opposed to an OutOfMemoryError of the guest's own
 * making. */
bool exception_is_memory_limit(Ref exception);
/* Whether throw_out_of_memory has ever been called. */
bool memory_has_run_out(void);

/* Returns the pending exception and clears it. */
static inline Ref exception_take(Thread *thread)
{
    Ref exception = thread->exception;
    thread->exception = 0;
    return exception;
}

#endif
