#include "supervisor/service/api/submissions.h"

#include "supervisor/cli/argfile.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#define MOST_HELD (64 * MIB)
#define SMALLEST_SIZE (4 * KIB)
#define MOST_OUTPUT (4 * MIB)

static const char *const text_names[TEXT_COUNT] = {"source_code", "stdin",          "expected_output", "stdout",
                                                   "stderr",      "compile_output", "message"};

/* The defaults are Judge0's. One that is above the tenant's ceiling comes down to it. */
static const struct {
    const char *name;
    size_t offset;
    uint64_t unit;
    uint64_t initial;
    uint64_t minimum;
} limits[] = {
    {"cpu_time_limit", offsetof(Limits, cpu_time), SECOND, 5, MILLISECOND},
    {"wall_time_limit", offsetof(Limits, wall_time), SECOND, 10, MILLISECOND},
    {"memory_limit", offsetof(Limits, memory), KIB, 128000, SMALLEST_MEMORY},
    {"max_file_size", offsetof(Limits, disk), KIB, 1024, 0},
    {"max_processes_and_or_threads", offsetof(Limits, threads), 1, 60, 1},
};

/* What Judge0 offers and Cordon does not. Asking for one is refused, and not passed over. */
static const char *const unsupported[] = {"callback_url", "additional_files", "compiler_options", "enable_network"};

static uint64_t *limit_at(Limits *all, size_t index)
{
    return (uint64_t *)((char *)all + limits[index].offset);
}

static void complain(json_t *complaints, const char *field, json_t *text)
{
    json_object_set_new(complaints, field, json_pack("[o]", text));
}

static bool is_given(const json_t *value)
{
    return value && !json_is_null(value) && !json_is_false(value) &&
           !(json_is_string(value) && json_string_length(value) == 0);
}

/* Clients send numbers as strings too. Anything else is NaN. */
static double number_of(const json_t *value)
{
    char *end = NULL;
    double number = json_is_string(value) ? strtod(json_string_value(value), &end) : json_number_value(value);
    return json_is_number(value) || (end && !*end) ? number : NAN;
}

static void read_limits(Submission *submission, const json_t *document, json_t *complaints)
{
    for (size_t index = 0; index < COUNT_OF(limits); index++) {
        double unit = (double)limits[index].unit;
        double most = (double)MIN(*limit_at(&submission->tenant->ceiling.limits, index), UINT64_C(1) << 53) / unit;
        double least = (double)limits[index].minimum / unit;
        const json_t *given = json_object_get(document, limits[index].name);
        double value = is_given(given) ? number_of(given) : fmin((double)limits[index].initial, most);
        if (isnan(value))
            complain(complaints, limits[index].name, json_string("is not a number"));
        else if (value > most)
            complain(complaints, limits[index].name, json_sprintf("must be less than or equal to %.12g", most));
        else if (value < least)
            complain(complaints, limits[index].name, json_sprintf("must be greater than or equal to %.12g", least));
        else
            json_object_set_new(submission->settings, limits[index].name,
                                limits[index].unit == SECOND ? json_real(value) : json_integer((json_int_t)value));
    }
}

static void read_texts(Submission *submission, const json_t *document, bool is_base64, json_t *complaints)
{
    for (SubmissionText text = TEXT_SOURCE; text <= TEXT_EXPECTED; text++) {
        const json_t *value = json_object_get(document, text_names[text]);
        char *given = document_scalar_text(value);
        if (!given && is_given(value))
            complain(complaints, text_names[text], json_string("must be a string"));
        else if (given && !is_base64)
            buffer_append(&submission->texts[text], given, strlen(given));
        else if (given && base64_decode(reader_of(given, strlen(given)), &submission->texts[text]) != STATUS_OK)
            complain(complaints, text_names[text], json_string("is not base64"));
        submission->has_expected_output = given != NULL;
        free(given);
    }
    if (!is_given(json_object_get(document, "source_code")))
        complain(complaints, "source_code", json_string("can't be blank"));
}

static void read_settings(Submission *submission, json_t *document, json_t *complaints)
{
    const json_t *language = json_object_get(document, "language_id");
    if (!is_given(language))
        complain(complaints, "language_id", json_string("can't be blank"));
    else if (number_of(language) != JAVA_LANGUAGE_ID)
        complain(complaints, "language_id", json_sprintf("language with id %g doesn't exist", number_of(language)));
    for (size_t index = 0; index < COUNT_OF(unsupported); index++)
        if (is_given(json_object_get(document, unsupported[index])))
            complain(complaints, unsupported[index], json_string("is not allowed"));
    json_object_update_new(submission->settings,
                           json_pack("{si ss? sb}", "language_id", JAVA_LANGUAGE_ID, "command_line_arguments",
                                     document_text(document, "command_line_arguments"), "redirect_stderr_to_stdout",
                                     json_is_true(json_object_get(document, "redirect_stderr_to_stdout"))));
    read_limits(submission, document, complaints);
}

