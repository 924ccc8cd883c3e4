#include "policy/network.h"
#include "tests/support/unit.h"

#include <arpa/inet.h>

static NetworkRule rule_of(const char *text)
{
    Problem problem;
    NetworkRule rule;
    CU_ASSERT_EQUAL(network_rule_parse(text, &rule, &problem), STATUS_OK);
    return rule;
}

static struct in6_addr address_of(const char *text)
{
    struct in_addr four;
    struct in6_addr six;
    if (inet_pton(AF_INET, text, &four) == 1)
        return network_map_ipv4(four);
    CU_ASSERT_EQUAL(inet_pton(AF_INET6, text, &six), 1);
    return six;
}

static bool grants(const char *rule_text, const char *name, const char *address_text, uint16_t port)
{
    NetworkRule rule = rule_of(rule_text);
    struct in6_addr address = address_of(address_text);
    return network_rule_grants(&rule, name, &address, port);
}

static bool includes(const char *outer_text, const char *inner_text)
{
    NetworkRule outer = rule_of(outer_text);
    NetworkRule inner = rule_of(inner_text);
    return network_rule_includes(&outer, &inner);
}

TEST(a_name_grants_its_public_addresses_on_its_port)
{
    CU_ASSERT(grants("Example.COM.:443", "example.com", "203.0.113.7", 443));
    CU_ASSERT(grants("*.example.com:*", "a.b.example.com", "2001:db8::1", 8080));
    CU_ASSERT(grants("*:443", NULL, "203.0.113.7", 443));
    CU_ASSERT_FALSE(grants("example.com:443", "example.com", "203.0.113.7", 80));
    CU_ASSERT_FALSE(grants("example.com:443", NULL, "203.0.113.7", 443));
    CU_ASSERT_FALSE(grants("*.example.com:443", "example.com", "203.0.113.7", 443));
    CU_ASSERT_FALSE(grants("*.example.com:443", "badexample.com", "203.0.113.7", 443));
}

TEST(an_address_that_is_not_public_needs_its_own_entry)
{
    const char *addresses[] = {"127.0.0.1",
                               "0.0.0.0",
                               "10.1.2.3",
                               "172.31.255.255",
                               "192.168.0.1",
                               "169.254.1.1",
                               "100.64.0.1",
                               "224.0.0.1",
                               "255.255.255.255",
                               "::1",
                               "::",
                               "fe80::1",
                               "fd00::1",
                               "::ffff:127.0.0.1",
                               "::127.0.0.1",
                               "64:ff9b::7f00:1",
                               "2002:7f00:1::",
                               "2001::1"};
    const char *rules[] = {"example.com:80", "*.com:80", "*:*", "0.0.0.0/0:80", "[::]/0:80", "[::/0]:80"};
    for (size_t address = 0; address < COUNT_OF(addresses); address++)
        for (size_t rule = 0; rule < COUNT_OF(rules); rule++)
            CU_ASSERT_FALSE(grants(rules[rule], "example.com", addresses[address], 80));
    CU_ASSERT(grants("127.0.0.1:80", "example.com", "127.0.0.1", 80));
    CU_ASSERT(grants("[::1]:80", NULL, "::1", 80));
    CU_ASSERT(grants("[fd00::]/8:80", NULL, "fd12::1", 80));
    CU_ASSERT(grants("172.16.0.0/12:80", NULL, "172.31.255.255", 80));
    CU_ASSERT_FALSE(grants("172.16.0.0/12:80", NULL, "172.32.0.0", 80));
    CU_ASSERT_FALSE(grants("[::]/3:80", NULL, "127.0.0.1", 80));
    CU_ASSERT(grants("0.0.0.0/0:80", NULL, "172.32.0.0", 80));
}

TEST(malformed_rules_are_refused)
{
    const char *bad[] = {"example.com",   "example.com:",
                         "example.com:0", "example.com:65536",
                         ":80",           "a..b:80",
                         "a*.com:80",     "*.:80",
                         "127.1:80",      "10.0.0.0/33:80",
                         "::1:80",        "[::1:80",
                         "[::1]x:80",     "https://example.com:443",
                         "256.0.0.1:80"};
    Problem problem;
    NetworkRule rule;
    for (size_t index = 0; index < COUNT_OF(bad); index++)
        CU_ASSERT_EQUAL(network_rule_parse(bad[index], &rule, &problem), STATUS_MALFORMED);
}

TEST(a_rule_includes_only_narrower_rules)
{
    CU_ASSERT(includes("*.example.com:*", "*.a.example.com:443"));
    CU_ASSERT(includes("10.0.0.0/8:80", "10.1.0.0/16:80"));
    CU_ASSERT(includes("*:80", "203.0.113.0/24:80"));
    CU_ASSERT_FALSE(includes("a.example.com:443", "*.example.com:443"));
    CU_ASSERT_FALSE(includes("example.com:443", "example.com:*"));
    CU_ASSERT_FALSE(includes("10.1.0.0/16:80", "10.1.0.0/8:80"));
    CU_ASSERT_FALSE(includes("*:*", "10.0.0.1:80"));
    CU_ASSERT_FALSE(includes("0.0.0.0/0:*", "10.0.0.1:80"));
}
