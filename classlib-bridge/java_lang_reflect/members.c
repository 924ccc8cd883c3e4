/* The members of a class as reflection shows them, in the order of its class file. */
#include "classlib-bridge/java_lang_reflect/members.h"

#include "classlib-bridge/natives.h"
#include "worker/classfile/descriptor.h"
#include "worker/classfile/spans.h"
#include "worker/host/host.h"

#include <string.h>

#define FIELD "java/lang/reflect/Field"
#define METHOD "java/lang/reflect/Method"
#define CONSTRUCTOR "java/lang/reflect/Constructor"
#define PARAMETER "java/lang/reflect/Parameter"
#define COMPONENT "java/lang/reflect/RecordComponent"

/* Stores into a field of the rooted `object` a value whose computation may collect and throw. Once an exception is
 * pending, does nothing. */
#define FILL(thread, object, offset, expression)             \
    do {                                                     \
        Ref value_ = (thread)->exception ? 0 : (expression); \
        if (!(thread)->exception)                            \
            object_store(object, offset, value_);            \
    } while (0)

Ref blank_object(Thread *thread, const char *class_name)
{
    Class *class = boot_class(thread, class_name);
    return class && class_initialize(thread, class) ? heap_new_object(thread, class) : 0;
}

Ref attribute_bytes(Thread *thread, const Class *class, const uint8_t *attributes, const char *name)
{
    Span body = classfile_attribute(class->file, attributes, name);
    Ref bytes = body.data ? heap_new_primitive_array(thread, TYPE_BYTE, (int32_t)body.size) : 0;
    if (bytes)
        memcpy(ARRAY_DATA(uint8_t, bytes), body.data, body.size);
    return bytes;
}

Ref attribute_signature(Thread *thread, const Class *class, const uint8_t *attributes)
{
    Span body = classfile_attribute(class->file, attributes, "Signature");
    Span text = body.data ? classfile_text(class->file, bytes_u2(body.data)) : body;
    return text.data ? string_new(thread, (const char *)text.data, text.size) : 0;
}

static Ref type_mirror(Thread *thread, const Class *class, const char *descriptor)
{
    const Class *type = loader_load_type(thread, class_loader(class), descriptor);
    return type ? *type->mirror : 0;
}

Ref reflect_field(Thread *thread, const Field *field)
{
    const Class *owner = field->owner;
    Ref object = blank_object(thread, FIELD);
    if (!object)
        return 0;
    ROOT(thread, object);
    object_store(object, FIELD_OFFSET(FIELD, "clazz"), *owner->mirror);
    OBJECT_FIELD(int32_t, object, FIELD_OFFSET(FIELD, "slot")) = (int32_t)(field - owner->fields);
    OBJECT_FIELD(int32_t, object, FIELD_OFFSET(FIELD, "modifiers")) = field_modifiers(field);
    OBJECT_FIELD(bool, object, FIELD_OFFSET(FIELD, "trustedFinal")) = field_is_trusted_final(field);
    FILL(thread, object, FIELD_OFFSET(FIELD, "name"), string_intern_symbol(thread, field->info->name));
    FILL(thread, object, FIELD_OFFSET(FIELD, "type"), type_mirror(thread, owner, field->info->descriptor->text));
    FILL(thread, object, FIELD_OFFSET(FIELD, "signature"), attribute_signature(thread, owner, field->info->attributes));
    FILL(thread, object, FIELD_OFFSET(FIELD, "annotations"),
         attribute_bytes(thread, owner, field->info->attributes, "RuntimeVisibleAnnotations"));
    return thread->exception ? 0 : object;
}

static Ref exception_mirrors(Thread *thread, const Method *method)
{
    Span list = classfile_attribute(method->owner->file, method->info->member.attributes, "Exceptions");
    uint16_t count = list.data ? bytes_u2(list.data) : 0;
    Ref mirrors = array_of_class(thread, core_class(CORE_CLASS), count);
    ROOT(thread, mirrors);
    for (uint16_t i = 0; i < count && !thread->exception; i++) {
        const Class *class = link_class(thread, method->owner, bytes_u2(list.data + 2 + 2 * (size_t)i));
        if (class)
            array_store(mirrors, i, *class->mirror);
    }
    return mirrors;
}

