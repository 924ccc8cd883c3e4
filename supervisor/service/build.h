/* supervisor/service/build.h: tries a version in a worker of its own, which initializes the handler and runs the warm-ups. */
#ifndef CORDON_SUPERVISOR_SERVICE_BUILD_H
#define CORDON_SUPERVISOR_SERVICE_BUILD_H

#include "supervisor/service/admission.h"
#include "supervisor/service/version.h"

/* The caller sets `task.refuse` and the three fields after it, and zeroes the rest. */
typedef struct Build {
    Task task;
    Version *version;
    const char *request_id;
    /* `stage` says where it failed, unless the verdict is VERDICT_OK. */
    void (*done)(struct Build *build, const Outcome *outcome, const char *stage, Reader output);

    Driver *driver;
    size_t warmups_sent;
    bool awaits_result;
    bool has_outcome;
    Outcome outcome;
    Buffer output;
} Build;

/* Either `done` or `task.refuse` is called once, perhaps before this returns. */
void build_start(Build *build);

#endif
