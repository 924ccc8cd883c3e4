/* worker/image/effects.h: whether a program could tell that a class was initialized, or a call site linked, before it
 * asked. Nothing here collects or throws. */
#ifndef CORDON_WORKER_IMAGE_EFFECTS_H
#define CORDON_WORKER_IMAGE_EFFECTS_H

#include "worker/link/class.h"

/* Whether initializing the class would run no initializer, but those of classes that `is_harmless`, if given. */
bool initializes_silently(const Class *class, bool (*is_harmless)(const Class *class));

typedef enum {
    BOOTSTRAP_UNKNOWN, /* It may run the guest's code. */
    BOOTSTRAP_SILENT,  /* The JDK's, for concatenation, records or switches. */
    BOOTSTRAP_LAMBDA,  /* As silent as the initialization of the interface that the site returns. */
} BootstrapKind;

/* `index` is that of a CONSTANT_InvokeDynamic. */
BootstrapKind bootstrap_kind(const ClassFile *file, uint16_t index);

#endif
