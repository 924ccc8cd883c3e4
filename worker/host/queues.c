/* The worker's side of shared/channel.h: the job, the standard streams and refusals. */
#include "shared/clock.h"
#include "worker/host/state.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

_Static_assert((int)HOST_STDOUT == (int)MESSAGE_STDOUT && (int)HOST_STDERR == (int)MESSAGE_STDERR,
               "a stream is its kind");

static struct {
    uint8_t bytes[MESSAGE_MAX_SIZE];
    size_t size;
    size_t taken;
    bool awaited;   /* A request is out. */
    bool bell_owed; /* The latest reply's byte is still unread, so that every fiber that polls for it wakes. */
    MessageKind kind;
} reply;

void host_ring_supervisor(void)
{
    ssize_t written = write(DESCRIPTOR_SUPERVISOR_BELL, "", 1);
    (void)written; /* A full pipe is ringing already. */
}

static void wait_until_readable(int descriptor)
{
    TEMP_FAILURE_RETRY(poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, -1));
}

/* After false, the room bell will ring. */
static bool try_push(Ring *ring, MessageKind kind, const void *bytes, size_t size)
{
    if (ring_push(ring, kind, bytes, size) == STATUS_OK)
        return true;
    char rings[64];
    ssize_t drained = read(DESCRIPTOR_ROOM_BELL, rings, sizeof rings);
    (void)drained;
    atomic_store(&host_state.channel->worker_wants_room, 1);
    host_ring_supervisor();
    return ring_push(ring, kind, bytes, size) == STATUS_OK;
}

/* The supervisor never leaves requests waiting, so this is brief. It leaves the room bell to the output's writers. */
static void send_request(MessageKind kind, const void *bytes, size_t size)
{
    while (ring_push(&host_state.rings.requests, kind, bytes, size) != STATUS_OK)
        poll(NULL, 0, 1);
    host_ring_supervisor();
}

static void silence_reply_bell(void)
{
    if (reply.bell_owed) {
        char ring;
        CHECK(TEMP_FAILURE_RETRY(read(DESCRIPTOR_REPLY_BELL, &ring, 1)) == 1);
    }
    reply.bell_owed = false;
}

static void ask(MessageKind kind)
{
    silence_reply_bell();
    reply.awaited = true;
    send_request(kind, NULL, 0);
}

static bool take_reply(void)
{
    RingHeader header;
    if (ring_pop(&host_state.rings.replies, &header, reply.bytes, sizeof reply.bytes) != STATUS_OK)
        return false;
    reply.kind = header.kind;
    reply.size = header.size;
    reply.taken = 0;
    reply.awaited = false;
    reply.bell_owed = true;
    return true;
}

static void wait_for_reply(void)
{
    while (!take_reply())
        wait_until_readable(DESCRIPTOR_REPLY_BELL);
}

void host_receive_job(void)
{
    Buffer encoded = {0};
    for (;;) {
        wait_for_reply();
        buffer_append(&encoded, reply.bytes, reply.size);
        reply.taken = reply.size;
        if (reply.kind == MESSAGE_JOB_END)
            break;
        ask(MESSAGE_WANT_JOB);
    }
    Reader in = reader_of(encoded.bytes, encoded.size);
    host_state.job = job_default();
    if (job_decode(&in, &host_state.job) != STATUS_OK)
        host_finish(VERDICT_INTERNAL_ERROR, 0, NULL, "cordon and cordon-worker are from different builds");
    buffer_free(&encoded);
}

static Command command;
static int64_t command_time;

const Command *host_command(void)
{
    return &command;
}

const Command *host_command_await(void)
{
    /* The scheduler's timer would wake an idle worker for nothing. */
    sigset_t timer;
    sigemptyset(&timer);
    sigaddset(&timer, SIGALRM);
    silence_reply_bell();
    while (!take_reply())
        ppoll(&(struct pollfd){.fd = DESCRIPTOR_REPLY_BELL, .events = POLLIN}, 1, NULL, &timer);
    memcpy(&command, reply.bytes, sizeof command);
    reply.taken = sizeof command;
    command_time = clock_read(CLOCK_MONOTONIC);
    return &command;
}

void host_command_read(void *payload)
{
    for (size_t done = 0;;) {
        if (payload)
            memcpy((uint8_t *)payload + done, reply.bytes + reply.taken, reply.size - reply.taken);
        done += reply.size - reply.taken;
        if (reply.kind == MESSAGE_JOB_END)
            return;
        ask(MESSAGE_WANT_JOB);
        wait_for_reply();
    }
}

static void push_output(MessageKind kind, const void *bytes, size_t size)
{
    while (!try_push(&host_state.rings.output, kind, bytes, size))
        wait_until_readable(DESCRIPTOR_ROOM_BELL);
}

