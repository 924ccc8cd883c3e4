/* Classes, and the finding, reflecting and registering of their members. */
#include "classlib-bridge/java_lang_reflect/members.h"
#include "classlib-bridge/jni/environment.h"
#include "worker/link/resolve.h"
#include "worker/link/wording.h"

static jclass local_class(const Class *class)
{
    return class ? jni_local(*class->mirror) : NULL;
}

static Symbol *find_symbol(const char *text)
{
    return symbol_find(text, strlen(text));
}

static Loader *context_loader(Thread *thread)
{
    const Class *context = activation_current()->context;
    if (context)
        return class_loader(context);
    return loader_of_object(
        java_call_static(thread, "java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;", NULL)
            .ref);
}

/* NULL for a text that is too long to name a class. */
static Symbol *intern_name(Thread *thread, const char *name)
{
    if (strlen(name) <= UINT16_MAX)
        return symbol_of(name);
    throw_new(thread, "java/lang/NoClassDefFoundError", "Class name exceeds maximum length of %d", UINT16_MAX);
    return NULL;
}

static jclass find_class(JNIEnv *env, const char *text)
{
    JNI_ENTRY;
    Loader *loader = context_loader(thread);
    Symbol *name = thread->exception ? NULL : intern_name(thread, text ? text : "");
    if (!name)
        return NULL;
    Class *class = NULL;
    if (class_name_is_loadable(name) && !strchr(name->text, '.'))
        class = loader_load(thread, loader, name);
    else
        throw_new(thread, "java/lang/NoClassDefFoundError", "%s", name->text);
    symbol_release(name);
    return class && class_initialize(thread, class) ? local_class(class) : NULL;
}

static jclass define_class(JNIEnv *env, const char *name, jobject loader, const jbyte *bytes, jsize size)
{
    JNI_ENTRY;
    Definition definition = {
        .loader = loader_of_object(jni_object(loader)),
        .name = name ? intern_name(thread, name) : NULL,
        .bytes = {(const uint8_t *)bytes, (uint32_t)MAX(size, 0)},
    };
    const Class *class = thread->exception ? NULL : class_define(thread, &definition);
    if (definition.name)
        symbol_release(definition.name);
    return local_class(class);
}

static jclass get_superclass(JNIEnv *env, jclass class)
{
    JNI_ENTRY;
    return class_is_interface(jni_class(class)) ? NULL : local_class(jni_class(class)->super);
}

static jboolean is_assignable_from(JNIEnv *env, jclass sub, jclass super)
{
    JNI_ENTRY;
    if (class_is_primitive(jni_class(sub)) || class_is_primitive(jni_class(super)))
        return jni_class(sub) == jni_class(super);
    return class_is_subtype(jni_class(sub), jni_class(super));
}

static jclass get_object_class(JNIEnv *env, jobject object)
{
    JNI_ENTRY;
    return local_class(object_class(jni_object(object)));
}

static jboolean is_instance_of(JNIEnv *env, jobject object, jclass class)
{
    JNI_ENTRY;
    return !jni_object(object) || object_is_instance(jni_object(object), jni_class(class));
}

static jobject get_module(JNIEnv *env, jclass class)
{
    JNI_ENTRY;
    return require_non_null(thread, jni_object(class))
               ? jni_local(object_load(jni_object(class), MIRROR_OFFSET("module")))
               : NULL;
}

/* ---- Members. An identifier's class is initialized when it is handed out, so no use of it need check. ---- */

static Method *find_method(const Class *class, const char *name_text, const char *descriptor_text)
{
    const Symbol *name = find_symbol(name_text);
    const Symbol *descriptor = find_symbol(descriptor_text);
    if (!name || !descriptor || class_is_primitive(class))
        return NULL;
    return *name_text == '<' ? class_find_method(class, name, descriptor) : lookup_method(class, name, descriptor);
}

static jmethodID get_method(jclass reference, const char *name, const char *descriptor, uint16_t static_flag)
{
    JNI_ENTRY;
    Class *class = jni_class(reference);
    if (!class_initialize(thread, class))
        return NULL;
    Method *method = find_method(class, name ? name : "<init>", descriptor);
    if (method && (method->access & ACC_STATIC) == static_flag)
        return (jmethodID)method;
    throw_new(thread, "java/lang/NoSuchMethodError", "%s%s.%s%s", static_flag ? "static " : "", word_class(class).text,
              name ? name : "<init>", descriptor);
    return NULL;
}

