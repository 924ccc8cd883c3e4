/* supervisor/service/build.h: tries a version in a worker of its own, which initializes the handler, runs the warm-ups
 * and writes the version's image. No live call ever reaches that worker. */
#ifndef CORDON_SUPERVISOR_SERVICE_BUILD_H
#define CORDON_SUPERVISOR_SERVICE_BUILD_H

#include "supervisor/service/version.h"

/* All of it is borrowed. */
typedef struct {
    const Outcome *outcome;
    const char *stage; /* Where it failed, unless the verdict is VERDICT_OK. */
    json_t *frames;    /* Of the exception that it threw, or NULL. */
    Reader output;
} BuildResult;

typedef void (*BuildDone)(void *owner, const BuildResult *result);

/* For a version without an image, in room that version_make_room has made. `done` is called once, perhaps before this
 * returns. */
void build_start(Version *version, const char *request_id, BuildDone done, void *owner);

/* The same for a version with an image, to compile `hints` into the next. They must last until `done`. The verdict is
 * VERDICT_REJECTED if they held nothing new. */
void build_improve(Version *version, Reader hints, BuildDone done, void *owner);

#endif
