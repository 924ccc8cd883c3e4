/* supervisor/files/operations.h: the file broker's answer to one request, which may be any bytes at all. */
#ifndef CORDON_SUPERVISOR_FILES_OPERATIONS_H
#define CORDON_SUPERVISOR_FILES_OPERATIONS_H

#include "shared/broker.h"
#include "supervisor/files/disk.h"
#include "supervisor/files/grants.h"

typedef struct {
    const Job *job;
    Grants grants; /* Resolved. */
    DiskMeter disk;
} FileBroker;

typedef struct {
    BrokerReply reply;
    size_t size;    /* Of the reply. */
    int descriptor; /* For the worker, or -1. The caller closes it. */
} FileAnswer;

/* Returns STATUS_OK with an answer, or STATUS_PROTOCOL. */
MUST_CHECK Status file_broker_answer(FileBroker *broker, Reader request, FileAnswer *answer);

#endif
