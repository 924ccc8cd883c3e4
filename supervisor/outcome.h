/* supervisor/outcome.h: how a run ended, and its report. All text in it is valid UTF-8. */
#ifndef CORDON_SUPERVISOR_OUTCOME_H
#define CORDON_SUPERVISOR_OUTCOME_H

#include "policy/capability.h"
#include "shared/channel.h"
#include "shared/verdict.h"

#include <jansson.h>

#define MOST_DENIALS 256

typedef struct {
    Capability capability;
    uint64_t count;
    char *target;
} Denial;

/* All zeros is VERDICT_OK with nothing to tell. */
typedef struct {
    Verdict verdict;
    int guest_exit_code;
    char message[1024];        /* One line, or empty. */
    char exception_class[256]; /* Empty if there is no exception. */
    char exception_message[2048];
    bool has_exception_message;
    uint64_t cpu_time;
    uint64_t wall_time;
    uint64_t peak_memory;
    Denial *denials;
    size_t denial_count;
    uint64_t denials_left_out; /* Refusals of targets beyond the first MOST_DENIALS. */
    json_t *findings;          /* More keys for the report, from the worker's notes; or NULL. */
} Outcome;

void outcome_free(Outcome *outcome);

/* Sets the verdict and the message, which may hold untrusted text. */
PRINTF_LIKE(3, 4) void outcome_set(Outcome *outcome, Verdict verdict, const char *format, ...);

/* Takes a private copy of what the worker wrote, which may be nonsense: then the verdict is a violation. */
void outcome_take_ending(Outcome *outcome, Ending *ending);

void outcome_add_denial(Outcome *outcome, Capability capability, const char *target);

const char *verdict_name(Verdict verdict);
int outcome_exit_status(const Outcome *outcome);

/* Whether Cordon stopped the run, and so owes a line on stderr. Otherwise the guest has said what `java` would. */
bool outcome_is_stop(const Outcome *outcome);

bool outcome_is_time_limit(const Outcome *outcome);

/* The report. The caller releases it. */
json_t *outcome_to_json(const Outcome *outcome);

#endif
