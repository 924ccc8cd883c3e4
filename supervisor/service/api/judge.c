/* The routes of Judge0 1.13, for Java. */
#include "supervisor/service/api/routes.h"
#include "supervisor/service/api/submissions.h"

#include <stdlib.h>

#define DEFAULT_FIELDS "stdout,time,memory,stderr,token,compile_output,message,status"

enum { MOST_IN_BATCH = 100 };

static json_t *show(const Request *request, const Submission *submission)
{
    json_t *all = submission_to_json(submission, request_flag(request, "base64_encoded"));
    char *fields = request_parameter(request, "fields");
    if (!fields || !fields[0])
        text_replace(&fields, text_copy(DEFAULT_FIELDS));
    json_t *shown = json_object();
    for (char *rest = fields, *field; (field = strsep(&rest, ","));) {
        json_t *value = json_object_get(all, field);
        if (text_equal(field, "*"))
            json_object_update(shown, all);
        else
            json_object_set(shown, field, value ? value : json_null());
    }
    free(fields);
    json_decref(all);
    return shown;
}

static void on_input_started(RunInput *input)
{
    ((Submission *)input->owner)->status = JUDGE_PROCESSING;
}

static void on_input_done(RunInput *input, const Outcome *outcome)
{
    submission_finish(input->owner, input, outcome);
}

/* A run's owner is the request that waits for it, if one does. */
static void on_done(Run *run)
{
    if (run->owner)
        reply_json(run->owner, CODE_CREATED, show(run->owner, run->inputs[0].owner));
}

/* The queue was known to have room, so the tenant is leaving. */
static void on_refusal(Run *run, Refusal refusal, const char *reason)
{
    for (size_t index = 0; index < run->input_count; index++)
        submission_free(run->inputs[index].owner);
    if (run->owner)
        reply_refusal(run->owner, refusal, reason);
}

/* Submissions that differ only in their input are compiled once. Null entries are passed over. */
static void start(Submission **submissions, size_t count, Request *waiting)
{
    for (size_t first = 0; first < count; first++) {
        Submission *leader = submissions[first];
        if (!leader)
            continue;
        Run *run = submission_plan(leader);
        for (size_t index = first; index < count; index++) {
            if (submissions[index] && submission_shares_run(leader, submissions[index])) {
                submission_join(submissions[index], run);
                submissions[index] = NULL;
            }
        }
        run->owner = waiting;
        run->input_started = on_input_started;
        run->input_done = on_input_done;
        run->done = on_done;
        run->refused = on_refusal;
        run->is_admitted = true;
        run_submit(run);
    }
}

/* A request is admitted or refused whole, since its tokens are handed out before anything has run. */
static bool admit(Request *request)
{
    if (admission_has_room(request->tenant, true) && submissions_make_room(request->tenant))
        return true;
    reply_overload(request, "queue is full");
    return false;
}

void api_judge_submit(Request *request)
{
    json_t *complaints;
    if (!admit(request))
        return;
    Submission *submission =
        submission_new(request->tenant, request->document, request_flag(request, "base64_encoded"), &complaints);
    bool waits = submission && request_flag(request, "wait");
    if (!submission)
        reply_json(request, CODE_UNPROCESSABLE, complaints);
    else if (!waits)
        reply_json(request, CODE_CREATED, json_pack("{ss}", "token", submission->token));
    start(&submission, 1, waits ? request : NULL);
}

void api_judge_submit_batch(Request *request)
{
    const json_t *documents = json_object_get(request->document, "submissions");
    size_t count = json_array_size(documents);
    if (count == 0 || count > MOST_IN_BATCH) {
        reply_error(request, CODE_BAD_REQUEST, "a batch has from 1 to %d submissions", MOST_IN_BATCH);
        return;
    }
    if (!admit(request))
        return;
    Submission *submissions[MOST_IN_BATCH];
    json_t *answers = json_array();
    for (size_t index = 0; index < count; index++) {
        json_t *complaints;
        submissions[index] = submission_new(request->tenant, json_array_get(documents, index),
                                            request_flag(request, "base64_encoded"), &complaints);
        json_array_append_new(answers,
                              submissions[index] ? json_pack("{ss}", "token", submissions[index]->token) : complaints);
    }
    reply_json(request, CODE_CREATED, answers);
    start(submissions, count, NULL);
}

static Submission *named_submission(Request *request)
{
    Submission *submission = submission_find(request->tenant, request->names.items[0]);
    if (!submission)
        reply_error(request, CODE_NOT_FOUND, "there is no such submission");
    return submission;
}

void api_judge_show(Request *request)
{
    const Submission *submission = named_submission(request);
    if (submission)
        reply_json(request, CODE_OK, show(request, submission));
}

void api_judge_show_batch(Request *request)
{
    char *tokens = request_parameter(request, "tokens");
    StringList wanted = {0};
    json_t *list = json_array();
    for (char *rest = tokens, *token; json_array_size(list) <= MOST_IN_BATCH && (token = strsep(&rest, ","));) {
        /* One that is named twice is shown once, so that a reply is no larger than what the tenant holds. */
        const Submission *submission =
            string_list_contains(&wanted, token) ? NULL : submission_find(request->tenant, token);
        string_list_add(&wanted, token);
        json_array_append_new(list, submission ? show(request, submission) : json_null());
    }
    if (wanted.count == 0 || wanted.count > MOST_IN_BATCH)
        reply_error(request, CODE_BAD_REQUEST, "tokens must name from 1 to %d submissions", MOST_IN_BATCH);
    else
        reply_json(request, CODE_OK, json_pack("{sO}", "submissions", list));
    json_decref(list);
    string_list_free(&wanted);
    free(tokens);
}

void api_judge_delete(Request *request)
{
    Submission *submission = named_submission(request);
    if (submission && !submission_is_finished(submission)) {
        reply_error(request, CODE_BAD_REQUEST, "the submission cannot be deleted before it has finished");
    } else if (submission) {
        reply_json(request, CODE_OK, show(request, submission));
        submission_free(submission);
    }
}

void api_judge_languages(Request *request)
{
    reply_json(request, CODE_OK, json_pack("[o]", judge_language_to_json()));
}

void api_judge_language(Request *request)
{
    char *end;
    if (text_equal(request->names.items[0], "all"))
        api_judge_languages(request);
    else if (strtol(request->names.items[0], &end, 10) == JAVA_LANGUAGE_ID && !*end)
        reply_json(request, CODE_OK, judge_language_to_json());
    else
        reply_error(request, CODE_NOT_FOUND, "the only language is %d, Java", JAVA_LANGUAGE_ID);
}

void api_judge_statuses(Request *request)
{
    json_t *list = json_array();
    for (JudgeStatus status = JUDGE_IN_QUEUE; status < JUDGE_END; status++)
        json_array_append_new(list, judge_status_to_json(status));
    reply_json(request, CODE_OK, list);
}
