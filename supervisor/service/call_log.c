#include "supervisor/service/call_log.h"

#include "supervisor/service/documents.h"
#include "supervisor/service/service.h"

#include <stdlib.h>

/* So that a stream of uneventful calls does not push out those with something to tell. */
enum { MOST_QUIET_CALLS = 200 };

/* Most calls succeed and are never looked at, so their report is made only when it is asked for. */
typedef struct LoggedCall {
    CallLog *log;
    TAILQ_ENTRY(LoggedCall) in_log;
    TAILQ_ENTRY(LoggedCall) in_quiet;
    TAILQ_ENTRY(LoggedCall) in_tenant;
    char request_id[REQUEST_ID_SIZE];
    const char *kind;
    int64_t time;
    int64_t version;
    uint64_t cpu_time;
    uint64_t wall_time;
    uint64_t peak_memory;
    size_t output_size;
    size_t report_size; /* 0 if the three figures tell it all. */
    uint8_t bytes[];    /* The output, and then the report. */
} LoggedCall;

static size_t size_of(const LoggedCall *call)
{
    return sizeof *call + call->output_size + call->report_size;
}

static bool is_quiet(const LoggedCall *call)
{
    return call->output_size == 0 && call->report_size == 0;
}

static void drop(LoggedCall *call)
{
    CallLog *log = call->log;
    TAILQ_REMOVE(&log->calls, call, in_log);
    TAILQ_REMOVE(&log->tenant->logged_calls, call, in_tenant);
    if (is_quiet(call)) {
        TAILQ_REMOVE(&log->quiet_calls, call, in_quiet);
        log->quiet_count--;
    }
    log->size -= size_of(call);
    log->tenant->logged_size -= size_of(call);
    free(call);
}

static void keep(CallLog *log, LoggedCall *call)
{
    Tenant *tenant = log->tenant;
    if (is_quiet(call) && log->quiet_count == MOST_QUIET_CALLS)
        drop(TAILQ_FIRST(&log->quiet_calls));
    while (log->size > 0 && log->size + size_of(call) > service.config.log_size)
        drop(TAILQ_FIRST(&log->calls));
    while (tenant->logged_size > 0 && tenant->logged_size + size_of(call) > service.config.tenant_log_size)
        drop(TAILQ_FIRST(&tenant->logged_calls));
    call->log = log;
    TAILQ_INSERT_TAIL(&log->calls, call, in_log);
    TAILQ_INSERT_TAIL(&tenant->logged_calls, call, in_tenant);
    if (is_quiet(call)) {
        TAILQ_INSERT_TAIL(&log->quiet_calls, call, in_quiet);
        log->quiet_count++;
    }
    log->size += size_of(call);
    tenant->logged_size += size_of(call);
}

void call_log_open(CallLog *log, Tenant *tenant)
{
    log->tenant = tenant;
    TAILQ_INIT(&log->calls);
    TAILQ_INIT(&log->quiet_calls);
}

void call_log_free(CallLog *log)
{
    while (log->size > 0)
        drop(TAILQ_FIRST(&log->calls));
}

void call_log_collect(Buffer *output, Reader bytes)
{
    static const char mark[] = "[earlier output is left out]\n";
    size_t most = MIN(service.config.log_size / 4, MIB);
    buffer_append(output, bytes.next, bytes.left);
    if (output->size <= most)
        return;
    memmove(output->bytes + strlen(mark), output->bytes + output->size - most / 2, most / 2);
    memcpy(output->bytes, mark, sizeof mark - 1);
    output->size = strlen(mark) + most / 2;
}

void call_log_add(CallLog *log, const char *request_id, const char *kind, int64_t version, const Outcome *outcome,
                  Reader output)
{
    char *report = NULL;
    if (outcome->verdict != VERDICT_OK || outcome->denial_count > 0) {
        json_t *document = outcome_to_json(outcome);
        report = json_dumps(document, JSON_COMPACT);
        json_decref(document);
    }
    size_t report_size = report ? strlen(report) : 0;
    LoggedCall *call = checked_allocate(sizeof *call + output.left + report_size);
    *call = (LoggedCall){.kind = kind,
                         .time = wall_clock_milliseconds(),
                         .version = version,
                         .cpu_time = outcome->cpu_time,
                         .wall_time = outcome->wall_time,
                         .peak_memory = outcome->peak_memory,
                         .output_size = output.left,
                         .report_size = report_size};
    memcpy(call->request_id, request_id, REQUEST_ID_SIZE);
    if (output.left > 0)
        memcpy(call->bytes, output.next, output.left);
    if (report)
        memcpy(call->bytes + output.left, report, report_size);
    free(report);
    keep(log, call);
}

static json_t *report_of(const LoggedCall *call)
{
    if (call->report_size > 0)
        return json_loadb((const char *)call->bytes + call->output_size, call->report_size, 0, NULL);
    return outcome_to_json(
        &(Outcome){.cpu_time = call->cpu_time, .wall_time = call->wall_time, .peak_memory = call->peak_memory});
}

json_t *call_log_to_json(const CallLog *log, const char *request_id)
{
    json_t *calls = json_array();
    const LoggedCall *call;
    TAILQ_FOREACH(call, &log->calls, in_log) {
        if (request_id && !text_equal(request_id, call->request_id))
            continue;
        json_array_append_new(calls,
                              json_pack("{so ss ss sI so so}", "time", document_time(call->time), "request_id",
                                        call->request_id, "kind", call->kind, "version", (json_int_t)call->version,
                                        "output", document_lossy_string(reader_of(call->bytes, call->output_size)),
                                        "report", report_of(call)));
    }
    return calls;
}
