/* The C half of jdk.internal.cordon.RunState and WarmUp. */
#include "classlib-bridge/boot_image.h"

#include "classlib-bridge/image_audit.h"
#include "classlib-bridge/jdk_internal/properties.h"
#include "classlib-bridge/natives.h"
#include "worker/host/host.h"
#include "worker/image/code.h"
#include "worker/image/image.h"
#include "worker/jit/jit.h"
#include "worker/runtime/lifecycle.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>

#define RUN_STATE_CLASS "jdk/internal/cordon/RunState"
#define WARM_UP_CLASS "jdk/internal/cordon/WarmUp"
#define STRING "Ljava/lang/String;"

enum {
    LONGEST_NAME = 128,
    /* The warm-up repeats what every run does this often, and whatever it has called as often is compiled. */
    REHEARSALS = 24,
};

/* The notes are texts, each between two NULs. A name is that of a property that the library may have read. NAME=VALUE
 * is a definition that would change nothing, and NAME=* stands for any value. */

static bool notes_contain(const Buffer *notes, const char *text, size_t length, const char *suffix)
{
    char *wanted = text_format("%c%.*s%s", ' ', (int)length, text, suffix);
    size_t size = strlen(wanted) + 1;
    wanted[0] = '\0';
    bool found = memmem(notes->bytes, notes->size, wanted, size) != NULL;
    free(wanted);
    return found;
}

static bool overrides_what_was_read(const StringList *definitions)
{
    Buffer notes = {0};
    if (definitions->count)
        image_read_notes(&notes);
    bool overrides = false;
    for (size_t i = 0; i < definitions->count; i++) {
        const char *text = definitions->items[i];
        size_t name_length = strcspn(text, "=");
        overrides |= notes_contain(&notes, text, name_length, "") && !notes_contain(&notes, text, name_length, "=*") &&
                     !(text[name_length] && notes_contain(&notes, text, strlen(text), ""));
    }
    buffer_free(&notes);
    return overrides;
}

/* A class of the image has decided already whether to check its assertions. */
static bool asserts_in_library(const Job *job)
{
    static const char *const roots[] = {"java.", "javax.", "jdk.", "sun.", "com.sun.", "com..."};
    bool asserts = job->system_assertions;
    for (size_t i = 0; i < job->assertions.count; i++) {
        for (size_t root = 0; root < COUNT_OF(roots); root++)
            asserts |= job->assertions.items[i][0] == '+' && text_after(job->assertions.items[i] + 1, roots[root]);
    }
    return asserts;
}

/* A pattern of methods is taken to match some. */
static bool denies_what_was_used(const StringList *denied)
{
    for (size_t i = 0; i < denied->count; i++) {
        Capability capability = capability_named(denied->items[i]);
        if (capability == CAPABILITY_UNSET || image_relies_on(capability))
            return true;
    }
    return false;
}

bool boot_image_suits(const Job *job)
{
    return host_image_descriptor() >= 0 && !denies_what_was_used(&job->policy.deny) && !job->options.verbose_class &&
           !job->options.enable_preview && !asserts_in_library(job) && !overrides_what_was_read(&job->properties);
}

static void call_run_state(Thread *thread, const Job *job, uint64_t seed)
{
    StringList properties = {0};
    properties_of_run(job, &properties);
    Value arguments[] = {
        {.ref = string_array_of(thread, (const char *const *)properties.items, properties.count)},
        {.bits = job->options.max_direct_memory_size ? job->options.max_direct_memory_size : heap_max_size()},
        {.bits = seed},
    };
    string_list_free(&properties);
    if (!thread->exception)
        java_call_static(thread, RUN_STATE_CLASS, "adopt", "([" STRING "JJ)V", arguments);
    if (thread->exception)
        runtime_fail_boot(thread);
}

void boot_image_resume(Thread *thread, const Job *job)
{
    uint64_t seed;
    CHECK(TEMP_FAILURE_RETRY(getrandom(&seed, sizeof seed, 0)) == sizeof seed);
    call_run_state(thread, job, seed);
}

/* To read a property, the library needs its name as a String: a constant, or one that WarmUp has kept. */
static void note_if_name(Ref object, void *notes)
{
    char text[LONGEST_NAME];
    if (object_class(object) != core_class(CORE_STRING) || !string_bytes(object) ||
        string_encode(object, ENCODING_MODIFIED_UTF8, text, sizeof text) >= sizeof text || !strchr(text, '.'))
        return;
    for (const char *at = text; *at; at++) {
        if (!isalnum((unsigned char)*at) && !strchr("._-", *at))
            return;
    }
    buffer_append_string(notes, text);
}

