/* supervisor/libraries.h: the copies of granted JNI libraries that a worker is handed. The supervisor hashes their
 * bytes and reads nothing in them. */
#ifndef CORDON_SUPERVISOR_LIBRARIES_H
#define CORDON_SUPERVISOR_LIBRARIES_H

#include "policy/library.h"
#include "policy/policy.h"

/* Makes a sealed copy of each of the policy's libraries, so that what was checked against its pin is what runs.
 * Whatever the result, the caller closes those of `descriptors` that were set. */
MUST_CHECK Status libraries_open(const Policy *policy, int descriptors[MOST_LIBRARIES], Problem *problem);

/* The entry that pins the file at `path` as it is now. The caller frees it. */
MUST_CHECK Status library_pin(const char *path, char **entry, Problem *problem);

#endif
