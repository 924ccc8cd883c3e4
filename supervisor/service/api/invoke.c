/* Calls, in Cordon's own form and in that of AWS Lambda. */
#include "supervisor/service/api/routes.h"
#include "supervisor/service/cluster/forward.h"
#include "supervisor/service/service.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define LOG_TAIL_SIZE (4 * KIB)

typedef struct {
    Call call;
    Request *request;
} Invocation;

static void reply_plainly(Request *request, const CallResult *result)
{
    if (result->outcome->verdict == VERDICT_OK) {
        reply_bytes(request, CODE_OK, result->is_json ? "application/json" : "application/octet-stream", result->body);
        return;
    }
    json_t *report = result->report ? json_incref(result->report) : outcome_to_json(result->outcome);
    json_object_set_new(report, "request_id", json_string(request->id));
    reply_json(request, result->outcome->verdict == VERDICT_INTERNAL_ERROR ? CODE_INTERNAL : CODE_GUEST_FAILED, report);
}

static json_t *lambda_error(const CallResult *result)
{
    const Outcome *outcome = result->outcome;
    bool is_timeout = outcome->verdict == VERDICT_WALL_LIMIT || outcome->verdict == VERDICT_CPU_LIMIT;
    const char *type = outcome->verdict == VERDICT_EXCEPTION      ? outcome->exception_class
                       : is_timeout                               ? "Sandbox.Timedout"
                       : outcome->verdict == VERDICT_MEMORY_LIMIT ? "Runtime.OutOfMemory"
                                                                  : "Runtime.ExitError";
    bool has_own_message = outcome->verdict == VERDICT_EXCEPTION && outcome->has_exception_message;
    return json_pack("{ss ss so}", "errorMessage", has_own_message ? outcome->exception_message : outcome->message,
                     "errorType", type, "stackTrace", result->frames ? json_incref(result->frames) : json_array());
}

static void reply_as_lambda(Request *request, const CallResult *result)
{
    char version[24];
    snprintf(version, sizeof version, "%" PRId64, result->version);
    reply_add_header(request, "X-Amz-Executed-Version", version);
    const char *log_type = request_header(request, "X-Amz-Log-Type");
    if (log_type && text_equal(log_type, "Tail")) {
        Reader tail = result->output;
        if (tail.left > LOG_TAIL_SIZE)
            CHECK(reader_skip(&tail, tail.left - LOG_TAIL_SIZE) == STATUS_OK);
        json_t *encoded = document_base64(tail);
        reply_add_header(request, "X-Amz-Log-Result", json_string_value(encoded));
        json_decref(encoded);
    }
    if (result->outcome->verdict == VERDICT_OK) {
        reply_bytes(request, CODE_OK, "application/json", result->body);
    } else if (result->outcome->verdict == VERDICT_INTERNAL_ERROR) {
        reply_error(request, CODE_INTERNAL, "%s", result->outcome->message);
    } else {
        reply_add_header(request, "X-Amz-Function-Error", "Unhandled");
        reply_json(request, CODE_OK, lambda_error(result));
    }
}

static void release(Invocation *invocation)
{
    function_release(invocation->call.function);
    free(invocation);
}

static void on_done(Call *call, const CallResult *result)
{
    Invocation *invocation = (Invocation *)call;
    if (result->node)
        reply_add_header(invocation->request, "X-Served-By", result->node);
    if (!result->outcome)
        reply_error(invocation->request, CODE_NOT_FOUND, "the function '%s' was undeployed", call->function->name);
    else if (invocation->request->is_lambda)
        reply_as_lambda(invocation->request, result);
    else
        reply_plainly(invocation->request, result);
    release(invocation);
}

static void on_refusal(Task *task, Refusal refusal, const char *reason)
{
    Invocation *invocation = (Invocation *)task;
    reply_refusal(invocation->request, refusal, reason);
    release(invocation);
}

static void call_and_wait(Request *request, Function *function, Reader payload, uint32_t flags)
{
    Invocation *invocation = checked_allocate(sizeof *invocation);
    function->references++;
    invocation->request = request;
    invocation->call = (Call){.task.refuse = on_refusal,
                              .function = function,
                              .request_id = request->id,
                              .payload = payload,
                              .flags = flags,
                              .done = on_done};
    if (service.is_clustered)
        forward_call(&invocation->call);
    else
        pool_call(&invocation->call);
}

static void invoke(Request *request, Function *function)
{
    const char *type = request_header(request, "X-Amz-Invocation-Type");
    Reader payload = request->is_lambda && request->body.left == 0 ? reader_of("{}", 2) : request->body;
    uint32_t flags = request->is_lambda ? CALL_AS_LAMBDA : 0;
    if (!type || text_equal(type, "RequestResponse"))
        call_and_wait(request, function, payload, flags);
    else if (text_equal(type, "Event"))
        request_defer_call(request, function, payload, flags);
    else if (text_equal(type, "DryRun"))
        reply_empty(request, CODE_NO_CONTENT);
    else
        reply_error(request, CODE_BAD_REQUEST, "the invocation type must be RequestResponse, Event or DryRun");
}

void api_invoke(Request *request)
{
    Function *function = request_function(request);
    if (function)
        invoke(request, function);
}

static bool is_current(const Function *function, const char *qualifier)
{
    char number[24];
    snprintf(number, sizeof number, "%" PRId64, function->current->number);
    return !qualifier || text_equal(qualifier, "$LATEST") || text_equal(qualifier, number);
}

/* The name may be an ARN, and may end in a qualifier. */
void api_lambda(Request *request)
{
    static const char arn_mark[] = ":function:";
    const char *mark = strstr(request->names.items[0], arn_mark);
    const char *name = mark ? mark + strlen(arn_mark) : request->names.items[0];
    const char *colon = strchrnul(name, ':');
    char *qualifier = *colon ? text_copy(colon + 1) : request_parameter(request, "Qualifier");
    text_replace(&request->names.items[0], text_format("%.*s", (int)(colon - name), name));
    Function *function = request_function(request);
    if (function && is_current(function, qualifier))
        invoke(request, function);
    else if (function && !routes_catch_up(request))
        reply_error(request, CODE_NOT_FOUND, "only the current version of '%s' can be called", function->name);
    free(qualifier);
}
