/* java.lang.Throwable and StackTraceElement. */
#include "classlib-bridge/java_lang/stack_trace.h"

#include "classlib-bridge/natives.h"
#include "worker/link/reflect.h"
#include "worker/runtime/lifecycle.h"

#define ELEMENT_FIELD(name) FIELD_OFFSET("java/lang/StackTraceElement", name)

static bool set_text(Thread *thread, Ref element, uint32_t offset, const Symbol *text)
{
    ROOT(thread, element);
    Ref string = text ? string_intern_symbol(thread, text) : 0;
    object_store(element, offset, string);
    return !thread->exception;
}

bool stack_trace_element_fill(Thread *thread, Ref element, TraceFrame frame)
{
    ROOT(thread, element);
    const Method *method = method_at(frame.method);
    Class *class = method->owner;
    Ref name = class_name_string(thread, class);
    if (!name)
        return false;
    object_store(element, ELEMENT_FIELD("declaringClass"), name);
    object_store(element, ELEMENT_FIELD("declaringClassObject"), *class->mirror);
    OBJECT_FIELD(int32_t, element, ELEMENT_FIELD("lineNumber")) = trace_frame_line(frame);
    Ref loader = class_loader_object(class);
    if (loader)
        object_store(element, ELEMENT_FIELD("classLoaderName"),
                     object_load(loader, FIELD_OFFSET("java/lang/ClassLoader", "name")));
    return set_text(thread, element, ELEMENT_FIELD("methodName"), method->info->member.name) &&
           set_text(thread, element, ELEMENT_FIELD("fileName"), class_source_file(class)) &&
           set_text(thread, element, ELEMENT_FIELD("moduleName"), class_module_name(class)) &&
           set_text(thread, element, ELEMENT_FIELD("moduleVersion"), class_module_version(class));
}

Ref stack_trace_of_thread(Thread *thread, Ref object, HiddenFrames hidden)
{
    ROOT(thread, object);
    Class *class = boot_class(thread, "[Ljava/lang/StackTraceElement;");
    if (!class || !class_initialize(thread, class->component) || !thread_of(object))
        return 0;
    Ref backtrace = backtrace_of_thread(thread, thread_of(object), hidden);
    ROOT(thread, backtrace);
    Ref elements = backtrace ? heap_new_array(thread, class, backtrace_depth(backtrace)) : 0;
    ROOT(thread, elements);
    for (int32_t i = 0; elements && i < array_length(elements); i++) {
        Ref element = heap_new_object(thread, class->component);
        if (!element)
            return 0;
        array_store(elements, i, element);
        if (!stack_trace_element_fill(thread, element, backtrace_frame(backtrace, i)))
            return 0;
    }
    return elements;
}

NATIVE(throwable_fill_in_stack_trace)
{
    backtrace_fill(thread, arguments[0].ref);
    return arguments[0];
}

NATIVE_CLASS("java/lang/Throwable", CONCURRENT_ROW("fillInStackTrace", "(I)Ljava/lang/Throwable;", CAPABILITY_COMPUTE,
                                                   throwable_fill_in_stack_trace));

NATIVE(init_stack_trace_elements)
{
    if (array_length(arguments[0].ref) != backtrace_depth(arguments[1].ref)) {
        throw_new(thread, "java/lang/IndexOutOfBoundsException", NULL);
        return NO_VALUE;
    }
    for (int32_t i = 0; i < array_length(arguments[0].ref); i++)
        if (!stack_trace_element_fill(thread, array_load(arguments[0].ref, i), backtrace_frame(arguments[1].ref, i)))
            break;
    return NO_VALUE;
}

NATIVE_CLASS("java/lang/StackTraceElement",
             CONCURRENT_ROW("initStackTraceElements", "([Ljava/lang/StackTraceElement;Ljava/lang/Object;I)V",
                            CAPABILITY_COMPUTE, init_stack_trace_elements));
