/* Any text is refused, or gives a policy that fits under itself and survives being written and read again. */
#include "policy/json.h"

static void check_round_trip(Policy *policy)
{
    Problem problem;
    json_t *written = policy_to_json(policy);
    Policy again = policy_unset();
    CHECK(policy_from_json(&again, written, "/", &problem) == STATUS_OK);
    CHECK(memcmp(&again.limits, &policy->limits, sizeof again.limits) == 0);
    policy_complete(policy, NULL);
    policy_complete(&again, NULL);
    string_list_free(&policy->read); /* Comparing paths would read the machine's own files. */
    string_list_free(&policy->write);
    CHECK(policy_fit_under(policy, &again, &problem) == STATUS_OK);
    CHECK(!policy_allows_native(policy, CAPABILITY_PROCESS, "java/lang/ProcessImpl", "forkAndExec"));
    policy_free(&again);
    json_decref(written);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Problem problem;
    json_t *document;
    if (json_parse_object((const char *)bytes, size, &document, &problem) != STATUS_OK)
        return 0;
    Policy policy = policy_unset();
    if (policy_from_json(&policy, document, "/base", &problem) == STATUS_OK)
        check_round_trip(&policy);
    policy_free(&policy);
    json_decref(document);
    return 0;
}