Ref reflect_method(Thread *thread, const Method *method)
{
    const Class *owner = method->owner;
    const MemberInfo *info = &method->info->member;
    bool constructor = method_is_constructor(method);
    Ref object = blank_object(thread, constructor ? CONSTRUCTOR : METHOD);
    if (!object)
        return 0;
    ROOT(thread, object);
#define OFFSET(name) (constructor ? FIELD_OFFSET(CONSTRUCTOR, name) : FIELD_OFFSET(METHOD, name))
    object_store(object, OFFSET("clazz"), *owner->mirror);
    OBJECT_FIELD(int32_t, object, OFFSET("slot")) = (int32_t)(method - owner->methods);
    OBJECT_FIELD(int32_t, object, OFFSET("modifiers")) = method_modifiers(method);
    FILL(thread, object, OFFSET("parameterTypes"), parameter_mirrors(thread, class_loader(owner), info->descriptor));
    if (!constructor) {
        FILL(thread, object, FIELD_OFFSET(METHOD, "returnType"),
             type_mirror(thread, owner, descriptor_result(info->descriptor->text)));
        FILL(thread, object, FIELD_OFFSET(METHOD, "name"), string_intern_symbol(thread, info->name));
        FILL(thread, object, FIELD_OFFSET(METHOD, "annotationDefault"),
             attribute_bytes(thread, owner, info->attributes, "AnnotationDefault"));
    }
    FILL(thread, object, OFFSET("exceptionTypes"), exception_mirrors(thread, method));
    FILL(thread, object, OFFSET("signature"), attribute_signature(thread, owner, info->attributes));
    FILL(thread, object, OFFSET("annotations"),
         attribute_bytes(thread, owner, info->attributes, "RuntimeVisibleAnnotations"));
    FILL(thread, object, OFFSET("parameterAnnotations"),
         attribute_bytes(thread, owner, info->attributes, "RuntimeVisibleParameterAnnotations"));
#undef OFFSET
    return thread->exception ? 0 : object;
}

/* jdk.unsupported opens its packages to everyone, and its classes keep the JDK's unchecked tools in fields. */
static bool field_is_shown(const Field *field, bool public_only)
{
    if (field->injected || (public_only && !(field->access & ACC_PUBLIC)))
        return false;
    return !field->owner->trusted || class_module_name(field->owner) != SYMBOL("jdk.unsupported") ||
           !strstr(field->info->descriptor->text, "Ljdk/internal/");
}

/* A Class keeps the members that it has been told of, and would show a guest those that the library asked for. So where
 * the policy refuses that, the class counts as redefined, which makes it ask again. */
static Class *class_to_list(Ref mirror)
{
    if (!policy_allows(&host_job()->policy, CAPABILITY_REFLECTION))
        OBJECT_FIELD(int32_t, mirror, FIELD_OFFSET("java/lang/Class", "classRedefinedCount"))++;
    return mirror_class(mirror);
}

NATIVE(declared_fields)
{
    Class *class = class_to_list(arguments[0].ref);
    bool public_only = arguments[1].i;
    int32_t count = 0;
    for (uint16_t i = 0; i < class->field_count; i++)
        count += field_is_shown(&class->fields[i], public_only);
    Ref array = class_link(thread, class) ? boot_array(thread, "[L" FIELD ";", count) : 0;
    ROOT(thread, array);
    for (int32_t i = 0, next = 0; next < count && !thread->exception; i++) {
        Ref field = field_is_shown(&class->fields[i], public_only) ? reflect_field(thread, &class->fields[i]) : 0;
        if (field)
            array_store(array, next++, field);
    }
    return ref_value(array);
}

