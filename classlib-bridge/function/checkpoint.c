#include "classlib-bridge/function/checkpoint.h"

#include "classlib-bridge/function/generators.h"
#include "classlib-bridge/function/improvement.h"
#include "classlib-bridge/function/pauses.h"
#include "classlib-bridge/function/state.h"
#include "classlib-bridge/io/origin.h"
#include "classlib-bridge/io/scratch.h"
#include "classlib-bridge/io/state.h"
#include "classlib-bridge/io/suspend.h"
#include "classlib-bridge/natives.h"
#include "worker/image/code.h"
#include "worker/image/image.h"
#include "worker/image/reset.h"
#include "worker/runtime/scheduler.h"

#include <stdio.h>

enum { MOST_COLLECTIONS = 8, TURNS_PER_COLLECTION = 16 };

/* How long other threads have to come out of class loaders, initializers and natives. */
#define PATIENCE (2 * SECOND)

/* Whether this process has been at the checkpoint; and if it cannot go back there, why. */
PROCESS_STATE static bool has_passed;
PROCESS_STATE static char *reset_refusal;

void function_end_with(EventKind kind, const char *text)
{
    host_event_add(text, strlen(text));
    host_event_send(kind);
    host_command_await();
    host_finish(VERDICT_INTERNAL_ERROR, 0, NULL, "a command came after the function's last event");
}

/* ---- Freezing ---- */

/* Lets cleaners close what is garbage. A thread that is always ready to run is left so. */
static void settle(Thread *thread)
{
    bool others_have_run = true;
    for (int round = 0; round < MOST_COLLECTIONS && others_have_run; round++) {
        heap_collect_fully(thread, CAUSE_SYSTEM_GC);
        others_have_run = false;
        for (int turn = 0; turn < TURNS_PER_COLLECTION && scheduler_yield(thread); turn++) {
            thread_block(thread);
            others_have_run = true;
        }
    }
}

/* Among all but the caller, none of which is on a carrier afterwards. */
static Thread *thread_with_c_frames(void)
{
    scheduler_clear_carriers();
    Thread *thread = thread_first();
    while (thread && !thread->c_frames)
        thread = thread_next(thread);
    return thread;
}

static Status check_threads(Problem *problem)
{
    Thread *stuck = thread_with_c_frames();
    if (!stuck)
        return STATUS_OK;
    char name[128];
    char place[512];
    string_encode(object_load(stuck->object, FIELD_OFFSET("java/lang/Thread", "name")), ENCODING_UTF8, name,
                  sizeof name);
    origin_describe(stuck, place, sizeof place);
    return FAIL(problem, STATUS_UNSUPPORTED,
                "the thread \"%s\" is waiting inside a static initializer, a class loader or a native method, at %s",
                name, place);
}

static Status freeze(Thread *thread, Problem *problem)
{
    if (host_job()->policy.libraries.count)
        return FAIL(problem, STATUS_UNSUPPORTED, "it is granted a JNI library");
    selectors_hold_threads();
    settle(thread);
    for (int64_t deadline = clock_now() + (int64_t)PATIENCE; thread_with_c_frames() && clock_now() < deadline;)
        pause_before_retry(thread);
    /* No other thread runs from here on. A socket is the better name for why one of them is stuck. */
    TRY(files_suspend(problem));
    TRY(check_threads(problem));
    TRY(scratch_keep(problem));
    generators_find();
    io_state->notes_origins = false;
    function_state->is_frozen = true;
    function_state->has_served = false;
    pause_begin();
    return STATUS_OK;
}

static _Noreturn void capture(Thread *thread)
{
    Problem problem;
    if (freeze(thread, &problem) != STATUS_OK) {
        char text[sizeof problem.text + 256];
        snprintf(text, sizeof text,
                 "the function cannot have an image: %s. Release it during initialization or in an org.crac hook, or "
                 "deploy with --no-image",
                 problem.text);
        function_end_with(EVENT_REFUSED, text);
    }
    clock_stop(); /* The time that writing takes is part of the pause. */
    function_state->has_image = true;
    image_compile_nearly_due();
    image_capture(thread, &(Buffer){0}, false);
    function_end_with(EVENT_CAPTURED, "");
}

/* ---- Going on ---- */

static void adopt_image(Thread *thread)
{
    Problem problem;
    pause_continue();
    if (scratch_adopt(&problem) != STATUS_OK || scratch_restore(&problem) != STATUS_OK)
        host_finish(VERDICT_INTERNAL_ERROR, 0, NULL, problem.text);
    if (!host_makes_image())
        return;
    if (improvement_make(thread, &problem) != STATUS_OK)
        function_end_with(EVENT_REFUSED, problem.text);
    capture(thread);
}

static void refuse_resets(const char *reason)
{
    reset_refusal = reason ? text_copy(reason) : NULL;
}

static void thaw(void)
{
    function_state->is_frozen = false;
    generators_reseed();
    pause_end(true);
}

void checkpoint_pass(Thread *thread, bool captures)
{
    Problem problem;
    if (!function_state->is_frozen && captures) {
        heap_collect_fully(thread, CAUSE_SYSTEM_GC); /* So that no class which is garbage gets code. */
        image_compile_warm(thread, 1);
        capture(thread);
    }
    if (!function_state->is_frozen && !host_resets()) {
        io_state->notes_origins = host_makes_image();
        return;
    }
    if (!has_passed) {
        has_passed = true;
        scheduler_clear_carriers();
        if (function_state->is_frozen) {
            adopt_image(thread);
        } else if (freeze(thread, &problem) != STATUS_OK) {
            selectors_release_threads();
            refuse_resets(problem.text);
            return;
        }
        if (host_resets())
            refuse_resets(reset_mark());
        host_disk_renew();
    }
    thaw();
}

void checkpoint_return(Thread *thread)
{
    Problem problem;
    if (reset_refusal)
        function_end_with(EVENT_REFUSED, reset_refusal);
    if (host_is_resolving())
        function_end_with(EVENT_REFUSED, "a host name is being looked up");
    if (function_state->has_image)
        improvement_observe();
    files_abandon();
    host_disk_renew();
    if (scratch_restore(&problem) != STATUS_OK)
        function_end_with(EVENT_REFUSED, problem.text);
    if (!host_disk_renew())
        function_end_with(EVENT_REFUSED, "the worker has written as much as it may");
    host_notes_clear();
    const char *failure = reset_to_mark();
    if (failure)
        function_end_with(EVENT_REFUSED, failure);
    thread_restart(thread);
}
