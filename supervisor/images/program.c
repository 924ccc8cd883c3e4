#include "supervisor/images/program.h"

#include "policy/settings.h"
#include "shared/path.h"
#include "supervisor/cli/console.h"
#include "supervisor/process.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define FINISHING_MEMORY GIB
#define FINISHING_TIME (300 * SECOND)

/* A link to a folder above it would have no end. */
enum { DEEPEST_PACKAGE = 32 };

static uint64_t digest_text(uint64_t digest, const char *text)
{
    return image_digest(digest, text, strlen(text) + 1);
}

static uint64_t digest_stamp(uint64_t digest, const struct stat *file)
{
    const int64_t stamp[] = {file->st_size, file->st_mtim.tv_sec, file->st_mtim.tv_nsec};
    return image_digest(digest, stamp, sizeof stamp);
}

/* Of the class files in a tree, in any order. No package has a dot in its name. Closes `descriptor`. */
static uint64_t digest_tree(uint64_t path, int descriptor, unsigned depth)
{
    DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!folder)
        return 0;
    uint64_t sum = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        uint64_t digest = digest_text(path, entry->d_name);
        struct stat file;
        if (text_ends_with(entry->d_name, ".class"))
            sum += fstatat(descriptor, entry->d_name, &file, 0) == 0 ? digest_stamp(digest, &file) : 0;
        else if (entry->d_type != DT_REG && !strchr(entry->d_name, '.') && depth < DEEPEST_PACKAGE)
            sum += digest_tree(digest, openat(descriptor, entry->d_name, O_RDONLY | O_DIRECTORY | O_CLOEXEC),
                               entry->d_type == DT_LNK ? MAX(depth + 1, DEEPEST_PACKAGE - 4) : depth + 1);
    }
    closedir(folder);
    return sum;
}

/* The classes of an image know the real path of their entry. */
static uint64_t digest_entry(uint64_t digest, const char *entry)
{
    char path[PATH_MAX];
    struct stat file;
    if (!realpath(*entry ? entry : ".", path) || stat(path, &file) != 0)
        return digest;
    digest = digest_text(digest, path);
    if (!S_ISDIR(file.st_mode))
        return digest_stamp(digest, &file);
    uint64_t tree = digest_tree(0, open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), 0);
    return image_digest(digest, &tree, sizeof tree);
}

static Status find_key(const Site *site, const Job *job, ImageKey *key, Problem *problem)
{
    TRY(image_key_find(IMAGE_PROGRAM, site->programs, site->java_home, key, problem));
    char *copy = text_copy(job->class_path);
    for (char *rest = copy, *entry; job->keeps_class_path && (entry = strsep(&rest, ":"));)
        key->inputs = digest_entry(key->inputs, entry);
    free(copy);
    for (size_t index = 0; index < job->policy.allow.count; index++)
        key->natives += digest_text(0, job->policy.allow.items[index]);
    return STATUS_OK;
}

Status program_image_open(const Site *site, const char *path, const Job *job, Image *image, Problem *problem)
{
    ImageKey key;
    *image = (Image){.descriptor = -1};
    TRY(find_key(site, job, &key, problem));
    Status status = image_open(path, &key, image, problem);
    if (status != STATUS_OK)
        return FAIL(problem, status, "cannot use the image %s: %s; 'cordon image create' makes one", path,
                    problem->text);
    return STATUS_OK;
}

static bool has_guest_ended(const Outcome *outcome)
{
    return outcome->verdict == VERDICT_OK || outcome->verdict == VERDICT_EXIT || outcome->verdict == VERDICT_EXCEPTION;
}

static Status open_draft(const char *path, Grants *grants, ImageDraft *draft, Problem *problem)
{
    mode_t mask = umask(0);
    umask(mask);
    TRY(image_draft_open(path, 0644 & ~mask, draft, problem));
    grants_add(grants, REACH_HIDDEN, draft->path);
    return STATUS_OK;
}

