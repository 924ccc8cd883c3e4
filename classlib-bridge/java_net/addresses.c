/* InetAddress and name lookups, and what little a guest may learn about the machine's own network. */
#include "classlib-bridge/java_net/addresses.h"

#include "classlib-bridge/io/bytes.h"
#include "classlib-bridge/io/errors.h"

#include <arpa/inet.h>
#include <poll.h>
#include <string.h>

#define UNKNOWN_HOST "java/net/UnknownHostException"

enum { IPV4_OFFSET = 12, MAX_NAME_SIZE = 256, MAX_ADDRESSES = 32 };

/* The bits of InetAddressResolver.LookupPolicy. */
enum { WANT_IPV4 = 1, WANT_IPV6 = 2, IPV4_FIRST = 4, IPV6_FIRST = 8 };

struct in6_addr address_from_ipv4(const void *four_bytes)
{
    struct in6_addr address = {.s6_addr = {[10] = 0xff, [11] = 0xff}};
    memcpy(address.s6_addr + IPV4_OFFSET, four_bytes, sizeof(struct in_addr));
    return address;
}

static bool address_from_array(Thread *thread, Ref bytes, struct in6_addr *address)
{
    if (!require_non_null(thread, bytes))
        return false;
    if (array_length(bytes) == sizeof(struct in_addr))
        *address = address_from_ipv4(ARRAY_DATA(uint8_t, bytes));
    else if (array_length(bytes) == sizeof *address)
        memcpy(address, ARRAY_DATA(uint8_t, bytes), sizeof *address);
    else
        throw_new(thread, UNKNOWN_HOST, "addr is of illegal length");
    return !thread->exception;
}

bool address_from_object(Thread *thread, Ref object, struct in6_addr *address)
{
    if (!require_non_null(thread, object))
        return false;
    Value receiver = ref_value(object);
    Ref bytes = java_call_virtual(thread, "java/net/InetAddress", "getAddress", "()[B", &receiver).ref;
    return !thread->exception && address_from_array(thread, bytes, address);
}

Ref address_to_object(Thread *thread, Ref name, const struct in6_addr *address)
{
    ROOT(thread, name);
    Ref bytes = bytes_to_array(thread, address, sizeof *address);
    if (!bytes)
        return 0;
    Value arguments[] = {ref_value(name), ref_value(bytes)};
    Value object = java_call_static(thread, "java/net/InetAddress", "getByAddress",
                                    "(Ljava/lang/String;[B)Ljava/net/InetAddress;", arguments);
    return thread->exception ? 0 : object.ref;
}

static struct in6_addr ipv4_loopback(void)
{
    in_addr_t loopback = htonl(INADDR_LOOPBACK);
    return address_from_ipv4(&loopback);
}

static bool is_loopback(const struct in6_addr *address)
{
    struct in6_addr ipv4 = ipv4_loopback();
    return IN6_IS_ADDR_LOOPBACK(address) || IN6_ARE_ADDR_EQUAL(address, &ipv4);
}

/* Returns how many addresses it found, or an error. */
static int resolve(Thread *thread, const char *name, struct in6_addr found[MAX_ADDRESSES])
{
    /* RFC 6761 fixes this answer, so it tells the guest nothing and needs no grant. */
    if (strcasecmp(name, "localhost") == 0) {
        found[0] = ipv4_loopback();
        found[1] = in6addr_loopback;
        return 2;
    }
    int lookup = host_resolve_start(name);
    if (lookup < 0)
        return lookup;
    while (!thread_wait_descriptor(thread, lookup, POLLIN, NO_DEADLINE))
        continue;
    return host_resolve_finish(lookup, found, MAX_ADDRESSES);
}

/* Copies the addresses that `policy` wants to `chosen`, in the order that it wants, and returns their number. */
static int choose(const struct in6_addr *found, int count, int policy, struct in6_addr *chosen)
{
    int first = policy & IPV4_FIRST ? WANT_IPV4 : policy & IPV6_FIRST ? WANT_IPV6 : WANT_IPV4 | WANT_IPV6;
    int rounds[] = {policy & first, policy & ~first};
    int total = 0;
    for (size_t round = 0; round < COUNT_OF(rounds); round++) {
        for (int i = 0; i < count; i++) {
            if (rounds[round] & (IN6_IS_ADDR_V4MAPPED(&found[i]) ? WANT_IPV4 : WANT_IPV6))
                chosen[total++] = found[i];
        }
    }
    return total;
}

static Value throw_unknown_host(Thread *thread, const char *name, int error)
{
    const char *reason = error == -ENOENT   ? "Name or service not known"
                         : error == -EAGAIN ? "Temporary failure in name resolution"
                                            : error_text(error);
    throw_new(thread, UNKNOWN_HOST, "%s: %s", name, reason);
    return NO_VALUE;
}

