#include "classlib-bridge/image_audit.h"

#include "classlib-bridge/io/guest_file.h"
#include "classlib-bridge/io/state.h"
#include "worker/host/host.h"
#include "worker/link/loader.h"

#include <stdio.h>

/* Each takes what it keeps from the process when it is initialized, so it must stay uninitialized. */
static const struct {
    const char *class;
    const char *holds;
} deferred[] = {
    {"java/security/SecureRandom", "entropy"},
    {"sun/security/provider/NativePRNG", "entropy"},
    {"sun/security/provider/SeedGenerator", "entropy"},
    {"java/lang/Math$RandomNumberGeneratorHolder", "a random seed"},
    {"java/lang/StrictMath$RandomNumberGeneratorHolder", "a random seed"},
    {"java/util/SplittableRandom", "a random seed"},
    {"java/lang/ProcessHandleImpl", "the process id"},
    {"java/lang/management/ManagementFactory", "the process id"},
    {"java/lang/ProcessEnvironment", "the environment"},
    {"java/net/InetAddress", "host names"},
    {"java/util/concurrent/ForkJoinPool", "the number of processors"},
    {"java/lang/VirtualThread", "the number of processors"},
    {"java/util/concurrent/DelayScheduler", "the clock"},
    {"sun/nio/ch/Poller", "descriptors"},
};

typedef struct {
    const Job *job;
    const Class *generator;
} Search;

static _Noreturn void refuse(const char *what, const char *where)
{
    char message[1024];
    snprintf(message, sizeof message, "the image would capture %s: %s", what, where);
    host_finish(VERDICT_INTERNAL_ERROR, 0, NULL, message);
}

static Class *loaded_class(const char *name)
{
    const Symbol *symbol = symbol_find(name, strlen(name));
    return symbol ? loader_find_loaded(loader_of_object(0), symbol) : NULL;
}

static bool has_run_initializer(const Class *class)
{
    return class->file && !class->hidden && class->state >= CLASS_INITIALIZING &&
           class_declared_method(class, "<clinit>", NULL);
}

static void audit_classes(bool of_program)
{
    for (size_t i = 0; i < COUNT_OF(deferred); i++) {
        const Class *class = loaded_class(deferred[i].class);
        if (class && class->state >= CLASS_INITIALIZING)
            refuse(deferred[i].holds, deferred[i].class);
    }
    for (const ClassGroup *group = class_groups(); group; group = group->next) {
        for (const Class *class = group->classes; class; class = class->next_in_group) {
            if (!class->trusted && !of_program)
                refuse("a class of the warm-up", class->name->text);
            if (!class->trusted && has_run_initializer(class))
                refuse("what a static initializer did", class->name->text);
            if (text_after(class->name->text, "jdk/internal/random/") && has_run_initializer(class))
                refuse("a random seed", class->name->text);
        }
    }
}

static void audit_files(void)
{
    for (uint32_t number = HOST_STDERR + 1; number < io_state->files.capacity; number++) {
        if (io_state->files.table[number])
            refuse("an open file", io_state->files.table[number]->path);
    }
    if (io_state->zip_streams)
        refuse("an open stream", "java/util/zip");
}

static void audit_object(Ref object, void *context)
{
    const Search *search = context;
    Class *class = object_class(object);
    /* The one instance of ThreadLocalRandom keeps its state in the threads. */
    if (search->generator && class_is_subtype(class, search->generator) &&
        class->name != SYMBOL("java/util/concurrent/ThreadLocalRandom"))
        refuse("a random seed", class->name->text);
    if (class->file && class->state < CLASS_INITIALIZING)
        refuse("an instance of a class that is to be initialized afresh", class->name->text);
    if (class != primitive_array_class(TYPE_BYTE))
        return;
    const char *const paths[] = {search->job->temporary_directory, search->job->class_path};
    /* A program's class path is part of its image's key. */
    for (size_t i = 0; i < (search->job->form == LAUNCH_FINISH_IMAGE ? 1 : COUNT_OF(paths)); i++) {
        if (memmem(ARRAY_DATA(char, object), (size_t)array_length(object), paths[i], strlen(paths[i])))
            refuse("a path of one run", paths[i]);
    }
}

void image_audit(const Job *job)
{
    audit_classes(job->form == LAUNCH_FINISH_IMAGE);
    audit_files();
    heap_visit_objects(audit_object, &(Search){job, loaded_class("java/util/random/RandomGenerator")});
}
