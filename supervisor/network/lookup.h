/* supervisor/network/lookup.h: name lookups that run beside the broker's loop, and the memory of what they found. */
#ifndef CORDON_SUPERVISOR_NETWORK_LOOKUP_H
#define CORDON_SUPERVISOR_NETWORK_LOOKUP_H

#include "policy/network.h"

/* Whether a normalized name is answered with the loopback address, without asking anyone (RFC 6761). */
bool lookup_is_local(const char *name);

/* Returns a pipe that will carry one Lookup (shared/broker.h), or an errno value negated. */
int lookup_start(const char *name);

/* Gives the names that resolved to `address`, one a call. `*cursor` starts at 0. */
bool lookup_next_name(const struct in6_addr *address, size_t *cursor, char name[HOST_NAME_CAPACITY]);

#endif
