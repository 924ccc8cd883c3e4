#include "supervisor/service/runs.h"

#include "shared/path.h"
#include "supervisor/files/scratch.h"
#include "supervisor/service/console/activity.h"
#include "supervisor/service/files.h"
#include "supervisor/service/janitor.h"
#include "supervisor/service/service.h"

#include <limits.h>
#include <stdlib.h>

enum { LONGEST_FILE_NAME = 1024 };

/* ---- What to run ---- */

Run *run_new(Tenant *tenant)
{
    Run *run = checked_allocate(sizeof *run);
    run->task = (Task){.tenant = tenant, .is_run = true, .is_patient = true};
    run->job = job_default();
    return run;
}

static void remove_folder(Compiled *folder)
{
    if (folder->path)
        janitor_remove(folder->path, folder->directory);
    free(folder->path);
    *folder = (Compiled){0};
}

void run_free(Run *run)
{
    for (size_t index = 0; index < run->file_count; index++) {
        free(run->files[index].name);
        buffer_free(&run->files[index].bytes);
    }
    for (size_t index = 0; index < run->input_count; index++)
        buffer_free(&run->inputs[index].input);
    free(run->files);
    free(run->inputs);
    job_free(&run->job);
    string_list_free(&run->sources);
    remove_folder(&run->folder);
    remove_folder(&run->compiled);
    buffer_free(&run->class_name);
    buffer_free(&run->diagnostics);
    free(run);
}

static Status check_file_name(const Run *run, const char *name, Problem *problem)
{
    if (run->file_count == RUN_MOST_FILES)
        return FAIL(problem, STATUS_MALFORMED, "a run has at most %d files", RUN_MOST_FILES);
    for (const char *part = name;; part++) {
        size_t length = strcspn(part, "/");
        if (strspn(part, ".") >= length || length > NAME_MAX || strlen(name) > LONGEST_FILE_NAME || strchr(name, ':'))
            return FAIL(problem, STATUS_MALFORMED, "the file name '%.200s' is not a plain relative path", name);
        part += length;
        if (!*part)
            break;
    }
    for (size_t index = 0; index < run->file_count; index++)
        if (path_is_within(name, run->files[index].name) || path_is_within(run->files[index].name, name))
            return FAIL(problem, STATUS_MALFORMED, "the files '%.200s' and '%.200s' clash", name,
                        run->files[index].name);
    return STATUS_OK;
}

Status run_add_file(Run *run, const char *name, Buffer bytes, Problem *problem)
{
    if (check_file_name(run, name, problem) != STATUS_OK) {
        buffer_free(&bytes);
        return STATUS_MALFORMED;
    }
    run->files = checked_resize(run->files, (run->file_count + 1) * sizeof *run->files);
    run->files[run->file_count++] = (RunFile){text_copy(name), bytes};
    return STATUS_OK;
}

Status run_add_input(Run *run, Buffer bytes, void *owner, Problem *problem)
{
    if (run->input_count == RUN_MOST_INPUTS) {
        buffer_free(&bytes);
        return FAIL(problem, STATUS_MALFORMED, "a run has at most %d inputs", RUN_MOST_INPUTS);
    }
    run->inputs = checked_resize(run->inputs, (run->input_count + 1) * sizeof *run->inputs);
    run->inputs[run->input_count++] = (RunInput){.run = run, .input = bytes, .owner = owner};
    return STATUS_OK;
}

static bool has_file(const Run *run, const char *name)
{
    for (size_t index = 0; index < run->file_count; index++)
        if (text_equal(run->files[index].name, name))
            return true;
    return false;
}

/* The compiler looks for the main class in the first source. */
static void list_sources(Run *run, const char *first)
{
    if (has_file(run, first))
        string_list_add(&run->sources, first);
    for (size_t index = 0; index < run->file_count; index++)
        if (text_ends_with(run->files[index].name, ".java") && !text_equal(run->files[index].name, first))
            string_list_add(&run->sources, run->files[index].name);
    run->needs_compiling = run->sources.count > 0;
}

