/* Calls into Java, construction, and access to fields. */
#include "classlib-bridge/jni/environment.h"
#include "worker/link/wording.h"

#include <stdarg.h>

typedef enum { CALL_VIRTUAL, CALL_EXACT, CALL_CONSTRUCTOR } CallKind;

/* The arguments, in whichever form the library passed them. */
typedef struct {
    const jvalue *array;
    va_list *list;
} Source;

static jvalue next_argument(Source *source, BasicType type)
{
    if (!source->list)
        return *source->array++;
    /* NOLINTBEGIN(clang-analyzer-valist.Uninitialized): the caller has started the list. */
    switch (type) {
    case TYPE_REFERENCE: return (jvalue){.l = va_arg(*source->list, jobject)};
    case TYPE_LONG: return (jvalue){.j = va_arg(*source->list, jlong)};
    case TYPE_FLOAT: return (jvalue){.f = (jfloat)va_arg(*source->list, double)};
    case TYPE_DOUBLE: return (jvalue){.d = va_arg(*source->list, double)};
    default: return (jvalue){.i = va_arg(*source->list, jint)};
    }
    /* NOLINTEND(clang-analyzer-valist.Uninitialized) */
}

static Ref allocate(Thread *thread, Class *class)
{
    if (class->file && !(class->access & (ACC_ABSTRACT | ACC_INTERFACE)) && class != core_class(CORE_CLASS))
        return class_initialize(thread, class) ? heap_new_object_blocking(thread, class) : 0;
    throw_new(thread, "java/lang/InstantiationException", "%s", word_class(class).text);
    return 0;
}

static jobject allocate_object(JNIEnv *env, jclass class)
{
    JNI_ENTRY;
    return jni_local(allocate(thread, jni_class(class)));
}

static Method *select_target(Thread *thread, CallKind kind, Ref receiver, Method *method)
{
    if (method->access & ACC_STATIC)
        return method;
    if (!require_non_null(thread, receiver))
        return NULL;
    Method *target = kind == CALL_VIRTUAL ? class_select(object_class(receiver), method) : method;
    if (!target)
        link_throw_bad_receiver(thread, object_class(receiver), method->owner, OP_INVOKEINTERFACE);
    else if (target->kind == METHOD_ABSTRACT || target->kind == METHOD_ERROR)
        link_throw_bad_selection(thread, object_class(receiver), target);
    return thread->exception ? NULL : target;
}

/* `subject` is the receiver, or the class to construct. A static method ignores it. */
static jvalue call(CallKind kind, jobject subject, jmethodID id, Source source)
{
    JNI_ENTRY;
    Method *method = (Method *)id;
    Ref receiver = kind == CALL_CONSTRUCTOR ? allocate(thread, jni_class(subject)) : jni_object(subject);
    ROOT(thread, receiver);
    Method *target = thread->exception ? NULL : select_target(thread, kind, receiver, method);
    if (!target)
        return (jvalue){.j = 0};
    Value arguments[method->argument_count + 1];
    size_t count = 0;
    if (!(method->access & ACC_STATIC))
        arguments[count++] = ref_value(receiver);
    for (; count < method->argument_count; count++) {
        BasicType type = method->argument_types[count];
        arguments[count] = value_from_jni(next_argument(&source, type), type);
    }
    Value result = java_call(thread, target, arguments);
    if (kind == CALL_CONSTRUCTOR)
        return (jvalue){.l = thread->exception ? NULL : jni_local(receiver)};
    return value_to_jni(result, method->result_type);
}

/* Each call comes in three forms. `finish` gives `result` its type, and the rest are the parameters up to the method.
 */
