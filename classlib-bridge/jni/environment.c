/* Activations of a library's code, and the functions that are about the thread: exceptions, monitors and the JavaVM. */
#include "classlib-bridge/jni/environment.h"

#include "worker/host/host.h"
#include "worker/link/wording.h"
#include "worker/runtime/monitor.h"

#include <stdio.h>
#include <stdlib.h>

/* A thread that has activations. A record is used again once its thread has none. */
typedef struct Caller {
    struct Caller *next;
    Thread *thread;
    Activation *newest;
    Locals locals;
} Caller;

static Caller *callers;
static Caller *latest_caller;
static FunctionTable functions;

JNIEnv jni_environment = &functions;
bool jni_is_in_library;

static Caller *find_caller(const Thread *thread)
{
    if (!latest_caller || latest_caller->thread != thread) {
        for (latest_caller = callers; latest_caller && latest_caller->thread != thread;)
            latest_caller = latest_caller->next;
    }
    return latest_caller;
}

static Caller *claim_caller(Thread *thread)
{
    Caller *caller = find_caller(thread);
    if (!caller)
        caller = find_caller(NULL);
    if (!caller) {
        caller = memory_allocate(ARENA_SCRATCH, sizeof *caller);
        caller->next = callers;
        callers = caller;
    }
    caller->thread = thread;
    return caller;
}

Activation *activation_current(void)
{
    return find_caller(thread_current())->newest;
}

Locals *locals_current(void)
{
    return &find_caller(thread_current())->locals;
}

void activation_begin(Thread *thread, Activation *activation, const Class *context, const Method *method)
{
    Caller *caller = claim_caller(thread);
    *activation = (Activation){
        .outer = caller->newest, .context = context, .method = method, .lock_floor = monitor_depth(thread)};
    caller->newest = activation;
    locals_open(&caller->locals);
}

static Ref take_exception(Activation *activation)
{
    if (!activation->exception)
        return 0;
    Ref exception = *activation->exception;
    global_free(globals_strong(), activation->exception);
    activation->exception = NULL;
    return exception;
}

void activation_end(Thread *thread, Activation *activation)
{
    Caller *caller = find_caller(thread);
    locals_close(&caller->locals);
    caller->newest = activation->outer;
    if (!caller->newest)
        caller->thread = NULL;
    thread->exception = take_exception(activation);

    /* Compiled code counts on structured locking (JVMS 2.11.10). */
    bool kept_a_lock = monitor_depth(thread) > activation->lock_floor;
    while (monitor_depth(thread) > activation->lock_floor)
        monitor_exit(thread, thread->lock_top[-1].object, activation->lock_floor);
    if (kept_a_lock && !thread->exception)
        throw_new(thread, "java/lang/IllegalMonitorStateException", "native code returned without its MonitorExit");
}

Thread *jni_enter(void)
{
    jni_is_in_library = false;
    return thread_current();
}

void jni_leave(Thread **thread)
{
    if ((*thread)->exception) {
        Activation *activation = activation_current();
        take_exception(activation);
        activation->exception = global_new(globals_strong(), exception_take(*thread));
    }
    jni_is_in_library = true;
}

const char *jni_culprit(void)
{
    static char text[256];
    const Method *method = activation_current()->method;
    if (!method)
        return "a native library that was being loaded or unloaded";
    char owner[128];
    snprintf(text, sizeof text, "the native method %s.%s", class_external_name(method->owner, owner, sizeof owner),
             method_name(method));
    return text;
}

void jni_fail(const char *reason)
{
    char message[1024];
    snprintf(message, sizeof message, "%s failed: %s", jni_culprit(), reason);
    host_finish(VERDICT_CRASH, 0, NULL, message);
}

/* ---- Exceptions ---- */

static jint throw_object(JNIEnv *env, jthrowable exception)
{
    JNI_ENTRY;
    if (!require_non_null(thread, jni_object(exception)))
        return JNI_ERR;
    thread->exception = jni_object(exception);
    return JNI_OK;
}

/* Written in JNI itself, so that each step's failure is the exception that stays. */
static jint throw_new_object(JNIEnv *env, jclass class, const char *message)
{
    jmethodID constructor = (*env)->GetMethodID(env, class, "<init>", message ? "(Ljava/lang/String;)V" : "()V");
    jstring text = constructor && message ? (*env)->NewStringUTF(env, message) : NULL;
    jobject exception = constructor && (text || !message) ? (*env)->NewObject(env, class, constructor, text) : NULL;
    jint result = exception ? throw_object(env, exception) : JNI_ERR;
    (*env)->DeleteLocalRef(env, exception);
    (*env)->DeleteLocalRef(env, text);
    return result;
}

