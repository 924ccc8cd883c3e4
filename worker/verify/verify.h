/* worker/verify/verify.h: bytecode verification (JVMS 4.9, 4.10). The verifier learns of other classes only through
 * a VerifyContext, so it runs without a VM in tests and fuzzers. */
#ifndef CORDON_WORKER_VERIFY_VERIFY_H
#define CORDON_WORKER_VERIFY_VERIFY_H

#include "worker/classfile/classfile.h"

typedef struct {
    void *context;
    /* Loads the non-array class `name` through the loader of the class under verification; that class's own name
     * gives itself. Returns an opaque class, or NULL after recording the failure in `context`. May run Java code. */
    void *(*load)(void *context, Symbol *name);
    const ClassFile *(*file_of)(void *context, void *loaded);
    /* NULL for java.lang.Object. */
    void *(*superclass_of)(void *context, void *loaded);
    /* Whether `loaded` is in the run-time package of the class under verification. */
    bool (*in_same_package)(void *context, void *loaded);
} VerifyContext;

typedef enum {
    VERIFY_ACCEPTED,
    VERIFY_REJECTED,    /* `error` says why. */
    VERIFY_LOAD_FAILED, /* A `load` returned NULL. */
} VerifyResult;

/* `file` was parsed as untrusted. In a class that is accepted, every byte of every method belongs to an instruction
 * whose constants, locals and targets are valid. Below version 51, code that nothing reaches may still be ill-typed.
 * Time and memory are bounded: a class that needs more is rejected, with OutOfMemoryError if memory ran short. */
MUST_CHECK VerifyResult verify_class(const ClassFile *file, const VerifyContext *classes, ClassError *error);

#endif
