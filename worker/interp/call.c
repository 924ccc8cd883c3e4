/* worker/interp/call.c: calls from C into Java. */
#include <string.h>

#include "worker/classfile/descriptor.h"
#include "worker/interp/driver.h"
#include "worker/interp/interpreter.h"
#include "worker/link/link.h"
#include "worker/runtime/native.h"
#include "worker/runtime/throw.h"

/* Bounds the C stack, of which each level takes about a kilobyte. */
enum { MAX_NESTING = 1500 };

static void push_call(Thread *thread, Method *method, const Value *arguments)
{
    Slot *top = stack_at(thread, stack_used(thread));
    for (size_t i = 0; i < method->argument_count; i++)
        top = slots_push(top, method->argument_types[i], arguments[i]);
    Link caller = {.depth = thread->stack.top, .compiled = thread->stack.top_is_compiled, .from_c = true};
    frame_push_entering(thread, method, top, caller);
}

static size_t depth_after_call(const Thread *thread, const Method *method)
{
    return stack_used(thread) + method->argument_slots * sizeof(Slot) + sizeof(Frame);
}

Value java_call(Thread *thread, Method *method, const Value *arguments)
{
    ASSERT(!thread->exception);
    if (thread->nesting >= MAX_NESTING || depth_after_call(thread, method) > thread->stack.max_size) {
        throw_stack_overflow(thread);
        return (Value){0};
    }
    interpreter_start(thread, method, arguments);
    Step step = {.kind = STEP_INTERPRET};
    thread->nesting++;
    while (!drive(thread, &step))
        thread_block(thread);
    thread->nesting--;
    native_exclude_others(thread);
    return thread->exception ? (Value){0} : step.result;
}

void interpreter_start(Thread *thread, Method *method, const Value *arguments)
{
    stack_force_room(thread, depth_after_call(thread, method), stack_used(thread));
    push_call(thread, method, arguments);
}

bool interpreter_resume(Thread *thread)
{
    Step step = {.kind = STEP_SUSPEND};
    return drive(thread, &step);
}

/* Finds a method of a boot class and initializes the class, keeping the references in `arguments` up to date. */
static Method *prepare_boot_method(Thread *thread, const char *class_name, const char *name, const char *descriptor,
                                   Value *arguments, bool has_receiver)
{
    BasicType types[UINT8_MAX];
    Method shape = {.argument_types = types};
    if (has_receiver)
        types[shape.argument_count++] = TYPE_REFERENCE;
    for (const char *at = descriptor + 1; *at != ')'; at = descriptor_skip(at))
        types[shape.argument_count++] = descriptor_type(*at);
    /* The collector reads a root's signature while this frame may be copied away, so it cannot stay on the C stack. */
    size_t size = sizeof shape + shape.argument_count;
    Method *signature = memory_allocate(ARENA_SCRATCH, size);
    signature->argument_count = shape.argument_count;
    signature->argument_types = memcpy(signature + 1, types, shape.argument_count);
    Class *class;
    {
        ROOT_ARGUMENTS(thread, arguments, signature);
        class = boot_class(thread, class_name);
        if (class && !class_initialize(thread, class))
            class = NULL;
    }
    memory_free(ARENA_SCRATCH, signature, size);
    Method *method = class ? class_declared_method(class, name, descriptor) : NULL;
    if (class && !method)
        throw_new(thread, "java/lang/NoSuchMethodError", "%s.%s%s", class_name, name, descriptor);
    return method;
}

Value java_call_static(Thread *thread, const char *class_name, const char *name, const char *descriptor,
                       Value *arguments)
{
    Method *method = prepare_boot_method(thread, class_name, name, descriptor, arguments, false);
    return method ? java_call(thread, method, arguments) : (Value){0};
}

Value java_call_virtual(Thread *thread, const char *class_name, const char *name, const char *descriptor,
                        Value *arguments)
{
    Method *method = prepare_boot_method(thread, class_name, name, descriptor, arguments, true);
    return method ? java_call(thread, class_select(object_class(arguments[0].ref), method), arguments) : (Value){0};
}

Ref java_construct(Thread *thread, const char *class_name, const char *descriptor, Value *arguments)
{
    arguments[0].ref = 0;
    Method *constructor = prepare_boot_method(thread, class_name, "<init>", descriptor, arguments, true);
    if (!constructor)
        return 0;
    ROOT_ARGUMENTS(thread, arguments, constructor);
    Ref object = heap_new_object(thread, constructor->owner);
    arguments[0].ref = object;
    if (object)
        java_call(thread, constructor, arguments);
    return thread->exception ? 0 : arguments[0].ref;
}
