/* shared/embedded.h: a class file that the build put inside a program (scripts/embed-classes). */
#ifndef CORDON_SHARED_EMBEDDED_H
#define CORDON_SHARED_EMBEDDED_H

#include "shared/base.h"

typedef struct {
    const char *name; /* In internal form: jdk/internal/cordon/Launcher. */
    const uint8_t *bytes;
    size_t size;
} EmbeddedClass;

#endif
