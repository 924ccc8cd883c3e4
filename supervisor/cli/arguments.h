/* supervisor/cli/arguments.h: the words of `cordon run`. */
#ifndef CORDON_SUPERVISOR_CLI_ARGUMENTS_H
#define CORDON_SUPERVISOR_CLI_ARGUMENTS_H

#include "policy/job.h"

/* Each string is NULL if it was not given. */
typedef struct {
    Job job;      /* Its form, main, arguments, properties, assertions and options. */
    Policy flags; /* Limits that were not given are LIMIT_UNSET. */
    char *class_path;
    char *policy_file;
    char *ceiling_file;
    char *report_file;
    char *profile_file;
    char *image_file;
    StringList warm_ups; /* The files of --warmup, which only `cordon image create` takes. */
    bool is_source;      /* `job.main` is a FILE.java. */
    bool wants_help;
} RunArguments;

/* Reads every @argfile, and warns on stderr of each option that it ignores. After a problem it still looks for
 * --report, so that the failure can be reported. The caller frees `out` whatever the result. */
MUST_CHECK Status run_arguments_parse(int count, char **words, const char *working_directory, RunArguments *out,
                                      Problem *problem);
void run_arguments_free(RunArguments *arguments);

/* The words that name the same program from any folder, without its arguments; `cordon run --image` falls back on them.
 */
StringList run_arguments_launch(const RunArguments *arguments, const char *working_directory);

/* Applies one -D, -X or -ea word. Returns STATUS_NOT_FOUND for any other. */
MUST_CHECK Status run_arguments_apply_to_vm(Job *job, const char *word, Problem *problem);

void run_arguments_print_help(void);

#endif