void boot_image_note(Thread *thread, const char *method, Buffer *notes)
{
    Ref definitions = java_call_static(thread, WARM_UP_CLASS, method, "()[" STRING, NULL).ref;
    if (thread->exception)
        runtime_fail_boot(thread);
    for (int32_t i = 0; i < array_length(definitions); i++) {
        char text[2 * LONGEST_NAME];
        if (string_encode(array_load(definitions, i), ENCODING_UTF8, text, sizeof text) < sizeof text)
            buffer_append_string(notes, text);
    }
}

/* A handle remembers its last conversion softly when that mentions a class that could be unloaded. */
static void forget_conversion(Ref object, void *context)
{
    if (object_is_instance(object, core_class(CORE_METHOD_HANDLE)))
        object_store(object, FIELD_OFFSET("java/lang/invoke/MethodHandle", "asTypeSoftCache"), 0);
}

static void call_warm_up(Thread *thread, const char *name, const char *descriptor, Value *arguments)
{
    if (!thread->exception)
        java_call_static(thread, WARM_UP_CLASS, name, descriptor, arguments);
    if (thread->exception)
        runtime_fail_boot(thread);
}

void boot_image_forget_job(Thread *thread)
{
    Job blank = job_default();
    text_replace(&blank.working_directory, text_copy("/"));
    call_run_state(thread, &blank, 0);
    job_free(&blank);
}

void boot_image_make(Thread *thread, const Job *job)
{
    call_warm_up(thread, "prepare", "()V", NULL);
    int64_t next_thread_id = *thread_id_counter();
    for (int count = 0; count < REHEARSALS; count++) {
        call_run_state(thread, job, (uint64_t)count);
        call_warm_up(thread, "launch", "(" STRING ")V", &(Value){.ref = 0});
    }
    call_warm_up(thread, "launch", "(" STRING ")V", &(Value){.ref = string_of(thread, job->main)});
    *thread_id_counter() = next_thread_id;

    boot_image_forget_job(thread);

    Buffer notes = {0};
    buffer_append_string(&notes, "");
    boot_image_note(thread, "harmlessDefinitions", &notes);
    heap_visit_objects(forget_conversion, NULL);
    image_settle(thread);
    heap_visit_objects(note_if_name, &notes);
    image_audit(job);
    image_compile(thread, REHEARSALS);
    image_capture(thread, &notes, true);
    host_finish(VERDICT_OK, 0, NULL, NULL);
}

/* (Class owner, String name): the offset of a field, static or not, which compiled code must read from now on. */
NATIVE(offset_of_field)
{
    char name[LONGEST_NAME];
    string_encode(arguments[1].ref, ENCODING_UTF8, name, sizeof name);
    Field *field = class_declared_field(mirror_class(arguments[0].ref), name);
    if (!field) {
        throw_new(thread, "java/lang/NoSuchFieldError", "%s", name);
        return NO_VALUE;
    }
    jit_field_varies(field);
    return long_value(field->offset);
}

NATIVE(uninitialize)
{
    class_uninitialize(mirror_class(arguments[0].ref));
    return NO_VALUE;
}

NATIVE_CLASS(RUN_STATE_CLASS, ROW("uninitialize", "(Ljava/lang/Class;)V", CAPABILITY_COMPUTE, uninitialize),
             ROW("offsetOf", "(Ljava/lang/Class;" STRING ")J", CAPABILITY_COMPUTE, offset_of_field));

/* (ClassLoader parent): one more loader of the application loader's class, which keeps its constructor private. */
NATIVE(new_application_loader)
{
    return ref_value(java_construct(thread, "jdk/internal/loader/ClassLoaders$AppClassLoader",
                                    "(Ljdk/internal/loader/BuiltinClassLoader;Ljdk/internal/loader/URLClassPath;)V",
                                    (Value[]){{0}, arguments[0], {0}}));
}

NATIVE_CLASS(WARM_UP_CLASS, ROW("newApplicationLoader", "(Ljava/lang/ClassLoader;)Ljava/lang/ClassLoader;",
                                CAPABILITY_COMPUTE, new_application_loader));
