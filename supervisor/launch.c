#include "supervisor/launch.h"

#include "supervisor/libraries.h"
#include "supervisor/process.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/pidfd.h>
#include <sys/socket.h>
#include <unistd.h>

/* Address space for the jimage, jars and the guest's mapped files. It bounds the page tables that they can need. */
#define MAPPED_FILES_SIZE (16 * GIB)

/* Descriptors that the guest's limit does not count: the channel's, the poller's, and jars that a manifest adds. */
enum { SPARE_DESCRIPTORS = DESCRIPTOR_COUNT + 64 };

enum { MOST_HANDED_OVER = DESCRIPTOR_COUNT + MOST_LIBRARIES };

/* Sealed, so that the worker can neither grow it nor cut it short under the supervisor's mapping. */
static Status make_shared_memory(const char *name, size_t size, int *descriptor, Problem *problem)
{
    *descriptor = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (*descriptor < 0 || ftruncate(*descriptor, (off_t)size) != 0 ||
        fcntl(*descriptor, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
        return FAIL(problem, STATUS_SYSTEM, "cannot make shared memory: %m");
    return STATUS_OK;
}

/* `blocking_end` is the worker's end if that should block, or else NULL. */
static Status make_pipe(int *read_end, int *write_end, const int *blocking_end, Problem *problem)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return FAIL(problem, STATUS_SYSTEM, "cannot make a pipe: %m");
    *read_end = ends[0];
    *write_end = ends[1];
    CHECK(!blocking_end || fcntl(*blocking_end, F_SETFL, 0) == 0);
    return STATUS_OK;
}

static Status make_socket_pair(int *ours, int *theirs, Problem *problem)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL(problem, STATUS_SYSTEM, "cannot make a socket pair: %m");
    *ours = ends[0];
    *theirs = ends[1];
    return STATUS_OK;
}

static Status open_jimage(const char *java_home, int *descriptor, Problem *problem)
{
    char *path = text_format("%s/lib/modules", java_home);
    *descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (*descriptor < 0)
        problem_describe(problem, "cannot open %s: %m; set CORDON_JDK to the home of a JDK 25", path);
    free(path);
    return *descriptor < 0 ? STATUS_SYSTEM : STATUS_OK;
}

/* A JNI library is given one kernel thread; and an image that any run may use has the code for one. */
static uint32_t cores_for(const WorkerPlan *plan)
{
    const Policy *policy = &plan->job->policy;
    if (policy->libraries.count || (plan->new_image && plan->job->form != LAUNCH_FUNCTION))
        return 1;
    return (uint32_t)MIN(policy->limits.cpus, UINT32_MAX);
}

static Status open_channel(const WorkerPlan *plan, Launched *launched, Link *link, int *theirs, Problem *problem)
{
    TRY(make_shared_memory("cordon-channel", sizeof(Channel), &theirs[DESCRIPTOR_CHANNEL], problem));
    Channel *channel = mmap(NULL, sizeof *channel, PROT_READ | PROT_WRITE, MAP_SHARED, theirs[DESCRIPTOR_CHANNEL], 0);
    if (channel == MAP_FAILED)
        return FAIL(problem, STATUS_SYSTEM, "cannot map shared memory: %m");
    launched->channel = channel;
    channel->stay_after_end = plan->measure_at_end;
    channel->resets = plan->resets;
    channel->names_code = plan->names_code;
    channel->cpus = cores_for(plan);
    TRY(make_pipe(&launched->diagnostics, &theirs[STDERR_FILENO], &theirs[STDERR_FILENO], problem));
    TRY(make_pipe(&launched->bell, &theirs[DESCRIPTOR_SUPERVISOR_BELL], NULL, problem));
    TRY(make_pipe(&theirs[DESCRIPTOR_REPLY_BELL], &link->reply_bell, &theirs[DESCRIPTOR_REPLY_BELL], problem));
    TRY(make_pipe(&theirs[DESCRIPTOR_ROOM_BELL], &link->room_bell, NULL, problem));
    Buffer job = {0};
    job_encode(plan->job, &job);
    link_open(link, channel, job, link->reply_bell, link->room_bell, plan->job->policy.limits.output);
    link->takes_events = plan->job->form == LAUNCH_FUNCTION;
    return STATUS_OK;
}

static struct rlimit fixed_at(uint64_t limit, uint64_t extra)
{
    rlim_t value = limit == LIMIT_NONE ? RLIM_INFINITY : limit + extra;
    return (struct rlimit){value, value};
}

static uint64_t image_size(const WorkerPlan *plan)
{
    return (plan->image ? plan->image->size : 0) + (plan->base_image ? plan->base_image->size : 0);
}

