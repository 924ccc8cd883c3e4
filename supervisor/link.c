#include "supervisor/link.h"

#include "supervisor/process.h"

#include <unistd.h>

#define OUTPUT_HELD (64 * KIB)

static void ring_bell(int bell)
{
    ssize_t written = write(bell, "", 1);
    (void)written; /* A worker that lets its bell fill up, or closes it, harms only itself. */
}

static Status reply(Link *link, MessageKind kind, const void *bytes, size_t size)
{
    if (ring_push(&link->rings.replies, kind, bytes, size) != STATUS_OK)
        return STATUS_PROTOCOL; /* It asked again without taking the last reply. */
    ring_bell(link->reply_bell);
    return STATUS_OK;
}

static Status send_job_part(Link *link)
{
    size_t size = MIN(link->job.size - link->job_sent, MESSAGE_MAX_SIZE);
    if (size == 0)
        return STATUS_PROTOCOL;
    const uint8_t *part = link->job.bytes + link->job_sent;
    link->job_sent += size;
    if (link->job_sent < link->job.size)
        return reply(link, MESSAGE_JOB_PART, part, size);
    Status status = reply(link, MESSAGE_JOB_END, part, size);
    buffer_free(&link->job);
    link->job_sent = 0;
    return status;
}

void link_open(Link *link, Channel *channel, Buffer job, int reply_bell, int room_bell, uint64_t output_limit)
{
    *link = (Link){.channel = channel,
                   .rings = channel_rings(channel),
                   .reply_bell = reply_bell,
                   .room_bell = room_bell,
                   .job = job,
                   .output_room = output_limit};
    CHECK(send_job_part(link) == STATUS_OK);
}

void link_close(Link *link)
{
    perf_map_close(&link->perf_map);
    descriptor_close(&link->reply_bell);
    descriptor_close(&link->room_bell);
    buffer_free(&link->job);
    buffer_free(&link->output);
    buffer_free(&link->event);
}

static Status take_denial(Reader in, Outcome *outcome)
{
    uint8_t capability;
    const char *target;
    if (reader_u1(&in, &capability) != STATUS_OK || reader_string(&in, &target) != STATUS_OK || in.left > 0 ||
        capability == CAPABILITY_UNSET || capability >= CAPABILITY_COUNT)
        return STATUS_PROTOCOL;
    outcome_add_denial(outcome, capability, target);
    return STATUS_OK;
}

static Status serve_request(Link *link, uint32_t kind, Reader in, Outcome *outcome)
{
    if (kind == MESSAGE_DENIAL)
        return take_denial(in, outcome);
    if (in.left > 0 || link->input_wish != INPUT_NOT_WANTED)
        return STATUS_PROTOCOL;
    if (kind == MESSAGE_WANT_JOB)
        return send_job_part(link);
    if ((kind != MESSAGE_WANT_INPUT && kind != MESSAGE_PROBE_INPUT) || link->job_sent < link->job.size)
        return STATUS_PROTOCOL;
    link->input_wish = kind == MESSAGE_WANT_INPUT ? INPUT_WANTED : INPUT_WANTED_NOW;
    return STATUS_OK;
}

/* Both loops over a ring stop after one ring's worth, so that a worker that refills it cannot hold the supervisor. */
Status link_serve_requests(Link *link, Outcome *outcome)
{
    Ring *ring = &link->rings.requests;
    for (uint64_t start = ring->position; ring->position - start < ring->capacity;) {
        RingHeader header;
        uint8_t payload[1 + DENIAL_TARGET_CAPACITY];
        Status status = ring_pop(ring, &header, payload, sizeof payload);
        if (status == STATUS_EMPTY)
            break;
        TRY(status);
        TRY(serve_request(link, header.kind, reader_of(payload, header.size), outcome));
    }
    return STATUS_OK;
}

static RingHeader run_at(const Link *link, size_t offset)
{
    RingHeader run;
    memcpy(&run, link->output.bytes + offset, sizeof run);
    return run;
}

void link_add_output(Link *link, MessageKind stream, const void *bytes, size_t size)
{
    if (size > link->output_room) {
        size = link->output_room;
        link->output_cut = true;
    }
    if (size == 0)
        return;
    link->output_room -= size;
    if (link->output.size == 0 || run_at(link, link->last_run).kind != stream) {
        link->last_run = link->output.size;
        buffer_append(&link->output, &(RingHeader){.kind = stream}, sizeof(RingHeader));
    }
    RingHeader run = run_at(link, link->last_run);
    run.size += (uint32_t)size;
    memcpy(link->output.bytes + link->last_run, &run, sizeof run);
    buffer_append(&link->output, bytes, size);
}

