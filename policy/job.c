#include "policy/job.h"

#include <stdlib.h>

/* Both ends are the same build, so plain fields travel as their bytes. */
#define PLAIN_FIELDS(X) \
    X(form) X(system_assertions) X(trains) X(keeps_class_path) X(options) X(policy.limits) X(policy.paths_are_pinned)
#define TEXT_FIELDS(X) X(main) X(class_path) X(working_directory) X(temporary_directory) X(java_home) X(lone_jar)
#define LAUNCH_LISTS(X) X(arguments) X(properties) X(assertions) X(vm_arguments)
#define POLICY_LISTS(X) \
    X(policy.read)      \
    X(policy.write)     \
    X(policy.connect) X(policy.env) X(policy.allow) X(policy.deny) X(policy.collector) X(policy.libraries)
#define LIST_FIELDS(X) LAUNCH_LISTS(X) POLICY_LISTS(X)

Job job_default(void)
{
#define EMPTY_TEXT(field) .field = text_copy(""),
    return (Job){.options = vm_options_default, .policy = policy_default(), TEXT_FIELDS(EMPTY_TEXT)};
}

void job_free(Job *job)
{
#define FREE_TEXT(field) free(job->field);
#define FREE_LIST(field) string_list_free(&job->field);
    TEXT_FIELDS(FREE_TEXT)
    LIST_FIELDS(FREE_LIST)
}

void job_encode(const Job *job, Buffer *out)
{
#define ENCODE_PLAIN(field) buffer_append(out, &job->field, sizeof job->field);
#define ENCODE_TEXT(field) buffer_append_string(out, job->field);
#define ENCODE_LIST(field) string_list_encode(&job->field, out);
    PLAIN_FIELDS(ENCODE_PLAIN)
    TEXT_FIELDS(ENCODE_TEXT)
    LIST_FIELDS(ENCODE_LIST)
}

static Status decode_text(Reader *in, char **field)
{
    const char *text;
    TRY(reader_string(in, &text));
    text_replace(field, text_copy(text));
    return STATUS_OK;
}

Status job_decode(Reader *in, Job *job)
{
#define DECODE_PLAIN(field) TRY(reader_copy(in, &job->field, sizeof job->field));
#define DECODE_TEXT(field) TRY(decode_text(in, &job->field));
#define DECODE_LIST(field) TRY(string_list_decode(in, &job->field));
    PLAIN_FIELDS(DECODE_PLAIN)
    TEXT_FIELDS(DECODE_TEXT)
    LIST_FIELDS(DECODE_LIST)
    return in->left == 0 ? STATUS_OK : STATUS_MALFORMED;
}

void job_copy(Job *copy, const Job *job)
{
    Buffer encoded = {0};
    job_encode(job, &encoded);
    Reader in = reader_of(encoded.bytes, encoded.size);
    CHECK(job_decode(&in, copy) == STATUS_OK);
    buffer_free(&encoded);
}

bool job_equal(const Job *left, const Job *right)
{
    Buffer first = {0};
    Buffer second = {0};
    job_encode(left, &first);
    job_encode(right, &second);
    bool equal = first.size == second.size && memcmp(first.bytes, second.bytes, first.size) == 0;
    buffer_free(&first);
    buffer_free(&second);
    return equal;
}
