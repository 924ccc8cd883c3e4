/* cordon policy check | suggest | natives | capabilities | syscalls */
#include "supervisor/cli/commands.h"
#include "supervisor/cli/console.h"
#include "supervisor/cli/input.h"
#include "supervisor/libraries.h"

#include <stdio.h>
#include <stdlib.h>

enum { EXIT_INVALID = 1 };

static int complain(const Problem *problem)
{
    char line[sizeof problem->text];
    text_sanitize(line, sizeof line, problem->text, true);
    fprintf(stderr, "cordon: %s\n", line);
    return EXIT_INVALID;
}

static int print_policy(const Policy *policy)
{
    json_t *document = policy_to_json(policy);
    json_dumpf(document, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(document);
    return 0;
}

/* Prints the policy as it will be applied. */
static int check(const Site *site, const char *path, const char *ceiling_path)
{
    Problem problem;
    Policy policy = policy_unset();
    Policy ceiling = policy_default();
    Status status = input_read_policy(path, site->working_directory, &policy, &problem);
    if (status == STATUS_OK && ceiling_path)
        status = input_read_policy(ceiling_path, site->working_directory, &ceiling, &problem);
    policy_complete(&policy, &ceiling);
    if (status == STATUS_OK && ceiling_path)
        status = policy_fit_under(&policy, &ceiling, &problem);
    int exit_status = status == STATUS_OK ? print_policy(&policy) : complain(&problem);
    policy_free(&policy);
    policy_free(&ceiling);
    return exit_status;
}

static const Setting *setting_with_flag(const char *flag)
{
    const Setting *setting = policy_settings;
    while (!text_equal(setting->flag, flag))
        setting++;
    return setting;
}

/* The guest chose the targets, so each goes through the checks of a flag's value. */
static void suggest_grant(Policy *policy, Capability capability, const char *target)
{
    const CapabilityInfo *info = &capability_info[capability];
    char shown[DENIAL_TARGET_CAPACITY];
    text_sanitize(shown, sizeof shown, target, true);
    if (!info->flag && info->grant != GRANT_OPT_IN) {
        fprintf(stderr, "cordon: no grant covers '%s' (%s)\n", info->name, shown);
        return;
    }
    /* A lookup is refused before the guest has named a port. */
    bool any_port = capability == CAPABILITY_NETWORK && text_ends_with(target, ":PORT");
    char *value = any_port ? text_format("%.*s*", (int)(strlen(target) - strlen("PORT")), target)
                           : text_copy(info->flag ? target : info->name);
    const Setting *setting = setting_with_flag(info->flag ? info->flag : "--allow");
    Problem problem;
    char *pinned;
    if (setting->kind == SETTING_LIBRARY && value[0] == '/' && library_pin(value, &pinned, &problem) == STATUS_OK)
        text_replace(&value, pinned);
    if ((setting->kind == SETTING_PATH && value[0] != '/') ||
        (setting->kind == SETTING_LIBRARY && !library_digest(value)))
        fprintf(stderr, "cordon: no grant covers '%s' (%s)\n", info->name, shown);
    else if (!string_list_contains(setting_list(setting, policy), value) &&
             setting_apply(setting, policy, value, "/", &problem) != STATUS_OK)
        complain(&problem);
    free(value);
}

static int suggest(const char *path)
{
    Problem problem;
    json_t *report;
    if (input_read_json(path, &report, &problem) != STATUS_OK)
        return complain(&problem);
    json_t *denied = json_object_get(report, "denied");
    bool is_report = json_is_array(denied);
    Policy policy = policy_unset();
    for (size_t index = 0; is_report && index < json_array_size(denied); index++) {
        const char *capability;
        const char *target;
        is_report =
            json_unpack(json_array_get(denied, index), "{ss ss}", "capability", &capability, "target", &target) == 0;
        if (is_report)
            suggest_grant(&policy, capability_named(capability), target);
    }
    problem_describe(&problem, "%s: this is not a report of 'cordon run --report'", path);
    int exit_status = is_report ? print_policy(&policy) : complain(&problem);
    policy_free(&policy);
    json_decref(report);
    return exit_status;
}

/* The table is the worker's. */
static int list_natives(const Site *site)
{
    Job job = job_default();
    job.form = LAUNCH_LIST_NATIVES;
    site_complete_job(site, &job);
    Outcome outcome = console_run(&(WorkerPlan){site->programs, &job, .grants = &(Grants){0}}, NULL);
    int exit_status = console_finish(&outcome);
    outcome_free(&outcome);
    job_free(&job);
    return exit_status;
}

/* Both tables are Markdown, and the manual holds them as they are printed. */
static int list_capabilities(void)
{
    static const char *const grants[] = {
        [GRANT_DEFAULT] = "by default", [GRANT_OPT_IN] = "`--allow`", [GRANT_NEVER] = "never"};
    puts("| Capability | Granted | Covers |\n|---|---|---|");
    for (const CapabilityInfo *info = &capability_info[CAPABILITY_UNSET + 1]; info < capability_info + CAPABILITY_COUNT;
         info++) {
        if (info->grant == GRANT_BROKERED)
            printf("| `%s` | `%s` | %s |\n", info->name, info->flag, info->meaning);
        else
            printf("| `%s` | %s | %s |\n", info->name, grants[info->grant], info->meaning);
    }
    return 0;
}

static int list_system_calls(void)
{
    static const struct {
        const char *call;
        const char *mark;
        Capability capability;
        const char *reason;
    } rows[] = {
#define GROUP(name, text) {.capability = CAPABILITY_##name, .reason = (text)},
#define ALLOW(name) {.call = #name, .mark = ""},
#define ALLOW_IF(name, ...) {.call = #name, .mark = " (some arguments)"},
#define FAIL_WITH(name, error) {.call = #name, .mark = " (always fails)"},
#define SOCKET_OPTIONS(X) X(level, option)
#include "policy/syscalls.def"
    };
    printf("| Capability | For | System calls |\n|---|---|---");
    for (size_t index = 0; index < COUNT_OF(rows); index++) {
        const char *previous = index > 0 ? rows[index - 1].call : NULL;
        if (!rows[index].call)
            printf("%s|\n| `%s` | %s | ", previous ? " " : "", capability_info[rows[index].capability].name,
                   rows[index].reason);
        else if (!previous || !text_equal(previous, rows[index].call))
            printf("%s`%s`%s", previous ? ", " : "", rows[index].call, rows[index].mark);
    }
    puts(" |");
    return 0;
}

int command_policy(const Site *site, int count, char **words)
{
    const char *verb = count > 0 ? words[0] : "";
    if (text_equal(verb, "check") && (count == 2 || (count == 4 && text_equal(words[2], "--ceiling"))))
        return check(site, words[1], count == 4 ? words[3] : NULL);
    if (text_equal(verb, "suggest") && count == 2)
        return suggest(words[1]);
    if (text_equal(verb, "natives") && count == 1)
        return list_natives(site);
    if (text_equal(verb, "capabilities") && count == 1)
        return list_capabilities();
    if (text_equal(verb, "syscalls") && count == 1)
        return list_system_calls();
    bool wants_help = text_equal(verb, "--help") || text_equal(verb, "-h");
    fputs("usage: cordon policy check FILE [--ceiling FILE]   validate a policy, and print it as it will be applied\n"
          "       cordon policy suggest REPORT                print the policy that grants what a run was refused\n"
          "       cordon policy natives                       list each native method with its capability\n"
          "       cordon policy capabilities                  list the capabilities\n"
          "       cordon policy syscalls                      list the system calls that a worker may make\n",
          wants_help ? stdout : stderr);
    return wants_help ? 0 : EXIT_INTERNAL;
}