static jthrowable exception_occurred(JNIEnv *env)
{
    JNI_ENTRY;
    const Ref *exception = activation_current()->exception;
    return jni_local(exception ? *exception : 0);
}

static jboolean exception_check(JNIEnv *env)
{
    return activation_current()->exception != NULL;
}

static void exception_clear(JNIEnv *env)
{
    take_exception(activation_current());
}

static void exception_describe(JNIEnv *env)
{
    JNI_ENTRY;
    Value exception = ref_value(take_exception(activation_current()));
    if (!exception.ref)
        return;
    char name[256];
    string_encode(object_load(thread->object, FIELD_OFFSET("java/lang/Thread", "name")), ENCODING_UTF8, name,
                  sizeof name);
    host_printf(HOST_STDERR, "Exception in thread \"%s\" ", name);
    java_call_virtual(thread, "java/lang/Throwable", "printStackTrace", "()V", &exception);
    exception_take(thread);
}

static void fatal_error(JNIEnv *env, const char *message)
{
    jni_fail(message);
}

/* ---- Monitors ---- */

static jint enter_monitor(JNIEnv *env, jobject object)
{
    JNI_ENTRY;
    if (!require_non_null(thread, jni_object(object)))
        return JNI_ERR;
    monitor_enter_blocking(thread, jni_object(object));
    return JNI_OK;
}

static jint exit_monitor(JNIEnv *env, jobject object)
{
    JNI_ENTRY;
    if (require_non_null(thread, jni_object(object)) &&
        !monitor_exit(thread, jni_object(object), activation_current()->lock_floor))
        throw_new(thread, "java/lang/IllegalMonitorStateException", "current thread is not owner");
    return thread->exception ? JNI_ERR : JNI_OK;
}

/* ---- The JavaVM. No library has a thread of its own, so each caller is attached already, and stays so. ---- */

bool jni_version_is_supported(jint version)
{
    static const jint versions[] = {JNI_VERSION_1_1, JNI_VERSION_1_2, JNI_VERSION_1_4, JNI_VERSION_1_6,
                                    JNI_VERSION_1_8, JNI_VERSION_9,   JNI_VERSION_10,  JNI_VERSION_19,
                                    JNI_VERSION_20,  JNI_VERSION_21,  JNI_VERSION_24};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        if (versions[i] == version)
            return true;
    }
    return false;
}

static jint get_version(JNIEnv *env)
{
    return JNI_VERSION_24;
}

static jint get_environment(JavaVM *machine, void **env, jint version)
{
    *env = jni_version_is_supported(version) ? &jni_environment : NULL;
    return *env ? JNI_OK : JNI_EVERSION;
}

static jint attach_thread(JavaVM *machine, void **env, void *arguments)
{
    *env = &jni_environment;
    return JNI_OK;
}

/* Neither detaching nor destroying is allowed to a thread that has Java frames. */
static jint refuse_inside_java(JavaVM *machine)
{
    return JNI_ERR;
}

static const struct JNIInvokeInterface_ machine_functions = {
    .DestroyJavaVM = refuse_inside_java,
    .AttachCurrentThread = attach_thread,
    .DetachCurrentThread = refuse_inside_java,
    .GetEnv = get_environment,
    .AttachCurrentThreadAsDaemon = attach_thread,
};

JavaVM jni_machine = &machine_functions;

static jint get_machine(JNIEnv *env, JavaVM **machine)
{
    *machine = &jni_machine;
    return JNI_OK;
}

static jboolean is_virtual_thread(JNIEnv *env, jobject object)
{
    JNI_ENTRY;
    const Class *virtual_thread = boot_class(thread, "java/lang/BaseVirtualThread");
    return virtual_thread && object_is_instance(jni_object(object), virtual_thread);
}

void jni_environment_initialize(void)
{
    functions = (FunctionTable){
        .GetVersion = get_version,
        .Throw = throw_object,
        .ThrowNew = throw_new_object,
        .ExceptionOccurred = exception_occurred,
        .ExceptionCheck = exception_check,
        .ExceptionClear = exception_clear,
        .ExceptionDescribe = exception_describe,
        .FatalError = fatal_error,
        .MonitorEnter = enter_monitor,
        .MonitorExit = exit_monitor,
        .GetJavaVM = get_machine,
        .IsVirtualThread = is_virtual_thread,
    };
    jni_add_references(&functions);
    jni_add_classes(&functions);
    jni_add_members(&functions);
    jni_add_strings(&functions);
    jni_add_arrays(&functions);
}
