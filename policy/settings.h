/* policy/settings.h: the one table of a policy's settings, through which flags and files both go; and ceilings. */
#ifndef CORDON_POLICY_SETTINGS_H
#define CORDON_POLICY_SETTINGS_H

#include "policy/policy.h"

typedef enum {
    SETTING_LIMIT,
    SETTING_PATH,
    SETTING_CONNECT,
    SETTING_VARIABLE,
    SETTING_ALLOW,
    SETTING_DENY,
    SETTING_LIBRARY,
    SETTING_COLLECTOR,
} SettingKind;

typedef struct {
    const char *key; /* In a file: limits.memory */
    const char *flag;
    SettingKind kind;
    Unit unit;
    size_t offset; /* In a Policy, of a uint64_t for a limit and otherwise of a StringList. */
    uint64_t minimum;
} Setting;

/* Ends with a row whose key is NULL. */
extern const Setting policy_settings[];

#define LIMIT_UNSET (LIMIT_NONE - 1)

/* No grants, and every limit LIMIT_UNSET: a layer to which settings are applied. */
Policy policy_unset(void);

uint64_t setting_limit(const Setting *setting, const Policy *policy);
const StringList *setting_list(const Setting *setting, const Policy *policy);

/* Sets a limit, or adds to a list. A relative path is taken from `base`. */
MUST_CHECK Status setting_apply(const Setting *setting, Policy *policy, const char *value, const char *base,
                                Problem *problem);

/* Lays `layer` over `policy`: the limits that it sets replace, and its lists add. */
void policy_override(Policy *policy, const Policy *layer);

/* If memory is unset and the default is too small for a heap of -Xmx, sets it to what fits, up to `most`. */
void policy_make_room_for_heap(Policy *policy, uint64_t heap, uint64_t most);

/* Gives each unset limit its default, or the ceiling's value (unless NULL) where that is lower. A policy
 * that names no collector gets the ceiling's. */
void policy_complete(Policy *policy, const Policy *ceiling);

/* Returns STATUS_DENIED if a complete policy asks for more than a complete ceiling, and otherwise gives it the
 * ceiling's deny list too. Paths are replaced by what they resolve to now, and pinned. */
MUST_CHECK Status policy_fit_under(Policy *policy, const Policy *ceiling, Problem *problem);

/* Cuts a complete policy down to a complete ceiling: it lowers limits, drops grants and pins paths. */
void policy_clamp(Policy *policy, const Policy *ceiling);

/* Writes 256m, 2s or none. */
UnitText limit_format(Unit unit, uint64_t value);

#endif
