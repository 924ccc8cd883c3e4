#include "worker/runtime/lifecycle.h"

#include "worker/diagnose/diagnose.h"
#include "worker/host/cores.h"
#include "worker/host/host.h"
#include "worker/interp/interpreter.h"
#include "worker/link/link.h"
#include "worker/memory/ledger.h"
#include "worker/runtime/backtrace.h"
#include "worker/runtime/monitor.h"
#include "worker/runtime/scheduler.h"
#include "worker/runtime/stack.h"
#include "worker/runtime/strings.h"
#include "worker/runtime/throw.h"

#include <inttypes.h>
#include <stdio.h>

/* The library gives the main thread id 3 by itself. */
enum { FIRST_THREAD_ID = 4, MAX_NAME = 256, MAX_MESSAGE = 2048 };

/* More than a Thread and its first stack take. */
#define NEW_THREAD_BYTES (4 * KIB)

typedef struct {
    int64_t next_thread_id;
    uint64_t guest_threads; /* Live platform threads that count against the limit. */
    uint64_t non_daemon_threads;
    Thread *main; /* Until it ends. */
    Ref *main_group;
    Ref *main_exception;
    Ref *fatal_error; /* An uncaught error that makes the verdict memory_limit, whatever follows. */
    Thread *fatal_thread;
} Runtime;

MODULE_STATE(Runtime, runtime, STATE_RUNTIME);

static void (*launch_main)(Thread *thread);
static void (*exit_hook)(void);

void runtime_on_exit(void (*hook)(void))
{
    exit_hook = hook;
}

int64_t *thread_id_counter(void)
{
    return &runtime->next_thread_id;
}

static Thread **eetop(Ref object)
{
    return &OBJECT_FIELD(Thread *, object, FIELD_OFFSET("java/lang/Thread", "eetop"));
}

Thread *thread_of(Ref object)
{
    return *eetop(object);
}

static Thread *create_thread(int64_t stack_size, bool daemon, bool counted, bool is_virtual)
{
    Thread *thread = memory_allocate(ARENA_STACKS, sizeof(Thread));
    stack_create(thread, stack_size_for(stack_size > 0 ? (size_t)stack_size : host_job()->options.stack_size));
    thread->daemon = daemon;
    thread->counted = counted;
    thread->is_virtual = is_virtual;
    runtime->non_daemon_threads += !daemon;
    runtime->guest_threads += counted;
    scheduler_add(thread);
    return thread;
}

Thread *thread_create_main(void)
{
    runtime->next_thread_id = FIRST_THREAD_ID;
    runtime->main = create_thread(0, false, true, false);
    scheduler_adopt(runtime->main);
    return runtime->main;
}

static Method *thread_method(const char *name, const char *descriptor)
{
    Method *method = class_declared_method(core_class(CORE_THREAD), name, descriptor);
    CHECK(method);
    return method;
}

/* The constructor asks for the current thread, and must find the object that it is constructing. */
static bool attach(Thread *thread, const char *name)
{
    Class *class = core_class(CORE_THREAD);
    Ref object = class_initialize(thread, class) ? heap_new_object(thread, class) : 0;
    if (!object)
        return false;
    thread->object = object;
    *eetop(object) = thread;
    Ref text = string_of(thread, name);
    if (!text)
        return false;
    java_call(thread, thread_method("<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V"),
              (Value[]){{.ref = thread->object}, {.ref = *runtime->main_group}, {.ref = text}});
    thread_set_status(thread, THREAD_RUNNABLE);
    return !thread->exception;
}

bool thread_attach_main(Thread *thread, Ref group)
{
    runtime->main_group = global_new(globals_strong(), group);
    return attach(thread, "main");
}

/* The library's own helpers, of which there is a fixed number: reference handling, its cleaner, pollers and timers.
 * An initializer starts them or they have no context loader, unlike those for a guest's Cleaner or channel group. */
static bool is_library_thread(Thread *starter, Ref object)
{
    const Class *class = object_class(object);
    if (!class->trusted)
        return false;
    if (class->name != SYMBOL("jdk/internal/misc/InnocuousThread"))
        return class->name == SYMBOL("java/lang/ref/Reference$ReferenceHandler") ||
               class->name == SYMBOL("java/lang/ref/Finalizer$FinalizerThread");
    StackWalk walk;
    for (stack_walk_begin(&walk, starter); stack_walk_next(&walk) && walk.method->owner->trusted;)
        if (walk.method->info->member.name == SYMBOL("<clinit>"))
            return true;
    return !object_load(object, FIELD_OFFSET("java/lang/Thread", "contextClassLoader"));
}

