/* classlib-bridge/java_net/addresses.h: java.net.InetAddress from and to the host's form, in which an IPv4 address is
 * ::ffff:a.b.c.d. Both run Java code, and fail with an exception pending. */
#ifndef CORDON_CLASSLIB_BRIDGE_JAVA_NET_ADDRESSES_H
#define CORDON_CLASSLIB_BRIDGE_JAVA_NET_ADDRESSES_H

#include "classlib-bridge/natives.h"

#include <netinet/in.h>

struct in6_addr address_from_ipv4(const void *four_bytes);

MUST_CHECK bool address_from_object(Thread *thread, Ref object, struct in6_addr *address);
/* `name` is a String or null. */
Ref address_to_object(Thread *thread, Ref name, const struct in6_addr *address);

#endif
