/* worker/classfile/descriptor.h: reading descriptors that are known to be well formed (JVMS 4.3). */
#ifndef CORDON_WORKER_CLASSFILE_DESCRIPTOR_H
#define CORDON_WORKER_CLASSFILE_DESCRIPTOR_H

#include "worker/types.h"

/* The type of the field descriptor, or 'V', that starts with `letter`. */
BasicType descriptor_type(char letter);
/* The end of the field descriptor that starts at `text`. */
const char *descriptor_skip(const char *text);
/* The return descriptor of a method descriptor. */
const char *descriptor_result(const char *method_descriptor);
/* The slots that the arguments take, without a receiver. At most 255 for a declared method; a reference may name more.
 */
unsigned descriptor_argument_slots(const char *method_descriptor);
/* "int", "void" and so on. Not for TYPE_REFERENCE. */
const char *primitive_name(BasicType type);

#endif
