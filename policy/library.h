/* policy/library.h: an entry of `natives.libraries`, which is an absolute path and perhaps @sha256: and a digest. */
#ifndef CORDON_POLICY_LIBRARY_H
#define CORDON_POLICY_LIBRARY_H

#include "shared/status.h"

#define LIBRARY_PIN "@sha256:"

enum { MOST_LIBRARIES = 16, LIBRARY_DIGEST_LENGTH = 64 };

/* The entry for text as a user wrote it, with a relative path taken from `base`. The caller frees it. */
MUST_CHECK Status library_parse(const char *text, const char *base, char **entry, Problem *problem);

/* The caller frees it. */
char *library_path(const char *entry);
bool library_has_path(const char *entry, const char *path);

/* Hexadecimal, and in an entry in lower case. NULL if the library is not pinned. */
const char *library_digest(const char *entry);

#endif
