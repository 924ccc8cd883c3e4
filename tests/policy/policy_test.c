#include "policy/job.h"
#include "policy/json.h"
#include "tests/support/unit.h"

static Problem problem;

/* JSON, with single quotes for double ones. */
static Status parse(const char *text, Policy *policy)
{
    char copy[512];
    size_t size = strlen(text);
    for (size_t index = 0; index < size; index++)
        copy[index] = text[index] == '\'' ? '"' : text[index];
    json_t *document;
    *policy = policy_unset();
    TRY(json_parse_object(copy, size, &document, &problem));
    Status status = policy_from_json(policy, document, "/base", &problem);
    json_decref(document);
    return status;
}

static bool is_refused_with(const char *text, const char *words)
{
    Policy policy;
    bool refused = parse(text, &policy) != STATUS_OK && strstr(problem.text, words);
    policy_free(&policy);
    return refused;
}

static bool fits(const char *text, const char *ceiling_text)
{
    Policy policy;
    Policy ceiling;
    CU_ASSERT(parse(text, &policy) == STATUS_OK);
    CU_ASSERT(parse(ceiling_text, &ceiling) == STATUS_OK);
    policy_complete(&ceiling, NULL);
    policy_complete(&policy, &ceiling);
    bool result = policy_fit_under(&policy, &ceiling, &problem) == STATUS_OK;
    policy_free(&policy);
    policy_free(&ceiling);
    return result;
}

TEST(a_file_sets_limits_and_grants)
{
    Policy policy;
    CU_ASSERT_FATAL(parse("\xef\xbb\xbf{'limits': {'memory': '64MB', 'cpu_time': 1.5, 'disk': 'None'},\r\n"
                          "'files': {'read': ['in', '/abs']}, 'env': {'A': 'b', 'C': null}}",
                          &policy) == STATUS_OK);
    policy_complete(&policy, NULL);
    CU_ASSERT(policy.limits.memory == 64 * MIB && policy.limits.cpu_time == 1500 * MILLISECOND);
    CU_ASSERT(policy.limits.disk == LIMIT_NONE && policy.limits.wall_time == 60 * SECOND);
    CU_ASSERT(string_list_contains(&policy.read, "/base/in") && string_list_contains(&policy.read, "/abs"));
    CU_ASSERT(string_list_contains(&policy.env, "A=b") && string_list_contains(&policy.env, "C"));
    policy_free(&policy);
}

TEST(a_mistake_is_named_with_its_place)
{
    CU_ASSERT(
        is_refused_with("{'limits': {'memroy': 1}}", "unknown key 'limits.memroy'; did you mean 'limits.memory'"));
    CU_ASSERT(is_refused_with("{'memory': '1g'}", "did you mean 'limits.memory'"));
    CU_ASSERT(is_refused_with("{'limit': {}}", "did you mean 'limits'"));
    CU_ASSERT(
        is_refused_with("{'limits': {'memory': 256}}", "limits.memory: 256 is too small to start in; the minimum is"));
    CU_ASSERT(is_refused_with("{'limits': {'memory': -1}}", "limits.memory: '-1' is not a size"));
    CU_ASSERT(is_refused_with("{'limits': 3}", "limits must be an object"));
    CU_ASSERT(is_refused_with("{'files': {'read': ['a', 1]}}", "files.read[1] must be a string"));
    CU_ASSERT(is_refused_with("{'files': {'read': ['']}}", "files.read: the value is empty"));
    CU_ASSERT(is_refused_with("{'env': [],\n 'env': []}", "line 2"));
    CU_ASSERT(is_refused_with("{'natives': {'deny': ['reflexion']}}", "did you mean 'reflection'"));
    CU_ASSERT(is_refused_with("{'natives': {'allow': ['process']}}", "no policy can grant 'process'"));
    CU_ASSERT(is_refused_with("[]", "must be a JSON object"));
}

