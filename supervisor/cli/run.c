/* cordon run: from the words to a job, and from its outcome to a report and an exit status. */
#include "shared/path.h"
#include "supervisor/cli/arguments.h"
#include "supervisor/cli/class_path.h"
#include "supervisor/cli/commands.h"
#include "supervisor/cli/console.h"
#include "supervisor/cli/input.h"
#include "supervisor/cli/records.h"
#include "supervisor/files/lone_jar.h"
#include "supervisor/images/library.h"
#include "supervisor/images/program.h"
#include "supervisor/process.h"
#include "supervisor/source/compile.h"

#include <stdio.h>
#include <stdlib.h>

static Status settle_policy(const Site *site, RunArguments *arguments, Policy *ceiling, Problem *problem)
{
    Policy *policy = &arguments->job.policy;
    *policy = policy_unset();
    if (arguments->policy_file)
        TRY(input_read_policy(arguments->policy_file, site->working_directory, policy, problem));
    policy_override(policy, &arguments->flags);
    policy_make_room_for_heap(policy, arguments->job.options.max_heap_size, LIMIT_NONE);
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

static void hide(const Site *site, const char *path, Grants *grants)
{
    char *absolute = path_absolute(site->working_directory, path);
    grants_add(grants, REACH_HIDDEN, absolute);
    free(absolute);
}

static Outcome run_from_image(const Site *site, const RunArguments *arguments, WorkerPlan plan)
{
    Problem problem;
    Outcome outcome = {0};
    Image image;
    plan.image = &image;
    if (!arguments->image_file || plan.job->options.no_image || plan.job->policy.libraries.count)
        plan.image = library_image_for(site, IMAGE_BOOT, &plan.job->options, &image);
    else if (program_image_open(site, arguments->image_file, plan.job, &image, &problem) != STATUS_OK)
        outcome_set(&outcome, VERDICT_INTERNAL_ERROR, "%s", problem.text);
    /* A program image has the classes already. */
    plan.opens_files &= !arguments->image_file;
    if (outcome.verdict == VERDICT_OK)
        outcome = console_run(&plan, NULL);
    image_close(&image);
    return outcome;
}

static Outcome make_image(const Site *site, ProgramRecipe recipe, WorkerPlan plan, Grants *grants)
{
    Problem problem;
    Outcome outcome = {0};
    Image boot;
    char *path = path_absolute(site->working_directory, recipe.path);
    recipe.path = path;
    plan.image = &boot;
    if (library_image_open(site, IMAGE_BOOT, &boot, &problem) == STATUS_OK)
        outcome = program_image_create(site, &recipe, &plan, grants);
    else
        outcome_set(&outcome, VERDICT_INTERNAL_ERROR, "%s", problem.text);
    image_close(&boot);
    free(path);
    return outcome;
}

/* `new_image` may be NULL. */
static Outcome launch(const Site *site, RunArguments *arguments, const char *new_image, Grants *grants,
                      Records *records)
{
    Job *job = &arguments->job;
    StringList words = run_arguments_launch(arguments, site->working_directory);
    /* The other forms have classes in places that the class path does not name. */
    job->keeps_class_path = !arguments->is_source && job->form != LAUNCH_CLASS_FILE;
    site_complete_job(site, job);
    site_hide_state(site, grants);
    if (new_image || arguments->image_file)
        hide(site, new_image ? new_image : arguments->image_file, grants);
    if (job->form != LAUNCH_VERSION)
        settle_class_path(site, arguments, grants);
    Outcome outcome = {0};
    Compiled compiled = {0};
    if (arguments->is_source)
        outcome = source_compile(site, job, grants, &compiled);
    int jar = new_image || job->form == LAUNCH_CLASS_FILE ? -1 : lone_jar_open(job, grants);
    WorkerPlan plan = {site->programs,
                       job,
                       grants,
                       .measure_at_end = arguments->report_file != NULL,
                       .wants_stacks = true,
                       .names_code = job->options.perf_map,
                       .opens_files = job->form != LAUNCH_VERSION && jar < 0,
                       .lone_jar = jar,
                       .profile = arguments->profile_file ? &records->profile : NULL,
                       .heap_dump = records->heap_dump};
    if (outcome.verdict == VERDICT_OK && new_image)
        outcome = make_image(site, (ProgramRecipe){new_image, &arguments->warm_ups, &words}, plan, grants);
    else if (outcome.verdict == VERDICT_OK)
        outcome = run_from_image(site, arguments, plan);
    descriptor_close(&jar);
    source_remove(&compiled);
    string_list_free(&words);
    return outcome;
}

static Status check_image_options(const RunArguments *arguments, bool makes_image, Problem *problem)
{
    const Job *job = &arguments->job;
    if (!makes_image && arguments->warm_ups.count)
        return FAIL(problem, STATUS_MALFORMED, "--warmup is an option of 'cordon image create'");
    if (makes_image &&
        (arguments->image_file || job->options.no_image || job->policy.libraries.count || job->form == LAUNCH_VERSION))
        return FAIL(problem, STATUS_MALFORMED,
                    "an image cannot be made with --image, --library, -Xshare:off or -version");
    return STATUS_OK;
}

int command_run(const Site *site, int count, char **words)
{
    return command_run_for_image(site, NULL, count, words);
}

int command_run_for_image(const Site *site, const char *path, int count, char **words)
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
        status = check_image_options(&arguments, path != NULL, &problem);
    if (status == STATUS_OK)
        status = site_check_jdk(site, version, sizeof version, &problem);

    Outcome outcome = {0};
    if (status == STATUS_OK)
        outcome = launch(site, &arguments, path, &grants, &records);
    else
        outcome_set(&outcome, VERDICT_INTERNAL_ERROR, "%s", problem.text);
    records_finish(&records, &outcome);
    int exit_status = console_finish(&outcome);
    outcome_free(&outcome);
    grants_free(&grants);
    run_arguments_free(&arguments);
    return exit_status;
}
