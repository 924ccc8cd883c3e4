/* The network broker's client. */
#include "policy/kernel.h"
#include "worker/host/state.h"

#include <errno.h>
#include <unistd.h>

static size_t open_lookups;

bool host_is_resolving(void)
{
    return open_lookups > 0;
}

int host_resolve_start(const char *name)
{
    NetworkRequest request = {.operation = NETWORK_RESOLVE};
    if (strlen(name) >= sizeof request.name)
        return -ENOENT;
    memcpy(request.name, name, strlen(name) + 1);
    int descriptor = host_ask_network_broker(&request);
    open_lookups += descriptor >= 0;
    return descriptor;
}

int host_resolve_finish(int descriptor, struct in6_addr *addresses, size_t capacity)
{
    Lookup lookup;
    ssize_t size = TEMP_FAILURE_RETRY(read(descriptor, &lookup, sizeof lookup));
    close(descriptor);
    open_lookups--;
    if (size != (ssize_t)sizeof lookup)
        return -EAGAIN;
    if (lookup.result < 0)
        return lookup.result;
    size_t count = MIN((size_t)lookup.result, capacity);
    memcpy(addresses, lookup.addresses, count * sizeof *addresses);
    return (int)count;
}

int host_socket(void)
{
    return host_ask_network_broker(&(NetworkRequest){.operation = NETWORK_SOCKET});
}

/* Copies an option only where it differs from a fresh socket's, since setting a buffer size turns off the kernel's
 * own tuning. The kernel reports twice the buffer size that was set. */
static void copy_option(int from, int fresh, int to, int level, int option)
{
    int wanted[2] = {0};
    int usual[2] = {0};
    socklen_t size = sizeof wanted;
    if (getsockopt(from, level, option, wanted, &size) != 0 || getsockopt(fresh, level, option, usual, &size) != 0 ||
        memcmp(wanted, usual, sizeof wanted) == 0)
        return;
    if (level == SOL_SOCKET && (option == SO_RCVBUF || option == SO_SNDBUF))
        wanted[0] /= 2;
    setsockopt(to, level, option, wanted, size);
}

int host_connect(int descriptor, const struct in6_addr *address, uint16_t port)
{
    int connecting =
        host_ask_network_broker(&(NetworkRequest){.operation = NETWORK_CONNECT, .port = port, .address = *address});
    if (connecting < 0)
        return connecting;
    int fresh = host_socket();
    int result = MIN(fresh, 0);
    if (fresh >= 0) {
#define COPY_OPTION(level, option) copy_option(descriptor, fresh, connecting, level, option);
        SOCKET_OPTIONS(COPY_OPTION)
        close(fresh);
        result = dup2(connecting, descriptor) < 0 ? -errno : 0;
    }
    close(connecting);
    return result;
}