#define DEFINE_CALL(name, Type, finish, kind, ...)                                        \
    static Type name##_array(JNIEnv *env, __VA_ARGS__, jmethodID id, const jvalue *array) \
    {                                                                                     \
        jvalue result = call(kind, subject, id, (Source){.array = array});                \
        finish;                                                                           \
    }                                                                                     \
    static Type name##_list(JNIEnv *env, __VA_ARGS__, jmethodID id, va_list given)        \
    {                                                                                     \
        va_list list;                                                                     \
        va_copy(list, given);                                                             \
        jvalue result = call(kind, subject, id, (Source){.list = &list});                 \
        va_end(list);                                                                     \
        finish;                                                                           \
    }                                                                                     \
    static Type name(JNIEnv *env, __VA_ARGS__, jmethodID id, ...)                         \
    {                                                                                     \
        va_list list;                                                                     \
        va_start(list, id);                                                               \
        jvalue result = call(kind, subject, id, (Source){.list = &list});                 \
        va_end(list);                                                                     \
        finish;                                                                           \
    }

/* The virtual form serves static methods too, since a jclass is a jobject. */
#define DEFINE_CALLS(Name, Type, finish)                                  \
    DEFINE_CALL(call_##Name, Type, finish, CALL_VIRTUAL, jobject subject) \
    DEFINE_CALL(call_exact_##Name, Type, finish, CALL_EXACT, jobject subject, jclass class)
#define DEFINE_TYPED_CALLS(Name, Type, type, member) DEFINE_CALLS(Name, Type, return result.member)

JNI_TYPES(DEFINE_TYPED_CALLS)
DEFINE_CALLS(Void, void, (void)result)
DEFINE_CALL(construct, jobject, return result.l, CALL_CONSTRUCTOR, jclass subject)

static Ref holder_of(jobject subject, const Field *field)
{
    return field->access & ACC_STATIC ? *field->owner->mirror : jni_object(subject);
}

static jvalue get_field(jobject subject, jfieldID id)
{
    JNI_ENTRY;
    const Field *field = (const Field *)id;
    Ref holder = holder_of(subject, field);
    if (field->type == TYPE_REFERENCE)
        return (jvalue){.l = jni_local(object_load(holder, field->offset))};
    return value_to_jni(value_load(object_address(holder) + field->offset, field->type), field->type);
}

static void set_field(jobject subject, jfieldID id, jvalue given)
{
    const Field *field = (const Field *)id;
    Ref holder = holder_of(subject, field);
    Value value = value_from_jni(given, field->type);
    if (field->type == TYPE_REFERENCE)
        object_store(holder, field->offset, value.ref);
    else
        value_store(object_address(holder) + field->offset, field->type, value);
}

#define DEFINE_ACCESSORS(Name, Type, type, member)                                \
    static Type get_##Name(JNIEnv *env, jobject subject, jfieldID id)             \
    {                                                                             \
        return get_field(subject, id).member;                                     \
    }                                                                             \
    static void set_##Name(JNIEnv *env, jobject subject, jfieldID id, Type value) \
    {                                                                             \
        set_field(subject, id, (jvalue){.member = value});                        \
    }

JNI_TYPES(DEFINE_ACCESSORS)

#define ADD_CALL(entry, name)      \
    table->entry = name;           \
    table->entry##V = name##_list; \
    table->entry##A = name##_array;
#define ADD_CALLS(Name, ...)                        \
    ADD_CALL(Call##Name##Method, call_##Name)       \
    ADD_CALL(CallStatic##Name##Method, call_##Name) \
    ADD_CALL(CallNonvirtual##Name##Method, call_exact_##Name)
#define ADD_ACCESSORS(Name, ...)                                          \
    table->Get##Name##Field = table->GetStatic##Name##Field = get_##Name; \
    table->Set##Name##Field = table->SetStatic##Name##Field = set_##Name;

void jni_add_members(FunctionTable *table)
{
    table->AllocObject = allocate_object;
    ADD_CALL(NewObject, construct)
    ADD_CALLS(Void)
    JNI_TYPES(ADD_CALLS)
    JNI_TYPES(ADD_ACCESSORS)
}
