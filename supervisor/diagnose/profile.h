/* supervisor/diagnose/profile.h: a worker's samples, added up by stack. */
#ifndef CORDON_SUPERVISOR_DIAGNOSE_PROFILE_H
#define CORDON_SUPERVISOR_DIAGNOSE_PROFILE_H

#include "shared/reader.h"

#include <jansson.h>
#include <stdio.h>

/* The most text that a profile holds. Samples of further stacks count for one named "[other]". */
#define PROFILE_MOST_BYTES (32 * MIB)

/* All zeros is an empty profile. */
typedef struct {
    json_t *stacks; /* Microseconds, by frames that are joined with ';', oldest first. */
    size_t bytes;
} Profile;

/* Takes the payload of a MESSAGE_SAMPLE. Returns STATUS_PROTOCOL if it is malformed. */
MUST_CHECK Status profile_add(Profile *profile, Reader sample);
void profile_free(Profile *profile);

/* A line for each stack, with a space and its microseconds. */
void profile_write_collapsed(const Profile *profile, FILE *out);
/* A flame graph in SVG, with no script. */
void profile_write_graph(const Profile *profile, FILE *out);

#endif
