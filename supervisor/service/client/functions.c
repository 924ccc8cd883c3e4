/* cordon deploy, update, rollback, undeploy, invoke, logs and ps. */
#include "supervisor/cli/arguments.h"
#include "supervisor/cli/input.h"
#include "supervisor/libraries.h"
#include "supervisor/service/client/class_path.h"
#include "supervisor/service/client/commands.h"
#include "supervisor/service/tenants.h"

#include <stdlib.h>
#include <unistd.h>

/* The parser of `cordon run` wants a program after the options. */
#define NO_PROGRAM "(function)"

static Status parse_run_options(const Words *words, RunArguments *arguments, Problem *problem)
{
    StringList all = {0};
    string_list_add_all(&all, &words->rest);
    string_list_add(&all, NO_PROGRAM);
    Status status = run_arguments_parse((int)all.count, all.items, words->site->working_directory, arguments, problem);
    string_list_free(&all);
    TRY(status);
    if (!text_equal(arguments->job.main, NO_PROGRAM))
        return FAIL(problem, STATUS_MALFORMED, "unexpected word '%s'; name jars with -cp, and the class with --handler",
                    arguments->job.main);
    if (arguments->ceiling_file || arguments->report_file)
        return FAIL(problem, STATUS_MALFORMED, "--ceiling and --report do not apply to a function");
    return STATUS_OK;
}

/* The service takes a library only with its digest. */
static Status pin_libraries(StringList *libraries, Problem *problem)
{
    for (size_t index = 0; index < libraries->count; index++) {
        char *pinned;
        if (library_digest(libraries->items[index]))
            continue;
        TRY(library_pin(libraries->items[index], &pinned, problem));
        text_replace(&libraries->items[index], pinned);
    }
    return STATUS_OK;
}

static Status add_policy(const Words *words, const RunArguments *arguments, json_t *specification, Problem *problem)
{
    Policy policy = policy_unset();
    Status status = STATUS_OK;
    if (arguments->policy_file)
        status = input_read_policy(arguments->policy_file, words->site->working_directory, &policy, problem);
    policy_override(&policy, &arguments->flags);
    if (status == STATUS_OK)
        status = pin_libraries(&policy.libraries, problem);
    json_object_set_new(specification, "policy", policy_for_service(&policy, true));
    policy_free(&policy);
    return status;
}

static json_t *list_in(json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    return json_object_get(object, key);
}

static Status add_warmups(const Words *words, json_t *specification, Problem *problem)
{
    const json_t *paths = json_object_get(words->options, "--warmup");
    for (size_t index = 0; index < json_array_size(paths); index++) {
        Buffer payload = {0};
        Status status = client_read_file(json_string_value(json_array_get(paths, index)), &payload, problem);
        if (status == STATUS_OK)
            status = client_upload(reader_of_buffer(&payload), list_in(specification, "warmup"), problem);
        buffer_free(&payload);
        TRY(status);
    }
    return STATUS_OK;
}

/* Only what was given, so that it serves for an update too. */
static Status specify(const Words *words, RunArguments *arguments, bool is_whole, json_t *specification,
                      Problem *problem)
{
    TRY(parse_run_options(words, arguments, problem));
    const char *handler = words_value(words, "--handler");
    const char *isolation = words_value(words, "--isolation");
    const char *image = words_value(words, "image");
    if (is_whole && (!handler || !arguments->class_path))
        return FAIL(problem, STATUS_MALFORMED, "a function needs -cp PATH and --handler CLASS[::METHOD]");
    if (handler)
        json_object_set_new(specification, "handler", json_string_nocheck(handler));
    if (isolation)
        json_object_set_new(specification, "isolation", json_string_nocheck(isolation));
    if (image)
        json_object_set_new(specification, "image", json_boolean(text_equal(image, "--image")));
    const StringList *options = &arguments->job.vm_arguments;
    for (size_t index = 0; index < options->count; index++)
        json_array_append_new(list_in(specification, "options"), json_string_nocheck(options->items[index]));
    TRY(add_policy(words, arguments, specification, problem));
    TRY(add_warmups(words, specification, problem));
    if (!arguments->class_path)
        return STATUS_OK;
    return class_path_upload(words->site, arguments->class_path, list_in(specification, "class_path"), problem);
}

static void print_deployed(json_t *function)
{
    printf("%s: version %lld is serving\n", cell_text(function, "name"), cell_number(function, "version"));
    json_decref(function);
}

static Status deploy(const Words *words, enum evhttp_cmd_type method, Problem *problem)
{
    RunArguments arguments;
    json_t *specification = json_object();
    json_t *function;
    Status status = specify(words, &arguments, method == EVHTTP_REQ_PUT, specification, problem);
    run_arguments_free(&arguments);
    if (status != STATUS_OK) {
        json_decref(specification);
        return status;
    }
    TRY(client_call(method, specification, &function, problem, "/v1/functions/%s", words->names.items[0]));
    print_deployed(function);
    return STATUS_OK;
}

Status client_deploy(const Words *words, Problem *problem)
{
    return deploy(words, EVHTTP_REQ_PUT, problem);
}

Status client_update(const Words *words, Problem *problem)
{
    return deploy(words, EVHTTP_REQ_PATCH, problem);
}