bool link_has_output_room(const Link *link)
{
    return link->output.size < OUTPUT_HELD;
}

static Status take_diagnostic(Link *link, uint32_t kind, Reader in)
{
    if (kind == MESSAGE_CODE_NAME)
        return perf_map_add(&link->perf_map, in);
    if (kind == MESSAGE_HEAP_DUMP && link->heap_dump)
        heap_dump_add(link->heap_dump, in);
    return kind == MESSAGE_SAMPLE && link->profile ? profile_add(link->profile, in) : STATUS_OK;
}

static Status take_message(Link *link, RingHeader header, const uint8_t *payload)
{
    if (header.kind == MESSAGE_SAMPLE || header.kind == MESSAGE_HEAP_DUMP || header.kind == MESSAGE_CODE_NAME)
        return take_diagnostic(link, header.kind, reader_of(payload, header.size));
    if (header.kind == MESSAGE_STDOUT || header.kind == MESSAGE_STDERR)
        link_add_output(link, header.kind, payload, header.size);
    else if (!link->takes_events)
        return STATUS_PROTOCOL;
    else if (header.kind == MESSAGE_EVENT_PART && link->event.size + header.size <= 1 + PAYLOAD_MAX_SIZE)
        buffer_append(&link->event, payload, header.size);
    else if (header.kind == MESSAGE_EVENT && header.size == 1 && *payload >= EVENT_READY && *payload <= EVENT_HINTS)
        link->event_kind = *payload;
    else
        return STATUS_PROTOCOL;
    return STATUS_OK;
}

Status link_collect_output(Link *link, bool all)
{
    Ring *ring = &link->rings.output;
    uint64_t start = ring->position;
    while (ring->position - start < ring->capacity && !link->event_kind && (all || link_has_output_room(link))) {
        RingHeader header;
        uint8_t payload[MESSAGE_MAX_SIZE];
        Status status = ring_pop(ring, &header, payload, sizeof payload);
        if (status == STATUS_EMPTY)
            break;
        TRY(status);
        TRY(take_message(link, header, payload));
    }
    if (ring->position == start)
        return STATUS_EMPTY;
    if (atomic_exchange(&link->channel->worker_wants_room, 0))
        ring_bell(link->room_bell);
    return STATUS_OK;
}

bool link_prepare_to_sleep(Link *link)
{
    atomic_store(&link->channel->supervisor_asleep, 1);
    return ring_is_empty(&link->rings.output);
}

bool link_peek_output(const Link *link, MessageKind *stream, Reader *bytes)
{
    if (link->output.size == 0)
        return false;
    RingHeader run = run_at(link, link->output_taken);
    *stream = run.kind;
    *bytes =
        reader_of(link->output.bytes + link->output_taken + sizeof run + link->run_taken, run.size - link->run_taken);
    return true;
}

void link_consume_output(Link *link, size_t size)
{
    link->run_taken += size;
    if (link->run_taken < run_at(link, link->output_taken).size)
        return;
    link->output_taken += sizeof(RingHeader) + link->run_taken;
    link->run_taken = 0;
    if (link->output_taken == link->output.size)
        link->output_taken = link->output.size = 0;
}

Status link_supply_input(Link *link, MessageKind kind, Reader bytes, uint64_t waiting)
{
    link->input_wish = INPUT_NOT_WANTED;
    atomic_store(&link->channel->input_waiting, waiting);
    return reply(link, kind, bytes.next, bytes.left);
}

Status link_send_command(Link *link, const Command *command, Reader payload)
{
    if (link->job.size > 0)
        return STATUS_PROTOCOL; /* It is READY without having taken the last one. */
    buffer_append(&link->job, command, sizeof *command);
    buffer_append(&link->job, payload.next, payload.left);
    return send_job_part(link);
}

EventKind link_take_event(Link *link, Buffer *bytes)
{
    EventKind kind = link->event_kind;
    if (kind) {
        *bytes = link->event;
        link->event = (Buffer){0};
        link->event_kind = 0;
    }
    return kind;
}