static bool method_is_shown(const Method *method, bool constructors, bool public_only)
{
    if (public_only && !(method->access & ACC_PUBLIC))
        return false;
    return constructors ? method_is_constructor(method) : method_name(method)[0] != '<';
}

static Value declared_executables(Thread *thread, Class *class, bool constructors, bool public_only)
{
    int32_t count = 0;
    for (uint16_t i = 0; i < class->method_count; i++)
        count += method_is_shown(&class->methods[i], constructors, public_only);
    const char *array_class = constructors ? "[L" CONSTRUCTOR ";" : "[L" METHOD ";";
    Ref array = class_link(thread, class) ? boot_array(thread, array_class, count) : 0;
    ROOT(thread, array);
    for (int32_t i = 0, next = 0; next < count && !thread->exception; i++) {
        const Method *method = &class->methods[i];
        Ref object = method_is_shown(method, constructors, public_only) ? reflect_method(thread, method) : 0;
        if (object)
            array_store(array, next++, object);
    }
    return ref_value(array);
}

NATIVE(declared_methods)
{
    return declared_executables(thread, class_to_list(arguments[0].ref), false, arguments[1].i);
}

NATIVE(declared_constructors)
{
    return declared_executables(thread, class_to_list(arguments[0].ref), true, arguments[1].i);
}

static Ref accessor_of(Thread *thread, const Class *class, const Symbol *name, const Symbol *type)
{
    for (const Method *method = class->methods; method != class->methods + class->method_count; method++)
        if (method->info->member.name == name && method_descriptor(method)[1] == ')' &&
            symbol_equals(type, method_descriptor(method) + 2))
            return method_name(method)[0] == '<' ? 0 : reflect_method(thread, method);
    return 0;
}

/* `entry` is a record_component_info (JVMS 4.7.30). */
static Ref reflect_component(Thread *thread, const Class *class, const uint8_t *entry)
{
    const Symbol *name = classfile_symbol(class->file, bytes_u2(entry));
    const Symbol *type = classfile_symbol(class->file, bytes_u2(entry + 2));
    const uint8_t *attributes = entry + 4;
    Ref object = blank_object(thread, COMPONENT);
    ROOT(thread, object);
    FILL(thread, object, FIELD_OFFSET(COMPONENT, "clazz"), *class->mirror);
    FILL(thread, object, FIELD_OFFSET(COMPONENT, "name"), string_intern_symbol(thread, name));
    FILL(thread, object, FIELD_OFFSET(COMPONENT, "type"), type_mirror(thread, class, type->text));
    FILL(thread, object, FIELD_OFFSET(COMPONENT, "accessor"), accessor_of(thread, class, name, type));
    FILL(thread, object, FIELD_OFFSET(COMPONENT, "signature"), attribute_signature(thread, class, attributes));
    FILL(thread, object, FIELD_OFFSET(COMPONENT, "annotations"),
         attribute_bytes(thread, class, attributes, "RuntimeVisibleAnnotations"));
    FILL(thread, object, FIELD_OFFSET(COMPONENT, "typeAnnotations"),
         attribute_bytes(thread, class, attributes, "RuntimeVisibleTypeAnnotations"));
    return thread->exception ? 0 : object;
}

static const uint8_t *skip_attributes(const uint8_t *attributes)
{
    AttributeWalk walk = attribute_walk(attributes);
    while (attribute_walk_next(&walk))
        continue;
    return walk.next;
}

NATIVE(record_components)
{
    const Class *class = mirror_class(arguments[0].ref);
    if (!class->record)
        return NO_VALUE;
    const uint8_t *at = classfile_attribute(class->file, class->file->attributes, "Record").data;
    uint16_t count = bytes_u2(at);
    at += 2;
    Ref array = boot_array(thread, "[L" COMPONENT ";", count);
    ROOT(thread, array);
    for (uint16_t i = 0; i < count && !thread->exception; i++, at = skip_attributes(at + 4)) {
        Ref component = reflect_component(thread, class, at);
        array_store(array, i, component);
    }
    return ref_value(array);
}

