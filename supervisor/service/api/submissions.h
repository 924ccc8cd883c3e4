/* supervisor/service/api/submissions.h: Judge0 submissions. They live in memory, where the oldest finished ones of a
 * tenant give way to new. */
#ifndef CORDON_SUPERVISOR_SERVICE_API_SUBMISSIONS_H
#define CORDON_SUPERVISOR_SERVICE_API_SUBMISSIONS_H

#include "supervisor/service/api/request.h"
#include "supervisor/service/runs.h"

#define JAVA_LANGUAGE_ID 62

/*    name, description; in the order of Judge0's numbers, from 1 */
#define JUDGE_STATUSES(X)                 \
    X(IN_QUEUE, "In Queue")               \
    X(PROCESSING, "Processing")           \
    X(ACCEPTED, "Accepted")               \
    X(WRONG_ANSWER, "Wrong Answer")       \
    X(TIME_LIMIT, "Time Limit Exceeded")  \
    X(COMPILE_ERROR, "Compilation Error") \
    X(SIGSEGV, "Runtime Error (SIGSEGV)") \
    X(SIGXFSZ, "Runtime Error (SIGXFSZ)") \
    X(SIGFPE, "Runtime Error (SIGFPE)")   \
    X(SIGABRT, "Runtime Error (SIGABRT)") \
    X(NZEC, "Runtime Error (NZEC)")       \
    X(OTHER, "Runtime Error (Other)")     \
    X(INTERNAL_ERROR, "Internal Error")   \
    X(EXEC_FORMAT, "Exec Format Error")

typedef enum {
    JUDGE_NONE,
#define AS_ENUM(name, description) JUDGE_##name,
    JUDGE_STATUSES(AS_ENUM)
#undef AS_ENUM
        JUDGE_END
} JudgeStatus;

/* The fields that travel as base64 when a client asks for that. */
typedef enum {
    TEXT_SOURCE,
    TEXT_STDIN,
    TEXT_EXPECTED,
    TEXT_STDOUT,
    TEXT_STDERR,
    TEXT_COMPILE_OUTPUT,
    TEXT_MESSAGE,
    TEXT_COUNT
} SubmissionText;

typedef struct Submission {
    Tenant *tenant;
    char token[REQUEST_ID_SIZE];
    JudgeStatus status;
    Buffer texts[TEXT_COUNT];
    bool has_expected_output;
    json_t *settings; /* Its limits and arguments, by Judge0's names. */
    json_t *results;
    uint64_t size;
    TAILQ_ENTRY(Submission) in_tenant;
} Submission;

/* Returns NULL, with Judge0's object of complaints by field, if the submission is not valid. */
Submission *submission_new(Tenant *tenant, json_t *document, bool is_base64, json_t **complaints);
Submission *submission_find(const Tenant *tenant, const char *token);
void submission_free(Submission *submission);
void submissions_forget(Tenant *tenant);

/* Frees the oldest finished submissions while the tenant has too many. Returns whether there is room now. */
bool submissions_make_room(Tenant *tenant);

/* A planned run of its source, with its settings and no input yet. */
Run *submission_plan(const Submission *submission);
void submission_join(Submission *submission, Run *run);
bool submission_shares_run(const Submission *left, const Submission *right);

void submission_finish(Submission *submission, const RunInput *input, const Outcome *outcome);
bool submission_is_finished(const Submission *submission);

/* Every field. Without `as_base64`, bytes that are not UTF-8 are replaced. */
json_t *submission_to_json(const Submission *submission, bool as_base64);
json_t *judge_status_to_json(JudgeStatus status);
json_t *judge_language_to_json(void);

#endif
