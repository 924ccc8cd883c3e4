#include "policy/capability.h"

#include "shared/text.h"

#define AS_INFO(name, text, grant, refusal, flag, meaning) \
    [CAPABILITY_##name] = {text, GRANT_##grant, REFUSAL_##refusal, flag, meaning},

const CapabilityInfo capability_info[CAPABILITY_COUNT] = {
    [CAPABILITY_UNSET] = {"unset", GRANT_NEVER, REFUSAL_SECURITY_EXCEPTION, NULL, "nothing"}, CAPABILITIES(AS_INFO)};

Capability capability_named(const char *name)
{
    for (Capability capability = CAPABILITY_UNSET + 1; capability < CAPABILITY_COUNT; capability++)
        if (text_equal(capability_info[capability].name, name))
            return capability;
    return CAPABILITY_UNSET;
}
