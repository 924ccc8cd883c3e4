#include "supervisor/outcome.h"

#include "shared/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define AS_ROW(name, text, exit_status) {text, exit_status},
static const struct {
    const char *name;
    int exit_status;
} verdicts[] = {VERDICTS(AS_ROW)};

const char *verdict_name(Verdict verdict)
{
    return verdicts[verdict].name;
}

int outcome_exit_status(const Outcome *outcome)
{
    int status = verdicts[outcome->verdict].exit_status;
    return status == EXIT_OF_GUEST ? outcome->guest_exit_code & 0xff : status;
}

bool outcome_is_stop(const Outcome *outcome)
{
    return verdicts[outcome->verdict].exit_status >= EXIT_LIMIT;
}

bool outcome_is_time_limit(const Outcome *outcome)
{
    return outcome->verdict == VERDICT_CPU_LIMIT || outcome->verdict == VERDICT_WALL_LIMIT;
}

void outcome_free(Outcome *outcome)
{
    json_decref(outcome->findings);
    for (size_t index = 0; index < outcome->denial_count; index++)
        free(outcome->denials[index].target);
    free(outcome->denials);
    *outcome = (Outcome){0};
}

void outcome_set(Outcome *outcome, Verdict verdict, const char *format, ...)
{
    char message[sizeof outcome->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    outcome->verdict = verdict;
    text_sanitize(outcome->message, sizeof outcome->message, message, true);
}

/* Time and output are the supervisor's to measure, and only the supervisor knows which worker was the compiler. */
static bool may_claim(uint32_t verdict)
{
    return verdict < VERDICT_COUNT && verdict != VERDICT_CPU_LIMIT && verdict != VERDICT_WALL_LIMIT &&
           verdict != VERDICT_OUTPUT_LIMIT && verdict != VERDICT_COMPILE_ERROR;
}

void outcome_take_ending(Outcome *outcome, Ending *ending)
{
    if (!may_claim(ending->verdict)) {
        outcome_set(outcome, VERDICT_VIOLATION, "the worker ended with a verdict that is not its to give");
        return;
    }
    ending->exception_class[sizeof ending->exception_class - 1] = '\0';
    ending->message[ending->has_message ? sizeof ending->message - 1 : 0] = '\0';
    Verdict verdict = ending->verdict == VERDICT_EXIT && ending->exit_code == 0 ? VERDICT_OK : ending->verdict;
    outcome->guest_exit_code = ending->exit_code;
    outcome_set(outcome, verdict, "%s%s%s", ending->exception_class,
                ending->exception_class[0] && ending->message[0] ? ": " : "", ending->message);
    if (verdict == VERDICT_EXIT && outcome->message[0] == '\0')
        outcome_set(outcome, verdict, "the program exited with status %d", ending->exit_code);
    text_sanitize(outcome->exception_class, sizeof outcome->exception_class, ending->exception_class, true);
    text_sanitize(outcome->exception_message, sizeof outcome->exception_message, ending->message, false);
    outcome->has_exception_message = ending->has_message != 0;
}

void outcome_add_denial(Outcome *outcome, Capability capability, const char *target)
{
    char clean[DENIAL_TARGET_CAPACITY];
    text_sanitize(clean, sizeof clean, target, true);
    for (size_t index = 0; index < outcome->denial_count; index++) {
        Denial *denial = &outcome->denials[index];
        if (denial->capability == capability && text_equal(denial->target, clean)) {
            denial->count++;
            return;
        }
    }
    if (outcome->denial_count == MOST_DENIALS) {
        outcome->denials_left_out++;
        return;
    }
    if (!outcome->denials)
        outcome->denials = checked_allocate(MOST_DENIALS * sizeof *outcome->denials);
    outcome->denials[outcome->denial_count++] = (Denial){capability, 1, text_copy(clean)};
}

static double to_milliseconds(uint64_t nanoseconds)
{
    uint64_t microseconds = nanoseconds / 1000;
    return (double)microseconds / 1000;
}

json_t *outcome_to_json(const Outcome *outcome)
{
    json_t *denied = json_array();
    for (size_t index = 0; index < outcome->denial_count; index++) {
        const Denial *denial = &outcome->denials[index];
        json_array_append_new(denied, json_pack("{ss ss sI}", "capability", capability_info[denial->capability].name,
                                                "target", denial->target, "count", (json_int_t)denial->count));
    }
    json_t *exception = NULL;
    if (outcome->exception_class[0])
        exception = json_pack("{ss ss?}", "class", outcome->exception_class, "message",
                              outcome->has_exception_message ? outcome->exception_message : NULL);
    json_t *left_out = outcome->denials_left_out ? json_integer((json_int_t)outcome->denials_left_out) : NULL;
    json_t *report =
        json_pack("{ss si ss so* sf sf sI so so*}", "status", verdict_name(outcome->verdict), "exit_code",
                  outcome_exit_status(outcome), "message", outcome->message, "exception", exception, "cpu_ms",
                  to_milliseconds(outcome->cpu_time), "wall_ms", to_milliseconds(outcome->wall_time),
                  "peak_memory_bytes", (json_int_t)outcome->peak_memory, "denied", denied, "denied_left_out", left_out);
    if (outcome->findings)
        json_object_update(report, outcome->findings);
    return report;
}
