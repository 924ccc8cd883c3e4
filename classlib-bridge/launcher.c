/* The C half of jdk.internal.cordon.Launcher. */
#include "classlib-bridge/launcher.h"

#include "classlib-bridge/natives.h"
#include "worker/host/host.h"
#include "worker/link/reflect.h"
#include "worker/runtime/lifecycle.h"

#define LAUNCHER_CLASS "jdk/internal/cordon/Launcher"

static const char *const finders[] = {
    [LAUNCH_CLASS] = "findInClassPath",
    [LAUNCH_JAR] = "findInJar",
    [LAUNCH_CLASS_FILE] = "findInClassFile",
};

static Ref construct(Thread *thread, Class *class)
{
    Ref instance = heap_new_object(thread, class);
    ROOT(thread, instance);
    if (instance)
        java_call(thread, class_declared_method(class, "<init>", "()V"), &(Value){.ref = instance});
    return instance;
}

static void start_main(Thread *thread, Class *class, Method *method, const StringList *words)
{
    if (!class_initialize(thread, class))
        return;
    bool is_static = method->access & ACC_STATIC;
    Ref instance = is_static ? 0 : construct(thread, class);
    ROOT(thread, instance);
    Ref array = thread->exception ? 0 : string_array_of(thread, (const char *const *)words->items, words->count);
    if (!array)
        return;
    if (is_static)
        interpreter_start(thread, method, &(Value){.ref = array});
    else
        interpreter_start(thread, class_select(class, method), (Value[]){{.ref = instance}, {.ref = array}});
}

static void start_function(Thread *thread, Ref handler)
{
    ROOT(thread, handler);
    Class *runner = boot_class(thread, "jdk/internal/cordon/FunctionRunner");
    if (runner && class_initialize(thread, runner))
        interpreter_start(thread, class_declared_method(runner, "run", "(Ljava/lang/String;)V"),
                          &(Value){.ref = handler});
}

void launcher_start(Thread *thread, const Job *job)
{
    if (job->form == LAUNCH_VERSION) {
        java_call_static(thread, "java/lang/VersionProps", "print", "(Z)V", &(Value){.i = true});
        if (thread->exception)
            runtime_fail_boot(thread);
        runtime_halt(thread, 0);
    }

    Value name = {.ref = string_of(thread, job->main)};
    if (thread->exception)
        return;
    if (job->form == LAUNCH_FUNCTION) {
        start_function(thread, name.ref);
        return;
    }
    Ref launcher =
        java_call_static(thread, LAUNCHER_CLASS, finders[job->form], "(Ljava/lang/String;)L" LAUNCHER_CLASS ";", &name)
            .ref;
    host_end_launch();
    if (thread->exception)
        return;
    ROOT(thread, launcher);
    Method *method = reflected_method(object_load(launcher, FIELD_OFFSET(LAUNCHER_CLASS, "mainMethod")));
    Class *class = mirror_class(object_load(launcher, FIELD_OFFSET(LAUNCHER_CLASS, "mainClass")));
    start_main(thread, class, method, &job->arguments);
}

/* (String message, String exceptionClass) */
NATIVE(finish_rejected)
{
    char message[2048];
    char exception[256];
    string_encode(arguments[0].ref, ENCODING_UTF8, message, sizeof message);
    if (arguments[1].ref)
        string_encode(arguments[1].ref, ENCODING_UTF8, exception, sizeof exception);
    host_finish(VERDICT_REJECTED, 1, arguments[1].ref ? exception : NULL, message);
}

/* The name in a class file, or null if it is malformed. */
NATIVE(class_name_in)
{
    Ref array = arguments[0].ref;
    Pool pool = {.arena = ARENA_SCRATCH};
    ClassError error;
    Span bytes = {ARRAY_DATA(uint8_t, array), (uint32_t)array_length(array)};
    ClassFile *file = classfile_parse(bytes, &(ParseOptions){0}, &pool, &error);
    Symbol *name = file ? symbol_retain(classfile_symbol(file, file->this_class)) : NULL;
    if (file)
        classfile_release(file);
    pool_release(&pool);
    if (!name)
        return NO_VALUE;
    Ref text = string_new(thread, name->text, name->length);
    symbol_release(name);
    return ref_value(text);
}

/* (ClassLoader loader, String path). The library keeps both the constructor and the setter to its package. */
NATIVE(set_class_path)
{
    Ref path = java_construct(thread, "jdk/internal/loader/URLClassPath", "(Ljava/lang/String;Z)V",
                              (Value[]){{0}, arguments[1], {.i = false}});
    if (thread->exception)
        return NO_VALUE;
    return java_call_virtual(thread, "jdk/internal/loader/BuiltinClassLoader", "setClassPath",
                             "(Ljdk/internal/loader/URLClassPath;)V", (Value[]){arguments[0], {.ref = path}});
}

NATIVE_CLASS(LAUNCHER_CLASS,
             ROW("finishRejected", "(Ljava/lang/String;Ljava/lang/String;)V", CAPABILITY_COMPUTE, finish_rejected),
             ROW("classNameIn", "([B)Ljava/lang/String;", CAPABILITY_COMPUTE, class_name_in),
             ROW("setClassPath", "(Ljava/lang/ClassLoader;Ljava/lang/String;)V", CAPABILITY_COMPUTE, set_class_path));
