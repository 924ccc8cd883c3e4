/* supervisor/service/runs.h: a program that is compiled once and then run, in a new worker, on each of its inputs. */
#ifndef CORDON_SUPERVISOR_SERVICE_RUNS_H
#define CORDON_SUPERVISOR_SERVICE_RUNS_H

#include "supervisor/service/admission.h"
#include "supervisor/service/driver.h"
#include "supervisor/source/compile.h"

#define RUN_MOST_FILES 1000
#define RUN_MOST_INPUTS 1000

typedef struct {
    char *name;
    Buffer bytes;
} RunFile;

typedef struct {
    struct Run *run;
    Buffer input;
    void *owner; /* For the caller. */
    Buffer out;
    Buffer err;        /* After a compile error, the compiler's messages. */
    bool is_truncated; /* It printed more than the run could keep. */
    Compiled folder;
} RunInput;

typedef struct Run {
    /* The caller sets the job's main, arguments, options and policy, and the fields up to the gap. `main` may be empty,
     * a class, or a file of the run. */
    Task task;
    Job job;
    bool merges_streams;
    bool is_admitted; /* It joins the queue however long that is. */
    void *owner;
    void (*input_started)(RunInput *input); /* May be NULL. */
    void (*input_done)(RunInput *input, const Outcome *outcome);
    void (*done)(struct Run *run); /* After the last input_done, and then the run is freed. */
    void (*refused)(struct Run *run, Refusal refusal, const char *reason); /* In the place of both, as a whole. */

    RunFile *files;
    size_t file_count;
    RunInput *inputs;
    size_t input_count;
    size_t inputs_started;
    size_t inputs_done;
    uint64_t output_beyond_shares;
    StringList sources;
    bool needs_compiling;
    bool has_begun;
    Compiled folder;
    Compiled compiled;
    Buffer class_name;
    Buffer diagnostics;
} Run;

Run *run_new(Tenant *tenant);
void run_free(Run *run);

/* Each takes over the bytes, whatever the result. A name is a relative path. */
MUST_CHECK Status run_add_file(Run *run, const char *name, Buffer bytes, Problem *problem);
MUST_CHECK Status run_add_input(Run *run, Buffer bytes, void *owner, Problem *problem);

/* Decides what to compile and what to launch. */
MUST_CHECK Status run_plan(Run *run, Problem *problem);

/* Takes over a planned run that has inputs. Its calls may come before this returns. */
void run_submit(Run *run);

#endif
