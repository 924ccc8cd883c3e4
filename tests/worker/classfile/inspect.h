/* tests/worker/classfile/inspect.h: what must hold for any bytes at all. A breach ends the process. */
#ifndef CORDON_TESTS_WORKER_CLASSFILE_INSPECT_H
#define CORDON_TESTS_WORKER_CLASSFILE_INSPECT_H

#include "worker/classfile/classfile.h"

/* Parses the bytes, reads all that the linker may read unchecked, and sees every symbol and byte of scratch given back.
 * Returns whether they parsed. */
bool inspect_format(Span bytes);
/* Verifies the class too, and follows the operands of each instruction if it is accepted. Returns whether it is. */
bool inspect_code(Span bytes);

#endif