Status run_plan(Run *run, Problem *problem)
{
    Job *job = &run->job;
    const char *only_jar = NULL;
    size_t jar_count = 0;
    text_replace(&job->class_path, text_copy("."));
    for (size_t index = 0; index < run->file_count; index++) {
        if (text_ends_with(run->files[index].name, ".jar")) {
            only_jar = jar_count++ ? NULL : run->files[index].name;
            text_replace(&job->class_path, text_format("%s:%s", job->class_path, run->files[index].name));
        }
    }
    bool names_source = text_ends_with(job->main, ".java");
    if (run->file_count == 0)
        return FAIL(problem, STATUS_MALFORMED, "a run needs files, such as Main.java");
    if (names_source && !has_file(run, job->main))
        return FAIL(problem, STATUS_MALFORMED, "main names '%s', which is not among the files", job->main);
    list_sources(run, names_source ? job->main : "Main.java");
    if (names_source)
        job->main[0] = '\0';
    if (!job->main[0] && !run->needs_compiling)
        text_replace(&job->main, text_copy(only_jar && !has_file(run, "Main.class") ? only_jar : "Main"));
    if (text_ends_with(job->main, ".jar") && has_file(run, job->main)) {
        job->form = LAUNCH_JAR;
        text_replace(&job->class_path, text_copy(job->main));
    } else if (text_ends_with(job->main, ".class") && has_file(run, job->main)) {
        job->main[strlen(job->main) - strlen(".class")] = '\0';
    }
    return STATUS_OK;
}

/* ---- Running it ---- */

/* Each worker gets its own copy, so that no input sees what another did to the files. */
static Status lay_out_files(const Run *run, Compiled *folder, Problem *problem)
{
    char *path = scratch_name(service.site.temporary);
    if (scratch_create(path, &folder->directory, problem) != STATUS_OK) {
        free(path);
        return STATUS_SYSTEM;
    }
    folder->path = path;
    for (size_t index = 0; index < run->file_count; index++) {
        char *file = path_absolute(path, run->files[index].name);
        Status status = work_file_write(file, reader_of_buffer(&run->files[index].bytes), problem);
        free(file);
        TRY(status);
    }
    return STATUS_OK;
}

static void finish_input(RunInput *input, const Outcome *outcome)
{
    Run *run = input->run;
    run->task.tenant->usage.runs[outcome->verdict]++;
    activity_note_outcome(run->task.tenant, WORK_RUN, "", "", outcome);
    run->input_done(input, outcome);
    buffer_free(&input->out);
    buffer_free(&input->err);
    remove_folder(&input->folder);
    if (++run->inputs_done == run->input_count) {
        run->done(run);
        run_free(run);
    }
}

/* Gives every input that has not started the same outcome. The run may be gone afterwards. */
static void abandon(Run *run, const Outcome *outcome, Reader messages)
{
    for (size_t left = run->input_count - run->inputs_started; left > 0; left--) {
        RunInput *input = &run->inputs[run->inputs_started++];
        size_t size = MIN(messages.left, service.config.run_output / run->input_count);
        buffer_append(&input->err, messages.next, size);
        finish_input(input, outcome);
    }
}

static void abandon_for(Run *run, const char *reason)
{
    Outcome outcome = {0};
    outcome_set(&outcome, VERDICT_INTERNAL_ERROR, "%s", reason);
    abandon(run, &outcome, (Reader){0});
}

static void on_compiler_output(void *owner, MessageKind stream, Reader bytes)
{
    Run *run = owner;
    buffer_append(stream == MESSAGE_STDOUT ? &run->class_name : &run->diagnostics, bytes.next, bytes.left);
}

static void on_compiler_end(void *owner, Outcome *compiler)
{
    Run *run = owner;
    admission_release(run->task.tenant, true);
    remove_folder(&run->folder);
    Outcome outcome = source_judge(compiler, run->sources.items[0]);
    if (outcome.verdict != VERDICT_OK) {
        abandon(run, &outcome, reader_of_buffer(&run->diagnostics));
        return;
    }
    buffer_append_string(&run->class_name, "");
    if (!run->job.main[0])
        text_replace(&run->job.main, text_copy((char *)run->class_name.bytes));
    run->needs_compiling = false;
    admission_resubmit(&run->task, true);
}

