#include "supervisor/brokers.h"

#include "supervisor/files/broker.h"
#include "supervisor/files/scratch.h"
#include "supervisor/process.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    const Job *job;
    const Grants *grants;
    pid_t worker;
} FileBrokerStart;

Brokers brokers_none(void)
{
    return (Brokers){.sockets = {-1, -1}, .notices = {-1, -1}, .scratch = -1};
}

static void run_file_broker(void *argument)
{
    const FileBrokerStart *start = argument;
    file_broker_run(start->job, start->grants, start->worker);
}

static Status spawn_file_broker(Brokers *brokers, FileBrokerStart start, const char *programs, ChildSetup setup,
                                Problem *problem)
{
    int descriptors[BROKER_DESCRIPTOR_COUNT];
    memcpy(descriptors, setup.descriptors, sizeof descriptors);
    setup.descriptors = descriptors;
    Buffer encoded = {0};
    file_broker_encode(start.job, start.grants, start.worker, &encoded);
    char *program = text_format("%s/cordon-files", programs);
    int *input = &descriptors[STDIN_FILENO];
    *input = memfd_create("cordon-job", MFD_CLOEXEC);
    Status status = *input >= 0 && write(*input, encoded.bytes, encoded.size) == (ssize_t)encoded.size
                        ? process_spawn((char *[]){program, NULL}, &setup, &brokers->pids[BROKER_FILES], problem)
                        : FAIL(problem, STATUS_SYSTEM, "cannot hand the file broker its job: %m");
    descriptor_close(input);
    free(program);
    buffer_free(&encoded);
    return status;
}

static Status start_file_broker(Brokers *brokers, FileBrokerStart start, const char *programs, const ChildSetup *setup,
                                Problem *problem)
{
    TRY(scratch_create(start.job->temporary_directory, &brokers->scratch, problem));
    if (brokers->starts_afresh)
        return spawn_file_broker(brokers, start, programs, *setup, problem);
    return process_fork(run_file_broker, &start, setup, &brokers->pids[BROKER_FILES], problem);
}

static Status start_network_broker(Brokers *brokers, const Policy *policy, const char *programs,
                                   const ChildSetup *setup, Problem *problem)
{
    StringList arguments = {0};
    string_list_adopt(&arguments, text_format("%s/cordon-network", programs));
    if (policy_allows(policy, CAPABILITY_NETWORK))
        string_list_add_all(&arguments, &policy->connect);
    string_list_adopt(&arguments, NULL);
    Status status = process_spawn(arguments.items, setup, &brokers->pids[BROKER_NETWORK], problem);
    string_list_free(&arguments);
    return status;
}

Status brokers_start(Brokers *brokers, BrokerKind kind, const Job *job, const Grants *grants, pid_t worker,
                     const char *programs, Problem *problem)
{
    if (brokers->notices[0] < 0 && socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, brokers->notices) != 0)
        return FAIL(problem, STATUS_SYSTEM, "cannot make a socket for a broker: %m");
    /* A broker has no use for standard streams, but their numbers must not be free for the files that it opens. */
    int notices = brokers->notices[1];
    const int descriptors[BROKER_DESCRIPTOR_COUNT] = {
        notices, notices, notices, [BROKER_WORKER_SOCKET] = brokers->sockets[kind], [BROKER_NOTICE_SOCKET] = notices};
    const ResourceLimit limits[] = {{RLIMIT_NOFILE, {RLIM_INFINITY, RLIM_INFINITY}}};
    ChildSetup setup = {descriptors, COUNT_OF(descriptors), limits, COUNT_OF(limits)};
    Status status = kind == BROKER_FILES
                        ? start_file_broker(brokers, (FileBrokerStart){job, grants, worker}, programs, &setup, problem)
                        : start_network_broker(brokers, &job->policy, programs, &setup, problem);
    if (status == STATUS_OK)
        descriptor_close(&brokers->sockets[kind]);
    return status;
}

bool brokers_take_notice(const Brokers *brokers, Notice *notice)
{
    if (brokers->notices[0] < 0)
        return false;
    ssize_t size = recv(brokers->notices[0], notice, sizeof *notice, MSG_DONTWAIT);
    if (size < 0)
        return false;
    /* Anything else is what a failing broker's C library wrote to stderr. */
    if (size != (ssize_t)sizeof *notice || (unsigned)notice->kind > NOTICE_FAILURE ||
        (unsigned)notice->capability >= CAPABILITY_COUNT) {
        Notice failure = {.kind = NOTICE_FAILURE};
        memcpy(failure.text, notice, MIN((size_t)size, sizeof failure.text));
        *notice = failure;
    }
    notice->text[sizeof notice->text - 1] = '\0';
    return true;
}

uint64_t brokers_cpu_time(const Brokers *brokers)
{
    uint64_t total = 0;
    for (BrokerKind kind = 0; kind < BROKER_COUNT; kind++)
        total += brokers->pids[kind] ? process_cpu_time(brokers->pids[kind]) : 0;
    return total;
}

void brokers_stop(Brokers *brokers, uint64_t *cpu_time)
{
    for (BrokerKind kind = 0; kind < BROKER_COUNT; kind++) {
        if (brokers->pids[kind])
            process_end(brokers->pids[kind], cpu_time);
        brokers->pids[kind] = 0;
    }
}

void brokers_close(Brokers *brokers, const Job *job)
{
    for (BrokerKind kind = 0; kind < BROKER_COUNT; kind++)
        descriptor_close(&brokers->sockets[kind]);
    descriptor_close(&brokers->notices[0]);
    descriptor_close(&brokers->notices[1]);
    if (brokers->scratch >= 0)
        scratch_remove(job->temporary_directory, brokers->scratch);
    brokers->scratch = -1;
}