static Outcome train(WorkerPlan plan, const Image *from, ImageDraft *trace)
{
    Job job = job_default();
    job_copy(&job, plan.job);
    job.trains = true;
    plan.job = &job;
    plan.image = from;
    plan.new_image = &trace->image;
    Outcome outcome = console_run(&plan, NULL);
    if (outcome.verdict != VERDICT_OK && has_guest_ended(&outcome))
        fprintf(stderr, "cordon: warning: the program ended with status %d; the image has what it did until then\n",
                outcome_exit_status(&outcome));
    job_free(&job);
    return outcome;
}

/* The guest's options and limits are not this worker's, since they could keep it from compiling. */
static Outcome finish(const Site *site, const WorkerPlan *guest, const Image *trace, ImageDraft *draft)
{
    Job job = job_default();
    job.form = LAUNCH_FINISH_IMAGE;
    job.keeps_class_path = guest->job->keeps_class_path;
    policy_override(&job.policy, &guest->job->policy);
    job.policy.paths_are_pinned = guest->job->policy.paths_are_pinned;
    job.policy.limits = policy_default().limits;
    job.policy.limits.memory = MAX(guest->job->policy.limits.memory, FINISHING_MEMORY);
    job.policy.limits.open_files = guest->job->policy.limits.open_files;
    job.policy.limits.cpu_time = job.policy.limits.wall_time = FINISHING_TIME;
    site_complete_job(site, &job);
    text_replace(&job.class_path, text_copy(guest->job->class_path));
    WorkerPlan plan = {site->programs,      &job,           guest->grants,
                       .opens_files = true, .image = trace, .new_image = &draft->image};
    Buffer printed = {0};
    Outcome outcome = console_run(&plan, &printed);
    buffer_free(&printed);
    job_free(&job);
    return outcome;
}

static Status take_input(const char *path, Problem *problem)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool taken = file >= 0 && dup2(file, STDIN_FILENO) == STDIN_FILENO;
    Status status = taken ? STATUS_OK : FAIL(problem, STATUS_SYSTEM, "--warmup: cannot read %s: %m", path);
    descriptor_close(&file);
    return status;
}

/* Makes one run from the image `from`, and leaves in `draft` an image of both. */
static Outcome add_run(const Site *site, const char *path, const WorkerPlan *plan, Grants *grants, const Image *from,
                       ImageDraft *draft)
{
    Problem problem;
    Outcome outcome = {0};
    ImageDraft trace;
    Status status = open_draft(path, grants, &trace, &problem);
    if (status == STATUS_OK)
        outcome = train(*plan, from, &trace);
    if (status == STATUS_OK && has_guest_ended(&outcome) &&
        (status = image_draft_measure(&trace, &problem)) == STATUS_OK) {
        outcome_free(&outcome);
        outcome = finish(site, plan, &trace.image, draft);
    }
    if (status == STATUS_OK && outcome.verdict == VERDICT_OK)
        status = image_draft_measure(draft, &problem);
    if (status != STATUS_OK)
        outcome_set(&outcome, VERDICT_INTERNAL_ERROR, "%s", problem.text);
    image_draft_close(&trace);
    return outcome;
}

Outcome program_image_create(const Site *site, const ProgramRecipe *recipe, const WorkerPlan *plan, Grants *grants)
{
    Problem problem;
    Outcome outcome = {0};
    ImageKey key;
    ImageDraft draft = {.image.descriptor = -1};
    const StringList *inputs = recipe->inputs;
    Status status = find_key(site, plan->job, &key, &problem);
    for (size_t run = 0; run < MAX(inputs->count, 1) && status == STATUS_OK && outcome.verdict == VERDICT_OK; run++) {
        ImageDraft earlier = draft;
        status = open_draft(recipe->path, grants, &draft, &problem);
        if (status == STATUS_OK && inputs->count)
            status = take_input(inputs->items[run], &problem);
        if (status == STATUS_OK) {
            outcome_free(&outcome);
            outcome = add_run(site, recipe->path, plan, grants, run ? &earlier.image : plan->image, &draft);
        }
        image_draft_close(&earlier);
    }
    draft.launch = recipe->launch;
    if (status == STATUS_OK && outcome.verdict == VERDICT_OK)
        status = image_draft_commit(&draft, &key, &problem);
    if (status != STATUS_OK)
        outcome_set(&outcome, VERDICT_INTERNAL_ERROR, "%s", problem.text);
    image_draft_close(&draft);
    return outcome;
}
