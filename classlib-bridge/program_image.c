/* The C half of jdk.internal.cordon.ProgramImage. */
#include "classlib-bridge/program_image.h"

#include "classlib-bridge/boot_image.h"
#include "classlib-bridge/image_audit.h"
#include "classlib-bridge/natives.h"
#include "worker/host/host.h"
#include "worker/image/code.h"
#include "worker/image/image.h"
#include "worker/image/program.h"
#include "worker/link/reflect.h"
#include "worker/link/rewind.h"
#include "worker/runtime/lifecycle.h"

#include <stdio.h>

#define PROGRAM_IMAGE_CLASS "jdk/internal/cordon/ProgramImage"

static void require_success(Thread *thread)
{
    if (!thread->exception)
        return;
    char name[256];
    char text[1024] = "";
    Ref detail = object_load(thread->exception, FIELD_OFFSET("java/lang/Throwable", "detailMessage"));
    if (detail)
        string_encode(detail, ENCODING_UTF8, text, sizeof text);
    class_external_name(object_class(thread->exception), name, sizeof name);
    host_finish(VERDICT_INTERNAL_ERROR, 0, NULL, text_format("cannot make the image: %s: %s", name, text));
}

/* Stores their mirrors in `array`, unless that is null. */
static int32_t count_awaiting_classes(Ref array)
{
    int32_t count = 0;
    for (const ClassGroup *group = class_groups(); group; group = group->next) {
        for (const Class *class = group->classes; class; class = class->next_in_group) {
            if (class_awaits_domain(class) && array)
                array_store(array, count, *class->mirror);
            count += class_awaits_domain(class);
        }
    }
    return count;
}

/* The built-in loaders define each class once more, and so make its package, code source and protection domain. */
static void define_again(Thread *thread)
{
    Class *array_class = class_array_of(thread, core_class(CORE_CLASS));
    Ref classes = array_class ? heap_new_array(thread, array_class, count_awaiting_classes(0)) : 0;
    ROOT(thread, classes);
    require_success(thread);
    count_awaiting_classes(classes);
    java_call_static(thread, PROGRAM_IMAGE_CLASS, "openUnverified", "()V", NULL);
    require_success(thread);
    for (int32_t i = 0; i < array_length(classes); i++) {
        const Class *class = mirror_class(array_load(classes, i));
        Ref name = java_call_virtual(thread, "java/lang/Class", "getName", "()Ljava/lang/String;",
                                     &(Value){.ref = *class->mirror})
                       .ref;
        require_success(thread);
        java_call_virtual(thread, "jdk/internal/loader/BuiltinClassLoader", "findClass",
                          "(Ljava/lang/String;)Ljava/lang/Class;",
                          (Value[]){{.ref = class_loader_object(class)}, {.ref = name}});
        require_success(thread);
    }
    java_call_static(thread, PROGRAM_IMAGE_CLASS, "noteSources", "([Ljava/lang/Class;)V", &(Value){.ref = classes});
    require_success(thread);
}

void program_image_finish(Thread *thread, const Job *job)
{
    if (!link_begin_resumption(thread))
        require_success(thread);
    boot_image_resume(thread, job);
    java_call_static(thread, "jdk/internal/cordon/WarmUp", "watchProperties", "()V", NULL);
    require_success(thread);
    /* The class path is closed after this, so linking finds no class that the run did not load. */
    define_again(thread);
    program_link_again(thread);
    link_end_resumption();

    Buffer notes;
    image_read_notes(&notes);
    boot_image_note(thread, "stopWatching", &notes);
    boot_image_forget_job(thread);
    image_settle(thread);
    image_audit(job);
    image_compile_warm(thread, PROGRAM_WARM_CALLS);
    image_restart_tiering();
    image_capture(thread, &notes, false);
    host_finish(VERDICT_OK, 0, NULL, NULL);
}

NATIVE(refuse_stale_source)
{
    char path[1024];
    char message[sizeof path + 128];
    string_encode(arguments[0].ref, ENCODING_UTF8, path, sizeof path);
    snprintf(message, sizeof message,
             "cannot use the image: it has classes from %s, which has changed or cannot be read", path);
    host_finish(VERDICT_INTERNAL_ERROR, 0, NULL, message);
}

NATIVE_CLASS(PROGRAM_IMAGE_CLASS, ROW("refuse", "(Ljava/lang/String;)V", CAPABILITY_COMPUTE, refuse_stale_source));
