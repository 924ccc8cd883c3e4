/* supervisor/files/scratch.h: private directories that last for one run. */
#ifndef CORDON_SUPERVISOR_FILES_SCRATCH_H
#define CORDON_SUPERVISOR_FILES_SCRATCH_H

#include "shared/status.h"

/* A random name under `parent`, which is absolute. Nothing is made. The caller frees it. */
char *scratch_name(const char *parent);

/* The text with which this and every other run's scratch path begins. The caller frees it. */
char *scratch_prefix_of(const char *path);

/* Makes the directory and opens it. */
MUST_CHECK Status scratch_create(const char *path, int *directory, Problem *problem);

/* Removes it with all that a guest left there, however deep, following no link. Closes `directory`. */
void scratch_remove(const char *path, int directory);

#endif
