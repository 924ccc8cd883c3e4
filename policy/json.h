/* policy/json.h: policies as JSON. */
#ifndef CORDON_POLICY_JSON_H
#define CORDON_POLICY_JSON_H

#include "policy/settings.h"

#include <jansson.h>

/* Parses one JSON object, after a byte-order mark if there is one. The caller releases `*out`. */
MUST_CHECK Status json_parse_object(const char *text, size_t size, json_t **out, Problem *problem);

/* Applies a document to `policy`, taking relative paths from `base`. A problem names its key. */
MUST_CHECK Status policy_from_json(Policy *policy, json_t *document, const char *base, Problem *problem);

/* The limits that are set and the lists that are not empty. The values of variables are left out. */
json_t *policy_to_json(const Policy *policy);

#endif
