#include "supervisor/cli/records.h"

#include "policy/resolve.h"
#include "shared/path.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Where the guest can write, an earlier guest may have left a link for us to follow. */
static bool may_be_planted(const Policy *policy, const char *link)
{
    const StringList *roots = &policy->write;
    for (size_t index = 0; index < roots->count; index++) {
        Resolution root;
        resolve_path(&root, "/", roots->items[index], true, NULL);
        if (path_is_within(link, root.path))
            return true;
    }
    return false;
}

static bool passes_planted_link(const char *path, const Policy *policy)
{
    bool planted = false;
    for (const char *end = path; !planted && *end;) {
        end = strchrnul(end + 1, '/');
        char *prefix = text_format("%.*s", (int)(end - path), path);
        Resolution place;
        char first;
        resolve_path(&place, "/", prefix, false, NULL);
        planted = readlink(place.path, &first, 1) > 0 && may_be_planted(policy, place.path);
        free(prefix);
    }
    return planted;
}

/* --report /dev/stderr adds to that stream; opening it anew would cut a file to which it is redirected. */
static int open_for_writing(const char *path)
{
    struct stat wanted;
    struct stat stream;
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO && stat(path, &wanted) == 0; descriptor++)
        if (fstat(descriptor, &stream) == 0 && stream.st_dev == wanted.st_dev && stream.st_ino == wanted.st_ino)
            return fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOCTTY | O_CLOEXEC, 0666);
}

typedef struct {
    const char *working_directory;
    const Policy *policy;
    Grants *grants;
    Problem *problem;
} Request;

static Status claim_path(const Request *request, const char *flag, const char *path)
{
    grants_add(request->grants, REACH_HIDDEN, path);
    if (passes_planted_link(path, request->policy))
        return FAIL(request->problem, STATUS_DENIED, "%s %s leads through a link in a folder that guests can write to",
                    flag, path);
    return STATUS_OK;
}

static Status open_file(const Request *request, const char *flag, const char *name, FILE **out)
{
    if (!name)
        return STATUS_OK;
    char *path = path_absolute(request->working_directory, name);
    Status status = claim_path(request, flag, path);
    int descriptor = status == STATUS_OK ? open_for_writing(path) : -1;
    *out = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (status == STATUS_OK && !*out)
        status = FAIL(request->problem, STATUS_SYSTEM, "cannot write the %s to %s: %m", text_after(flag, "--"), path);
    free(path);
    return status;
}

/* As in HotSpot, the path may name a folder, and is the working directory by default. */
static Status open_heap_dump(const Request *request, const VmOptions *options, HeapDump **out)
{
    if (!options->heap_dump_on_out_of_memory)
        return STATUS_OK;
    char *path = path_absolute(request->working_directory, options->heap_dump_path);
    struct stat found;
    if (stat(path, &found) == 0 && S_ISDIR(found.st_mode))
        text_replace(&path, text_format("%s%sjava_pid%d.hprof", path, text_ends_with(path, "/") ? "" : "/", getpid()));
    Status status = claim_path(request, "-XX:HeapDumpPath", path);
    if (status == STATUS_OK)
        status = heap_dump_open(path, request->policy->limits.memory, out, request->problem);
    free(path);
    return status;
}

Status records_open(Records *records, const char *working_directory, const RunArguments *arguments, Grants *grants,
                    Problem *problem)
{
    Request request = {working_directory, &arguments->job.policy, grants, problem};
    TRY(open_file(&request, "--report", arguments->report_file, &records->report));
    TRY(open_file(&request, "--profile", arguments->profile_file, &records->profile_file));
    const char *extension = arguments->profile_file ? strrchr(arguments->profile_file, '.') : NULL;
    records->wants_graph = extension && strcasecmp(extension, ".svg") == 0;
    return open_heap_dump(&request, &arguments->job.options, &records->heap_dump);
}

static void close_file(FILE *file, const char *what, Outcome *outcome)
{
    bool failed = ferror(file) != 0;
    if (fclose(file) != 0 || failed)
        outcome_set(outcome, VERDICT_INTERNAL_ERROR, "cannot write the %s: %m", what);
}

void records_finish(Records *records, Outcome *outcome)
{
    if (records->heap_dump)
        heap_dump_announce(records->heap_dump);
    heap_dump_close(records->heap_dump);
    if (records->profile_file) {
        (records->wants_graph ? profile_write_graph : profile_write_collapsed)(&records->profile,
                                                                               records->profile_file);
        close_file(records->profile_file, "profile", outcome);
    }
    profile_free(&records->profile);
    if (records->report) {
        json_t *document = outcome_to_json(outcome);
        json_dumpf(document, records->report, JSON_REAL_PRECISION(12));
        fputc('\n', records->report);
        close_file(records->report, "report", outcome);
        json_decref(document);
    }
}
