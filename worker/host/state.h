/* worker/host/state.h: what the files of worker/host/ share. It belongs to this process and is no part of the VM. */
#ifndef CORDON_WORKER_HOST_STATE_H
#define CORDON_WORKER_HOST_STATE_H

#include "shared/broker.h"
#include "shared/channel.h"
#include "worker/host/host.h"

typedef struct {
    Channel *channel;
    ChannelRings rings;
    Job job;
    size_t code_size;
    size_t image_code_size;
    bool has_image;
    bool has_base_image;
    bool makes_image;
    bool resets;
    char refusal[2 * DENIAL_TARGET_CAPACITY]; /* The words of the latest one. */
} HostState;

extern HostState host_state;

void host_install_crash_handlers(void);
void host_ring_supervisor(void);
/* Before Landlock; but without capabilities, so that the page map does not show physical addresses. */
void host_open_own_maps(void);

/* Fills host_state.job from the reply ring. */
void host_receive_job(void);

typedef struct {
    int requests;
    int replies;
} FilePipes;

/* The first call starts the file broker, unless the supervisor has. */
const FilePipes *host_file_pipes(void);

/* One round trip. Each returns the descriptor that was asked for, or else the reply's result. A FileRequest's strings
 * follow it. */
int host_ask_file_broker(const FileRequest *request, BrokerReply *reply);
int host_ask_network_broker(const NetworkRequest *request);

#endif