void thread_start(Thread *thread, Ref object)
{
    Class *class = object_class(object);
    bool is_virtual = class->trusted && class->name == SYMBOL("java/lang/ThreadBuilders$BoundVirtualThread");
    bool counted = !is_virtual && !is_library_thread(thread, object);
    uint64_t limit = host_job()->policy.limits.threads;
    if (counted && runtime->guest_threads >= limit) {
        throw_new(thread, "java/lang/OutOfMemoryError",
                  "unable to create native thread: the limit is %" PRIu64 " (raise it with --threads)", limit);
        return;
    }
    ROOT(thread, object);
    if (!heap_make_room(thread, ARENA_STACKS, NEW_THREAD_BYTES))
        return;

    Ref holder = object_load(object, FIELD_OFFSET("java/lang/Thread", "holder"));
    /* A finalizer can bring back a Thread whose constructor threw. */
    if (!holder || thread_of(object)) {
        throw_new(thread, "java/lang/IllegalThreadStateException", NULL);
        return;
    }
    Thread *child = create_thread(
        OBJECT_FIELD(int64_t, holder, FIELD_OFFSET("java/lang/Thread$FieldHolder", "stackSize")),
        OBJECT_FIELD(bool, holder, FIELD_OFFSET("java/lang/Thread$FieldHolder", "daemon")), counted, is_virtual);
    child->object = object;
    child->phase = PHASE_RUN;
    *eetop(object) = child;
    static IMAGE_CACHE Method *run;
    run = run ? run : thread_method("run", "()V");
    interpreter_start(child, class_select(class, run), &(Value){.ref = object});
    if (is_virtual)
        scheduler_pack_later(child);
    scheduler_wake(child);
}

/* Runs no code of the guest's, which could be why the run is ending. */
static Ref message_of(Thread *thread, Ref exception)
{
    Method *get_message = class_declared_method(core_class(CORE_THROWABLE), "getMessage", "()Ljava/lang/String;");
    Method *selected = class_select(object_class(exception), get_message);
    if (selected == get_message || !selected->owner->trusted)
        return object_load(exception, FIELD_OFFSET("java/lang/Throwable", "detailMessage"));
    Ref message = java_call(thread, selected, &(Value){.ref = exception}).ref;
    return exception_take(thread) ? 0 : message;
}

static _Noreturn void finish_with(Thread *thread, Verdict verdict, Ref exception)
{
    char name[MAX_NAME];
    char text[MAX_MESSAGE];
    class_external_name(object_class(exception), name, sizeof name);
    Ref message = message_of(thread, exception);
    if (message)
        string_encode(message, ENCODING_UTF8, text, sizeof text);
    if (verdict == VERDICT_MEMORY_LIMIT)
        diagnose_fatal_out_of_memory(message ? text : NULL);
    else if (exit_hook)
        exit_hook();
    host_finish(verdict, 1, name, message ? text : NULL);
}

_Noreturn void runtime_halt(Thread *thread, int status)
{
    if (runtime->fatal_error)
        finish_with(thread, VERDICT_MEMORY_LIMIT, *runtime->fatal_error);
    if (exit_hook)
        exit_hook();
    host_finish(VERDICT_EXIT, status, NULL, NULL);
}

void runtime_finish_if_out_of_memory(Thread *thread, Ref exception)
{
    if (exception_is_memory_limit(exception))
        finish_with(thread, VERDICT_MEMORY_LIMIT, exception);
}

_Noreturn void runtime_fail_boot(Thread *thread)
{
    enum { MAX_CAUSES = 8 };
    if (memory_has_run_out())
        host_finish(VERDICT_MEMORY_LIMIT, 0, NULL, "the JDK does not start in so little memory");
    Ref link = exception_take(thread);
    for (int count = 0; link && count < MAX_CAUSES; count++) {
        char name[MAX_NAME];
        char text[MAX_MESSAGE] = "";
        Ref message = object_load(link, FIELD_OFFSET("java/lang/Throwable", "detailMessage"));
        if (message)
            string_encode(message, ENCODING_UTF8, text, sizeof text);
        host_printf(HOST_STDERR, "%s%s: %s\n", count ? "Caused by: " : "",
                    class_external_name(object_class(link), name, sizeof name), text);
        Ref backtrace = throwable_backtrace(link);
        for (int32_t i = 0; i < backtrace_depth(backtrace); i++)
            backtrace_print_frame(backtrace_frame(backtrace, i));
        Ref cause = object_load(link, FIELD_OFFSET("java/lang/Throwable", "cause"));
        link = cause == link ? 0 : cause;
    }
    host_finish(VERDICT_INTERNAL_ERROR, 0, NULL, "the JDK does not start");
}

