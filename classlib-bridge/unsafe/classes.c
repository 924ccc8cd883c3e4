/* What jdk.internal.misc.Unsafe knows of classes and their layout. */
#include "classlib-bridge/natives.h"
#include "worker/link/reflect.h"

/* The field, or NULL with an exception if it is not of the wanted kind. */
static const Field *field_of_kind(Thread *thread, Ref reflection, bool is_static)
{
    const Field *field = reflected_field(reflection);
    if (((field->access & ACC_STATIC) != 0) == is_static)
        return field;
    throw_new(thread, "java/lang/IllegalArgumentException", NULL);
    return NULL;
}

NATIVE(object_field_offset)
{
    const Field *field = field_of_kind(thread, arguments[1].ref, false);
    return long_value(field ? field->offset : 0);
}

NATIVE(static_field_offset)
{
    const Field *field = field_of_kind(thread, arguments[1].ref, true);
    return long_value(field ? field->offset : 0);
}

NATIVE(static_field_base)
{
    const Field *field = field_of_kind(thread, arguments[1].ref, true);
    return ref_value(field ? *field->owner->mirror : 0);
}

NATIVE(named_field_offset)
{
    Symbol *name = string_to_symbol(arguments[2].ref, false);
    const Field *field = name ? class_declared_field(mirror_class(arguments[1].ref), name->text) : NULL;
    if (name)
        symbol_release(name);
    if (field && !field->injected)
        return long_value(field->offset);
    throw_new(thread, "java/lang/InternalError", NULL);
    return NO_VALUE;
}

NATIVE(should_be_initialized)
{
    const Class *class = mirror_class(arguments[1].ref);
    return boolean_value(class->file && class->state != CLASS_INITIALIZED);
}

NATIVE(ensure_initialized)
{
    Class *class = mirror_class(arguments[1].ref);
    return boolean_value(!class->file || class_initialize(thread, class));
}

/* Zero with an exception for a class that is no array. */
static BasicType element_of(Thread *thread, Ref mirror)
{
    const Class *class = mirror_class(mirror);
    if (class_is_array(class))
        return class->element_type;
    throw_new(thread, "java/lang/IllegalArgumentException", "not an array class");
    return 0;
}

NATIVE(array_base_offset)
{
    return int_value((int32_t)array_data_offset(element_of(thread, arguments[1].ref)));
}

NATIVE(array_index_scale)
{
    return int_value(1 << type_size_shift(element_of(thread, arguments[1].ref)));
}

NATIVE(allocate_instance)
{
    if (!require_non_null(thread, arguments[1].ref))
        return NO_VALUE;
    Class *class = mirror_class(arguments[1].ref);
    if (class->file && !(class->access & (ACC_ABSTRACT | ACC_INTERFACE)) && class != core_class(CORE_CLASS))
        return ref_value(class_initialize(thread, class) ? heap_new_object(thread, class) : 0);
    char name[512];
    bool is_class = class == core_class(CORE_CLASS);
    throw_new(thread, is_class ? "java/lang/IllegalAccessException" : "java/lang/InstantiationException", "%s",
              class_external_name(class, name, sizeof name));
    return NO_VALUE;
}

NATIVE(throw_exception)
{
    if (require_non_null(thread, arguments[1].ref))
        thread->exception = arguments[1].ref;
    return NO_VALUE;
}

/* The host's load is none of the guest's business; the method allows for a system that cannot tell. */
NATIVE(load_average)
{
    return int_value(-1);
}

NATIVE_CLASS(
    "jdk/internal/misc/Unsafe", NOTHING_TO_DO("registerNatives", "()V"),
    ROW("objectFieldOffset0", "(Ljava/lang/reflect/Field;)J", CAPABILITY_COMPUTE, object_field_offset),
    ROW("objectFieldOffset1", "(Ljava/lang/Class;Ljava/lang/String;)J", CAPABILITY_COMPUTE, named_field_offset),
    ROW("staticFieldOffset0", "(Ljava/lang/reflect/Field;)J", CAPABILITY_COMPUTE, static_field_offset),
    ROW("staticFieldBase0", "(Ljava/lang/reflect/Field;)Ljava/lang/Object;", CAPABILITY_COMPUTE, static_field_base),
    CONCURRENT_ROW("shouldBeInitialized0", "(Ljava/lang/Class;)Z", CAPABILITY_COMPUTE, should_be_initialized),
    ROW("ensureClassInitialized0", "(Ljava/lang/Class;)V", CAPABILITY_COMPUTE, ensure_initialized),
    ROW("arrayBaseOffset0", "(Ljava/lang/Class;)I", CAPABILITY_COMPUTE, array_base_offset),
    ROW("arrayIndexScale0", "(Ljava/lang/Class;)I", CAPABILITY_COMPUTE, array_index_scale),
    CONCURRENT_ROW("allocateInstance", "(Ljava/lang/Class;)Ljava/lang/Object;", CAPABILITY_COMPUTE, allocate_instance),
    ROW("throwException", "(Ljava/lang/Throwable;)V", CAPABILITY_COMPUTE, throw_exception),
    ROW("getLoadAverage0", "([DI)I", CAPABILITY_COMPUTE, load_average),
    FORWARD("defineClass0",
            "(Ljava/lang/String;[BIILjava/lang/ClassLoader;Ljava/security/ProtectionDomain;)Ljava/lang/Class;",
            CAPABILITY_CLASS_LOADER, "jdk/internal/cordon/InternalUnsafe"));
