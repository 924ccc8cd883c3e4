/* cordon run: from the words to a job, and from its outcome to a report and an exit status. */
#include "policy/resolve.h"
#include "shared/path.h"
#include "supervisor/cli/arguments.h"
#include "supervisor/cli/class_path.h"
#include "supervisor/cli/commands.h"
#include "supervisor/cli/console.h"
#include "supervisor/cli/input.h"
#include "supervisor/images/library.h"
#include "supervisor/source/compile.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Besides the heap: the young generation's copy room, class metadata, code and stacks. */
static uint64_t memory_to_fit(uint64_t heap)
{
    return heap + heap / 4 + 64 * MIB;
}

static Status settle_policy(const Site *site, RunArguments *arguments, Policy *ceiling, Problem *problem)
{
    Policy *policy = &arguments->job.policy;
    *policy = policy_unset();
    if (arguments->policy_file)
        TRY(input_read_policy(arguments->policy_file, site->working_directory, policy, problem));
    policy_override(policy, &arguments->flags);
    uint64_t heap = arguments->job.options.max_heap_size;
    if (policy->limits.memory == LIMIT_UNSET && memory_to_fit(heap) > policy_default().limits.memory)
        policy->limits.memory = memory_to_fit(heap);
    if (!arguments->ceiling_file) {
        policy_complete(policy, NULL);
        return STATUS_OK;
    }
    TRY(input_read_policy(arguments->ceiling_file, site->working_directory, ceiling, problem));
    policy_complete(policy, ceiling);
    return policy_fit_under(policy, ceiling, problem);
}

/* Sets the class path, and grants what the form of launch lets the guest read. */
static void settle_class_path(const Site *site, RunArguments *arguments, Grants *grants)
{
    Job *job = &arguments->job;
    char *main_path = path_absolute(site->working_directory, job->main);
    if (job->form == LAUNCH_JAR) {
        text_replace(&job->class_path, text_copy(job->main));
        grants_add(grants, REACH_READ, main_path);
    } else if (arguments->class_path) {
        text_replace(&job->class_path, class_path_expand(arguments->class_path, site->working_directory, grants));
    } else {
        text_replace(&job->class_path, text_copy(job->form == LAUNCH_CLASS_FILE ? "" : "."));
        grants_add(grants, REACH_CLASS_FILES, site->working_directory);
    }
    if (job->form == LAUNCH_CLASS_FILE) {
        char *folder = path_parent(main_path);
        grants_add(grants, REACH_CLASS_FILES, folder);
        free(folder);
        text_replace(&job->main, text_copy(main_path));
    }
    if (arguments->is_source || job->form == LAUNCH_CLASS_FILE)
        grants_add(grants, REACH_READ, main_path);
    free(main_path);
}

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
static int open_for_report(const char *path)
{
    struct stat wanted;
    struct stat stream;
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO && stat(path, &wanted) == 0; descriptor++)
        if (fstat(descriptor, &stream) == 0 && stream.st_dev == wanted.st_dev && stream.st_ino == wanted.st_ino)
            return fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOCTTY | O_CLOEXEC, 0666);
}

/* Opened before the guest runs, and hidden from it. */
static Status open_report(const Site *site, const RunArguments *arguments, Grants *grants, int *report,
                          Problem *problem)
{
    char *path = path_absolute(site->working_directory, arguments->report_file);
    Status status = STATUS_OK;
    if (passes_planted_link(path, &arguments->job.policy))
        status =
            FAIL(problem, STATUS_DENIED, "--report %s leads through a link in a folder that guests can write to", path);
    else if (*report = open_for_report(path), *report < 0)
        status = FAIL(problem, STATUS_SYSTEM, "cannot write the report to %s: %m", path);
    grants_add(grants, REACH_HIDDEN, path);
    free(path);
    return status;
}

static void write_report(int report, Outcome *outcome)
{
    json_t *document = outcome_to_json(outcome);
    char *text = json_dumps(document, JSON_REAL_PRECISION(12));
    if (!text || dprintf(report, "%s\n", text) < 0 || close(report) != 0)
        outcome_set(outcome, VERDICT_INTERNAL_ERROR, "cannot write the report: %m");
    free(text);
    json_decref(document);
}

static Outcome launch(const Site *site, RunArguments *arguments, Grants *grants)
{
    Job *job = &arguments->job;
    site_complete_job(site, job);
    site_hide_state(site, grants);
    if (job->form != LAUNCH_VERSION)
        settle_class_path(site, arguments, grants);
    Outcome outcome = {0};
    Compiled compiled = {0};
    if (arguments->is_source)
        outcome = source_compile(site, job, grants, &compiled);
    if (outcome.verdict == VERDICT_OK) {
        Image image;
        WorkerPlan plan = {site->programs, job, grants, .measure_at_end = arguments->report_file != NULL,
                           .image = library_image_for(site, IMAGE_BOOT, &job->options, &image)};
        outcome = console_run(&plan, NULL);
        image_close(&image);
    }
    source_remove(&compiled);
    return outcome;
}

int command_run(const Site *site, int count, char **words)
{
    Problem problem;
    RunArguments arguments;
    Status status = run_arguments_parse(count, words, site->working_directory, &arguments, &problem);
    if (status == STATUS_OK && arguments.wants_help) {
        run_arguments_print_help();
        run_arguments_free(&arguments);
        return 0;
    }
    /* The policy is settled even after a bad word, since it says whether the report's path can be trusted. */
    Problem later;
    Policy ceiling = policy_default();
    Status settled = settle_policy(site, &arguments, &ceiling, status == STATUS_OK ? &problem : &later);
    status = status == STATUS_OK ? settled : status;
    policy_free(&ceiling);

    Grants grants = {0};
    int report = -1;
    if (arguments.report_file && open_report(site, &arguments, &grants, &report, &later) != STATUS_OK)
        status = FAIL(&problem, STATUS_SYSTEM, "%s", later.text);
    char version[32];
    if (status == STATUS_OK)
        status = site_check_jdk(site, version, sizeof version, &problem);

    Outcome outcome = {0};
    if (status == STATUS_OK)
        outcome = launch(site, &arguments, &grants);
    else
        outcome_set(&outcome, VERDICT_INTERNAL_ERROR, "%s", problem.text);
    if (report >= 0)
        write_report(report, &outcome);
    int exit_status = console_finish(&outcome);
    outcome_free(&outcome);
    grants_free(&grants);
    run_arguments_free(&arguments);
    return exit_status;
}
