/* policy/network.h: the rules of `network.connect`. Pure functions; an IPv4 address is in its mapped form. */
#ifndef CORDON_POLICY_NETWORK_H
#define CORDON_POLICY_NETWORK_H

#include "shared/status.h"

#include <netinet/in.h>

#define PORT_ANY 0
#define HOST_NAME_CAPACITY 256

typedef struct {
    char name[HOST_NAME_CAPACITY]; /* example.com, *.example.com or *; empty in a rule about addresses. */
    struct in6_addr address;
    unsigned prefix_length;
    uint16_t port;
} NetworkRule;

/* Reads HOST:PORT. HOST is a name, *.name, *, an address or a CIDR block, with IPv6 in brackets; PORT may be `*`. */
MUST_CHECK Status network_rule_parse(const char *text, NetworkRule *rule, Problem *problem);

/* Lower-cases a host name and drops a final dot. Returns false if it is not a name that DNS could hold. */
bool network_name_normalize(const char *name, char out[HOST_NAME_CAPACITY]);

/* Whether the rule covers a normalized name, on whatever port. */
bool network_rule_covers_name(const NetworkRule *rule, const char *name);

/* Whether the rule grants a connection to `address`, which was resolved from `name` (or NULL). An address that is not
 * public needs a rule about addresses that are all not public: neither a name nor 0.0.0.0/0 grants it. */
bool network_rule_grants(const NetworkRule *rule, const char *name, const struct in6_addr *address, uint16_t port);

/* Whether `outer` grants everything that `inner` does. */
bool network_rule_includes(const NetworkRule *outer, const NetworkRule *inner);

/* False for loopback, link-local, private, multicast and reserved addresses, and those that tunnel to IPv4. */
bool network_address_is_public(const struct in6_addr *address);

struct in6_addr network_map_ipv4(struct in_addr address);

/* Writes 10.0.0.1:80 or [::1]:80. */
void network_format(const struct in6_addr *address, uint16_t port, char *out, size_t capacity);

#endif
