/* supervisor/link.h: the supervisor's side of shared/channel.h. Nothing here blocks or trusts the worker: each call
 * that reads from it returns STATUS_PROTOCOL if it broke the rules, after which only link_close is of use. */
#ifndef CORDON_SUPERVISOR_LINK_H
#define CORDON_SUPERVISOR_LINK_H

#include "shared/function.h"
#include "shared/text.h"
#include "supervisor/diagnose/heap_dump.h"
#include "supervisor/diagnose/perf_map.h"
#include "supervisor/diagnose/profile.h"
#include "supervisor/outcome.h"

typedef enum { INPUT_NOT_WANTED, INPUT_WANTED, INPUT_WANTED_NOW } InputWish;

typedef struct {
    Channel *channel;
    ChannelRings rings;
    int reply_bell; /* Non-blocking, like the next. */
    int room_bell;
    Buffer job;
    size_t job_sent;
    InputWish input_wish;
    Buffer output;       /* Taken from the worker but not delivered: runs of a RingHeader and its bytes. */
    size_t output_taken; /* Where the first undelivered run starts. */
    size_t run_taken;    /* How many of its bytes are delivered. */
    size_t last_run;
    uint64_t output_room; /* What is left of the output limit. */
    bool output_cut;
    Buffer event;         /* A function's, as far as it has come. */
    EventKind event_kind; /* 0 until it is complete. Nothing after it is collected before link_take_event. */
    bool takes_events;
    Profile *profile; /* Like the next, borrowed; with NULL, such messages are dropped. */
    HeapDump *heap_dump;
    PerfMap perf_map;
} Link;

/* Takes over `job`, which is encoded, and the bells; and queues the job's first part. */
void link_open(Link *link, Channel *channel, Buffer job, int reply_bell, int room_bell, uint64_t output_limit);
void link_close(Link *link);

/* Serves as many requests as the ring can hold, at most. Refusals go to `outcome`. */
MUST_CHECK Status link_serve_requests(Link *link, Outcome *outcome);

/* Takes output from the ring while there is room to hold it, or with `all` as much as the ring can hold. Returns
 * STATUS_EMPTY if it took none. */
MUST_CHECK Status link_collect_output(Link *link, bool all);
bool link_has_output_room(const Link *link);

/* Adds output that came another way. Past the limit it is cut, and `output_cut` is set. */
void link_add_output(Link *link, MessageKind stream, const void *bytes, size_t size);

/* Asks for the bell on the next output. Returns false if output is waiting, so that sleeping would be wrong. */
bool link_prepare_to_sleep(Link *link);

/* The oldest undelivered bytes, which are of one stream. Returns false if there are none. */
bool link_peek_output(const Link *link, MessageKind *stream, Reader *bytes);
void link_consume_output(Link *link, size_t size);

/* Answers `input_wish` with up to MESSAGE_MAX_SIZE bytes; `kind` is MESSAGE_INPUT or MESSAGE_INPUT_END. `waiting`
 * more are at hand. */
MUST_CHECK Status link_supply_input(Link *link, MessageKind kind, Reader bytes, uint64_t waiting);

/* For a function that is READY. */
MUST_CHECK Status link_send_command(Link *link, const Command *command, Reader payload);

/* Returns 0 if no event is complete. Otherwise the caller frees `*bytes`. */
EventKind link_take_event(Link *link, Buffer *bytes);

#endif
