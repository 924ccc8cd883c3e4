/* The input is a script for a worker that pushes any message and rewrites any byte of its channel, between the
 * supervisor's steps. The output limit must hold, and the report must be JSON, whatever it does. */
#include "supervisor/link.h"

enum { OUTPUT_LIMIT = 100000 };

typedef struct {
    Channel *channel;
    ChannelRings worker;
    Link link;
    Outcome outcome;
    size_t delivered;
} Peers;

static void deliver(Peers *peers, size_t most)
{
    MessageKind stream;
    Reader bytes;
    while (most > 0 && link_peek_output(&peers->link, &stream, &bytes)) {
        CHECK((stream == MESSAGE_STDOUT || stream == MESSAGE_STDERR) && bytes.left > 0);
        size_t size = MIN(most, bytes.left);
        volatile uint8_t last = bytes.next[size - 1];
        (void)last;
        link_consume_output(&peers->link, size);
        peers->delivered += size;
        most -= size;
    }
    CHECK(peers->delivered <= OUTPUT_LIMIT);
}

static Status step(Peers *peers, Reader *script)
{
    static uint8_t filler[UINT16_MAX];
    uint8_t action;
    uint8_t kind;
    uint16_t number;
    Reader bytes;
    RingHeader header;
    TRY(reader_u1(script, &action));
    TRY(reader_u1(script, &kind));
    TRY(reader_u2(script, &number));
    Status status = STATUS_OK;
    switch (action % 9) {
    case 0:
        TRY(reader_slice(script, number % 2048, &bytes));
        status = ring_push(&peers->worker.requests, kind, bytes.next, bytes.left);
        break;
    case 1: status = ring_push(&peers->worker.output, kind, filler, number); break;
    case 2: status = ring_pop(&peers->worker.replies, &header, filler, sizeof filler); break;
    case 3: ((uint8_t *)peers->channel)[number % offsetof(Channel, replies)] = kind; break;
    case 4: peers->channel->output[number] = kind; break;
    case 5: return link_serve_requests(&peers->link, &peers->outcome);
    case 6: return link_collect_output(&peers->link, kind & 1) == STATUS_PROTOCOL ? STATUS_PROTOCOL : STATUS_OK;
    case 7: deliver(peers, number); break;
    default:
        if (peers->link.input_wish != INPUT_NOT_WANTED)
            return link_supply_input(&peers->link, MESSAGE_INPUT, reader_of(filler, number % MESSAGE_MAX_SIZE), 0);
    }
    (void)status; /* What the worker's own calls give is its own affair. */
    return STATUS_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static Channel channel;
    static const uint8_t job_bytes[MESSAGE_MAX_SIZE + 1];
    memset(&channel, 0, sizeof channel);
    Peers peers = {.channel = &channel, .worker = channel_rings(&channel)};
    Buffer job = {0};
    buffer_append(&job, job_bytes, size % 2 ? 1 : sizeof job_bytes);
    link_open(&peers.link, &channel, job, -1, -1, OUTPUT_LIMIT);

    Reader script = reader_of(bytes, size);
    while (step(&peers, &script) == STATUS_OK)
        ;
    deliver(&peers, SIZE_MAX);
    memcpy(channel.ending.message, script.next, MIN(script.left, sizeof channel.ending.message));
    outcome_take_ending(&peers.outcome, &channel.ending);
    json_t *report = outcome_to_json(&peers.outcome);
    CHECK(report != NULL && json_array_size(json_object_get(report, "denied")) == peers.outcome.denial_count);
    CHECK(!strchr(peers.outcome.message, '\n'));
    json_decref(report);
    outcome_free(&peers.outcome);
    link_close(&peers.link);
    return 0;
}