static Status start_compiler(Run *run, Problem *problem)
{
    static const DriverCalls calls = {.output = on_compiler_output, .end = on_compiler_end};
    TRY(lay_out_files(run, &run->folder, problem));
    Driver *driver = driver_new(run->task.tenant, "compiling", &calls, run);
    Grants readable = {&(Grant){REACH_OWN_READ, run->folder.path}, 1};
    if (source_plan(&service.site, &run->sources, run->job.class_path, &readable, &run->compiled, &driver->job,
                    &driver->grants, problem) != STATUS_OK) {
        driver_discard(driver);
        return STATUS_SYSTEM;
    }
    text_replace(&driver->job.working_directory, text_copy(run->folder.path));
    driver->job.policy.limits.memory = MIN(COMPILER_MEMORY, service.config.memory);
    driver->opens_files = true;
    driver_start(driver);
    return STATUS_OK;
}

/* Each input has its share of `run_output`, whatever the others print. Beyond their shares they have as much again. */
static void on_input_output(void *owner, MessageKind stream, Reader bytes)
{
    RunInput *input = owner;
    Run *run = input->run;
    uint64_t most = service.config.run_output;
    uint64_t share = most / run->input_count;
    uint64_t share_left = share - MIN(share, input->out.size + input->err.size);
    size_t size = input->is_truncated ? 0 : MIN(bytes.left, share_left + most - run->output_beyond_shares);
    run->output_beyond_shares += size - MIN(size, share_left);
    input->is_truncated |= size < bytes.left;
    buffer_append(stream == MESSAGE_STDOUT || run->merges_streams ? &input->out : &input->err, bytes.next, size);
}

static void on_input_end(void *owner, Outcome *outcome)
{
    RunInput *input = owner;
    admission_release(input->run->task.tenant, true);
    finish_input(input, outcome);
}

static Status start_input(Run *run, Problem *problem)
{
    static const DriverCalls calls = {.output = on_input_output, .end = on_input_end};
    RunInput *input = &run->inputs[run->inputs_started];
    TRY(lay_out_files(run, &input->folder, problem));
    Driver *driver = driver_new(run->task.tenant, "running", &calls, input);
    Job *job = &driver->job;
    job_copy(job, &run->job);
    site_complete_job(&service.site, job);
    text_replace(&job->working_directory, text_copy(input->folder.path));
    bool may_write = policy_allows(&job->policy, CAPABILITY_FILE_WRITE);
    grants_add(&driver->grants, may_write ? REACH_OWN_WRITE : REACH_OWN_READ, input->folder.path);
    if (run->compiled.path)
        source_add_classes(&run->compiled, job, &driver->grants);
    driver->granted = job;
    driver->opens_files = true;
    driver->input = reader_of_buffer(&input->input);
    driver_start(driver);
    if (run->input_started)
        run->input_started(input);
    if (++run->inputs_started < run->input_count)
        admission_resubmit(&run->task, false);
    return STATUS_OK;
}

static bool start(Task *task)
{
    Problem problem;
    Run *run = (Run *)task;
    Tenant *tenant = task->tenant;
    policy_clamp(&run->job.policy, &tenant->ceiling); /* It may have come down since. */
    if (run->needs_compiling
            ? !drivers_make_room(NULL, MIN(COMPILER_MEMORY, service.config.memory), ROOM_FOR_NEW_WORKER)
            : !drivers_make_room(tenant, run->job.policy.limits.memory, ROOM_FOR_NEW_WORKER))
        return false;
    run->has_begun = true;
    if ((run->needs_compiling ? start_compiler(run, &problem) : start_input(run, &problem)) != STATUS_OK) {
        admission_release(tenant, true);
        abandon_for(run, problem.text);
    }
    return true;
}

static void refuse(Task *task, Refusal refusal, const char *reason)
{
    Run *run = (Run *)task;
    if (run->has_begun) {
        abandon_for(run, reason);
    } else {
        run->refused(run, refusal, reason);
        run_free(run);
    }
}

void run_submit(Run *run)
{
    run->task.refuse = refuse;
    run->task.start = start;
    if (run->is_admitted)
        admission_resubmit(&run->task, false);
    else
        admission_submit(&run->task);
}
