/* The order is HotSpot's, on which the library's static initializers rely. */
#include "worker/runtime/boot.h"

#include "worker/interp/interpreter.h"
#include "worker/memory/ledger.h"
#include "worker/runtime/lifecycle.h"
#include "worker/runtime/strings.h"
#include "worker/runtime/throw.h"

static void require(Thread *thread, bool succeeded)
{
    if (!succeeded || thread->exception)
        runtime_fail_boot(thread);
}

static Class *initialize(Thread *thread, const char *name)
{
    Class *class = boot_class(thread, name);
    require(thread, class && class_initialize(thread, class));
    return class;
}

static void create_main_thread(Thread *thread)
{
    Ref system_group = java_construct(thread, "java/lang/ThreadGroup", "()V", (Value[]){{0}});
    require(thread, system_group);
    ROOT(thread, system_group);
    Ref name = string_of(thread, "main");
    Ref main_group = java_construct(thread, "java/lang/ThreadGroup", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V",
                                    (Value[]){{0}, {.ref = system_group}, {.ref = name}});
    require(thread, main_group && thread_attach_main(thread, main_group));
}

static void set_unsafe_constants(Thread *thread)
{
    static const char name[] = "jdk/internal/misc/UnsafeConstants";
    Ref statics = *initialize(thread, name)->mirror;
    OBJECT_FIELD(int32_t, statics, boot_field_offset(name, "ADDRESS_SIZE0")) = sizeof(void *);
    OBJECT_FIELD(int32_t, statics, boot_field_offset(name, "PAGE_SIZE")) = PAGE_BYTES;
    OBJECT_FIELD(bool, statics, boot_field_offset(name, "UNALIGNED_ACCESS")) = true;
}

static Value run_phase(Thread *thread, const char *name, const char *descriptor, Value *arguments)
{
    Value result = java_call_static(thread, "java/lang/System", name, descriptor, arguments);
    require(thread, true);
    return result;
}

void boot_library(Thread *thread, int jimage_descriptor, const BuiltInClass *glue, size_t glue_count)
{
    require(thread, link_initialize(thread, jimage_descriptor, glue, glue_count));
    initialize(thread, "java/lang/String");
    initialize(thread, "java/lang/System");
    initialize(thread, "java/lang/Class");
    set_unsafe_constants(thread);
    require(thread, throw_initialize(thread));
    create_main_thread(thread);
    initialize(thread, "java/lang/Module");
    initialize(thread, "java/lang/reflect/Method");
    initialize(thread, "java/lang/ref/Finalizer");
    run_phase(thread, "initPhase1", "()V", NULL);

    initialize(thread, "java/lang/invoke/MethodHandle");
    initialize(thread, "java/lang/invoke/ResolvedMethodName");
    initialize(thread, "java/lang/invoke/MemberName");
    initialize(thread, "java/lang/invoke/MethodHandleNatives");

    /* It reports its own failure: on stderr, and with a stack trace. */
    require(thread, run_phase(thread, "initPhase2", "(ZZ)I", (Value[]){{.i = true}, {.i = true}}).i == 0);
    run_phase(thread, "initPhase3", "()V", NULL);
}
