/* tests/worker/classfile/jdk_classes.h: the classes of the JDK that CORDON_JDK names, for tests that have no VM. */
#ifndef CORDON_TESTS_WORKER_CLASSFILE_JDK_CLASSES_H
#define CORDON_TESTS_WORKER_CLASSFILE_JDK_CLASSES_H

#include "worker/verify/verify.h"

/* Opens the ledger and the module image. Later calls do nothing. */
void jdk_open(void);
/* Says that a class is in `module`, which must last, and not in java.base. */
void jdk_declare(const char *module, const char *name);
/* `data` is NULL if there is no such class. */
Span jdk_class_bytes(const char *name);

/* Verifies a class whose loader knows the JDK's classes, and lists in `loads`, unless it is NULL, those that the
 * verifier asked for, each followed by a space. */
typedef struct {
    char text[512];
} LoadList;

VerifyResult jdk_verify(const ClassFile *file, ClassError *error, LoadList *loads);

#endif
