/* policy/kernel.h: the parts of the kernel wall, for a process that is about to confine itself. None can be undone. */
#ifndef CORDON_POLICY_KERNEL_H
#define CORDON_POLICY_KERNEL_H

#include "shared/status.h"

#include <linux/filter.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

/* The options that a worker may set on a socket. */
#define SOCKET_OPTIONS(X)         \
    X(SOL_SOCKET, SO_KEEPALIVE)   \
    X(SOL_SOCKET, SO_LINGER)      \
    X(SOL_SOCKET, SO_OOBINLINE)   \
    X(SOL_SOCKET, SO_RCVBUF)      \
    X(SOL_SOCKET, SO_SNDBUF)      \
    X(SOL_SOCKET, SO_REUSEADDR)   \
    X(SOL_SOCKET, SO_REUSEPORT)   \
    X(IPPROTO_IP, IP_TOS)         \
    X(IPPROTO_IPV6, IPV6_TCLASS)  \
    X(IPPROTO_TCP, TCP_NODELAY)   \
    X(IPPROTO_TCP, TCP_QUICKACK)  \
    X(IPPROTO_TCP, TCP_KEEPIDLE)  \
    X(IPPROTO_TCP, TCP_KEEPINTVL) \
    X(IPPROTO_TCP, TCP_KEEPCNT)

/* syscalls.def as the build compiled it (policy/filter/main.c). Only workers link it. */
extern const struct sock_fprog worker_filter;

/* Sets no_new_privs and gives up every capability. With `keep_file_access`, root keeps the two that let it past file
 * modes, so that a grant reaches what its operator can reach. */
MUST_CHECK Status kernel_drop_privileges(bool keep_file_access, Problem *problem);

/* The kernel's Landlock version, or 0 if it has none. */
int landlock_version(void);

/* A Landlock ruleset that denies all that the kernel can deny: files, TCP ports, signals and abstract sockets. Where
 * there is no Landlock the calls succeed and do nothing, and the other parts of the wall stand alone. */
typedef struct {
    int descriptor;
    uint64_t file_rights;
} Landlock;

MUST_CHECK Status landlock_begin(Landlock *landlock, Problem *problem);

typedef enum {
    LANDLOCK_READ,
    LANDLOCK_WRITE, /* All but executing and making devices. */
    LANDLOCK_REMOVE_EMPTY_FOLDERS,
} LandlockUse;

/* Allows a use at or beneath `path`. Returns STATUS_NOT_FOUND if the path cannot be reached. */
MUST_CHECK Status landlock_allow(const Landlock *landlock, const char *path, LandlockUse use, Problem *problem);

/* Needs no_new_privs. Closes the ruleset. */
MUST_CHECK Status landlock_enforce(Landlock *landlock, Problem *problem);

#endif
