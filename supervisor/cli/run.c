/* cordon run: from the words to a job, and from its outcome to a report and an exit status. */
#include "shared/path.h"
#include "supervisor/cli/arguments.h"
#include "supervisor/cli/class_path.h"
#include "supervisor/cli/commands.h"
#include "supervisor/cli/console.h"
#include "supervisor/cli/input.h"
#include "supervisor/cli/records.h"
#include "supervisor/images/library.h"
#include "supervisor/source/compile.h"

#include <stdio.h>
#include <stdlib.h>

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

static Outcome launch(const Site *site, RunArguments *arguments, Grants *grants, Records *records)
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
        WorkerPlan plan = {site->programs,
                           job,
                           grants,
                           .measure_at_end = arguments->report_file != NULL,
                           .wants_stacks = true,
                           .names_code = job->options.perf_map,
                           .opens_files = job->form != LAUNCH_VERSION,
                           .profile = arguments->profile_file ? &records->profile : NULL,
                           .heap_dump = records->heap_dump,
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
    Records records = {0};
    if (records_open(&records, site->working_directory, &arguments, &grants, &later) != STATUS_OK)
        status = FAIL(&problem, STATUS_SYSTEM, "%s", later.text);
    char version[32];
    if (status == STATUS_OK)
        status = site_check_jdk(site, version, sizeof version, &problem);

    Outcome outcome = {0};
    if (status == STATUS_OK)
        outcome = launch(site, &arguments, &grants, &records);
    else
        outcome_set(&outcome, VERDICT_INTERNAL_ERROR, "%s", problem.text);
    records_finish(&records, &outcome);
    int exit_status = console_finish(&outcome);
    outcome_free(&outcome);
    grants_free(&grants);
    run_arguments_free(&arguments);
    return exit_status;
}
