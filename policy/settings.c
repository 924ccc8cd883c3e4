#include "policy/settings.h"

#include "policy/library.h"
#include "policy/network.h"
#include "policy/resolve.h"
#include "shared/path.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#define AS_SETTING(field, flag, unit, initial, minimum) \
    {"limits." #field, flag, SETTING_LIMIT, unit, offsetof(Policy, limits.field), minimum},
#define LIST(key_, flag_, kind_, field)                                                    \
    {                                                                                      \
        .key = (key_), .flag = (flag_), .kind = (kind_), .offset = offsetof(Policy, field) \
    }

const Setting policy_settings[] = {
    LIST("files.read", "--read", SETTING_PATH, read),
    LIST("files.write", "--write", SETTING_PATH, write),
    LIST("network.connect", "--connect", SETTING_CONNECT, connect),
    LIST("env", "--env", SETTING_VARIABLE, env),
    LIST("natives.allow", "--allow", SETTING_ALLOW, allow),
    LIST("natives.deny", "--deny", SETTING_DENY, deny),
    LIST("natives.libraries", "--library", SETTING_LIBRARY, libraries),
    LIST("collector", "--collector", SETTING_COLLECTOR, collector),
    LIMITS(AS_SETTING){0},
};

static uint64_t *limit_in(const Setting *setting, Policy *policy)
{
    return (uint64_t *)((char *)policy + setting->offset);
}

static StringList *list_in(const Setting *setting, Policy *policy)
{
    return (StringList *)((char *)policy + setting->offset);
}

uint64_t setting_limit(const Setting *setting, const Policy *policy)
{
    return *limit_in(setting, (Policy *)policy);
}

const StringList *setting_list(const Setting *setting, const Policy *policy)
{
    return list_in(setting, (Policy *)policy);
}

Policy policy_unset(void)
{
#define AS_UNSET(field, ...) .field = LIMIT_UNSET,
    return (Policy){.limits = {LIMITS(AS_UNSET)}};
}

UnitText limit_format(Unit unit, uint64_t value)
{
    return value == LIMIT_NONE ? (UnitText){"none"} : units_format(unit, value);
}

static Status apply_limit(const Setting *setting, Policy *policy, const char *text, Problem *problem)
{
    uint64_t value = LIMIT_NONE;
    if (strcasecmp(text, "none") != 0)
        TRY(units_parse(setting->unit, text, &value, problem));
    if (value < setting->minimum)
        return FAIL(problem, STATUS_MALFORMED, "%s is too small to start in; the minimum is %s", text,
                    units_format(setting->unit, setting->minimum).text);
    *limit_in(setting, policy) = value;
    return STATUS_OK;
}

/* A misspelt capability must not pass as a pattern that matches nothing, least of all in a deny list. So a pattern
 * starts with a wildcard or with a root of the JDK's packages, where all natives are. */
static bool is_method_pattern(const char *text)
{
    static const char *const roots[] = {"java.", "javax.", "jdk.", "sun.", "com.sun."};
    for (const char *next = text; *next; next++)
        if (!isalnum((uint8_t)*next) && !strchr("._$*<>", *next))
            return false;
    for (size_t index = 0; index < COUNT_OF(roots); index++)
        if (text_after(text, roots[index]))
            return true;
    return text[0] == '*';
}

static Status check_native(const Setting *setting, const char *text, Problem *problem)
{
    Capability capability = capability_named(text);
    if (capability == CAPABILITY_UNSET && !is_method_pattern(text)) {
        const char *nearest = capability_info[CAPABILITY_UNSET + 1].name;
        for (Capability other = CAPABILITY_UNSET + 1; other < CAPABILITY_COUNT; other++)
            if (text_distance(text, capability_info[other].name) < text_distance(text, nearest))
                nearest = capability_info[other].name;
        return FAIL(problem, STATUS_MALFORMED,
                    "'%s' is neither a capability nor a pattern of JDK methods such as java.util.zip.*; "
                    "did you mean '%s'?",
                    text, nearest);
    }
    if (setting->kind == SETTING_ALLOW && capability != CAPABILITY_UNSET &&
        capability_info[capability].grant == GRANT_NEVER)
        return FAIL(problem, STATUS_MALFORMED, "no policy can grant '%s' (%s)", text,
                    capability_info[capability].meaning);
    return STATUS_OK;
}

static Status apply_library(Policy *policy, const char *text, const char *base, Problem *problem)
{
    char *entry;
    TRY(library_parse(text, base, &entry, problem));
    string_list_adopt(&policy->libraries, entry);
    return STATUS_OK;
}

Status setting_apply(const Setting *setting, Policy *policy, const char *value, const char *base, Problem *problem)
{
    NetworkRule rule;
    if (value[0] == '\0')
        return FAIL(problem, STATUS_MALFORMED, "the value is empty");
    switch (setting->kind) {
    case SETTING_LIMIT: return apply_limit(setting, policy, value, problem);
    case SETTING_LIBRARY: return apply_library(policy, value, base, problem);
    case SETTING_PATH: string_list_adopt(list_in(setting, policy), path_absolute(base, value)); return STATUS_OK;
    case SETTING_CONNECT: TRY(network_rule_parse(value, &rule, problem)); break;
    case SETTING_ALLOW:
    case SETTING_DENY: TRY(check_native(setting, value, problem)); break;
    case SETTING_COLLECTOR:
        if (collector_named(value) == COLLECTOR_COUNT)
            return FAIL(problem, STATUS_MALFORMED, "'%s' is not serial, parallel, parnew, cms or g1", value);
        break;
    case SETTING_VARIABLE:
        if (value[0] == '=')
            return FAIL(problem, STATUS_MALFORMED, "a variable needs a name");
        break;
    }
    string_list_add(list_in(setting, policy), value);
    return STATUS_OK;
}

void policy_override(Policy *policy, const Policy *layer)
{
    for (const Setting *setting = policy_settings; setting->key; setting++) {
        if (setting->kind != SETTING_LIMIT)
            string_list_add_all(list_in(setting, policy), setting_list(setting, layer));
        else if (setting_limit(setting, layer) != LIMIT_UNSET)
            *limit_in(setting, policy) = setting_limit(setting, layer);
    }
}

void policy_make_room_for_heap(Policy *policy, uint64_t heap, uint64_t most)
{
    /* Besides the heap: the young generation's copy room, class metadata, code and stacks. */
    uint64_t fitting = heap + heap / 4 + 64 * MIB;
    if (policy->limits.memory == LIMIT_UNSET && fitting > policy_default().limits.memory)
        policy->limits.memory = MIN(fitting, most);
}

void policy_complete(Policy *policy, const Policy *ceiling)
{
    Policy defaults = policy_default();
    for (const Setting *setting = policy_settings; setting->key; setting++)
        if (setting->kind == SETTING_LIMIT && setting_limit(setting, policy) == LIMIT_UNSET)
            *limit_in(setting, policy) =
                MIN(setting_limit(setting, &defaults), ceiling ? setting_limit(setting, ceiling) : LIMIT_NONE);
    if (ceiling && !policy->collector.count)
        string_list_add_all(&policy->collector, &ceiling->collector);
}

/* `path` is resolved. */
static bool is_within_any(const char *path, const StringList *roots)
{
    Resolution root;
    for (size_t index = 0; index < roots->count; index++) {
        resolve_path(&root, "/", roots->items[index], true, NULL);
        if (root.complete && path_is_within(path, root.path))
            return true;
    }
    return false;
}

/* Whoever asks may be able to put a link on the way later, so the path becomes the very place that is judged here. */
static bool pin_if_within(char **path, const StringList *roots, const StringList *more_roots)
{
    Resolution place;
    resolve_path(&place, "/", *path, true, NULL);
    if (!place.complete || !(is_within_any(place.path, roots) || is_within_any(place.path, more_roots)))
        return false;
    text_replace(path, text_copy(place.path));
    return true;
}

static bool is_connection_within(const char *text, const StringList *rules)
{
    Problem ignored;
    NetworkRule inner;
    NetworkRule outer;
    for (size_t index = 0; index < rules->count; index++)
        if (network_rule_parse(text, &inner, &ignored) == STATUS_OK &&
            network_rule_parse(rules->items[index], &outer, &ignored) == STATUS_OK &&
            network_rule_includes(&outer, &inner))
            return true;
    return false;
}

static bool admit_entry(const Setting *setting, char **slot, const Policy *ceiling)
{
    const char *entry = *slot;
    const StringList *granted = setting_list(setting, ceiling);
    switch (setting->kind) {
    case SETTING_PATH: return pin_if_within(slot, granted, &ceiling->write);
    case SETTING_CONNECT: return is_connection_within(entry, granted);
    case SETTING_COLLECTOR:
    case SETTING_DENY: return true;
    /* A value that the policy supplies itself reveals nothing of the host's. */
    case SETTING_VARIABLE: return strchr(entry, '=') || string_list_contains(granted, entry);
    default: return string_list_contains(granted, entry);
    }
}

Status policy_fit_under(Policy *policy, const Policy *ceiling, Problem *problem)
{
    for (const Setting *setting = policy_settings; setting->key; setting++) {
        if (setting->kind == SETTING_LIMIT) {
            if (setting_limit(setting, policy) > setting_limit(setting, ceiling))
                return FAIL(problem, STATUS_DENIED, "%s is %s, but the ceiling is %s", setting->key,
                            limit_format(setting->unit, setting_limit(setting, policy)).text,
                            limit_format(setting->unit, setting_limit(setting, ceiling)).text);
            continue;
        }
        const StringList *asked = setting_list(setting, policy);
        for (size_t index = 0; index < asked->count; index++)
            if (!admit_entry(setting, &asked->items[index], ceiling))
                return FAIL(problem, STATUS_DENIED, "%s asks for '%s', which the ceiling does not grant", setting->key,
                            asked->items[index]);
    }
    policy->paths_are_pinned = true;
    string_list_add_all(&policy->deny, &ceiling->deny);
    return STATUS_OK;
}

void policy_clamp(Policy *policy, const Policy *ceiling)
{
    for (const Setting *setting = policy_settings; setting->key; setting++) {
        if (setting->kind == SETTING_LIMIT) {
            *limit_in(setting, policy) = MIN(setting_limit(setting, policy), setting_limit(setting, ceiling));
            continue;
        }
        if (setting_list(setting, policy)->count == 0)
            continue;
        StringList *asked = list_in(setting, policy);
        StringList kept = {0};
        for (size_t index = 0; index < asked->count; index++)
            if (admit_entry(setting, &asked->items[index], ceiling))
                string_list_add(&kept, asked->items[index]);
        string_list_free(asked);
        *asked = kept;
    }
    policy->paths_are_pinned = true;
    for (size_t index = 0; index < ceiling->deny.count; index++)
        if (!string_list_contains(&policy->deny, ceiling->deny.items[index]))
            string_list_add(&policy->deny, ceiling->deny.items[index]);
}
