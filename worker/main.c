/* cordon-worker: confines itself, starts a VM and runs one job in it. */
#include "classlib-bridge/boot_image.h"
#include "classlib-bridge/glue.h"
#include "classlib-bridge/launcher.h"
#include "classlib-bridge/natives.h"
#include "classlib-bridge/program_image.h"
#include "worker/host/host.h"
#include "worker/image/image.h"
#include "worker/image/program.h"
#include "worker/runtime/boot.h"
#include "worker/runtime/lifecycle.h"
#include "worker/runtime/signals.h"

#include <stdlib.h>

static const BuiltInClass *glue_table(void)
{
    static BuiltInClass *table;
    table = checked_allocate(glue_class_count * sizeof(BuiltInClass));
    for (size_t i = 0; i < glue_class_count; i++)
        table[i] = (BuiltInClass){glue_classes[i].name, {glue_classes[i].bytes, (uint32_t)glue_classes[i].size}};
    return table;
}

static void boot_and_launch(Thread *thread)
{
    boot_library(thread, host_jimage_descriptor(), glue_table(), glue_class_count);
    if (host_job()->form == LAUNCH_WARM_UP)
        boot_image_make(thread, host_job());
    launcher_start(thread, host_job());
}

static void resume_and_launch(Thread *thread)
{
    if (host_job()->form == LAUNCH_FINISH_IMAGE)
        program_image_finish(thread, host_job());
    if (host_job()->trains)
        program_begin_training();
    boot_image_resume(thread, host_job());
    launcher_start(thread, host_job());
}

static _Noreturn void list_natives(const NativeClass *classes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char *owner = text_copy(classes[i].owner);
        for (char *slash = strchr(owner, '/'); slash; slash = strchr(slash, '/'))
            *slash = '.';
        for (const NativeMethod *row = classes[i].methods; row != classes[i].methods + classes[i].count; row++)
            host_printf(HOST_STDOUT, "%s\t%s.%s%s\n", capability_info[row->capability].name, owner, row->name,
                        row->descriptor);
        free(owner);
    }
    host_finish(VERDICT_OK, 0, NULL, NULL);
}

static bool denies_any(char *pattern, const NativeClass *classes, size_t count)
{
    const Policy policy = {.deny = {&pattern, 1}};
    for (size_t i = 0; i < count; i++) {
        for (const NativeMethod *row = classes[i].methods; row != classes[i].methods + classes[i].count; row++) {
            if (!policy_allows_native(&policy, CAPABILITY_COMPUTE, classes[i].owner, row->name))
                return true;
        }
    }
    return false;
}

/* Whoever misspells a pattern, or names a method that is plain Java, believes that something is denied. */
static void warn_of_idle_patterns(const StringList *denied, const NativeClass *classes, size_t count)
{
    for (size_t i = 0; i < denied->count; i++) {
        if (capability_named(denied->items[i]) == CAPABILITY_UNSET && !denies_any(denied->items[i], classes, count))
            host_printf(HOST_STDERR,
                        "cordon: warning: --deny %s denies nothing; 'cordon policy natives' lists what can be denied\n",
                        denied->items[i]);
    }
}

int main(void)
{
    const Job *job = host_start();
    size_t class_count;
    const NativeClass *natives = bridge_natives(&class_count);
    if (job->form == LAUNCH_LIST_NATIVES)
        list_natives(natives, class_count);
    warn_of_idle_patterns(&job->policy.deny, natives, class_count);

    signals_initialize();
    /* A function's own image has launched it already. */
    if ((job->form == LAUNCH_FUNCTION && image_is_guests()) || boot_image_suits(job)) {
        image_restore();
        native_initialize(natives, class_count);
        threads_run(resume_and_launch);
    }
    if (job->trains)
        host_finish(VERDICT_INTERNAL_ERROR, 0, NULL,
                    "no image can be made with these options, since they need a JDK that starts afresh: most --deny, "
                    "-verbose:class, assertions in the JDK, or a -D that the JDK reads while it starts");
    memory_initialize(job->policy.limits.memory);
    heap_initialize();
    native_initialize(natives, class_count);
    thread_create_main();
    threads_run(boot_and_launch);
}
