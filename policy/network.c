#include "policy/network.h"

#include "shared/text.h"
#include "shared/units.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>

enum { ADDRESS_BITS = 128, IPV4_PREFIX = 96 };

typedef struct {
    struct in6_addr address;
    unsigned prefix_length;
} Block;

#define IPV4(a, b, c, bits)                                             \
    {                                                                   \
        {.s6_addr = {[10] = 0xff, 0xff, a, b, c}}, IPV4_PREFIX + (bits) \
    }
#define IPV6(a, b, bits)          \
    {                             \
        {.s6_addr = {a, b}}, bits \
    }

/* From the IANA registries of special-purpose addresses. All global IPv6 is in 2000::/3. */
static const Block ipv4_not_public[] = {
    IPV4(0, 0, 0, 8),     IPV4(10, 0, 0, 8),   IPV4(100, 64, 0, 10),  IPV4(127, 0, 0, 8),   IPV4(169, 254, 0, 16),
    IPV4(172, 16, 0, 12), IPV4(192, 0, 0, 24), IPV4(192, 168, 0, 16), IPV4(198, 18, 0, 15), IPV4(224, 0, 0, 3),
};
static const Block ipv6_not_public[] = {
    IPV6(0x00, 0, 3), IPV6(0x40, 0, 2), IPV6(0x80, 0, 1), IPV6(0x20, 0x01, 23), IPV6(0x20, 0x02, 16),
};

static bool shares_prefix(const struct in6_addr *left, const struct in6_addr *right, unsigned bits)
{
    size_t whole = bits / 8;
    if (memcmp(left->s6_addr, right->s6_addr, whole) != 0)
        return false;
    return bits % 8 == 0 || (left->s6_addr[whole] ^ right->s6_addr[whole]) >> (8 - bits % 8) == 0;
}

static bool is_wholly_not_public(const struct in6_addr *address, unsigned prefix_length)
{
    bool ipv4 = IN6_IS_ADDR_V4MAPPED(address);
    const Block *blocks = ipv4 ? ipv4_not_public : ipv6_not_public;
    size_t count = ipv4 ? COUNT_OF(ipv4_not_public) : COUNT_OF(ipv6_not_public);
    for (const Block *block = blocks; block < blocks + count; block++)
        if (prefix_length >= block->prefix_length && shares_prefix(address, &block->address, block->prefix_length))
            return true;
    return false;
}

bool network_address_is_public(const struct in6_addr *address)
{
    return !is_wholly_not_public(address, ADDRESS_BITS);
}

struct in6_addr network_map_ipv4(struct in_addr address)
{
    return (struct in6_addr){.s6_addr32 = {0, 0, htonl(0xffff), address.s_addr}};
}

void network_format(const struct in6_addr *address, uint16_t port, char *out, size_t capacity)
{
    char text[INET6_ADDRSTRLEN];
    if (IN6_IS_ADDR_V4MAPPED(address))
        snprintf(out, capacity, "%s:%u", inet_ntop(AF_INET, &address->s6_addr32[3], text, sizeof text), port);
    else
        snprintf(out, capacity, "[%s]:%u", inet_ntop(AF_INET6, address, text, sizeof text), port);
}

bool network_name_normalize(const char *name, char out[HOST_NAME_CAPACITY])
{
    size_t length = strlen(name) - text_ends_with(name, ".");
    if (length == 0 || length > 253)
        return false;
    bool last_label_is_number = true; /* The resolver would read 127.1 as an address. */
    for (size_t index = 0; index < length; index++) {
        uint8_t letter = (uint8_t)name[index];
        bool dot = letter == '.' && index > 0 && index + 1 < length && name[index - 1] != '.';
        if (!dot && !isalnum(letter) && letter != '-' && letter != '_')
            return false;
        last_label_is_number = dot || (last_label_is_number && isdigit(letter));
        out[index] = (char)tolower(letter);
    }
    out[length] = '\0';
    return !last_label_is_number;
}

static bool parse_number(const char *text, uint64_t most, uint64_t *number)
{
    Problem ignored;
    return units_parse(UNIT_COUNT, text, number, &ignored) == STATUS_OK && *number <= most;
}

