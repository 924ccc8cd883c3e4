/* The heap of one of a function's workers, as HPROF. */
#include "supervisor/files/scratch.h"
#include "supervisor/service/api/routes.h"
#include "supervisor/service/pool.h"
#include "supervisor/service/service.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    Call call;
    Request *request;
    char *path;
} Dump;

static void release(Dump *dump)
{
    heap_dump_close(dump->call.dump);
    unlink(dump->path);
    free(dump->path);
    function_release(dump->call.function);
    free(dump);
}

static void send_dump(const Dump *dump, const json_t *summary)
{
    int file = open(dump->path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        reply_error(dump->request, CODE_INTERNAL, "cannot open the dump: %m");
        return;
    }
    char header[16 * KIB];
    size_t size = json_dumpb(summary, header, sizeof header - 1, JSON_COMPACT | JSON_ENSURE_ASCII);
    if (size < sizeof header) {
        header[size] = '\0';
        reply_add_header(dump->request, "X-Heap-Summary", header);
    }
    reply_file(dump->request, "application/octet-stream", file);
}

static void on_done(Call *call, const CallResult *result)
{
    Dump *dump = (Dump *)call;
    if (!result->outcome)
        reply_error(dump->request, CODE_NOT_FOUND, "the function '%s' was undeployed", call->function->name);
    else if (result->outcome->verdict != VERDICT_OK)
        reply_error(dump->request, CODE_GUEST_FAILED, "no heap dump: %s", result->outcome->message);
    else if (heap_dump_failure(call->dump))
        reply_error(dump->request, CODE_INTERNAL, "no heap dump: %s", heap_dump_failure(call->dump));
    else
        send_dump(dump, result->summary);
    release(dump);
}

static void on_refusal(Task *task, Refusal refusal, const char *reason)
{
    Dump *dump = (Dump *)task;
    reply_refusal(dump->request, refusal, reason);
    release(dump);
}

void api_dump(Request *request)
{
    Problem problem;
    Function *function = request_function(request);
    if (!function)
        return;
    Dump *dump = checked_allocate(sizeof *dump);
    function->references++;
    *dump =
        (Dump){.call = {.task.refuse = on_refusal, .function = function, .request_id = request->id, .done = on_done},
               .request = request,
               .path = scratch_name(service.site.temporary)};
    Status status = heap_dump_open(dump->path, function->current->job.policy.limits.memory, &dump->call.dump, &problem);
    if (status == STATUS_OK) {
        pool_call(&dump->call);
    } else {
        reply_problem(request, status, &problem);
        release(dump);
    }
}
