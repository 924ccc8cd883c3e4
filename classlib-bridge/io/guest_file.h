/* classlib-bridge/io/guest_file.h: the descriptors that Java code sees.
 *
 * Their numbers are the bridge's own, so a guest never names one of the worker's kernel descriptors, and an image can
 * hold them. Numbers 0 to 2 start as the standard streams. The kernel's side of each is non-blocking; "blocking" here
 * parks the fiber. A GuestFile pointer is good until the next call that blocks: look the number up again afterwards.
 * Functions fail with a negated errno value, and throw nothing. */
#ifndef CORDON_CLASSLIB_BRIDGE_IO_GUEST_FILE_H
#define CORDON_CLASSLIB_BRIDGE_IO_GUEST_FILE_H

#include "classlib-bridge/io/bytes.h"
#include "classlib-bridge/io/errors.h"

#include <sys/uio.h>

typedef enum __attribute__((packed)) {
    /* With no kernel descriptor of their own. */
    KIND_STDIN,
    KIND_STDOUT,
    KIND_STDERR,
    KIND_NULL,
    KIND_RANDOM,
    KIND_ENDED,    /* Closed, but Java keeps the number until the threads that use it have noticed. */
    KIND_DETACHED, /* Known by its path and identity only, which is all that a directory needs once it has been read. */
    /* With one. */
    KIND_REGULAR,
    KIND_DIRECTORY,
    KIND_STREAM, /* A pipe, eventfd or epoll instance. */
    KIND_SOCKET,
} GuestFileKind;

/* What a KIND_STREAM is. */
typedef enum __attribute__((packed)) { STREAM_PIPE, STREAM_EVENT, STREAM_SELECTOR } StreamRole;

/* A selector's interest in a descriptor that the kernel's side of may be replaced: a socket that is not connected yet,
 * or an eventfd. */
typedef struct EarlyInterest {
    struct EarlyInterest *next;
    int32_t selector;
    uint32_t events;
} EarlyInterest;

/* What a file is opened again by; see suspend.h. */
typedef struct {
    int64_t position; /* For an eventfd, 1 if it is set. */
    int64_t size;
    struct timespec modified;
} Suspension;

typedef struct GuestFile {
    int kernel; /* Or -1. */
    GuestFileKind kind;
    StreamRole role;
    bool non_blocking;
    bool class_path_jar;
    bool connect_started;
    bool lingers; /* SO_LINGER has a time. */
    bool is_suspended;
    int flags; /* As it was opened. With `path`, enough to open a read-only file again. */
    uint32_t path_size;
    dev_t device;
    ino_t inode;
    int64_t last_seek;
    int64_t paid_size;    /* A write that starts at or below this offset leaves no hole that is not paid for. */
    size_t buffer_charge; /* This and the next belong to kernel_memory.c. */
    size_t unmeasured;
    EarlyInterest *early_interests;
    Suspension suspension;
    char *origin; /* From origin_new. */
    char path[];  /* Empty if it has none. */
} GuestFile;

/* NULL if `number` is not open, or is suspended and cannot be opened again. */
GuestFile *guest_file_find(int32_t number);
/* The kernel's descriptor, or -EBADF if `number` is not open, or `otherwise` if it is open and has none. */
int guest_file_kernel(int32_t number, int otherwise);

/* For a wait that the kernel can only do by stopping every fiber: blocks for a moment, or until it is cancelled. */
static inline void pause_before_retry(Thread *thread)
{
    thread_wait_descriptor(thread, -1, 0, clock_now() + (int64_t)(10 * MILLISECOND));
}

/* The number in a java.io.FileDescriptor; -1 for null. */
static inline int32_t guest_file_number(Ref object)
{
    return object ? OBJECT_FIELD(int32_t, object, FIELD_OFFSET("java/io/FileDescriptor", "fd")) : -1;
}

static inline void guest_file_set_number(Ref object, int32_t number)
{
    OBJECT_FIELD(int32_t, object, FIELD_OFFSET("java/io/FileDescriptor", "fd")) = number;
}

/* Whether the open-files limit admits `count` more: 0 or -EMFILE. At the limit it runs the cleaners, and so blocks.
 * Call it before guest_file_add, with nothing that blocks between the two. */
int guest_files_reserve(Thread *thread, uint32_t count);
/* Takes over `kernel` and returns the new number. */
int32_t guest_file_add(GuestFileKind kind, int kernel, int flags, const char *path);

/* Returns a number, and blocks like guest_files_reserve. `path` is not in the heap. */
int32_t guest_file_open(Thread *thread, const char *path, int flags, mode_t mode);

/* A detached file does not count against the limit. Programs often leave the stream of Files.list open, which has no
 * cleaner, and HotSpot lets them. */
void guest_file_detach(int32_t number);
int32_t guest_file_detached_copy(int32_t number);

/* Closes the kernel's side and wakes the threads that wait for it. The number stays taken. */
int guest_file_end(int32_t number);
/* The same, and frees the number. A standard stream's number becomes /dev/null instead. */
int guest_file_close(int32_t number);

int guest_file_stat(int32_t number, struct stat *out);
/* The path that a file or directory was opened by, or -ESTALE if that now names another file. */
int guest_file_path(int32_t number, const char **path);

/* ---- transfer.c ---- */

#define AT_POSITION INT64_C(-1)

/* As read and write, or with an `offset` other than AT_POSITION as pread and pwrite. If the descriptor is blocking, a
 * read waits for some bytes and a write for room for all. A cancelled wait gives -EINTR, or the count so far. */
int64_t guest_file_read(Thread *thread, int32_t number, Bytes into, int64_t offset);
int64_t guest_file_write(Thread *thread, int32_t number, Bytes from, int64_t offset);
int64_t guest_file_read_vector(Thread *thread, int32_t number, const struct iovec *parts, int count);
int64_t guest_file_write_vector(Thread *thread, int32_t number, const struct iovec *parts, int count);

/* Waits up to `milliseconds` (for ever if negative) and returns poll's revents; zero on a timeout or cancellation. */
int guest_file_wait(Thread *thread, int32_t number, int events, int64_t milliseconds);

int64_t guest_file_seek(int32_t number, int64_t offset, int whence);
int64_t guest_file_size(int32_t number);
/* How many bytes a read would give without waiting. */
int64_t guest_file_available(int32_t number);
int guest_file_truncate(Thread *thread, int32_t number, int64_t size);
int guest_file_sync(int32_t number, bool metadata);
/* As fcntl's F_SETLK, which does not wait. */
int guest_file_lock(int32_t number, short type, int64_t offset, int64_t size);

#endif