static jmethodID get_instance_method(JNIEnv *env, jclass class, const char *name, const char *descriptor)
{
    return get_method(class, name, descriptor, 0);
}

static jmethodID get_static_method(JNIEnv *env, jclass class, const char *name, const char *descriptor)
{
    return get_method(class, name, descriptor, ACC_STATIC);
}

static jfieldID get_field(jclass reference, const char *name_text, const char *descriptor_text, uint16_t static_flag)
{
    JNI_ENTRY;
    Class *class = jni_class(reference);
    if (!class_initialize(thread, class))
        return NULL;
    const Symbol *name = find_symbol(name_text);
    const Symbol *descriptor = find_symbol(descriptor_text);
    Field *field = name && descriptor && class->file ? lookup_field(class, name, descriptor) : NULL;
    if (field && (field->access & ACC_STATIC) == static_flag)
        return class_initialize(thread, field->owner) ? (jfieldID)field : NULL;
    throw_new(thread, "java/lang/NoSuchFieldError", "%s.%s %s", word_class(class).text, name_text, descriptor_text);
    return NULL;
}

static jfieldID get_instance_field(JNIEnv *env, jclass class, const char *name, const char *descriptor)
{
    return get_field(class, name, descriptor, 0);
}

static jfieldID get_static_field(JNIEnv *env, jclass class, const char *name, const char *descriptor)
{
    return get_field(class, name, descriptor, ACC_STATIC);
}

static jmethodID from_reflected_method(JNIEnv *env, jobject executable)
{
    JNI_ENTRY;
    Method *method = reflected_method(jni_object(executable));
    return class_initialize(thread, method->owner) ? (jmethodID)method : NULL;
}

static jfieldID from_reflected_field(JNIEnv *env, jobject reflected)
{
    JNI_ENTRY;
    Field *field = reflected_field(jni_object(reflected));
    return class_initialize(thread, field->owner) ? (jfieldID)field : NULL;
}

static jobject to_reflected_method(JNIEnv *env, jclass class, jmethodID method, jboolean is_static)
{
    JNI_ENTRY;
    return jni_local(reflect_method(thread, (Method *)method));
}

static jobject to_reflected_field(JNIEnv *env, jclass class, jfieldID field, jboolean is_static)
{
    JNI_ENTRY;
    return jni_local(reflect_field(thread, (Field *)field));
}

static jint register_natives(JNIEnv *env, jclass reference, const JNINativeMethod *rows, jint count)
{
    JNI_ENTRY;
    const Class *class = jni_class(reference);
    for (const JNINativeMethod *row = rows; row < rows + count; row++) {
        Method *method = find_method(class, row->name, row->signature);
        /* The JDK's natives are rows of the bridge, which compiled code may have taken in. */
        if (!method || !(method->access & ACC_NATIVE) || method->owner->trusted) {
            throw_new(thread, "java/lang/NoSuchMethodError", "%s.%s%s is not a native method of the program",
                      word_class(class).text, row->name, row->signature);
            return JNI_ERR;
        }
        binding_set(method, row->fnPtr);
    }
    return JNI_OK;
}

static jint unregister_natives(JNIEnv *env, jclass reference)
{
    JNI_ENTRY;
    Class *class = jni_class(reference);
    for (size_t i = 0; i < class->method_count; i++) {
        if (class->methods[i].access & ACC_NATIVE)
            binding_set(&class->methods[i], NULL);
    }
    return JNI_OK;
}

void jni_add_classes(FunctionTable *table)
{
    table->FindClass = find_class;
    table->DefineClass = define_class;
    table->GetSuperclass = get_superclass;
    table->IsAssignableFrom = is_assignable_from;
    table->GetObjectClass = get_object_class;
    table->IsInstanceOf = is_instance_of;
    table->GetModule = get_module;
    table->GetMethodID = get_instance_method;
    table->GetStaticMethodID = get_static_method;
    table->GetFieldID = get_instance_field;
    table->GetStaticFieldID = get_static_field;
    table->FromReflectedMethod = from_reflected_method;
    table->FromReflectedField = from_reflected_field;
    table->ToReflectedMethod = to_reflected_method;
    table->ToReflectedField = to_reflected_field;
    table->RegisterNatives = register_natives;
    table->UnregisterNatives = unregister_natives;
}
