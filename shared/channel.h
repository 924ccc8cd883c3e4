/* shared/channel.h: what a worker inherits from its supervisor, and the memory that they share.
 *
 * Three rings carry everything. Output has its own, so that a slow reader of stdout holds up nothing else. The worker
 * asks on the request ring, and the reply ring carries exactly one reply to each request for the job or for input (the
 * job's first part comes unasked). A bell is a pipe, since each end of a pipe has its own blocking mode; the worker
 * could make a shared eventfd block the supervisor. */
#ifndef CORDON_SHARED_CHANNEL_H
#define CORDON_SHARED_CHANNEL_H

#include "shared/notes.h"
#include "shared/ring.h"

/* Descriptors 0 to 2 are one pipe, on which the C library and the crash handler reach the run's stderr. */
enum {
    DESCRIPTOR_CHANNEL = 3,
    DESCRIPTOR_CODE,
    DESCRIPTOR_JIMAGE,
    DESCRIPTOR_SUPERVISOR_BELL, /* The worker rings it. */
    DESCRIPTOR_REPLY_BELL,      /* One byte for each reply. */
    DESCRIPTOR_ROOM_BELL,       /* Rung when `worker_wants_room` was set and the supervisor has popped something. */
    DESCRIPTOR_FILE_BROKER,
    DESCRIPTOR_NETWORK_BROKER,
    DESCRIPTOR_IMAGE,      /* The image to start from, read-only; closed if there is none. */
    DESCRIPTOR_NEW_IMAGE,  /* The file that the job is to write an image to; closed if it is not. */
    DESCRIPTOR_BASE_IMAGE, /* The boot image that those two borrow pages from; closed if there is none. */
    DESCRIPTOR_LONE_JAR,   /* See Job.lone_jar. */
    DESCRIPTOR_COUNT       /* The sealed copies of the policy's libraries follow, in order. */
};

typedef enum {
    /* On the output ring: bytes. */
    MESSAGE_STDOUT = 1,
    MESSAGE_STDERR,
    /* On the request ring. */
    MESSAGE_WANT_JOB,    /* Empty. */
    MESSAGE_WANT_INPUT,  /* Empty. Answered when there is input, or its end. */
    MESSAGE_PROBE_INPUT, /* Empty. Answered at once, perhaps with no bytes. */
    MESSAGE_DENIAL,      /* A capability in one byte, then the target and a NUL. */
    /* On the reply ring. */
    MESSAGE_JOB_PART,
    MESSAGE_JOB_END, /* The last part. */
    MESSAGE_INPUT,
    MESSAGE_INPUT_END,
    /* On the output ring, from a function (shared/function.h). */
    MESSAGE_EVENT_PART, /* Bytes of the event that is to come. */
    MESSAGE_EVENT,      /* Its EventKind, in one byte. */
    /* On the output ring, for the operator. */
    MESSAGE_SAMPLE,    /* Microseconds in a uint64_t; then frames, oldest first and joined by ';', and a NUL. */
    MESSAGE_HEAP_DUMP, /* The next bytes of an HPROF file. An empty message ends it. */
    MESSAGE_CODE_NAME, /* The address and size of compiled code, each in a uint64_t; then its name, and a NUL. */
} MessageKind;

/* The C stack of each of a worker's threads. */
#define WORKER_STACK_SIZE (16 * MIB)

#define MESSAGE_MAX_SIZE (32 * KIB)
#define DENIAL_TARGET_CAPACITY 1024

/* Not a message, so that it can be written from a signal handler, and when the rings are full. */
typedef struct {
    uint32_t verdict;
    int32_t exit_code;
    uint32_t has_message;
    char exception_class[256];
    char message[2048];
} Ending;

typedef struct {
    RingCursors output_cursors;
    RingCursors request_cursors;
    RingCursors reply_cursors;
    _Atomic uint64_t input_waiting;     /* Bytes that could be had at once, beyond those of the latest reply. */
    _Atomic uint32_t supervisor_asleep; /* It wants the bell for output. Otherwise it looks again within a moment. */
    _Atomic uint32_t worker_wants_room;
    _Atomic uint32_t closed_streams; /* Bit MESSAGE_STDOUT or MESSAGE_STDERR: nobody reads that stream any more. */
    _Atomic uint32_t stay_after_end; /* The supervisor will measure the worker's memory, and then end it. */
    _Atomic uint32_t ended;          /* `ending` is complete. */
    _Atomic uint32_t takes_wishes;   /* The worker has a handler for SIGALRM. */
    _Atomic uint32_t wishes;
    _Atomic uint32_t notes_size;
    uint32_t resets;     /* As in its WorkerPlan. The worker reads it before it is confined. */
    uint32_t names_code; /* The same. */
    uint32_t cpus;       /* Of its policy, and read as early. */
    Ending ending;
    uint8_t requests[8 * KIB];
    uint8_t replies[2 * MESSAGE_MAX_SIZE];
    uint8_t output[8 * MESSAGE_MAX_SIZE];
    uint8_t notes[NOTES_CAPACITY];
} Channel;

typedef struct {
    Ring output;
    Ring requests;
    Ring replies;
} ChannelRings;

static inline ChannelRings channel_rings(Channel *channel)
{
    return (ChannelRings){
        .output = ring_attach(&channel->output_cursors, channel->output, sizeof channel->output),
        .requests = ring_attach(&channel->request_cursors, channel->requests, sizeof channel->requests),
        .replies = ring_attach(&channel->reply_cursors, channel->replies, sizeof channel->replies),
    };
}

#endif