TEST(deny_wins_and_nothing_grants_what_the_kernel_wall_stops)
{
    Policy policy;
    CU_ASSERT_FATAL(
        parse("{'natives': {'allow': ['*', 'entropy'], 'deny': ['java.util.zip.*', 'entropy', 'java.lang.Class']}}",
              &policy) == STATUS_OK);
    CU_ASSERT(policy_allows_native(&policy, CAPABILITY_SIGNAL, "jdk/internal/misc/Signal", "raise0"));
    CU_ASSERT(policy_allows_native(&policy, CAPABILITY_COMPUTE, "java/lang/ClassLoader", "findLoadedClass0"));
    CU_ASSERT_FALSE(policy_allows_native(&policy, CAPABILITY_COMPUTE, "java/lang/Class", "forName0"));
    CU_ASSERT_FALSE(policy_allows_native(&policy, CAPABILITY_COMPUTE, "java/util/zip/Inflater", "init"));
    CU_ASSERT_FALSE(policy_allows_native(&policy, CAPABILITY_PROCESS, "java/lang/ProcessImpl", "forkAndExec"));
    CU_ASSERT_FALSE(policy_allows_native(&policy, CAPABILITY_UNSET, "java/lang/Object", "hashCode"));
    CU_ASSERT_FALSE(policy_allows(&policy, CAPABILITY_ENTROPY));
    policy_free(&policy);
    policy = policy_default();
    CU_ASSERT_FALSE(policy_allows(&policy, CAPABILITY_SIGNAL));
}

TEST(a_ceiling_refuses_more_and_lowers_defaults)
{
    CU_ASSERT(fits("{}", "{'limits': {'memory': '32m'}}"));
    CU_ASSERT_FALSE(fits("{'limits': {'memory': '33m'}}", "{'limits': {'memory': '32m'}}"));
    CU_ASSERT_FALSE(fits("{'limits': {'cpu_time': 'none'}}", "{}"));
    CU_ASSERT(fits("{'files': {'read': 'a/b'}}", "{'files': {'write': 'a'}}"));
    CU_ASSERT_FALSE(fits("{'files': {'write': 'a/b'}}", "{'files': {'read': 'a'}}"));
    CU_ASSERT_FALSE(fits("{'files': {'read': 'ab'}}", "{'files': {'read': 'a'}}"));
    CU_ASSERT_FALSE(fits("{'files': {'read': 'a/../b'}}", "{'files': {'read': 'a'}}"));
    CU_ASSERT_FALSE(fits("{'network': {'connect': 'example.com:443'}}", "{}"));
    CU_ASSERT(fits("{'env': ['A=b']}", "{}"));
    CU_ASSERT_FALSE(fits("{'env': ['HOME']}", "{'env': ['HOME=/nowhere']}"));
    CU_ASSERT_FALSE(fits("{'natives': {'allow': 'signal'}}", "{}"));
}

TEST(a_job_decodes_only_when_complete)
{
    Job job = job_default();
    text_replace(&job.main, text_copy("Main"));
    string_list_add(&job.arguments, "");
    string_list_add(&job.policy.deny, "unsafe");
    job.options.max_heap_size = GIB;
    Buffer encoded = {0};
    job_encode(&job, &encoded);
    for (size_t size = 0; size <= encoded.size; size++) {
        Job decoded = job_default();
        Reader in = reader_of(encoded.bytes, size);
        CU_ASSERT_EQUAL(job_decode(&in, &decoded), size == encoded.size ? STATUS_OK : STATUS_TRUNCATED);
        if (size == encoded.size)
            CU_ASSERT(text_equal(decoded.main, "Main") && decoded.arguments.count == 1 &&
                      decoded.options.max_heap_size == GIB && string_list_contains(&decoded.policy.deny, "unsafe"));
        job_free(&decoded);
    }
    buffer_free(&encoded);
    job_free(&job);
}
