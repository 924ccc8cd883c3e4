/* java.lang.Throwable and StackTraceElement. */
#include "classlib-bridge/java_lang/stack_trace.h"

#include "classlib-bridge/natives.h"
#include "worker/runtime/lifecycle.h"

#define ELEMENT_FIELD(name) FIELD_OFFSET("java/lang/StackTraceElement", name)

/* Class.getName's answer, which the mirror caches. */
static Ref class_name_of(Thread *thread, const Class *class)
{
    Ref name = object_load(*class->mirror, FIELD_OFFSET("java/lang/Class", "name"));
    if (name)
        return name;
    return java_call_virtual(thread, "java/lang/Class", "getName", "()Ljava/lang/String;",
                             &(Value){.ref = *class->mirror})
        .ref;
}

static Ref source_file_of(Thread *thread, const Class *class)
{
    Span attribute = classfile_attribute(class->file, class->file->attributes, "SourceFile");
    if (!attribute.data)
        return 0;
    uint16_t index = (uint16_t)(attribute.data[0] << 8 | attribute.data[1]);
    return string_intern_symbol(thread, classfile_symbol(class->file, index));
}

static Ref module_version_of(Ref module)
{
    Ref descriptor = object_load(module, FIELD_OFFSET("java/lang/Module", "descriptor"));
    if (!descriptor)
        return 0;
    Ref version = object_load(descriptor, FIELD_OFFSET("java/lang/module/ModuleDescriptor", "version"));
    return version ? object_load(version, FIELD_OFFSET("java/lang/module/ModuleDescriptor$Version", "version")) : 0;
}

static void fill_origin(Ref element, Ref mirror)
{
    object_store(element, ELEMENT_FIELD("declaringClassObject"), mirror);
    Ref loader = object_load(mirror, FIELD_OFFSET("java/lang/Class", "classLoader"));
    if (loader)
        object_store(element, ELEMENT_FIELD("classLoaderName"),
                     object_load(loader, FIELD_OFFSET("java/lang/ClassLoader", "name")));
    Ref module = object_load(mirror, FIELD_OFFSET("java/lang/Class", "module"));
    if (module) {
        object_store(element, ELEMENT_FIELD("moduleName"),
                     object_load(module, FIELD_OFFSET("java/lang/Module", "name")));
        object_store(element, ELEMENT_FIELD("moduleVersion"), module_version_of(module));
    }
}

bool stack_trace_element_fill(Thread *thread, Ref element, TraceFrame frame)
{
    ROOT(thread, element);
    const Method *method = method_at(frame.method);
    fill_origin(element, *method->owner->mirror);
    OBJECT_FIELD(int32_t, element, ELEMENT_FIELD("lineNumber")) = trace_frame_line(frame);

    Ref text = class_name_of(thread, method->owner);
    if (thread->exception)
        return false;
    object_store(element, ELEMENT_FIELD("declaringClass"), text);
    text = string_intern_symbol(thread, method->info->member.name);
    if (thread->exception)
        return false;
    object_store(element, ELEMENT_FIELD("methodName"), text);
    text = source_file_of(thread, method->owner);
    object_store(element, ELEMENT_FIELD("fileName"), text);
    return !thread->exception;
}

Ref stack_trace_of_thread(Thread *thread, Ref object)
{
    ROOT(thread, object);
    Class *class = boot_class(thread, "[Ljava/lang/StackTraceElement;");
    if (!class || !class_initialize(thread, class->component) || !thread_of(object))
        return 0;
    Ref backtrace = backtrace_of_thread(thread, thread_of(object));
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

NATIVE_CLASS("java/lang/Throwable",
             ROW("fillInStackTrace", "(I)Ljava/lang/Throwable;", CAPABILITY_COMPUTE, throwable_fill_in_stack_trace));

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
             ROW("initStackTraceElements", "([Ljava/lang/StackTraceElement;Ljava/lang/Object;I)V", CAPABILITY_COMPUTE,
                 init_stack_trace_elements));
