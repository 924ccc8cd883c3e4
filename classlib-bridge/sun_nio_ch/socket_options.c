/* The standard options of TCP sockets, and those of jdk.net. */
#include "classlib-bridge/io/kernel_memory.h"

#include <netinet/tcp.h>
#include <sys/socket.h>

typedef struct {
    int level;
    int name;
} Option;

/* The library takes every socket for IPv6, while the broker makes an IPv4 socket for an IPv4 peer. */
static Option option_named(int level, int name)
{
    return level == IPPROTO_IPV6 && name == IPV6_TCLASS ? (Option){IPPROTO_IP, IP_TOS} : (Option){level, name};
}

static bool is_socket_option(Option option, int name)
{
    return option.level == SOL_SOCKET && option.name == name;
}

static Value option_get(Thread *thread, int32_t number, Option option)
{
    union {
        int plain;
        struct linger linger;
    } value = {.linger = {0}};
    bool lingers = is_socket_option(option, SO_LINGER);
    socklen_t size = lingers ? sizeof value.linger : sizeof value.plain;
    int kernel = guest_file_kernel(number, -EBADF);
    if (kernel < 0 || getsockopt(kernel, option.level, option.name, &value, &size) < 0)
        return throw_error(thread, SOCKET_EXCEPTION, kernel < 0 ? kernel : errno);
    if (lingers)
        return int_value(value.linger.l_onoff ? value.linger.l_linger : -1);
    /* Linux doubles a buffer size when it is set. */
    bool doubled = is_socket_option(option, SO_SNDBUF) || is_socket_option(option, SO_RCVBUF);
    return int_value(doubled ? value.plain / 2 : value.plain);
}

static Value option_set(Thread *thread, int32_t number, Option option, int value)
{
    struct linger linger = {.l_onoff = value >= 0, .l_linger = MAX(value, 0)};
    bool lingers = is_socket_option(option, SO_LINGER);
    int kernel = guest_file_kernel(number, -EBADF);
    if (kernel < 0 || setsockopt(kernel, option.level, option.name, lingers ? (void *)&linger : &value,
                                 lingers ? sizeof linger : sizeof value) < 0)
        return throw_error(thread, SOCKET_EXCEPTION, kernel < 0 ? kernel : errno);
    GuestFile *socket = guest_file_find(number);
    if (lingers)
        socket->lingers = value > 0;
    if (is_socket_option(option, SO_RCVBUF) && socket->connect_started)
        kernel_memory_measure_socket(thread, socket);
    return NO_VALUE;
}

NATIVE(standard_get)
{
    return option_get(thread, guest_file_number(arguments[0].ref), option_named(arguments[2].i, arguments[3].i));
}

NATIVE(standard_set)
{
    Option option = option_named(arguments[2].i, arguments[3].i);
    return option_set(thread, guest_file_number(arguments[0].ref), option, arguments[4].i);
}

NATIVE_CLASS("sun/nio/ch/Net",
             CONCURRENT_ROW("getIntOption0", "(Ljava/io/FileDescriptor;ZII)I", CAPABILITY_NETWORK, standard_get),
             CONCURRENT_ROW("setIntOption0", "(Ljava/io/FileDescriptor;ZIIIZ)V", CAPABILITY_NETWORK, standard_set));

#define TCP_OPTION(stem, name)                                                                  \
    NATIVE(stem##_get)                                                                          \
    {                                                                                           \
        return option_get(thread, arguments[0].i, (Option){IPPROTO_TCP, name});                 \
    }                                                                                           \
    NATIVE(stem##_set)                                                                          \
    {                                                                                           \
        return option_set(thread, arguments[0].i, (Option){IPPROTO_TCP, name}, arguments[1].i); \
    }

TCP_OPTION(probes, TCP_KEEPCNT)
TCP_OPTION(idle_time, TCP_KEEPIDLE)
TCP_OPTION(interval, TCP_KEEPINTVL)
TCP_OPTION(quick_ack, TCP_QUICKACK)

NATIVE_CLASS("jdk/net/LinuxSocketOptions", ALWAYS_TRUE("keepAliveOptionsSupported0", "()Z"),
             ALWAYS_TRUE("quickAckSupported0", "()Z"), NOTHING_TO_DO("incomingNapiIdSupported0", "()Z"),
             CONCURRENT_ROW("getTcpKeepAliveProbes0", "(I)I", CAPABILITY_NETWORK, probes_get),
             CONCURRENT_ROW("setTcpKeepAliveProbes0", "(II)V", CAPABILITY_NETWORK, probes_set),
             CONCURRENT_ROW("getTcpKeepAliveTime0", "(I)I", CAPABILITY_NETWORK, idle_time_get),
             CONCURRENT_ROW("setTcpKeepAliveTime0", "(II)V", CAPABILITY_NETWORK, idle_time_set),
             CONCURRENT_ROW("getTcpKeepAliveIntvl0", "(I)I", CAPABILITY_NETWORK, interval_get),
             CONCURRENT_ROW("setTcpKeepAliveIntvl0", "(II)V", CAPABILITY_NETWORK, interval_set),
             CONCURRENT_ROW("getQuickAck0", "(I)Z", CAPABILITY_NETWORK, quick_ack_get),
             CONCURRENT_ROW("setQuickAck0", "(IZ)V", CAPABILITY_NETWORK, quick_ack_set));
