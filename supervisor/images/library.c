#include "supervisor/images/library.h"

#include "shared/path.h"
#include "supervisor/cli/console.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define WARM_UP_MEMORY (768 * MIB)
#define WARM_UP_TIME (300 * SECOND)

/* Each is also the argument of the warm-up program. */
static const char *const names[] = {[IMAGE_BOOT] = "boot", [IMAGE_COMPILER] = "javac"};

/* Where an image may be. `cached` is NULL if the user has no cache. */
typedef struct {
    ImageKind kind;
    ImageKey key;
    char *installed;
    char *cached;
} Places;

static Status find_places(const Site *site, ImageKind kind, Places *places, Problem *problem)
{
    const char *name = names[kind];
    *places = (Places){.kind = kind, .installed = text_format("%s/%s.image", site->images, name)};
    /* One file for each installation and JDK, which a new build replaces. */
    uint64_t digest =
        image_digest(image_digest(0, site->programs, strlen(site->programs)), site->java_home, strlen(site->java_home));
    if (site->cache)
        places->cached = text_format("%s/%s-%016" PRIx64 ".image", site->cache, name, digest);
    return image_key_find(kind, site->programs, site->java_home, &places->key, problem);
}

static void free_places(Places *places)
{
    free(places->installed);
    free(places->cached);
}

static Status open_either(const Places *places, Image *image, Problem *problem)
{
    Status status = image_open(places->installed, &places->key, image, problem);
    return status == STATUS_OK || !places->cached ? status : image_open(places->cached, &places->key, image, problem);
}

static Status run_warm_up(const Site *site, ImageKind kind, const char *jar, const Image *draft, Problem *problem)
{
    Job job = job_default();
    job.form = LAUNCH_WARM_UP;
    job.policy.limits.memory = WARM_UP_MEMORY;
    job.policy.limits.cpu_time = job.policy.limits.wall_time = WARM_UP_TIME;
    site_complete_job(site, &job);
    /* A name that the worker can search its heap for. */
    text_replace(&job.working_directory, text_copy(job.temporary_directory));
    text_replace(&job.class_path, text_copy(jar));
    text_replace(&job.main, text_copy(names[kind]));
    Grants grants = {0};
    grants_add(&grants, REACH_OWN_READ, jar);
    Buffer printed = {0};
    WorkerPlan plan = {.programs = site->programs, .job = &job, .grants = &grants, .new_image = draft};
    Outcome outcome = console_run(&plan, &printed);
    Status status = STATUS_OK;
    if (outcome.verdict != VERDICT_OK)
        status = FAIL(problem, STATUS_PROTOCOL, "the warm-up for the %s image ended as %s: %s", names[kind],
                      verdict_name(outcome.verdict), outcome.message);
    outcome_free(&outcome);
    buffer_free(&printed);
    grants_free(&grants);
    job_free(&job);
    return status;
}

static Status make_at(const Site *site, const Places *places, const char *path, Problem *problem)
{
    char *jar = path_absolute(site->images, "warm-up.jar");
    ImageDraft draft;
    Status status = image_draft_open(path, 0644, &draft, problem);
    if (status == STATUS_OK && access(jar, R_OK) != 0)
        status = FAIL(problem, STATUS_NOT_FOUND, "cannot read %s: %m; run 'make'", jar);
    if (status == STATUS_OK)
        status = run_warm_up(site, places->kind, jar, &draft.image, problem);
    if (status == STATUS_OK)
        status = image_draft_commit(&draft, &places->key, problem);
    image_draft_close(&draft);
    free(jar);
    return status;
}

static void make_cache(const char *cache)
{
    char *parent = path_parent(cache);
    (void)mkdir(parent, 0700);
    (void)mkdir(cache, 0700);
    free(parent);
}

/* With `image`, it opens the result, and first looks again: runs that find no image at once take turns here. */
static Status make(const Site *site, const Places *places, Image *image, Problem *problem)
{
    if (access(site->images, F_OK) != 0)
        return FAIL(problem, STATUS_NOT_FOUND, "%s: %m; run 'make'", site->images);
    bool installs = site->has_own_jdk && access(site->images, W_OK) == 0;
    if (!installs && !site->cache)
        return FAIL(problem, STATUS_SYSTEM, "there is no folder for images; set HOME or XDG_CACHE_HOME");
    if (!installs)
        make_cache(site->cache);
    const char *folder = installs ? site->images : site->cache;
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0)
        return FAIL(problem, STATUS_SYSTEM, "cannot use %s: %m; set XDG_CACHE_HOME to a folder that can be written",
                    folder);
    /* Only to save work: the image is whole whoever renames it last. */
    (void)TEMP_FAILURE_RETRY(flock(lock, LOCK_EX));
    Status status = image ? open_either(places, image, problem) : STATUS_NOT_FOUND;
    if (status != STATUS_OK) {
        status = make_at(site, places, installs ? places->installed : places->cached, problem);
        if (status == STATUS_OK && image)
            status = open_either(places, image, problem);
    }
    close(lock);
    return status;
}

Status library_image_open(const Site *site, ImageKind kind, Image *image, Problem *problem)
{
    Places places;
    *image = (Image){.descriptor = -1};
    Status status = find_places(site, kind, &places, problem);
    if (status == STATUS_OK && open_either(&places, image, problem) != STATUS_OK)
        status = make(site, &places, image, problem);
    free_places(&places);
    return status;
}

Status library_image_make(const Site *site, ImageKind kind, Problem *problem)
{
    Places places;
    Status status = find_places(site, kind, &places, problem);
    if (status == STATUS_OK)
        status = make(site, &places, NULL, problem);
    free_places(&places);
    return status;
}

const Image *library_image_for(const Site *site, ImageKind kind, const VmOptions *options, Image *image)
{
    Problem problem;
    *image = (Image){.descriptor = -1};
    Status status = options->no_image ? STATUS_NOT_FOUND : library_image_open(site, kind, image, &problem);
    if (status == STATUS_PROTOCOL)
        fprintf(stderr, "cordon: warning: %s\n", problem.text);
    return status == STATUS_OK ? image : NULL;
}
