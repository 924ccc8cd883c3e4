/* supervisor/brokers.h: the two processes that act for one worker. Each starts when the worker first writes to its
 * socket, and talks with the worker directly, so a slow disk or name server never holds up the supervisor. */
#ifndef CORDON_SUPERVISOR_BROKERS_H
#define CORDON_SUPERVISOR_BROKERS_H

#include "policy/job.h"
#include "supervisor/files/grants.h"
#include "supervisor/notice.h"

#include <sys/types.h>

typedef enum { BROKER_FILES, BROKER_NETWORK, BROKER_COUNT } BrokerKind;

typedef struct {
    int sockets[BROKER_COUNT]; /* Each is ours until its broker starts; then -1. */
    pid_t pids[BROKER_COUNT];  /* 0 until then. */
    int notices[2];            /* Our end and theirs; -1 until the first starts. */
    int scratch;               /* The guest's temporary directory, or -1 until the file broker starts. */
    bool starts_afresh;        /* The file broker is the program cordon-files, and not a copy of this process. */
} Brokers;

/* Nothing open. */
Brokers brokers_none(void);

/* Call when `sockets[kind]` polls readable or hung up. `programs` is the folder that holds the brokers' programs. */
MUST_CHECK Status brokers_start(Brokers *brokers, BrokerKind kind, const Job *job, const Grants *grants, pid_t worker,
                                const char *programs, Problem *problem);

/* Returns false if none is waiting. */
bool brokers_take_notice(const Brokers *brokers, Notice *notice);

uint64_t brokers_cpu_time(const Brokers *brokers);

/* Ends the processes and adds their time to `*cpu_time`. Their notices can still be taken. */
void brokers_stop(Brokers *brokers, uint64_t *cpu_time);

/* After brokers_stop: closes everything, and removes the temporary directory. */
void brokers_close(Brokers *brokers, const Job *job);

#endif