/* Takes 10.0.0.0/8, [fd00::]/8 and [fd00::/8]. Changes `host`. */
static bool parse_block(char *host, NetworkRule *rule)
{
    bool ipv6 = host[0] == '[';
    if (ipv6) {
        char *bracket = strchr(++host, ']');
        if (!bracket || (bracket[1] != '\0' && bracket[1] != '/'))
            return false;
        memmove(bracket, bracket + 1, strlen(bracket));
    }
    unsigned skipped = ipv6 ? 0 : IPV4_PREFIX;
    uint64_t bits = ADDRESS_BITS - skipped;
    char *slash = strchr(host, '/');
    if (slash) {
        *slash = '\0';
        if (!parse_number(slash + 1, bits, &bits))
            return false;
    }
    rule->prefix_length = skipped + (unsigned)bits;
    rule->address = network_map_ipv4((struct in_addr){0});
    return ipv6 ? inet_pton(AF_INET6, host, &rule->address) == 1
                : inet_pton(AF_INET, host, &rule->address.s6_addr32[3]) == 1;
}

static bool parse_name(const char *host, NetworkRule *rule)
{
    char name[HOST_NAME_CAPACITY] = "";
    const char *domain = text_after(host, "*.");
    if (!text_equal(host, "*") && !network_name_normalize(domain ? domain : host, name))
        return false;
    snprintf(rule->name, sizeof rule->name, "%s%.253s", domain ? "*." : name[0] ? "" : "*", name);
    return true;
}

Status network_rule_parse(const char *text, NetworkRule *rule, Problem *problem)
{
    *rule = (NetworkRule){0};
    const char *colon = strrchr(text, ':');
    uint64_t port = PORT_ANY;
    if (!colon || (!text_equal(colon + 1, "*") && (!parse_number(colon + 1, UINT16_MAX, &port) || port == 0)))
        return FAIL(problem, STATUS_MALFORMED, "'%s' must end in a port from 1 to 65535, as in example.com:443", text);
    rule->port = (uint16_t)port;
    char host[HOST_NAME_CAPACITY + 2];
    snprintf(host, sizeof host, "%.*s", (int)MIN((size_t)(colon - text), sizeof host - 1), text);
    if (!parse_name(host, rule) && !parse_block(host, rule))
        return FAIL(problem, STATUS_MALFORMED,
                    "'%s' is not like example.com:443, *.example.com:443, 10.0.0.0/8:80 or [::1]:80", text);
    return STATUS_OK;
}

bool network_rule_covers_name(const NetworkRule *rule, const char *name)
{
    return rule->name[0] == '*' ? text_ends_with(name, rule->name + 1) : rule->name[0] && text_equal(rule->name, name);
}

/* An IPv6 block holds no IPv4 address, though its mapped form may have the same prefix. */
static bool block_holds(const NetworkRule *rule, const struct in6_addr *address)
{
    return rule->name[0] == '\0' && IN6_IS_ADDR_V4MAPPED(&rule->address) == IN6_IS_ADDR_V4MAPPED(address) &&
           shares_prefix(&rule->address, address, rule->prefix_length);
}

static bool is_about_private_addresses(const NetworkRule *rule)
{
    return rule->name[0] == '\0' && is_wholly_not_public(&rule->address, rule->prefix_length);
}

bool network_rule_grants(const NetworkRule *rule, const char *name, const struct in6_addr *address, uint16_t port)
{
    if (rule->port != PORT_ANY && rule->port != port)
        return false;
    if (!network_address_is_public(address))
        return is_about_private_addresses(rule) && block_holds(rule, address);
    return block_holds(rule, address) || text_equal(rule->name, "*") || (name && network_rule_covers_name(rule, name));
}

bool network_rule_includes(const NetworkRule *outer, const NetworkRule *inner)
{
    if (outer->port != PORT_ANY && outer->port != inner->port)
        return false;
    if (inner->name[0])
        return network_rule_covers_name(outer, inner->name);
    if (is_about_private_addresses(inner) && !is_about_private_addresses(outer))
        return false;
    return text_equal(outer->name, "*") ||
           (outer->prefix_length <= inner->prefix_length && block_holds(outer, &inner->address));
}
