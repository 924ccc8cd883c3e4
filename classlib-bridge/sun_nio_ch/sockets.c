/* sun.nio.ch.Net: outbound TCP sockets, which the network broker makes and connects. */
#include "classlib-bridge/io/kernel_memory.h"
#include "classlib-bridge/java_net/addresses.h"
#include "classlib-bridge/sun_nio_ch/selectors.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#define FD "Ljava/io/FileDescriptor;"

/* The kernel's socket behind a FileDescriptor. */
static int socket_of(Ref object)
{
    return guest_file_kernel(guest_file_number(object), -ENOTCONN);
}

static Value int_or_socket_exception(Thread *thread, int64_t result)
{
    return result < 0 ? throw_error(thread, SOCKET_EXCEPTION, result) : int_value((int32_t)result);
}

static Value refuse(Thread *thread, const char *target)
{
    host_deny(CAPABILITY_NETWORK_LISTEN, target);
    return refuse_with_socket_exception(thread, NULL);
}

NATIVE(socket_new)
{
    bool is_stream = arguments[1].i;
    bool is_server = arguments[2].i;
    if (!is_stream || is_server)
        return refuse(thread, is_server ? "a listening socket" : "a datagram socket");
    int error = guest_files_reserve(thread, 1);
    int kernel = error < 0 ? error : host_socket();
    return int_or_socket_exception(thread, kernel < 0 ? kernel : guest_file_add(KIND_SOCKET, kernel, O_RDWR, ""));
}

/* Binding to any address and any port asks for what connecting does by itself. */
NATIVE(socket_bind)
{
    struct in6_addr address;
    struct in6_addr any_ipv4 = address_from_ipv4(&(in_addr_t){INADDR_ANY});
    if (!address_from_object(thread, arguments[3].ref, &address))
        return NO_VALUE;
    if (arguments[4].i == 0 && (IN6_IS_ADDR_UNSPECIFIED(&address) || IN6_ARE_ADDR_EQUAL(&address, &any_ipv4)))
        return NO_VALUE;
    return refuse(thread, "binding a socket to a local address");
}

/* How the attempt to connect ended, once the socket has polled writable. */
static int connect_outcome(int32_t number)
{
    int error = 0;
    socklen_t size = sizeof error;
    int kernel = guest_file_kernel(number, -ECONNABORTED);
    if (kernel < 0)
        return kernel;
    return getsockopt(kernel, SOL_SOCKET, SO_ERROR, &error, &size) < 0 ? -errno : -error;
}

/* Returns 1 when connected, 0 if the wait ended first, or an error. */
static int await_connection(Thread *thread, int32_t number, int64_t milliseconds)
{
    int events = guest_file_wait(thread, number, POLLOUT, milliseconds);
    if (!events)
        return 0;
    int error = connect_outcome(number);
    return error < 0 ? error : events & POLLHUP ? -ENOTCONN : 1;
}

NATIVE(socket_connect)
{
    struct in6_addr address;
    if (!address_from_object(thread, arguments[2].ref, &address))
        return NO_VALUE;
    int32_t number = guest_file_number(arguments[1].ref);
    int kernel = guest_file_kernel(number, -ECONNABORTED);
    if (kernel < 0)
        return throw_socket_error(thread, kernel);
    GuestFile *socket = guest_file_find(number);
    if (!socket->connect_started) {
        int error = host_connect(kernel, &address, (uint16_t)arguments[3].i);
        if (error < 0)
            return throw_socket_error(thread, error);
        socket->connect_started = true;
        selectors_follow_socket(number);
        kernel_memory_measure_socket(thread, socket);
    }
    if (socket->non_blocking)
        return int_value(IO_STATUS_UNAVAILABLE);
    int outcome = await_connection(thread, number, -1);
    return outcome < 0 ? throw_socket_error(thread, outcome) : int_value(outcome ? 1 : IO_STATUS_INTERRUPTED);
}

NATIVE(socket_poll_connect)
{
    int outcome = await_connection(thread, guest_file_number(arguments[0].ref), arguments[1].j);
    return outcome < 0 ? throw_socket_error(thread, outcome) : boolean_value(outcome);
}

NATIVE(socket_check_connect)
{
    int error = connect_outcome(arguments[0].i);
    return error < 0 ? throw_socket_error(thread, error) : NO_VALUE;
}

NATIVE(socket_poll)
{
    return int_value(guest_file_wait(thread, guest_file_number(arguments[0].ref), arguments[1].i, arguments[2].j));
}

/* The library's constants for `how` are the kernel's. */
NATIVE(socket_shutdown)
{
    int kernel = socket_of(arguments[0].ref);
    int64_t error = kernel < 0 ? kernel : kernel_result(shutdown(kernel, arguments[1].i));
    return error == -ENOTCONN ? NO_VALUE : int_or_socket_exception(thread, error);
}

NATIVE(socket_available)
{
    return int_or_socket_exception(thread, guest_file_available(guest_file_number(arguments[0].ref)));
}

