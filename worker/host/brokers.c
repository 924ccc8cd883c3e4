/* The worker's side of shared/broker.h. */
#include "worker/host/state.h"

#include <errno.h>
#include <unistd.h>

static void expect_answer(bool has_come)
{
    if (!has_come)
        host_finish(VERDICT_INTERNAL_ERROR, 0, NULL, "a broker stopped answering");
}

/* A signal can cut a long write to a pipe short. */
static void send_all(int descriptor, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, (const uint8_t *)bytes + done, size - done));
        expect_answer(count > 0);
        done += (size_t)count;
    }
}

/* Returns the descriptor that came with it, or -1. */
static int receive_packet(int socket, BrokerReply *reply)
{
    int descriptor;
    expect_answer(packet_receive(socket, reply, sizeof *reply, &descriptor) > 0);
    return descriptor;
}

static int take_result(const BrokerReply *reply, int descriptor, bool wants_descriptor)
{
    if (reply->result == -HOST_DENIED)
        text_sanitize(host_state.refusal, sizeof host_state.refusal, reply->text, false);
    if (reply->result < 0 || !wants_descriptor)
        return reply->result;
    return descriptor >= 0 ? descriptor : -EMFILE; /* The kernel drops a descriptor for which we have no room. */
}

int host_ask_network_broker(const NetworkRequest *request)
{
    BrokerReply reply;
    send_all(DESCRIPTOR_NETWORK_BROKER, request, sizeof *request);
    return take_result(&reply, receive_packet(DESCRIPTOR_NETWORK_BROKER, &reply), true);
}

const FilePipes *host_file_pipes(void)
{
    static FilePipes pipes = {-1, -1};
    if (pipes.requests < 0) {
        BrokerReply greeting;
        send_all(DESCRIPTOR_FILE_BROKER, "", 1);
        pipes.requests = receive_packet(DESCRIPTOR_FILE_BROKER, &greeting);
        pipes.replies = receive_packet(DESCRIPTOR_FILE_BROKER, &greeting);
    }
    return &pipes;
}

int host_ask_file_broker(const FileRequest *request, BrokerReply *reply)
{
    const FilePipes *pipes = host_file_pipes();
    int descriptor = -1;
    send_all(pipes->requests, request, request->size);
    if (file_reply_is_packet(request))
        descriptor = receive_packet(DESCRIPTOR_FILE_BROKER, reply);
    else
        expect_answer(TEMP_FAILURE_RETRY(read(pipes->replies, reply, sizeof *reply)) > 0);
    return take_result(reply, descriptor, request->operation == FILE_OPEN);
}
