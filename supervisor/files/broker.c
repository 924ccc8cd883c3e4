#include "supervisor/files/broker.h"

#include "policy/kernel.h"
#include "supervisor/files/conversation.h"
#include "supervisor/files/scratch.h"
#include "supervisor/notice.h"
#include "supervisor/process.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

/* A worker that resets gives each call the whole limit, and is replaced once its calls together have had as much. */
static uint64_t disk_limit_of(const Job *job)
{
    uint64_t limit = job->policy.limits.disk;
    return job->form == LAUNCH_FUNCTION && limit < LIMIT_NONE / 2 ? 2 * limit : limit;
}

static const char *scratch_path;
static int scratch_directory;

/* scratch_remove makes only system calls, and formats integers. */
static void clean_up_after_supervisor(int signal_number)
{
    (void)signal_number;
    scratch_remove(scratch_path, scratch_directory);
    _exit(0);
}

/* The supervisor removes the scratch, unless it is killed. The broker then outlives it for just that, also when the
 * whole process group was meant. */
static void guard_scratch(const char *path)
{
    scratch_path = path;
    scratch_directory = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct sigaction action = {.sa_handler = clean_up_after_supervisor};
    if (scratch_directory < 0 || sigaction(SIGUSR1, &action, NULL) != 0 || prctl(PR_SET_PDEATHSIG, SIGUSR1) != 0 ||
        setpgid(0, 0) != 0)
        notice_send_last(NOTICE_FAILURE, "the file broker cannot take charge of its scratch folder");
}

static void serve(FileBroker *broker, Reader request)
{
    FileAnswer answer;
    if (file_broker_answer(broker, request, &answer) != STATUS_OK)
        notice_send_last(NOTICE_VIOLATION, "the worker sent the file broker a malformed request");
    if (broker->disk.count > 0)
        conversation_set_ticking(true);
    conversation_reply(&answer);
    descriptor_close(&answer.descriptor);
}

void file_broker_run(const Job *job, const Grants *given, pid_t worker)
{
    Problem problem;
    FileBroker broker = {job, grants_resolve(given, job), {.limit = disk_limit_of(job), .worker = worker}};
    if (kernel_drop_privileges(true, &problem) != STATUS_OK ||
        grants_enforce(&broker.grants, job->temporary_directory, &problem) != STATUS_OK)
        notice_send_last(NOTICE_FAILURE, problem.text);
    guard_scratch(job->temporary_directory);
    signal(SIGIO, SIG_IGN); /* It would announce the breaking of a lease. */
    prctl(PR_SET_NAME, "cordon-files");

    conversation_open();
    for (;;) {
        Reader request;
        if (conversation_await(&request)) {
            serve(&broker, request);
        } else {
            /* The timer stays on between one file and the next, and stops after a whole tick with none. */
            conversation_set_ticking(broker.disk.count > 0);
            disk_sweep(&broker.disk);
        }
    }
}

void file_broker_encode(const Job *job, const Grants *given, pid_t worker, Buffer *out)
{
    buffer_append(out, &worker, sizeof worker);
    buffer_append(out, &given->count, sizeof given->count);
    for (const Grant *grant = given->items; grant < given->items + given->count; grant++) {
        buffer_append(out, &grant->reach, sizeof grant->reach);
        buffer_append_string(out, grant->path);
    }
    job_encode(job, out);
}

Status file_broker_decode(Reader in, Job *job, Grants *given, pid_t *worker)
{
    size_t count;
    TRY(reader_copy(&in, worker, sizeof *worker));
    TRY(reader_copy(&in, &count, sizeof count));
    while (given->count < count) {
        Reach reach;
        const char *path;
        TRY(reader_copy(&in, &reach, sizeof reach));
        TRY(reader_string(&in, &path));
        grants_add(given, reach, path);
    }
    return job_decode(&in, job);
}
