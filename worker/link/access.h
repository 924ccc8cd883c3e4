/* worker/link/access.h: access control (JVMS 5.4.4). A function that takes a Thread may load classes and throw. */
#ifndef CORDON_WORKER_LINK_ACCESS_H
#define CORDON_WORKER_LINK_ACCESS_H

#include "worker/link/wording.h"

typedef enum { ACCESS_GRANTED, ACCESS_NOT_PUBLIC, ACCESS_NOT_READ, ACCESS_NOT_EXPORTED } ClassAccess;

/* `from` may still be under definition: only its name and package are used. */
ClassAccess access_to_class(const Class *from, const Class *class);
/* Says why modules stand in the way. */
Words word_module_refusal(const Class *from, const Class *class, ClassAccess refusal);

/* Each throws IllegalAccessError if it returns false. `named` is the class that the reference names. */
MUST_CHECK bool access_check_class(Thread *thread, const Class *from, const Class *class);
MUST_CHECK bool access_check_field(Thread *thread, Class *from, Class *named, const Field *field);
/* `descriptor` is the reference's, which for a signature-polymorphic method is not its own. */
MUST_CHECK bool access_check_method(Thread *thread, Class *from, Class *named, const Method *method,
                                    const Symbol *descriptor);

/* link_class for a class that may well be missing: only a VirtualMachineError is left pending. */
Class *link_class_if_possible(Thread *thread, Class *from, uint16_t index);

/* A class whose claim to a nest fails is its own host. Returns NULL only after a VirtualMachineError. */
Class *class_nest_host(Thread *thread, Class *class);
/* False also when it throws. */
bool classes_are_nestmates(Thread *thread, Class *one, Class *other);

#endif