Status client_rollback(const Words *words, Problem *problem)
{
    json_t *function;
    TRY(client_call(EVHTTP_REQ_POST, NULL, &function, problem, "/v1/functions/%s/rollback", words->names.items[0]));
    print_deployed(function);
    return STATUS_OK;
}

Status client_undeploy(const Words *words, Problem *problem)
{
    return client_call(EVHTTP_REQ_DELETE, NULL, NULL, problem, "/v1/functions/%s", words->names.items[0]);
}

Status client_send_payload(const Words *words, const char *action, Answer *answer, Problem *problem)
{
    const char *data = words_value(words, "--data");
    char *path = text_format("/v1/functions/%s/%s", words->names.items[0], action);
    Buffer payload = {0};
    *answer = (Answer){0};
    Status status = data ? STATUS_OK : client_read_file(NULL, &payload, problem);
    if (status == STATUS_OK)
        status = client_exchange(EVHTTP_REQ_POST, path,
                                 data ? reader_of(data, strlen(data)) : reader_of_buffer(&payload), answer, problem);
    if (status == STATUS_OK)
        status = client_check(answer, problem);
    buffer_free(&payload);
    free(path);
    return status;
}

Status client_invoke(const Words *words, Problem *problem)
{
    Answer answer;
    Status status = client_send_payload(words, "invoke", &answer, problem);
    if (status == STATUS_OK && answer.body.size > 0) {
        fwrite(answer.body.bytes, 1, answer.body.size, stdout);
        if (isatty(STDOUT_FILENO) && answer.body.bytes[answer.body.size - 1] != '\n')
            putchar('\n');
    }
    answer_free(&answer);
    return status;
}

static void print_call(const json_t *call)
{
    const json_t *report = json_object_get(call, "report");
    const json_t *denied = json_object_get(report, "denied");
    printf("%s %s %s of version %lld: %s in %.1f ms", cell_text(call, "time"), cell_text(call, "request_id"),
           cell_text(call, "kind"), cell_number(call, "version"), cell_text(report, "status"),
           json_number_value(json_object_get(report, "wall_ms")));
    const char *message = cell_text(report, "message");
    printf("%s%s\n", message[0] ? ": " : "", message);
    for (size_t index = 0; index < json_array_size(denied); index++)
        printf("  denied %s: %s\n", cell_text(json_array_get(denied, index), "capability"),
               cell_text(json_array_get(denied, index), "target"));
    /* Indented, so that no line of a guest's can pass for a heading. */
    for (const char *line = cell_text(call, "output"); *line;) {
        size_t length = strcspn(line, "\n");
        char *text = text_format("  | %.*s", (int)length, line);
        client_print_text(stdout, text);
        free(text);
        line += length + (line[length] != '\0');
    }
}

Status client_logs(const Words *words, Problem *problem)
{
    json_t *reply;
    const char *id = words_value(words, "--request");
    if (id)
        TRY(name_check(id, problem));
    TRY(client_call(EVHTTP_REQ_GET, NULL, &reply, problem, "/v1/functions/%s/logs%s%s", words->names.items[0],
                    id ? "?request=" : "", id ? id : ""));
    const json_t *calls = json_object_get(reply, "calls");
    for (size_t index = 0; index < json_array_size(calls); index++)
        print_call(json_array_get(calls, index));
    json_decref(reply);
    return STATUS_OK;
}

static void print_functions(const json_t *functions)
{
    printf("%-24s %7s %-9s %10s %8s  %s\n", "FUNCTION", "VERSION", "ISOLATION", "CALLS", "FAILURES", "HANDLER");
    for (size_t index = 0; index < json_array_size(functions); index++) {
        const json_t *function = json_array_get(functions, index);
        printf("%-24s %7lld %-9s %10lld %8lld  ", cell_text(function, "name"), cell_number(function, "version"),
               cell_text(function, "isolation"), cell_number(function, "calls"), cell_number(function, "failures"));
        client_print_text(stdout, cell_text(function, "handler"));
    }
}

static void print_workers(const json_t *workers)
{
    if (json_array_size(workers) > 0)
        printf("\n%8s %-16s %-24s %-9s %7s %8s\n", "WORKER", "TENANT", "FUNCTION", "STATE", "MEMORY", "AGE");
    for (size_t index = 0; index < json_array_size(workers); index++) {
        const json_t *worker = json_array_get(workers, index);
        printf("%8lld %-16s %-24s %-9s %7s %7llds\n", cell_number(worker, "pid"), cell_text(worker, "tenant"),
               cell_text(worker, "function"), cell_text(worker, "state"),
               cell_size(cell_number(worker, "memory_bytes")).text, cell_number(worker, "age_ms") / 1000);
    }
}

Status client_ps(const Words *words, Problem *problem)
{
    json_t *reply;
    TRY(client_call(EVHTTP_REQ_GET, NULL, &reply, problem, "/v1/functions"));
    print_functions(json_object_get(reply, "functions"));
    json_decref(reply);
    TRY(client_call(EVHTTP_REQ_GET, NULL, &reply, problem, "/v1/workers"));
    print_workers(json_object_get(reply, "workers"));
    json_decref(reply);
    return STATUS_OK;
}
