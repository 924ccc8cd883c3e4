/* supervisor/images/program.h: the image of one program. It fits a run that has the same class path, with the same
 * files, and is allowed the same natives. */
#ifndef CORDON_SUPERVISOR_IMAGES_PROGRAM_H
#define CORDON_SUPERVISOR_IMAGES_PROGRAM_H

#include "supervisor/cli/site.h"
#include "supervisor/worker.h"

/* `job` is complete. A failure names the path and the reason. */
MUST_CHECK Status program_image_open(const Site *site, const char *path, const Job *job, Image *image,
                                     Problem *problem);

typedef struct {
    const char *path; /* Absolute. */
    const StringList
        *inputs; /* A run is made with each of these files as its stdin; with none, one with this process's. */
    const StringList *launch; /* See ImageDraft. */
} ProgramRecipe;

/* Runs the plan's job on the console, from the plan's image, and writes the image of what that loaded and compiled.
 * Adds to `grants`, which are the plan's. Returns VERDICT_OK if it has, whatever the guest's status. */
Outcome program_image_create(const Site *site, const ProgramRecipe *recipe, const WorkerPlan *plan, Grants *grants);

#endif
