/* supervisor/notice.h: what a broker tells its supervisor, a packet each. */
#ifndef CORDON_SUPERVISOR_NOTICE_H
#define CORDON_SUPERVISOR_NOTICE_H

#include "policy/capability.h"
#include "shared/channel.h"

/* Where a broker finds its two sockets. */
enum { BROKER_WORKER_SOCKET = 3, BROKER_NOTICE_SOCKET, BROKER_DESCRIPTOR_COUNT };

typedef enum {
    NOTICE_DENIAL,     /* `capability` was refused for `text`. */
    NOTICE_RAM_IN_USE, /* The guest's files take `bytes` on file systems in RAM. */
    NOTICE_DISK_FULL,  /* They have passed the disk limit. */
    NOTICE_VIOLATION,  /* The worker sent a request that it could not have made by the rules. */
    NOTICE_FAILURE,    /* The broker cannot go on, because of `text`. */
} NoticeKind;

typedef struct {
    NoticeKind kind;
    Capability capability;
    uint64_t bytes;
    char text[DENIAL_TARGET_CAPACITY];
} Notice;

void notice_send(NoticeKind kind, Capability capability, uint64_t bytes, const char *text);

/* Sends the notice, and waits for the supervisor to end the worker and this broker. */
_Noreturn void notice_send_last(NoticeKind kind, const char *text);

#endif
