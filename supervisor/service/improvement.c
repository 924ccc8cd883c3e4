#include "supervisor/service/improvement.h"

#include "supervisor/service/admission.h"
#include "supervisor/service/build.h"
#include "supervisor/service/service.h"

#include <stdlib.h>

typedef struct {
    Task task;
    Version *version;
    uint64_t generation;
    Buffer hints;
    void (*improved)(Version *version);
} Improvement;

static void release(Improvement *improvement)
{
    improvement->version->is_improving = false;
    version_release(improvement->version);
    buffer_free(&improvement->hints);
    free(improvement);
}

static void on_built(void *owner, const BuildResult *result)
{
    Improvement *improvement = owner;
    Version *version = improvement->version;
    Verdict verdict = result->outcome->verdict;
    admission_release(version->tenant, false);
    if (verdict == VERDICT_OK) {
        version->tenant->usage.images_improved++;
        improvement->improved(version);
    } else if (verdict != VERDICT_REJECTED && !version->tenant->is_leaving) {
        service_log_error(NULL, "the image of %s/%s was not improved: %s", version->tenant->name, version->name,
                          result->outcome->message);
    }
    release(improvement);
}

static bool start(Task *task)
{
    Improvement *improvement = (Improvement *)task;
    Version *version = improvement->version;
    if (!version->image.tenant || version->generation != improvement->generation || service.is_draining) {
        admission_release(task->tenant, false);
        release(improvement);
    } else if (version_make_room(version, ROOM_FOR_NEW_WORKER)) {
        build_improve(version, reader_of_buffer(&improvement->hints), on_built, improvement);
    } else {
        return false;
    }
    return true;
}

static void on_refusal(Task *task, Refusal refusal, const char *reason)
{
    release((Improvement *)task);
}

void improvement_offer(Version *version, Reader hints, void (*improved)(Version *version))
{
    if (version->is_improving || !version->image.tenant)
        return;
    Improvement *improvement = checked_allocate(sizeof *improvement);
    *improvement = (Improvement){.task = {.tenant = version->tenant, .start = start, .refuse = on_refusal},
                                 .version = version_retain(version),
                                 .generation = version->generation,
                                 .improved = improved};
    buffer_append(&improvement->hints, hints.next, hints.left);
    version->is_improving = true;
    admission_resubmit(&improvement->task, false);
}
