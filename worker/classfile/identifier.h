/* worker/classfile/identifier.h: the characters of Java identifiers, as java.lang.Character defines them. Names in
 * class files from before Java 5 must be identifiers. */
#ifndef CORDON_WORKER_CLASSFILE_IDENTIFIER_H
#define CORDON_WORKER_CLASSFILE_IDENTIFIER_H

#include "worker/types.h"

bool is_identifier_start(uint32_t code_point);
bool is_identifier_part(uint32_t code_point);

#endif