static Status spawn(const WorkerPlan *plan, const int *descriptors, Launched *launched, Problem *problem)
{
    const Limits *limits = &plan->job->policy.limits;
    size_t jars = 1;
    for (const char *next = plan->job->class_path; *next; next++)
        jars += *next == ':';
    bool has_cpu_total = limits->cpu_time != LIMIT_NONE && plan->job->form != LAUNCH_FUNCTION;
    uint64_t new_image_room = plan->new_image ? 2 * (limits->memory + image_size(plan)) : 0;
    const ResourceLimit resources[] = {
#ifndef CORDON_SANITIZE /* The sanitizers map terabytes of shadow memory. */
        {RLIMIT_DATA, fixed_at(limits->memory, WORKER_MEMORY_ALLOWANCE + image_size(plan))},
        {RLIMIT_AS, fixed_at(limits->memory, 2 * JOB_CODE_MAX_SIZE + MAPPED_FILES_SIZE)},
#endif
        {RLIMIT_STACK, fixed_at(WORKER_STACK_SIZE, 0)},
        /* The supervisor is exact; this stops the worker even if the supervisor is not running. */
        {RLIMIT_CPU, fixed_at(has_cpu_total ? limits->cpu_time / SECOND : LIMIT_NONE, 2)},
        /* The file broker raises this for a file that is large already. The worker cannot. */
        {RLIMIT_FSIZE, {fixed_at(limits->disk, new_image_room).rlim_cur, RLIM_INFINITY}},
        {RLIMIT_NOFILE, fixed_at(limits->open_files, SPARE_DESCRIPTORS + jars)},
        /* Unlike 0, this also stops a core dump that the kernel would pipe to a program. */
        {RLIMIT_CORE, fixed_at(1, 0)},
    };
    size_t libraries = plan->job->policy.libraries.count;
    char *program = text_format("%s/cordon-worker%s", plan->programs, libraries ? "-jni" : "");
    ChildSetup setup = {descriptors, DESCRIPTOR_COUNT + (int)libraries, resources, COUNT_OF(resources)};
    Status status = process_spawn((char *[]){program, NULL}, &setup, &launched->pid, problem);
    free(program);
    TRY(status);
    launched->pidfd = pidfd_open(launched->pid, 0);
    if (launched->pidfd >= 0)
        return STATUS_OK;
    problem_describe(problem, "cannot watch the worker: pidfd_open: %m; see 'cordon doctor'");
    process_end(launched->pid, &(uint64_t){0});
    return STATUS_SYSTEM;
}

static Status open_and_spawn(const WorkerPlan *plan, Launched *launched, Link *link, int *broker_sockets, int *theirs,
                             Problem *problem)
{
    size_t code_size = align_down(MIN(plan->job->policy.limits.memory + image_size(plan), JOB_CODE_MAX_SIZE), 64 * KIB);
    TRY(libraries_open(&plan->job->policy, &theirs[DESCRIPTOR_COUNT], problem));
    TRY(open_jimage(plan->job->java_home, &theirs[DESCRIPTOR_JIMAGE], problem));
    TRY(open_channel(plan, launched, link, theirs, problem));
    TRY(make_shared_memory("cordon-code", code_size, &launched->code, problem));
    TRY(make_socket_pair(&broker_sockets[BROKER_FILES], &theirs[DESCRIPTOR_FILE_BROKER], problem));
    TRY(make_socket_pair(&broker_sockets[BROKER_NETWORK], &theirs[DESCRIPTOR_NETWORK_BROKER], problem));
    int descriptors[MOST_HANDED_OVER];
    memcpy(descriptors, theirs, sizeof descriptors);
    descriptors[STDIN_FILENO] = descriptors[STDOUT_FILENO] = theirs[STDERR_FILENO];
    descriptors[DESCRIPTOR_CODE] = launched->code;
    descriptors[DESCRIPTOR_IMAGE] = plan->image ? plan->image->descriptor : -1;
    descriptors[DESCRIPTOR_BASE_IMAGE] = plan->base_image ? plan->base_image->descriptor : -1;
    descriptors[DESCRIPTOR_NEW_IMAGE] = plan->new_image ? plan->new_image->descriptor : -1;
    descriptors[DESCRIPTOR_LONE_JAR] = *plan->job->lone_jar ? plan->lone_jar : -1;
    return spawn(plan, descriptors, launched, problem);
}

Status launch_worker(const WorkerPlan *plan, Launched *launched, Link *link, int broker_sockets[BROKER_COUNT],
                     Problem *problem)
{
    *launched = (Launched){.pidfd = -1, .bell = -1, .diagnostics = -1, .code = -1};
    int theirs[MOST_HANDED_OVER];
    for (size_t index = 0; index < MOST_HANDED_OVER; index++)
        theirs[index] = -1;
    Status status = open_and_spawn(plan, launched, link, broker_sockets, theirs, problem);
    for (size_t index = 0; index < MOST_HANDED_OVER; index++)
        descriptor_close(&theirs[index]);
    return status;
}

void launched_close(Launched *launched)
{
    descriptor_close(&launched->pidfd);
    descriptor_close(&launched->bell);
    descriptor_close(&launched->diagnostics);
    descriptor_close(&launched->code);
    if (launched->channel)
        munmap(launched->channel, sizeof *launched->channel);
    launched->channel = NULL;
}