NATIVE_CLASS("java/lang/Class", ROW("getDeclaredFields0", "(Z)[L" FIELD ";", CAPABILITY_REFLECTION, declared_fields),
             ROW("getDeclaredMethods0", "(Z)[L" METHOD ";", CAPABILITY_REFLECTION, declared_methods),
             ROW("getDeclaredConstructors0", "(Z)[L" CONSTRUCTOR ";", CAPABILITY_REFLECTION, declared_constructors),
             ROW("getRecordComponents0", "()[L" COMPONENT ";", CAPABILITY_REFLECTION, record_components));

/* The parser checks only the length of MethodParameters; reflection reports a bad name. */
static Ref parameter_name(Thread *thread, const ClassFile *file, uint16_t index)
{
    if (index == 0)
        return 0;
    if (classfile_tag(file, index) == CONSTANT_UTF8)
        return classfile_string(thread, file, index);
    throw_new(thread, "java/lang/IllegalArgumentException", "%s",
              index < file->constant_count ? "Wrong type at constant pool index" : "Constant pool index out of bounds");
    return 0;
}

NATIVE(parameters)
{
    const Method *method = reflected_method(arguments[0].ref);
    const ClassFile *file = method->owner->file;
    Span list = classfile_attribute(file, method->info->member.attributes, "MethodParameters");
    if (!list.data)
        return NO_VALUE;
    Ref array = boot_array(thread, "[L" PARAMETER ";", list.data[0]);
    ROOT(thread, array);
    for (int32_t i = 0; i < list.data[0] && !thread->exception; i++) {
        const uint8_t *entry = list.data + 1 + 4 * (size_t)i;
        Ref object = blank_object(thread, PARAMETER);
        ROOT(thread, object);
        FILL(thread, object, FIELD_OFFSET(PARAMETER, "name"), parameter_name(thread, file, bytes_u2(entry)));
        if (thread->exception)
            break;
        object_store(object, FIELD_OFFSET(PARAMETER, "executable"), arguments[0].ref);
        OBJECT_FIELD(int32_t, object, FIELD_OFFSET(PARAMETER, "modifiers")) = bytes_u2(entry + 2);
        OBJECT_FIELD(int32_t, object, FIELD_OFFSET(PARAMETER, "index")) = i;
        array_store(array, i, object);
    }
    return ref_value(array);
}

NATIVE(method_type_annotations)
{
    const Method *method = reflected_method(arguments[0].ref);
    return ref_value(
        attribute_bytes(thread, method->owner, method->info->member.attributes, "RuntimeVisibleTypeAnnotations"));
}

NATIVE_CLASS("java/lang/reflect/Executable",
             ROW("getParameters0", "()[L" PARAMETER ";", CAPABILITY_REFLECTION, parameters),
             ROW("getTypeAnnotationBytes0", "()[B", CAPABILITY_REFLECTION, method_type_annotations));

NATIVE(field_type_annotations)
{
    const Field *field = reflected_field(arguments[0].ref);
    return ref_value(attribute_bytes(thread, field->owner, field->info->attributes, "RuntimeVisibleTypeAnnotations"));
}

NATIVE_CLASS(FIELD, ROW("getTypeAnnotationBytes0", "()[B", CAPABILITY_REFLECTION, field_type_annotations));

NATIVE(has_static_initializer)
{
    /* As on HotSpot, asking initializes the class. */
    Class *class = mirror_class(arguments[0].ref);
    return boolean_value(class_initialize(thread, class) &&
                         class_find_method(class, SYMBOL("<clinit>"), SYMBOL("()V")));
}

NATIVE_CLASS("java/io/ObjectStreamClass", NOTHING_TO_DO("initNative", "()V"),
             ROW("hasStaticInitializer", "(Ljava/lang/Class;)Z", CAPABILITY_REFLECTION, has_static_initializer));