static _Noreturn void finish_run(Thread *thread)
{
    thread->exception = 0;
    if (runtime->main_exception && !runtime->fatal_error)
        finish_with(thread, VERDICT_EXCEPTION, *runtime->main_exception);
    runtime_halt(thread, 0);
}

/* The last thread that is not a daemon stays on under a new name, to run the shutdown hooks. */
static void begin_shutdown(Thread *thread)
{
    /* Registering a hook initializes the class. */
    Class *class = boot_class(thread, "java/lang/Shutdown");
    if (!class || class->state < CLASS_INITIALIZING || !class_initialize(thread, class) ||
        !attach(thread, "DestroyJavaVM"))
        finish_run(thread);
    thread->phase = PHASE_SHUTDOWN;
    interpreter_start(thread, class_declared_method(class, "shutdown", "()V"), NULL);
}

static void begin_uncaught(Thread *thread)
{
    Ref exception = exception_take(thread);
    if (!runtime->fatal_error && exception_is_memory_limit(exception)) {
        runtime->fatal_error = global_new(globals_strong(), exception);
        runtime->fatal_thread = thread;
    }
    if (thread == runtime->main)
        runtime->main_exception = global_new(globals_strong(), exception);
    thread->phase = PHASE_UNCAUGHT;
    interpreter_start(thread, thread_method("dispatchUncaughtException", "(Ljava/lang/Throwable;)V"),
                      (Value[]){{.ref = thread->object}, {.ref = exception}});
}

static void report_failed_handler(Thread *thread)
{
    char class_name[MAX_NAME];
    char thread_name[MAX_NAME];
    string_encode(object_load(thread->object, FIELD_OFFSET("java/lang/Thread", "name")), ENCODING_UTF8, thread_name,
                  sizeof thread_name);
    host_printf(HOST_STDERR, "\nException: %s thrown from the UncaughtExceptionHandler in thread \"%s\"\n",
                class_external_name(object_class(exception_take(thread)), class_name, sizeof class_name), thread_name);
}

static void begin_exit(Thread *thread)
{
    if (thread->exception)
        report_failed_handler(thread);
    if (thread == runtime->fatal_thread)
        finish_run(thread);
    static IMAGE_CACHE Method *exit_method;
    exit_method = exit_method ? exit_method : thread_method("exit", "()V");
    thread->phase = PHASE_EXIT;
    interpreter_start(thread, exit_method, &(Value){.ref = thread->object});
}

/* Returns whether the thread goes on running. */
static bool end_thread(Thread *thread)
{
    if (!monitor_enter(thread, thread->object)) {
        thread->must_suspend = false;
        return false;
    }
    thread_set_status(thread, THREAD_TERMINATED);
    *eetop(thread->object) = NULL;
    monitor_notify(thread->object, true);
    monitor_release_all(thread);
    thread->scoped_value_cache = 0;
    runtime->guest_threads -= thread->counted;
    if (thread == runtime->main)
        runtime->main = NULL;

    if (!thread->daemon && runtime->non_daemon_threads == 1) {
        begin_shutdown(thread);
        return true;
    }
    runtime->non_daemon_threads -= !thread->daemon;
    stack_destroy(thread);
    scheduler_remove(thread);
    return false;
}

/* The thread's first activation has ended. */
static void begin_next_phase(Thread *thread)
{
    if (thread->phase == PHASE_SHUTDOWN)
        finish_run(thread);
    if (thread->phase == PHASE_EXIT) {
        thread->exception = 0;
        thread->phase = PHASE_END;
    } else if (thread->phase == PHASE_RUN && thread->exception) {
        begin_uncaught(thread);
    } else {
        begin_exit(thread);
    }
}

static void step(Thread *thread)
{
    if (thread->phase == PHASE_LAUNCH) {
        launch_main(thread);
        thread->phase = PHASE_RUN;
        if (thread->exception)
            begin_uncaught(thread);
    }
    while (thread->phase != PHASE_END || end_thread(thread)) {
        if (!interpreter_resume(thread))
            return;
        begin_next_phase(thread);
    }
}

_Noreturn void threads_run(void (*launch)(Thread *thread))
{
    ledger_charge(ACCOUNT_STACKS, (cores_count() - 1) * CORE_MEMORY);
    launch_main = launch;
    scheduler_run(step);
}
