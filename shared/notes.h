/* shared/notes.h: how a worker says what it was doing or holding when it met a limit.
 * Notes lie in the channel, not on a ring, so that they get through while a slow reader holds up the output. Each is a
 * Note, then a text and its NUL. The supervisor reads them once the worker is dead. */
#ifndef CORDON_SHARED_NOTES_H
#define CORDON_SHARED_NOTES_H

#include "shared/base.h"

/* What a supervisor can ask of a running VM: it sets the bit in the channel and sends SIGALRM. */
enum {
    WISH_LAST_STACKS = 1 << 0, /* Take notes of the threads, and end. */
    WISH_THREAD_DUMP = 1 << 1, /* Print the same on stdout, and go on. */
    WISH_SAMPLE = 1 << 2,      /* Send a MESSAGE_SAMPLE if a thread is running. */
};

typedef enum {
    NOTE_THREAD = 1, /* A name, with the id in `count`. The next four kinds are about this thread. */
    NOTE_STATE,      /* The name of a Thread.State. */
    NOTE_AWAITS,     /* The class of the lock or blocker. */
    NOTE_HOLDER,     /* The name of the thread that holds that. */
    NOTE_FRAME,      /* Newest first. */
    NOTE_LEFT_OUT,   /* `count` threads have no notes. */
    NOTE_DEADLOCK,   /* The name of a thread in a cycle, with its place there in `count`. Zero begins a cycle. */
    NOTE_ACCOUNT,    /* The name of a part of the memory, and its `bytes`. */
    NOTE_CLASS,      /* A name, `count` instances and their `bytes`. Largest first. */
} NoteKind;

typedef struct {
    uint64_t kind;
    uint64_t count;
    uint64_t bytes;
} Note;

#define NOTES_CAPACITY (256 * KIB)
#define NOTE_TEXT_CAPACITY 512

#endif
