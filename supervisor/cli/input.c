#include "supervisor/cli/input.h"

#include "shared/path.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define LARGEST_INPUT (8 * MIB)

Status input_read(const char *path, Buffer *out, Problem *problem)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return FAIL(problem, STATUS_SYSTEM, "%s: %m", path);
    char part[16 * KIB];
    for (size_t size; out->size <= LARGEST_INPUT && (size = fread(part, 1, sizeof part, file)) > 0;)
        buffer_append(out, part, size);
    Status status = STATUS_OK;
    if (ferror(file))
        status = FAIL(problem, STATUS_SYSTEM, "%s: %m", path);
    else if (out->size > LARGEST_INPUT)
        status = FAIL(problem, STATUS_MALFORMED, "%s: the file is larger than 8 MiB", path);
    else if (out->size > 0 && memchr(out->bytes, '\0', out->size))
        status = FAIL(problem, STATUS_MALFORMED, "%s: the file is not UTF-8 text; save it as that", path);
    fclose(file);
    return status;
}

Status input_read_json(const char *path, json_t **document, Problem *problem)
{
    Buffer text = {0};
    Status status = input_read(path, &text, problem);
    if (status == STATUS_OK &&
        json_parse_object(text.size ? (char *)text.bytes : "", text.size, document, problem) != STATUS_OK)
        status = FAIL(problem, STATUS_MALFORMED, "%s: %s", path, problem->text);
    buffer_free(&text);
    return status;
}

Status input_apply_json(const char *path, const char *working_directory, InputApplier *apply, void *target,
                        Problem *problem)
{
    json_t *document;
    TRY(input_read_json(path, &document, problem));
    struct stat file;
    char *absolute = path_absolute(working_directory, path);
    char *folder = path_parent(absolute);
    bool has_folder = stat(path, &file) == 0 && S_ISREG(file.st_mode);
    Status status = apply(target, document, has_folder ? folder : working_directory, problem);
    if (status != STATUS_OK)
        problem_describe(problem, "%s: %s", path, problem->text);
    free(folder);
    free(absolute);
    json_decref(document);
    return status;
}

static Status apply_policy(void *policy, json_t *document, const char *base, Problem *problem)
{
    return policy_from_json(policy, document, base, problem);
}

Status input_read_policy(const char *path, const char *working_directory, Policy *policy, Problem *problem)
{
    return input_apply_json(path, working_directory, apply_policy, policy, problem);
}
