/* jdk.internal.reflect: who is calling, and calls by reflection before method handles work. */
#include "classlib-bridge/natives.h"
#include "worker/link/access.h"
#include "worker/link/reflect.h"
#include "worker/runtime/backtrace.h"
#include "worker/runtime/stack.h"

static const char *const ILLEGAL_ARGUMENT = "java/lang/IllegalArgumentException";

NATIVE(caller_class)
{
    /* The first two activations are this native and the caller-sensitive method that asks. */
    StackWalk walk;
    stack_walk_begin(&walk, thread);
    for (unsigned depth = 0; stack_walk_next(&walk); depth++)
        if (depth >= 2 && !method_relays_calls(walk.method))
            return ref_value(*walk.method->owner->mirror);
    return NO_VALUE;
}

NATIVE(class_access_flags)
{
    return int_value(mirror_class(arguments[0].ref)->access);
}

NATIVE(are_nestmates)
{
    return boolean_value(classes_are_nestmates(thread, mirror_class(arguments[0].ref), mirror_class(arguments[1].ref)));
}

NATIVE_CLASS("jdk/internal/reflect/Reflection",
             CONCURRENT_ROW("getCallerClass", "()Ljava/lang/Class;", CAPABILITY_COMPUTE, caller_class),
             CONCURRENT_ROW("getClassAccessFlags", "(Ljava/lang/Class;)I", CAPABILITY_COMPUTE, class_access_flags),
             ROW("areNestMates", "(Ljava/lang/Class;Ljava/lang/Class;)Z", CAPABILITY_COMPUTE, are_nestmates));

/* Converts an Object[], which may be null, to the types in a Class[]. Collects only if it fails. */
static bool unpack_arguments(Thread *thread, Ref types, Ref objects, Value *values)
{
    int32_t count = objects ? array_length(objects) : 0;
    if (count != array_length(types)) {
        throw_new(thread, ILLEGAL_ARGUMENT, "wrong number of arguments: %d expected: %d", count, array_length(types));
        return false;
    }
    for (int32_t i = 0; i < count; i++) {
        const Class *type = mirror_class(array_load(types, i));
        Ref object = array_load(objects, i);
        values[i] = ref_value(object);
        bool fits = class_is_primitive(type)
                        ? value_widen(&values[i], unbox_value(object, &values[i]), type->element_type)
                        : !object || object_is_instance(object, type);
        if (!fits) {
            throw_new(thread, ILLEGAL_ARGUMENT, "argument type mismatch");
            return false;
        }
    }
    return true;
}

static void wrap_target_exception(Thread *thread)
{
    throw_caused(thread, exception_take(thread), "java/lang/reflect/InvocationTargetException", NULL);
}

static Method *select_for(Thread *thread, Method *method, Ref receiver)
{
    if (!require_non_null(thread, receiver))
        return NULL;
    Class *class = object_class(receiver);
    if (!class_is_subtype(class, method->owner)) {
        throw_new(thread, ILLEGAL_ARGUMENT, "object of type %s is not an instance of %s", word_class(class).text,
                  word_class(method->owner).text);
        return NULL;
    }
    Method *selected = class_select(class, method);
    if (selected->kind != METHOD_ABSTRACT && selected->kind != METHOD_ERROR)
        return selected;
    link_throw_bad_selection(thread, class, selected);
    wrap_target_exception(thread);
    return NULL;
}

/* (Method method, Object receiver, Object[] arguments) */
NATIVE(invoke)
{
    Method *method = reflected_method(arguments[0].ref);
    if (!class_initialize(thread, method->owner))
        return NO_VALUE;
    bool is_static = method->access & ACC_STATIC;
    Method *selected = is_static ? method : select_for(thread, method, arguments[1].ref);
    Value values[UINT8_MAX + 1];
    values[0] = arguments[1];
    Ref types = object_load(arguments[0].ref, FIELD_OFFSET("java/lang/reflect/Method", "parameterTypes"));
    if (!selected || !unpack_arguments(thread, types, arguments[2].ref, values + !is_static))
        return NO_VALUE;
    Value result = java_call(thread, selected, values);
    if (!thread->exception)
        return ref_value(box_value(thread, method->result_type, result));
    wrap_target_exception(thread);
    return NO_VALUE;
}

NATIVE_CLASS("jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor",
             ROW("invoke0", "(Ljava/lang/reflect/Method;Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;",
                 CAPABILITY_REFLECTION, invoke));

/* (Constructor constructor, Object[] arguments) */
NATIVE(new_instance)
{
    Method *constructor = reflected_method(arguments[0].ref);
    Class *class = constructor->owner;
    if ((class->access & ACC_ABSTRACT) || class->shape == SHAPE_MIRROR) {
        throw_new(thread, "java/lang/InstantiationException", NULL);
        return NO_VALUE;
    }
    Ref object = class_initialize(thread, class) ? heap_new_object(thread, class) : 0;
    ROOT(thread, object);
    Value values[UINT8_MAX + 1];
    values[0] = ref_value(object);
    Ref types = object_load(arguments[0].ref, FIELD_OFFSET("java/lang/reflect/Constructor", "parameterTypes"));
    if (!object || !unpack_arguments(thread, types, arguments[1].ref, values + 1))
        return NO_VALUE;
    java_call(thread, constructor, values);
    if (thread->exception)
        wrap_target_exception(thread);
    return ref_value(object);
}

NATIVE_CLASS("jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor",
             ROW("newInstance0", "(Ljava/lang/reflect/Constructor;[Ljava/lang/Object;)Ljava/lang/Object;",
                 CAPABILITY_REFLECTION, new_instance));
