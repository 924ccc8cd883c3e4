#include "policy/policy.h"

#include <fnmatch.h>
#include <stdio.h>
#include <strings.h>

Policy policy_default(void)
{
#define AS_DEFAULT(field, flag, unit, initial, minimum) .field = (initial),
    return (Policy){.limits = {LIMITS(AS_DEFAULT)}};
#undef AS_DEFAULT
}

void policy_free(Policy *policy)
{
    StringList *lists[] = {&policy->read,  &policy->write, &policy->connect,   &policy->env,
                           &policy->allow, &policy->deny,  &policy->libraries, &policy->collector};
    for (size_t index = 0; index < COUNT_OF(lists); index++)
        string_list_free(lists[index]);
}

/* Whether an entry names the capability, or matches the method (java.util.zip.Inflater.init) or a class or package
 * that holds it. */
static bool is_listed(const StringList *list, Capability capability, const char *method)
{
    for (size_t index = 0; index < list->count; index++) {
        const char *entry = list->items[index];
        const char *rest = text_after(method, entry);
        if (text_equal(entry, capability_info[capability].name) || (rest && *rest == '.') ||
            (*method && fnmatch(entry, method, FNM_NOESCAPE) == 0))
            return true;
    }
    return false;
}

static bool allows(const Policy *policy, Capability capability, const char *method)
{
    GrantKind grant = capability_info[capability].grant;
    if (grant == GRANT_NEVER || is_listed(&policy->deny, capability, method))
        return false;
    return grant != GRANT_OPT_IN || is_listed(&policy->allow, capability, method);
}

bool policy_allows(const Policy *policy, Capability capability)
{
    return allows(policy, capability, "");
}

CollectorKind collector_named(const char *name)
{
    static const char *const names[COLLECTOR_COUNT] = {"serial", "parallel", "parnew", "cms", "g1"};
    CollectorKind kind = 0;
    while (kind < COLLECTOR_COUNT && strcasecmp(name, names[kind]) != 0)
        kind++;
    return kind;
}

CollectorKind policy_collector(const Policy *policy)
{
    const StringList *names = &policy->collector;
    return names->count ? collector_named(names->items[names->count - 1]) : COLLECTOR_SERIAL;
}

bool policy_allows_native(const Policy *policy, Capability capability, const char *class_name, const char *method)
{
    char dotted[1024] = "";
    if (policy->allow.count + policy->deny.count > 0) {
        snprintf(dotted, sizeof dotted, "%s.%s", class_name, method);
        for (char *slash = strchr(dotted, '/'); slash; slash = strchr(slash, '/'))
            *slash = '.';
    }
    return allows(policy, capability, dotted);
}

void policy_word_refusal(const Policy *policy, Capability capability, const char *target, char *out, size_t capacity)
{
    const CapabilityInfo *info = &capability_info[capability];
    if (info->grant == GRANT_NEVER)
        snprintf(out, capacity, "denied by the sandbox: no flag grants '%s' (%s)", info->name, target);
    else if (is_listed(&policy->deny, capability, target))
        snprintf(out, capacity, "denied by the sandbox: remove the --deny that covers '%s' (%s)", info->name, target);
    else if (info->flag)
        snprintf(out, capacity, "denied by the sandbox: grant it with %s %s", info->flag, target);
    else if (info->grant == GRANT_OPT_IN)
        snprintf(out, capacity, "denied by the sandbox: grant it with --allow %s (%s)", info->name, target);
    else
        snprintf(out, capacity, "denied by the sandbox: '%s' does not extend to %s", info->name, target);
}