static void count_size(Submission *submission)
{
    uint64_t size = SMALLEST_SIZE + json_string_length(json_object_get(submission->settings, "command_line_arguments"));
    for (SubmissionText text = 0; text < TEXT_COUNT; text++)
        size += submission->texts[text].size;
    submission->tenant->submissions_size += size - submission->size;
    submission->size = size;
}

Submission *submission_new(Tenant *tenant, json_t *document, bool is_base64, json_t **complaints)
{
    Submission *submission = checked_allocate(sizeof *submission);
    submission->tenant = tenant;
    submission->status = JUDGE_IN_QUEUE;
    submission->settings = json_object();
    submission->results = json_pack("{so sn sn sn sn sn sn}", "created_at", document_time(wall_clock_milliseconds()),
                                    "finished_at", "time", "wall_time", "memory", "exit_code", "exit_signal");
    random_uuid(submission->token);
    TAILQ_INSERT_TAIL(&tenant->submissions, submission, in_tenant);
    *complaints = json_object();
    read_texts(submission, document, is_base64, *complaints);
    read_settings(submission, document, *complaints);
    count_size(submission);
    if (json_object_size(*complaints) > 0) {
        submission_free(submission);
        return NULL;
    }
    json_decref(*complaints);
    *complaints = NULL;
    return submission;
}

Submission *submission_find(const Tenant *tenant, const char *token)
{
    Submission *submission;
    TAILQ_FOREACH(submission, &tenant->submissions, in_tenant)
        if (text_equal(submission->token, token))
            break;
    return submission;
}

void submission_free(Submission *submission)
{
    TAILQ_REMOVE(&submission->tenant->submissions, submission, in_tenant);
    submission->tenant->submissions_size -= submission->size;
    for (SubmissionText text = 0; text < TEXT_COUNT; text++)
        buffer_free(&submission->texts[text]);
    json_decref(submission->settings);
    json_decref(submission->results);
    free(submission);
}

static void trim(Tenant *tenant, uint64_t most)
{
    for (Submission *oldest = TAILQ_FIRST(&tenant->submissions), *next; oldest && tenant->submissions_size > most;
         oldest = next) {
        next = TAILQ_NEXT(oldest, in_tenant);
        if (submission_is_finished(oldest))
            submission_free(oldest);
    }
}

void submissions_forget(Tenant *tenant)
{
    trim(tenant, 0);
}

bool submissions_make_room(Tenant *tenant)
{
    trim(tenant, MOST_HELD);
    return tenant->submissions_size <= MOST_HELD;
}

static Buffer copy_of(const Buffer *buffer)
{
    Buffer copy = {0};
    buffer_append(&copy, buffer->bytes, buffer->size);
    return copy;
}

Run *submission_plan(const Submission *submission)
{
    Problem problem;
    Run *run = run_new(submission->tenant);
    Limits *granted = &run->job.policy.limits;
    for (size_t index = 0; index < COUNT_OF(limits); index++)
        *limit_at(granted, index) =
            (uint64_t)(json_number_value(json_object_get(submission->settings, limits[index].name)) *
                       (double)limits[index].unit);
    granted->output = MOST_OUTPUT;
    run->merges_streams = json_is_true(json_object_get(submission->settings, "redirect_stderr_to_stdout"));
    const char *arguments = document_text(submission->settings, "command_line_arguments");
    if (arguments)
        argfile_split(arguments, &run->job.arguments);
    CHECK(run_add_file(run, "Main.java", copy_of(&submission->texts[TEXT_SOURCE]), &problem) == STATUS_OK);
    CHECK(run_plan(run, &problem) == STATUS_OK);
    return run;
}

void submission_join(Submission *submission, Run *run)
{
    Problem problem;
    CHECK(run_add_input(run, copy_of(&submission->texts[TEXT_STDIN]), submission, &problem) == STATUS_OK);
}

static bool are_equal(const Buffer *left, const Buffer *right)
{
    return left->size == right->size && (left->size == 0 || memcmp(left->bytes, right->bytes, left->size) == 0);
}

