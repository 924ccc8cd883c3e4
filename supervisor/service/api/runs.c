/* POST /v1/runs. */
#include "supervisor/service/runs.h"
#include "supervisor/service/api/routes.h"
#include "supervisor/service/version.h"

static Status read_bytes(const json_t *string, bool is_base64, const char *place, Buffer *bytes, Problem *problem)
{
    Reader text = document_bytes(string);
    *bytes = (Buffer){0};
    if (!is_base64)
        buffer_append(bytes, text.next, text.left);
    else if (base64_decode(text, bytes) != STATUS_OK)
        return FAIL(problem, STATUS_MALFORMED, "%s is not base64", place);
    return STATUS_OK;
}

static Status add_files(Run *run, json_t *files, bool is_base64, Problem *problem)
{
    for (void *next = json_object_iter(files); next; next = json_object_iter_next(files, next)) {
        Buffer bytes;
        TRY(read_bytes(json_object_iter_value(next), is_base64, json_object_iter_key(next), &bytes, problem));
        TRY(run_add_file(run, json_object_iter_key(next), bytes, problem));
    }
    return STATUS_OK;
}

static Status add_inputs(Run *run, const json_t *inputs, bool is_base64, Problem *problem)
{
    for (size_t index = 0; index < json_array_size(inputs); index++) {
        Buffer bytes;
        TRY(read_bytes(json_array_get(inputs, index), is_base64, "one of inputs_base64", &bytes, problem));
        TRY(run_add_input(run, bytes, NULL, problem));
    }
    return STATUS_OK;
}

static Status read_run(Run *run, json_t *document, Problem *problem)
{
    static const char *const keys[] = {"files",         "files_base64", "main",   "args", "inputs",
                                       "inputs_base64", "options",      "policy", NULL};
    TRY(document_check_keys(document, keys, problem));
    TRY(document_expect(document, "files", JSON_OBJECT, true, problem));
    TRY(document_expect(document, "files_base64", JSON_OBJECT, true, problem));
    TRY(document_expect(document, "main", JSON_STRING, false, problem));
    TRY(document_expect(document, "args", JSON_ARRAY, true, problem));
    TRY(document_expect(document, "inputs", JSON_ARRAY, true, problem));
    TRY(document_expect(document, "inputs_base64", JSON_ARRAY, true, problem));
    TRY(document_expect(document, "options", JSON_ARRAY, true, problem));
    TRY(version_apply_options(&run->job, json_object_get(document, "options"), problem));
    TRY(tenant_grant_policy(run->task.tenant, json_object_get(document, "policy"), false, &run->job, problem));
    TRY(add_files(run, json_object_get(document, "files"), false, problem));
    TRY(add_files(run, json_object_get(document, "files_base64"), true, problem));
    TRY(add_inputs(run, json_object_get(document, "inputs"), false, problem));
    TRY(add_inputs(run, json_object_get(document, "inputs_base64"), true, problem));
    if (run->input_count == 0)
        TRY(run_add_input(run, (Buffer){0}, NULL, problem));
    const json_t *arguments = json_object_get(document, "args");
    for (size_t index = 0; index < json_array_size(arguments); index++)
        string_list_add(&run->job.arguments, json_string_value(json_array_get(arguments, index)));
    if (document_text(document, "main"))
        text_replace(&run->job.main, text_copy(document_text(document, "main")));
    return run_plan(run, problem);
}

static void on_input_done(RunInput *input, const Outcome *outcome)
{
    const Request *request = input->run->owner;
    json_t *report = outcome_to_json(outcome);
    document_set_bytes(report, "stdout", reader_of_buffer(&input->out));
    document_set_bytes(report, "stderr", reader_of_buffer(&input->err));
    if (input->is_truncated)
        json_object_set_new(report, "truncated", json_true());
    json_array_set_new(request->document, (size_t)(input - input->run->inputs), report);
}

static void on_done(Run *run)
{
    Request *request = run->owner;
    reply_json(request, CODE_OK, json_pack("{sO ss}", "runs", request->document, "request_id", request->id));
}

static void on_refusal(Run *run, Refusal refusal, const char *reason)
{
    reply_refusal(run->owner, refusal, reason);
}

void api_run(Request *request)
{
    Problem problem;
    Run *run = run_new(request->tenant);
    Status status = read_run(run, request->document, &problem);
    if (status != STATUS_OK) {
        run_free(run);
        reply_problem(request, status, &problem);
        return;
    }
    /* The run has its own copy of everything, so from here on the request's document is the list of results. */
    json_decref(request->document);
    request->document = json_array();
    for (size_t index = 0; index < run->input_count; index++)
        json_array_append_new(request->document, json_null());
    run->owner = request;
    run->input_done = on_input_done;
    run->done = on_done;
    run->refused = on_refusal;
    run_submit(run);
}
