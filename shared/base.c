#include "shared/base.h"

#include <stdio.h>

void invariant_failed(const char *file, int line, const char *condition)
{
    fprintf(stderr, "cordon: %s:%d: broken invariant: %s\n", file, line, condition);
    __builtin_trap(); /* abort() sends a signal, which a confined worker may not do. */
}
