/* worker/classfile/null_message.h: the text of a NullPointerException that the VM raises (JEP 358). */
#ifndef CORDON_WORKER_CLASSFILE_NULL_MESSAGE_H
#define CORDON_WORKER_CLASSFILE_NULL_MESSAGE_H

#include "worker/classfile/classfile.h"

/* Says what the instruction at `bci` of a verified method failed to do, and where its null came from. Writes modified
 * UTF-8 as snprintf does, and returns the length of the whole text. Returns zero where there is no message, as for an
 * exception that the program constructed itself. */
size_t null_message(const ClassFile *file, const MethodInfo *method, uint32_t bci, char *buffer, size_t size);

#endif
