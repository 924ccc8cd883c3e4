/* worker/jit/jit.h: what the rest of the VM tells the compiler. Nothing here collects or throws. */
#ifndef CORDON_WORKER_JIT_JIT_H
#define CORDON_WORKER_JIT_JIT_H

#include "worker/types.h"

/* The linker has set `overridden` on a method with `assumed_leaf`. */
void jit_method_overridden(Method *method);
/* The target of a mutable or volatile CallSite has changed. */
void jit_call_site_changed(Ref call_site);

/* Makes a stopped thread load every variable anew, even one whose load was moved out of a loop. */
void jit_forget_loads(Thread *thread);

/* At a safepoint: installs what other cores have compiled. */
void jit_poll(void);
/* A second carrier is about to start. */
void jit_carriers_multiplied(void);

/* The class is to be initialized again. */
void jit_class_uninitialized(Class *class);
/* The field is no constant from now on, whatever its modifiers say. */
void jit_field_varies(Field *field);

/* G1 begins to mark: drops the code that has no snapshot barrier. And since code reads its constants without one, so
 * goes the code that folded a variable which has been overwritten: the snapshot may lack the old value. */
void jit_prepare_for_snapshot(void);

/* Before the stacks are searched for the code that is in use. */
void jit_forget_frames(void);
/* At the end of marking, after weak globals are cleared and before class_groups_unload: drops the compiled code and
 * profiles that mention a dead group or object, and frees code that no frame uses. */
void jit_forget_dead(void);

/* For the SIGSEGV handler: if compiled code expects this fault, redirects the ucontext and returns true. */
bool jit_handle_fault(void *address, void *ucontext);

/* Nanoseconds spent compiling. */
int64_t jit_total_time(void);

#endif
