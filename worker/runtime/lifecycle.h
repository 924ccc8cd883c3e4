/* worker/runtime/lifecycle.h: the start and end of threads, and the end of the run. */
#ifndef CORDON_WORKER_RUNTIME_LIFECYCLE_H
#define CORDON_WORKER_RUNTIME_LIFECYCLE_H

#include "worker/runtime/thread.h"

/* Makes the main thread, which is the current one from then on. It has no java.lang.Thread yet. */
Thread *thread_create_main(void);
/* Gives the main thread its java.lang.Thread, in `group`. May collect, run Java code and throw. */
MUST_CHECK bool thread_attach_main(Thread *thread, Ref group);

/* Runs the VM until it ends. The main thread begins in `launch`, which calls interpreter_start or throws. */
_Noreturn void threads_run(void (*launch)(Thread *thread));

/* Thread.start0. May collect and throw. */
void thread_start(Thread *thread, Ref object);
/* The thread behind a java.lang.Thread, or NULL if that is not alive. */
Thread *thread_of(Ref object);

/* The counter from which the library takes thread ids. */
int64_t *thread_id_counter(void);

/* `hook` is called when the guest has ended by itself, with whatever status. No Java code runs after it. */
void runtime_on_exit(void (*hook)(void));
/* Ends the run at once with the guest's exit status. */
_Noreturn void runtime_halt(Thread *thread, int status);
/* Ends the run as VERDICT_MEMORY_LIMIT if `exception` reports that the limit was reached. May run Java code. */
void runtime_finish_if_out_of_memory(Thread *thread, Ref exception);
/* Ends the run for the exception that is pending while the JDK starts. */
_Noreturn void runtime_fail_boot(Thread *thread);

#endif
