/* Class initialization (JVMS 5.5). Threads switch only where Java code runs, so a class's state needs no lock. */
#include "worker/jit/jit.h"
#include "worker/link/state.h"
#include "worker/link/wording.h"

#include <string.h>

#define THROWABLE_OFFSET(field) FIELD_OFFSET("java/lang/Throwable", field)

/* What later attempts report. It is put into words only then, since the first may have run out of stack or memory. */
typedef struct {
    Ref *exception;
    Ref *thread_name;
} Failure;

static void finish(Class *class, ClassState state)
{
    class->state = state;
    class->initialized_at = ++linker->initializations;
    class->gate = state == CLASS_INITIALIZED ? 0 : CLASS_GATE_CLOSED;
    thread_wake_all(&linker->initialization_waiters);
}

static void record_failure(const Thread *thread, Class *class)
{
    Failure *failure = POOL_NEW(&class->group->pool, Failure, 1);
    Ref name = thread->object ? object_load(thread->object, FIELD_OFFSET("java/lang/Thread", "name")) : 0;
    failure->exception = global_new(&class->group->globals, thread->exception);
    failure->thread_name = global_new(&class->group->globals, name);
    class->failure = metadata_id(failure);
    finish(class, CLASS_ERRONEOUS);
}

THROWER static void throw_erroneous(Thread *thread, const Class *class)
{
    const Failure *failure = metadata_at(class->failure);
    Words message = {""};
    Words thread_name = {""};
    Ref detail = object_load(*failure->exception, THROWABLE_OFFSET("detailMessage"));
    if (detail)
        string_encode(detail, ENCODING_MODIFIED_UTF8, message.text, sizeof message.text);
    if (*failure->thread_name)
        string_encode(*failure->thread_name, ENCODING_MODIFIED_UTF8, thread_name.text, sizeof thread_name.text);
    throw_new(thread, "java/lang/ExceptionInInitializerError", "Exception %s%s%s [in thread \"%s\"]",
              word_class(object_class(*failure->exception)).text, detail ? ": " : "", message.text, thread_name.text);
    if (!exception_is(thread, SYMBOL("java/lang/ExceptionInInitializerError")))
        return;
    Ref cause = exception_take(thread);
    Ref original = *failure->exception;
    object_store(cause, THROWABLE_OFFSET("backtrace"), object_load(original, THROWABLE_OFFSET("backtrace")));
    object_store(cause, THROWABLE_OFFSET("stackTrace"), object_load(original, THROWABLE_OFFSET("stackTrace")));
    OBJECT_FIELD(int32_t, cause, THROWABLE_OFFSET("depth")) =
        OBJECT_FIELD(int32_t, original, THROWABLE_OFFSET("depth"));
    throw_caused(thread, cause, "java/lang/NoClassDefFoundError", "Could not initialize class %s",
                 word_class(class).text);
}

static bool assign_constant_values(Thread *thread, Class *class)
{
    for (uint16_t i = 0; i < class->field_count; i++) {
        const Field *field = &class->fields[i];
        uint16_t index = field->info->constant_value;
        if (!index || !(field->access & ACC_STATIC))
            continue;
        if (field->type == TYPE_REFERENCE) {
            Ref string = classfile_string(thread, class->file, index);
            if (!string)
                return false;
            object_store(*class->mirror, field->offset, string);
        } else {
            value_store(object_address(*class->mirror) + field->offset, field->type,
                        classfile_number(class->file, index));
        }
    }
    return true;
}

static bool initialize_supertypes(Thread *thread, const Class *class)
{
    if (class_is_interface(class) || !class->super)
        return true;
    if (!class_initialize(thread, class->super))
        return false;
    /* `all_interfaces` is in the order that step 7 asks for. */
    for (uint32_t i = 0; class->interface_count > 0 && i < class->all_interface_count; i++) {
        Class *interface = class_at(class->all_interfaces[i]);
        if (interface->declares_defaults && !class_initialize(thread, interface))
            return false;
    }
    return true;
}

static void run_initializer(Thread *thread, Class *class)
{
    class->state = CLASS_INITIALIZING;
    class->gate = (uintptr_t)thread;
    if (!assign_constant_values(thread, class) || !initialize_supertypes(thread, class)) {
        record_failure(thread, class);
        return;
    }
    Method *initializer = class_find_method(class, SYMBOL("<clinit>"), SYMBOL("()V"));
    if (initializer && (initializer->access & ACC_STATIC))
        java_call(thread, initializer, NULL);
    if (!thread->exception) {
        finish(class, CLASS_INITIALIZED);
        return;
    }
    record_failure(thread, class);
    if (!exception_is(thread, SYMBOL("java/lang/Error")))
        throw_caused(thread, exception_take(thread), "java/lang/ExceptionInInitializerError", NULL);
}

bool class_initialize(Thread *thread, Class *class)
{
    if (class_is_open_to(class, thread))
        return true;
    if (!class_link(thread, class))
        return false;
    while (class->state == CLASS_INITIALIZING)
        thread_wait_in(thread, &linker->initialization_waiters);
    if (class->state == CLASS_ERRONEOUS) {
        throw_erroneous(thread, class);
    } else if (class->state == CLASS_LINKED && linker_descend(thread)) {
        run_initializer(thread, class);
        linker_ascend(thread);
    }
    return !thread->exception;
}

void class_uninitialize(Class *class)
{
    if (class->state != CLASS_INITIALIZED)
        return;
    size_t first = class->static_references.offset;
    memset(object_address(*class->mirror) + first, 0, class->mirror_words * sizeof(uint64_t) - first);
    class->state = CLASS_LINKED;
    class->gate = CLASS_GATE_CLOSED;
    jit_class_uninitialized(class);
}
