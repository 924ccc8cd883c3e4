#include "supervisor/source/compile.h"

#include "shared/embedded.h"
#include "shared/path.h"
#include "supervisor/cli/console.h"
#include "supervisor/files/scratch.h"
#include "supervisor/images/library.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define COMPILER_TIME (60 * SECOND)

/* SourceCompiler.java, as the build compiled it. */
extern const EmbeddedClass compiler_classes[];
extern const size_t compiler_class_count;

static Status write_class(int directory, const EmbeddedClass *class, Problem *problem)
{
    char *name = text_format("compiler/%s.class", class->name);
    int file = openat(directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    free(name);
    Status status = STATUS_OK;
    if (file < 0 || write(file, class->bytes, class->size) != (ssize_t) class->size)
        status = FAIL(problem, STATUS_SYSTEM, "cannot write to the temporary directory: %m");
    if (file >= 0)
        close(file);
    return status;
}

static Status prepare_folders(const Site *site, Compiled *compiled, Problem *problem)
{
    char *path = scratch_name(site->temporary);
    if (scratch_create(path, &compiled->directory, problem) != STATUS_OK) {
        free(path);
        return STATUS_SYSTEM;
    }
    compiled->path = path;
    if (mkdirat(compiled->directory, "compiler", 0700) != 0 || mkdirat(compiled->directory, "classes", 0700) != 0)
        return FAIL(problem, STATUS_SYSTEM, "cannot make a folder in %s: %m", path);
    for (size_t index = 0; index < compiler_class_count; index++)
        TRY(write_class(compiled->directory, &compiler_classes[index], problem));
    return STATUS_OK;
}

Status source_plan(const Site *site, const StringList *sources, const char *class_path, const Grants *readable,
                   Compiled *compiled, Job *compiler, Grants *grants, Problem *problem)
{
    TRY(prepare_folders(site, compiled, problem));
    compiler->policy.limits.memory = COMPILER_MEMORY;
    compiler->policy.limits.cpu_time = COMPILER_TIME;
    compiler->policy.limits.wall_time = 2 * COMPILER_TIME;
    compiler->policy.limits.output = MIB;
    site_complete_job(site, compiler);
    text_replace(&compiler->main, text_copy("SourceCompiler"));
    text_replace(&compiler->class_path, path_absolute(compiled->path, "compiler"));
    string_list_adopt(&compiler->arguments, path_absolute(compiled->path, "classes"));
    string_list_add(&compiler->arguments, class_path);
    string_list_add_all(&compiler->arguments, sources);

    for (size_t index = 0; index < readable->count; index++)
        grants_add(grants, readable->items[index].reach, readable->items[index].path);
    grants_add(grants, REACH_OWN_READ, compiler->class_path);
    grants_add(grants, REACH_OWN_WRITE, compiler->arguments.items[0]);
    return STATUS_OK;
}

/* Only javac's refusal, or a source that exhausts it, is the guest's fault. */
Outcome source_judge(const Outcome *compiler, const char *source)
{
    enum { JAVAC_REFUSED = 1 };
    Outcome outcome = {0};
    if (compiler->verdict == VERDICT_EXIT && compiler->guest_exit_code == JAVAC_REFUSED) {
        outcome_set(&outcome, VERDICT_COMPILE_ERROR, "javac refused %s", source);
    } else if (outcome_is_stop(compiler) && outcome_exit_status(compiler) == EXIT_LIMIT) {
        outcome_set(&outcome, VERDICT_COMPILE_ERROR, "compiling %s passed the compiler's own %s", source,
                    verdict_name(compiler->verdict));
    } else if (compiler->verdict != VERDICT_OK) {
        outcome_set(&outcome, VERDICT_INTERNAL_ERROR, "the compiler failed: %s: %s", verdict_name(compiler->verdict),
                    compiler->message);
    }
    return outcome;
}

void source_add_classes(const Compiled *compiled, Job *job, Grants *grants)
{
    /* The broker follows a link where a grant points. The compiler cannot have left one: it may not make it there. */
    char *classes = path_absolute(compiled->path, "classes");
    grants_add(grants, REACH_OWN_READ, classes);
    text_replace(&job->class_path, text_format("%s:%s", classes, job->class_path));
    free(classes);
}

static Outcome run_compiler(const WorkerPlan *plan, Job *job)
{
    Buffer printed = {0};
    Outcome compiler = console_run(plan, &printed);
    Outcome outcome = source_judge(&compiler, job->main);
    if (outcome.verdict == VERDICT_COMPILE_ERROR && outcome_is_stop(&compiler))
        fprintf(stderr, "error: %s\n", outcome.message);
    outcome_free(&compiler);
    buffer_append_string(&printed, "");
    text_replace(&job->main, (char *)printed.bytes);
    return outcome;
}

Outcome source_compile(const Site *site, Job *job, Grants *grants, Compiled *compiled)
{
    Problem problem;
    Outcome outcome = {0};
    if (access(job->main, R_OK) != 0) {
        outcome_set(&outcome, VERDICT_REJECTED, "cannot read %s: %m", job->main);
        fprintf(stderr, "error: %s\n", outcome.message);
        return outcome;
    }
    Job compiler = job_default();
    Grants compiler_grants = {0};
    if (source_plan(site, &(StringList){&job->main, 1}, job->class_path, grants, compiled, &compiler, &compiler_grants,
                    &problem) == STATUS_OK) {
        if (job->options.enable_preview)
            string_list_add(&compiler.properties, "cordon.preview=true");
        Image image;
        WorkerPlan plan = {site->programs, &compiler, &compiler_grants, .opens_files = true,
                           .image = library_image_for(site, IMAGE_COMPILER, &job->options, &image)};
        outcome = run_compiler(&plan, job);
        image_close(&image);
        source_add_classes(compiled, job, grants);
    } else {
        outcome_set(&outcome, VERDICT_INTERNAL_ERROR, "%s", problem.text);
    }
    grants_free(&compiler_grants);
    job_free(&compiler);
    return outcome;
}

void source_remove(Compiled *compiled)
{
    if (compiled->path)
        scratch_remove(compiled->path, compiled->directory);
    free(compiled->path);
}
