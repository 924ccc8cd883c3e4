/* shared/broker.h: what a worker asks of its brokers. Descriptors cannot cross shared memory, so each broker has a
 * SOCK_SEQPACKET socket, and starts when the worker first writes to that. Each request has one reply.
 *
 * The network broker is asked by a packet, and answers with one. The file broker is asked often, and a pipe takes half
 * the time of a socket. So its first two packets are the worker's ends of two pipes, one for requests and one for
 * replies; and only a reply that a pipe cannot carry comes as a packet. */
#ifndef CORDON_SHARED_BROKER_H
#define CORDON_SHARED_BROKER_H

#include "shared/base.h"

#include <fcntl.h>
#include <limits.h>
#include <netinet/in.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/types.h>

/* What a new file, directory or link costs of the disk limit. */
#define DISK_CHARGE_PER_FILE 4096

typedef enum {
    FILE_OPEN,
    FILE_STAT,
    FILE_LSTAT,
    FILE_ACCESS,
    FILE_STATVFS,
    FILE_REALPATH,
    FILE_READLINK,
    FILE_MEASURE, /* Of no path: it brings the reply's `files_in_ram` up to date. */
    FILE_MKDIR,   /* This and the rest change something. */
    FILE_UNLINK,
    FILE_RMDIR,
    FILE_REMOVE, /* Whichever of those two fits. */
    FILE_RENAME,
    FILE_LINK,
    FILE_SYMLINK,
    FILE_CHMOD,
    FILE_UTIMES,
    FILE_LUTIMES,
    FILE_OPERATION_COUNT
} FileOperation;

/* Two strings follow, each with its NUL: the path, and the new path or the link's text (else empty). */
typedef struct {
    uint32_t size; /* With those. */
    uint32_t operation;
    int32_t flags;
    uint32_t mode;
    struct timespec times[2];
} FileRequest;

#define FILE_REQUEST_MAX_SIZE (sizeof(FileRequest) + 2 * (size_t)PATH_MAX)

static inline bool file_request_may_change(const FileRequest *request)
{
    if (request->operation == FILE_OPEN)
        return (request->flags & O_ACCMODE) != O_RDONLY || (request->flags & (O_CREAT | O_TRUNC));
    return request->operation >= FILE_MKDIR;
}

/* It may have a descriptor, or be longer than PIPE_BUF. */
static inline bool file_reply_is_packet(const FileRequest *request)
{
    return request->operation == FILE_OPEN || request->operation == FILE_REALPATH ||
           request->operation == FILE_READLINK;
}

typedef enum { NETWORK_RESOLVE, NETWORK_SOCKET, NETWORK_CONNECT } NetworkOperation;

typedef struct {
    uint16_t operation;
    uint16_t port;
    struct in6_addr address;
    char name[256];
} NetworkRequest;

/* What the broker writes to the pipe that answers NETWORK_RESOLVE. */
typedef struct {
    int32_t result; /* A count, or an errno value negated. */
    struct in6_addr addresses[32];
} Lookup;

/* Only as much of the union is sent as the answer needs. */
typedef struct {
    int32_t result; /* 0, or an errno value negated. */
    uint32_t disk_charge;
    uint64_t files_in_ram;    /* From the file broker: the bytes that the guest's files take, as last measured. */
    bool has_lingering_files; /* Some of those are of files that are removed, but still open or mapped. */
    union {
        struct stat status;
        struct statvfs file_system;
        char text[PATH_MAX]; /* A path, or the words of a refusal. */
    };
} BrokerReply;

/* Sends a packet with `descriptor`, unless that is -1. Returns whether it went.
 * With MSG_DONTWAIT in `flags`, a full socket fails with EAGAIN. */
bool packet_send(int socket, const void *bytes, size_t size, int descriptor, int flags);

/* Waits for a packet. Returns its size, 0 if the peer is gone, or -1. `*descriptor` is the one that came, or -1. */
ssize_t packet_receive(int socket, void *bytes, size_t capacity, int *descriptor);

#endif
