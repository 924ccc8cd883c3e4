#include "supervisor/files/broker.h"

#include "policy/kernel.h"
#include "supervisor/files/operations.h"
#include "supervisor/files/scratch.h"
#include "supervisor/notice.h"
#include "supervisor/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum { SWEEP_MILLISECONDS = 10 };

typedef struct {
    uint64_t next_sweep;
    bool times_out; /* A read of the worker's socket does. */
} Pace;

/* The socket's own timeout costs a request nothing, where a poll would set and cancel a timer of the processor. */
static void set_timeout(Pace *pace, bool times_out)
{
    struct timeval timeout = {.tv_usec = times_out ? SWEEP_MILLISECONDS * 1000 : 0};
    if (pace->times_out != times_out)
        CHECK(setsockopt(BROKER_WORKER_SOCKET, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) == 0);
    pace->times_out = times_out;
}

/* Meanwhile it measures the files that the worker can write to. Returns the size, or 0 if the worker has hung up. */
static size_t await_request(DiskMeter *disk, Pace *pace, uint8_t *request, size_t capacity)
{
    for (bool has_timed_out = false;; has_timed_out = true) {
        if (disk->count > 0 && (has_timed_out || monotonic_now() >= pace->next_sweep)) {
            disk_sweep(disk);
            pace->next_sweep = monotonic_now() + SWEEP_MILLISECONDS * MILLISECOND;
        }
        /* It stays on between one file and the next, until the worker pauses. */
        set_timeout(pace, disk->count > 0 || (pace->times_out && !has_timed_out));
        ssize_t size = TEMP_FAILURE_RETRY(read(BROKER_WORKER_SOCKET, request, capacity));
        if (size >= 0 || errno != EAGAIN)
            return (size_t)MAX(size, 0);
    }
}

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

    for (Pace pace = {0};;) {
        uint8_t request[FILE_REQUEST_MAX_SIZE + 1];
        FileAnswer answer;
        size_t size = await_request(&broker.disk, &pace, request, sizeof request);
        if (size == 0)
            break;
        if (file_broker_answer(&broker, reader_of(request, size), &answer) != STATUS_OK)
            notice_send_last(NOTICE_VIOLATION, "the worker sent the file broker a malformed request");
        /* It must not block on a worker that does not read, or the files would go unmeasured. */
        bool sent = packet_send(BROKER_WORKER_SOCKET, &answer.reply, answer.size, answer.descriptor, MSG_DONTWAIT);
        if (!sent && errno == EAGAIN)
            notice_send_last(NOTICE_VIOLATION, "the worker does not take the file broker's replies");
        if (!sent) /* Too many descriptors are in flight. Without its own, the worker gets EMFILE. */
            packet_send(BROKER_WORKER_SOCKET, &answer.reply, answer.size, -1, MSG_DONTWAIT);
        descriptor_close(&answer.descriptor);
    }
    /* A worker can hang up and go on writing. */
    while (broker.disk.count > 0) {
        poll(NULL, 0, SWEEP_MILLISECONDS);
        disk_sweep(&broker.disk);
    }
    for (;;)
        pause();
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