NATIVE(socket_send_urgent)
{
    uint8_t byte = (uint8_t)arguments[1].i;
    int kernel = socket_of(arguments[0].ref);
    int64_t count = kernel < 0 ? kernel : kernel_result(send(kernel, &byte, 1, MSG_OOB));
    return count == -EAGAIN ? int_value(IO_STATUS_UNAVAILABLE) : int_or_socket_exception(thread, count);
}

typedef union {
    struct sockaddr any;
    struct sockaddr_in ipv4;
    struct sockaddr_in6 ipv6;
} SocketAddress;

static bool local_address(Thread *thread, Ref object, SocketAddress *address)
{
    socklen_t size = sizeof *address;
    *address = (SocketAddress){0};
    int kernel = socket_of(object);
    int_or_socket_exception(thread, kernel < 0 ? kernel : kernel_result(getsockname(kernel, &address->any, &size)));
    return !thread->exception;
}

NATIVE(socket_local_port)
{
    SocketAddress local;
    if (!local_address(thread, arguments[0].ref, &local))
        return NO_VALUE;
    return int_value(ntohs(local.any.sa_family == AF_INET ? local.ipv4.sin_port : local.ipv6.sin6_port));
}

NATIVE(socket_local_address)
{
    SocketAddress local;
    if (!local_address(thread, arguments[0].ref, &local))
        return NO_VALUE;
    struct in6_addr address =
        local.any.sa_family == AF_INET ? address_from_ipv4(&local.ipv4.sin_addr) : local.ipv6.sin6_addr;
    return ref_value(address_to_object(thread, 0, &address));
}

NATIVE(poll_in)
{
    return int_value(POLLIN);
}

NATIVE(poll_out)
{
    return int_value(POLLOUT);
}

NATIVE(poll_error)
{
    return int_value(POLLERR);
}

NATIVE(poll_hang_up)
{
    return int_value(POLLHUP);
}

NATIVE(poll_invalid)
{
    return int_value(POLLNVAL);
}

/* Exclusive binding is a Windows matter. */
NATIVE(exclusive_bind_absent)
{
    return int_value(-1);
}

#define CONNECTS(name, signature, function) \
    ROW_REFUSED_BY(name, signature, CAPABILITY_NETWORK, function, refuse_with_socket_exception)

NATIVE_CLASS("sun/nio/ch/Net", NOTHING_TO_DO("initIDs", "()V"), ALWAYS_TRUE("isIPv6Available0", "()Z"),
             NOTHING_TO_DO("isReusePortAvailable0", "()Z"), NOTHING_TO_DO("shouldShutdownWriteBeforeClose0", "()Z"),
             NOTHING_TO_DO("shouldSetBothIPv4AndIPv6Options0", "()Z"),
             CONCURRENT_ROW("isExclusiveBindAvailable", "()I", CAPABILITY_COMPUTE, exclusive_bind_absent),
             CONCURRENT_ROW("pollinValue", "()S", CAPABILITY_COMPUTE, poll_in),
             CONCURRENT_ROW("polloutValue", "()S", CAPABILITY_COMPUTE, poll_out),
             CONCURRENT_ROW("pollconnValue", "()S", CAPABILITY_COMPUTE, poll_out),
             CONCURRENT_ROW("pollerrValue", "()S", CAPABILITY_COMPUTE, poll_error),
             CONCURRENT_ROW("pollhupValue", "()S", CAPABILITY_COMPUTE, poll_hang_up),
             CONCURRENT_ROW("pollnvalValue", "()S", CAPABILITY_COMPUTE, poll_invalid),
             CONCURRENT_ROW("poll", "(" FD "IJ)I", CAPABILITY_STDIO, socket_poll),
             CONNECTS("socket0", "(ZZZZ)I", socket_new),
             CONNECTS("bind0", "(" FD "ZZLjava/net/InetAddress;I)V", socket_bind),
             CONNECTS("connect0", "(Z" FD "Ljava/net/InetAddress;I)I", socket_connect),
             CONNECTS("pollConnect", "(" FD "J)Z", socket_poll_connect),
             CONNECTS("shutdown", "(" FD "I)V", socket_shutdown), CONNECTS("available", "(" FD ")I", socket_available),
             CONNECTS("sendOOB", "(" FD "B)I", socket_send_urgent),
             CONNECTS("localPort", "(" FD ")I", socket_local_port),
             CONNECTS("localInetAddress", "(" FD ")Ljava/net/InetAddress;", socket_local_address));

NATIVE_CLASS("sun/nio/ch/UnixAsynchronousSocketChannelImpl", CONNECTS("checkConnect", "(I)V", socket_check_connect));

/* The library then reports the protocol family as unsupported. */
NATIVE_CLASS("sun/nio/ch/UnixDomainSockets", NOTHING_TO_DO("init", "()Z"));

/* Standard input is never a socket. */
NATIVE_CLASS("sun/nio/ch/InheritedChannel", NOTHING_TO_DO("initIDs", "()V"),
             NOTHING_TO_DO("getChannel", "()Ljava/nio/channels/Channel;"));