void host_event_add(const void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += MESSAGE_MAX_SIZE)
        push_output(MESSAGE_EVENT_PART, (const uint8_t *)bytes + done, MIN(size - done, MESSAGE_MAX_SIZE));
}

void host_event_send(EventKind kind)
{
    push_output(MESSAGE_EVENT, &(uint8_t){(uint8_t)kind}, 1);
    if (kind != EVENT_READY || !(command.flags & CALL_QUIETLY) ||
        clock_read(CLOCK_MONOTONIC) - command_time >= QUIET_TIME)
        host_ring_supervisor();
}

void host_send_sample(const void *bytes, size_t size)
{
    Status status = ring_push(&host_state.rings.output, MESSAGE_SAMPLE, bytes, size);
    (void)status;
}

void host_send_heap_dump(const void *bytes, size_t size)
{
    push_output(MESSAGE_HEAP_DUMP, bytes, size);
}

void host_send_code_name(uintptr_t address, size_t size, const char *name)
{
    struct {
        uint64_t extent[2];
        char name[600];
    } message = {{address, size}, ""};
    size_t length = strnlen(name, sizeof message.name - 1);
    memcpy(message.name, name, length);
    push_output(MESSAGE_CODE_NAME, &message, sizeof message.extent + length + 1);
}

ssize_t host_input_read(void *bytes, size_t capacity)
{
    if (host_state.job.form == LAUNCH_FUNCTION)
        return 0;
    if (reply.awaited && !take_reply())
        return -EAGAIN;
    if (reply.taken == reply.size && reply.kind != MESSAGE_INPUT_END && capacity > 0) {
        ask(MESSAGE_WANT_INPUT);
        return -EAGAIN;
    }
    size_t count = MIN(capacity, reply.size - reply.taken);
    memcpy(bytes, reply.bytes + reply.taken, count);
    reply.taken += count;
    return (ssize_t)count;
}

size_t host_input_available(void)
{
    if (host_state.job.form == LAUNCH_FUNCTION)
        return 0;
    if (reply.awaited) {
        take_reply();
    } else if (reply.taken == reply.size && reply.kind != MESSAGE_INPUT_END) {
        ask(MESSAGE_PROBE_INPUT);
        wait_for_reply();
    }
    return reply.size - reply.taken + atomic_load(&host_state.channel->input_waiting);
}

int host_input_descriptor(void)
{
    return DESCRIPTOR_REPLY_BELL;
}

ssize_t host_output_write(HostStream stream, const void *bytes, size_t size)
{
    Channel *channel = host_state.channel;
    if (!channel) /* A unit test of the VM, which has no supervisor. */
        return write(stream, bytes, size);
    if (atomic_load(&channel->closed_streams) & (1U << stream))
        return -EPIPE;
    size_t queued = 0;
    while (queued < size) {
        size_t part = MIN(size - queued, MESSAGE_MAX_SIZE);
        if (!try_push(&host_state.rings.output, (MessageKind)stream, (const uint8_t *)bytes + queued, part))
            break;
        queued += part;
    }
    if (atomic_load(&channel->supervisor_asleep) && atomic_exchange(&channel->supervisor_asleep, 0))
        host_ring_supervisor();
    return queued == 0 && size > 0 ? -EAGAIN : (ssize_t)queued;
}

int host_output_descriptor(void)
{
    return DESCRIPTOR_ROOM_BELL;
}

void host_write_all(HostStream stream, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = host_output_write(stream, (const uint8_t *)bytes + done, size - done);
        if (count == -EAGAIN)
            wait_until_readable(DESCRIPTOR_ROOM_BELL);
        else if (count < 0)
            return;
        else
            done += (size_t)count;
    }
}

void host_printf(HostStream stream, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        host_finish(VERDICT_MEMORY_LIMIT, 0, NULL, NULL);
    host_write_all(stream, text, (size_t)length);
    free(text);
}

const char *host_deny(Capability capability, const char *target)
{
    char denial[1 + DENIAL_TARGET_CAPACITY] = {(char)capability};
    snprintf(denial + 1, DENIAL_TARGET_CAPACITY, "%s", target);
    send_request(MESSAGE_DENIAL, denial, 1 + strlen(denial + 1) + 1);
    policy_word_refusal(&host_state.job.policy, capability, denial + 1, host_state.refusal, sizeof host_state.refusal);
    return host_state.refusal;
}

const char *host_error_text(int error)
{
    const char *text = abs(error) == HOST_DENIED ? host_state.refusal : strerrordesc_np(abs(error));
    return text ? text : "Unknown error";
}