bool submission_shares_run(const Submission *left, const Submission *right)
{
    return are_equal(&left->texts[TEXT_SOURCE], &right->texts[TEXT_SOURCE]) &&
           json_equal(left->settings, right->settings);
}

/* Judge0 ignores white space at the end of each line, and of the whole. */
static Buffer stripped(const Buffer *text)
{
    Buffer out = copy_of(text);
    out.size = 0;
    for (size_t index = 0; index < text->size; index++) {
        while (text->bytes[index] == '\n' && out.size > 0 && out.bytes[out.size - 1] != '\n' &&
               isspace(out.bytes[out.size - 1]))
            out.size--;
        out.bytes[out.size++] = text->bytes[index];
    }
    while (out.size > 0 && isspace(out.bytes[out.size - 1]))
        out.size--;
    return out;
}

static JudgeStatus compare_output(const Submission *submission)
{
    Buffer actual = stripped(&submission->texts[TEXT_STDOUT]);
    Buffer expected = stripped(&submission->texts[TEXT_EXPECTED]);
    bool is_right = !submission->has_expected_output || are_equal(&actual, &expected);
    buffer_free(&actual);
    buffer_free(&expected);
    return is_right ? JUDGE_ACCEPTED : JUDGE_WRONG_ANSWER;
}

static JudgeStatus judge(const Submission *submission, Verdict verdict)
{
    switch (verdict) {
    case VERDICT_OK: return compare_output(submission);
    case VERDICT_COMPILE_ERROR: return JUDGE_COMPILE_ERROR;
    case VERDICT_CPU_LIMIT:
    case VERDICT_WALL_LIMIT: return JUDGE_TIME_LIMIT;
    case VERDICT_OUTPUT_LIMIT:
    case VERDICT_DISK_LIMIT: return JUDGE_SIGXFSZ;
    case VERDICT_VIOLATION: return JUDGE_OTHER;
    case VERDICT_INTERNAL_ERROR:
    case VERDICT_CRASH: return JUDGE_INTERNAL_ERROR;
    default: return JUDGE_NZEC; /* Judge0 has no status for memory. The message names the limit. */
    }
}

void submission_finish(Submission *submission, const RunInput *input, const Outcome *outcome)
{
    bool has_run = outcome->verdict != VERDICT_COMPILE_ERROR;
    trim(submission->tenant, MOST_HELD);
    submission->texts[TEXT_STDOUT] = copy_of(&input->out);
    submission->texts[has_run ? TEXT_STDERR : TEXT_COMPILE_OUTPUT] = copy_of(&input->err);
    buffer_append(&submission->texts[TEXT_MESSAGE], outcome->message, strlen(outcome->message));
    submission->status = judge(submission, input->is_truncated ? VERDICT_OUTPUT_LIMIT : outcome->verdict);
    json_object_set_new(submission->results, "finished_at", document_time(wall_clock_milliseconds()));
    if (has_run)
        json_object_update_new(
            submission->results,
            json_pack("{so so sI si}", "time", json_sprintf("%.3f", (double)outcome->cpu_time / SECOND), "wall_time",
                      json_sprintf("%.3f", (double)outcome->wall_time / SECOND), "memory",
                      (json_int_t)(outcome->peak_memory / KIB), "exit_code", outcome_exit_status(outcome)));
    count_size(submission);
}

bool submission_is_finished(const Submission *submission)
{
    return submission->status > JUDGE_PROCESSING;
}

json_t *judge_status_to_json(JudgeStatus status)
{
#define AS_DESCRIPTION(name, description) description,
    static const char *const descriptions[] = {NULL, JUDGE_STATUSES(AS_DESCRIPTION)};
    return json_pack("{si ss}", "id", status, "description", descriptions[status]);
}

json_t *judge_language_to_json(void)
{
    return json_pack("{si ss}", "id", JAVA_LANGUAGE_ID, "name", "Java (OpenJDK 25)");
}

json_t *submission_to_json(const Submission *submission, bool as_base64)
{
    json_t *document =
        json_pack("{ss so si so}", "token", submission->token, "status", judge_status_to_json(submission->status),
                  "status_id", submission->status, "language", judge_language_to_json());
    json_object_update(document, submission->settings);
    json_object_update(document, submission->results);
    for (SubmissionText text = 0; text < TEXT_COUNT; text++) {
        Reader bytes = reader_of_buffer(&submission->texts[text]);
        json_object_set_new(document, text_names[text],
                            bytes.left == 0 ? json_null()
                            : as_base64     ? document_base64(bytes)
                                            : document_lossy_string(bytes));
    }
    return document;
}
