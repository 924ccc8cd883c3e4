/* supervisor/cli/input.h: files that the operator names on the command line. Each problem starts with the path. */
#ifndef CORDON_SUPERVISOR_CLI_INPUT_H
#define CORDON_SUPERVISOR_CLI_INPUT_H

#include "policy/json.h"

/* Appends the file to `out`. One over 8 MiB is refused. */
MUST_CHECK Status input_read(const char *path, Buffer *out, Problem *problem);

/* The caller releases `*document`, which is an object. */
MUST_CHECK Status input_read_json(const char *path, json_t **document, Problem *problem);

/* Applies a file of settings to `target`. Its relative paths start at `base`: its own folder, or for a pipe, which has
 * none, the working directory. */
typedef Status InputApplier(void *target, json_t *document, const char *base, Problem *problem);
MUST_CHECK Status input_apply_json(const char *path, const char *working_directory, InputApplier *apply, void *target,
                                   Problem *problem);

MUST_CHECK Status input_read_policy(const char *path, const char *working_directory, Policy *policy, Problem *problem);

#endif
