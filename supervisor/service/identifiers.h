/* supervisor/service/identifiers.h: digests, and random names and secrets. */
#ifndef CORDON_SUPERVISOR_SERVICE_IDENTIFIERS_H
#define CORDON_SUPERVISOR_SERVICE_IDENTIFIERS_H

#include "shared/reader.h"

typedef struct {
    char text[65];
} Digest;

/* SHA-256, in hexadecimal. The first call must come before any errand's. */
Digest digest_of(Reader bytes);

/* Fills `out` with `length` random hexadecimal digits, at most 64, and a NUL. */
void random_hexadecimal(char *out, size_t length);

/* Writes 36 characters and a NUL. Not for errands. */
void random_uuid(char *out);

#endif