NATIVE(address_lookup)
{
    if (!require_non_null(thread, arguments[1].ref))
        return NO_VALUE;
    char name[MAX_NAME_SIZE];
    struct in6_addr found[MAX_ADDRESSES];
    struct in6_addr chosen[MAX_ADDRESSES];
    size_t length = string_encode(arguments[1].ref, ENCODING_UTF8, name, sizeof name);
    int count = length == strlen(name) ? resolve(thread, name, found) : -ENOENT;
    if (count > 0)
        count = choose(found, count, arguments[2].i, chosen);
    if (count <= 0)
        return throw_unknown_host(thread, name, count ? count : -ENOENT);

    Ref addresses = boot_array(thread, "[Ljava/net/InetAddress;", count);
    ROOT(thread, addresses);
    for (int i = 0; i < count && !thread->exception; i++) {
        Ref address = address_to_object(thread, arguments[1].ref, &chosen[i]);
        array_store(addresses, i, address);
    }
    return ref_value(addresses);
}

NATIVE(refuse_with_unknown_host)
{
    return throw_error(thread, UNKNOWN_HOST, HOST_DENIED);
}

NATIVE(address_local_name)
{
    return ref_value(string_of(thread, "localhost"));
}

/* A reverse lookup would be a message to a name server that no grant covers. The library falls back to the digits. */
NATIVE(address_name_of)
{
    struct in6_addr address;
    if (!address_from_array(thread, arguments[1].ref, &address))
        return NO_VALUE;
    if (is_loopback(&address))
        return address_local_name(thread, arguments);
    throw_new(thread, UNKNOWN_HOST, NULL);
    return NO_VALUE;
}

/* Both families always look available: the broker picks the socket's family when it connects. */
NATIVE_CLASS("java/net/InetAddress", NOTHING_TO_DO("init", "()V"), ALWAYS_TRUE("isIPv4Available", "()Z"),
             ALWAYS_TRUE("isIPv6Supported", "()Z"));
NATIVE_CLASS("java/net/Inet4Address", NOTHING_TO_DO("init", "()V"));
NATIVE_CLASS("java/net/Inet6Address", NOTHING_TO_DO("init", "()V"));

#define NEVER(name, signature) REFUSED(name, signature, CAPABILITY_NETWORK_LISTEN, refuse_with_socket_exception)

NATIVE_CLASS("java/net/Inet6AddressImpl",
             CONCURRENT_ROW("getLocalHostName", "()Ljava/lang/String;", CAPABILITY_COMPUTE, address_local_name),
             CONCURRENT_ROW("getHostByAddr", "([B)Ljava/lang/String;", CAPABILITY_COMPUTE, address_name_of),
             ROW_REFUSED_BY("lookupAllHostAddr", "(Ljava/lang/String;I)[Ljava/net/InetAddress;", CAPABILITY_NETWORK,
                            address_lookup, refuse_with_unknown_host),
             NEVER("isReachable0", "([BII[BII)Z"));

NATIVE(interface_has_address)
{
    struct in6_addr address;
    return boolean_value(address_from_object(thread, arguments[0].ref, &address) && is_loopback(&address));
}

NATIVE_CLASS("java/net/NetworkInterface", NOTHING_TO_DO("init", "()V"),
             CONCURRENT_ROW("boundInetAddress0", "(Ljava/net/InetAddress;)Z", CAPABILITY_COMPUTE,
                            interface_has_address),
             NEVER("getAll", "()[Ljava/net/NetworkInterface;"),
             NEVER("getByName0", "(Ljava/lang/String;)Ljava/net/NetworkInterface;"),
             NEVER("getByIndex0", "(I)Ljava/net/NetworkInterface;"),
             NEVER("getByInetAddress0", "(Ljava/net/InetAddress;)Ljava/net/NetworkInterface;"));

/* The library then uses the usual range of ephemeral ports. */
NATIVE(port_unknown)
{
    return int_value(-1);
}

NATIVE_CLASS("sun/net/PortConfig", CONCURRENT_ROW("getLower0", "()I", CAPABILITY_COMPUTE, port_unknown),
             CONCURRENT_ROW("getUpper0", "()I", CAPABILITY_COMPUTE, port_unknown));

/* A guest has no desktop proxy settings and no search domain. */
NATIVE_CLASS("sun/net/spi/DefaultProxySelector", NOTHING_TO_DO("init", "()Z"));
NATIVE_CLASS("sun/net/dns/ResolverConfigurationImpl", NOTHING_TO_DO("fallbackDomain0", "()Ljava/lang/String;"));
