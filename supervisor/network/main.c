/* cordon-network RULE...: the network broker, with the sockets of supervisor/notice.h. It looks names up, checks the
 * address that it really connects to, and passes the socket on. Started by the supervisor, never by hand. */
#include "policy/kernel.h"
#include "policy/network.h"
#include "policy/policy.h"
#include "shared/broker.h"
#include "supervisor/network/lookup.h"
#include "supervisor/notice.h"
#include "supervisor/process.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static NetworkRule *rules;
static size_t rule_count;

/* The operations return a descriptor for the worker, or an errno value negated. */

static int refuse(BrokerReply *reply, const char *target)
{
    Policy policy = policy_default();
    policy_word_refusal(&policy, CAPABILITY_NETWORK, target, reply->text, sizeof reply->text);
    notice_send(NOTICE_DENIAL, CAPABILITY_NETWORK, 0, target);
    return -POLICY_DENIED;
}

/* A lookup carries its name to the outside, so it needs a grant too. */
static int resolve(const NetworkRequest *request, BrokerReply *reply)
{
    char name[HOST_NAME_CAPACITY];
    if (!memchr(request->name, '\0', sizeof request->name) || !network_name_normalize(request->name, name))
        return -ENOENT;
    bool granted = lookup_is_local(name);
    for (size_t index = 0; index < rule_count; index++)
        granted |= network_rule_covers_name(&rules[index], name);
    if (granted)
        return lookup_start(name);
    char target[HOST_NAME_CAPACITY + sizeof ":PORT"];
    snprintf(target, sizeof target, "%s:PORT", name);
    return refuse(reply, target);
}

static int open_socket(int family)
{
    int descriptor = socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, IPPROTO_TCP);
    return descriptor < 0 ? -errno : descriptor;
}

static int start_connecting(const struct in6_addr *address, uint16_t port)
{
    bool ipv4 = IN6_IS_ADDR_V4MAPPED(address);
    struct sockaddr_in four = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {address->s6_addr32[3]}};
    struct sockaddr_in6 six = {.sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = *address};
    int descriptor = open_socket(ipv4 ? AF_INET : AF_INET6);
    if (descriptor < 0)
        return descriptor;
    int result = ipv4 ? connect(descriptor, (struct sockaddr *)&four, sizeof four)
                      : connect(descriptor, (struct sockaddr *)&six, sizeof six);
    if (result == 0 || errno == EINPROGRESS)
        return descriptor;
    result = -errno;
    close(descriptor);
    return result;
}

static bool is_granted(const char *name, const NetworkRequest *request)
{
    for (size_t index = 0; index < rule_count; index++)
        if (network_rule_grants(&rules[index], name, &request->address, request->port))
            return true;
    return false;
}

static int connect_if_granted(const NetworkRequest *request, BrokerReply *reply)
{
    char name[HOST_NAME_CAPACITY] = "";
    bool granted = is_granted(NULL, request);
    for (size_t cursor = 0; !granted && lookup_next_name(&request->address, &cursor, name);)
        granted = is_granted(name, request);
    if (granted)
        return start_connecting(&request->address, request->port);
    char target[HOST_NAME_CAPACITY + sizeof ":65535"];
    if (name[0] && network_address_is_public(&request->address))
        snprintf(target, sizeof target, "%s:%u", name, request->port);
    else
        network_format(&request->address, request->port, target, sizeof target);
    return refuse(reply, target);
}

static void answer(const NetworkRequest *request)
{
    BrokerReply reply = {0};
    int result = request->operation == NETWORK_RESOLVE   ? resolve(request, &reply)
                 : request->operation == NETWORK_CONNECT ? connect_if_granted(request, &reply)
                                                         : open_socket(AF_INET);
    int descriptor = MAX(result, -1);
    reply.result = MIN(result, 0);
    packet_send(BROKER_WORKER_SOCKET, &reply, offsetof(BrokerReply, text) + strlen(reply.text) + 1, descriptor, 0);
    descriptor_close(&descriptor);
}

int main(int count, char **arguments)
{
    Problem problem;
    rule_count = (size_t)count - 1;
    rules = checked_allocate((size_t)count * sizeof *rules);
    Status status = kernel_drop_privileges(false, &problem);
    for (size_t index = 0; status == STATUS_OK && index < rule_count; index++)
        status = network_rule_parse(arguments[index + 1], &rules[index], &problem);
    if (status != STATUS_OK)
        notice_send_last(NOTICE_FAILURE, problem.text);

    for (;;) {
        NetworkRequest request;
        ssize_t size = TEMP_FAILURE_RETRY(recv(BROKER_WORKER_SOCKET, &request, sizeof request, MSG_TRUNC));
        if (size <= 0)
            _exit(0); /* Lookups may still be running, so no exit handlers. */
        if (size != (ssize_t)sizeof request || request.operation > NETWORK_CONNECT)
            notice_send_last(NOTICE_VIOLATION, "the worker sent the network broker a malformed request");
        answer(&request);
    }
}
