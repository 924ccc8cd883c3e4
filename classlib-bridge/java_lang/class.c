/* java.lang.Class, apart from its members. */
#include "classlib-bridge/java_lang_reflect/members.h"
#include "classlib-bridge/natives.h"
#include "worker/link/access.h"

#include <string.h>

#define CLASS "Ljava/lang/Class;"
#define STRING "Ljava/lang/String;"

static Value mirror_value(const Class *class)
{
    return ref_value(class ? *class->mirror : 0);
}

/* Absent for an array or primitive too. */
static Span class_attribute(const Class *class, const char *name)
{
    return class->file ? classfile_attribute(class->file, class->file->attributes, name) : (Span){0};
}

static bool has_slash(Ref string)
{
    for (int32_t i = string_length(string); i-- > 0;)
        if (string_char_at(string, i) == '/')
            return true;
    return false;
}

/* (String name, boolean initialize, ClassLoader loader, Class caller) */
NATIVE(for_name)
{
    if (!require_non_null(thread, arguments[0].ref))
        return NO_VALUE;
    bool slashed = has_slash(arguments[0].ref);
    Symbol *name = string_to_symbol(arguments[0].ref, !slashed);
    if (!name) {
        throw_new(thread, "java/lang/ClassNotFoundException", "Class name exceeds maximum length of %d", UINT16_MAX);
        return NO_VALUE;
    }
    Class *class = NULL;
    if (!slashed && class_name_is_loadable(name))
        class = loader_try_load(thread, loader_of_object(arguments[2].ref), name);
    if (!class && !thread->exception)
        throw_new(thread, "java/lang/ClassNotFoundException", "%s", name->text);
    symbol_release(name);
    return class && (!arguments[1].i || class_initialize(thread, class)) ? mirror_value(class) : NO_VALUE;
}

NATIVE(primitive_named)
{
    char name[16];
    string_encode(arguments[0].ref, ENCODING_MODIFIED_UTF8, name, sizeof name);
    for (unsigned type = TYPE_BOOLEAN; type <= TYPE_VOID; type++)
        if (type != TYPE_REFERENCE && symbol_equals(primitive_class(type)->name, name))
            return mirror_value(primitive_class(type));
    throw_new(thread, "java/lang/ClassNotFoundException", "%s", name);
    return NO_VALUE;
}

NATIVE(is_instance)
{
    return boolean_value(object_is_instance(arguments[1].ref, mirror_class(arguments[0].ref)));
}

NATIVE(is_assignable_from)
{
    return boolean_value(require_non_null(thread, arguments[1].ref) &&
                         class_is_subtype(mirror_class(arguments[1].ref), mirror_class(arguments[0].ref)));
}

NATIVE(name_of)
{
    return ref_value(class_name_string(thread, mirror_class(arguments[0].ref)));
}

NATIVE(superclass)
{
    const Class *class = mirror_class(arguments[0].ref);
    return mirror_value(class_is_interface(class) ? NULL : class->super);
}

NATIVE(interfaces)
{
    const Class *class = mirror_class(arguments[0].ref);
    Ref array = array_of_class(thread, core_class(CORE_CLASS), class->interface_count);
    for (uint16_t i = 0; array && i < class->interface_count; i++)
        array_store(array, i, *class->interfaces[i]->mirror);
    return ref_value(array);
}

NATIVE(is_hidden)
{
    return boolean_value(mirror_class(arguments[0].ref)->hidden);
}

NATIVE(is_record)
{
    return boolean_value(mirror_class(arguments[0].ref)->record);
}

NATIVE(file_version)
{
    const ClassFile *file = mirror_class(arguments[0].ref)->file;
    if (!file)
        file = core_class(CORE_OBJECT)->file;
    return int_value((int32_t)((uint32_t)file->minor_version << 16 | file->major_version));
}

NATIVE(raw_access_flags)
{
    return int_value(mirror_class(arguments[0].ref)->access);
}

NATIVE(generic_signature)
{
    const Class *class = mirror_class(arguments[0].ref);
    return ref_value(class->file ? attribute_signature(thread, class, class->file->attributes) : 0);
}

static Value raw_attribute(Thread *thread, const Class *class, const char *name)
{
    return ref_value(class->file ? attribute_bytes(thread, class, class->file->attributes, name) : 0);
}

NATIVE(annotations)
{
    return raw_attribute(thread, mirror_class(arguments[0].ref), "RuntimeVisibleAnnotations");
}

NATIVE(type_annotations)
{
    return raw_attribute(thread, mirror_class(arguments[0].ref), "RuntimeVisibleTypeAnnotations");
}

/* {Class, method name, descriptor}; the last two are null in an initializer. */
NATIVE(enclosing_method)
{
    Class *class = mirror_class(arguments[0].ref);
    Span body = class_attribute(class, "EnclosingMethod");
    const Class *outer = body.data ? link_class(thread, class, bytes_u2(body.data)) : NULL;
    Ref result = outer ? heap_new_array(thread, core_class(CORE_OBJECT_ARRAY), 3) : 0;
    if (!result)
        return NO_VALUE;
    ROOT(thread, result);
    array_store(result, 0, *outer->mirror);
    uint16_t method = bytes_u2(body.data + 2);
    for (int32_t i = 1; method && i <= 2 && !thread->exception; i++) {
        Constant entry = class->file->constants[method];
        Ref text = string_intern_symbol(thread, classfile_symbol(class->file, i == 1 ? entry.first : entry.second));
        array_store(result, i, text);
    }
    return ref_value(result);
}

static bool row_nests(const Class *class, InnerClass row, const Class *outer, const Class *inner)
{
    return row.inner && row.outer && classfile_symbol(class->file, row.outer) == outer->name &&
           (!inner || classfile_symbol(class->file, row.inner) == inner->name);
}

/* JVMS 4.7.6 leaves it to reflection to see that the outer class knows its member. */
static bool check_nesting(Thread *thread, const Class *outer, const Class *inner)
{
    Span rows = class_attribute(outer, "InnerClasses");
    for (uint16_t i = 0; rows.data && i < bytes_u2(rows.data); i++)
        if (row_nests(outer, inner_class_at(rows, i), outer, inner))
            return true;
    throw_new(thread, "java/lang/IncompatibleClassChangeError", "%s and %s disagree on InnerClasses attribute",
              word_class(outer).text, word_class(inner).text);
    return false;
}

NATIVE(declaring_class)
{
    Class *class = mirror_class(arguments[0].ref);
    uint16_t index = class->file ? classfile_own_inner_class(class->file).outer : 0;
    const Class *outer = index ? link_class(thread, class, index) : NULL;
    return mirror_value(outer && check_nesting(thread, outer, class) ? outer : NULL);
}

NATIVE(simple_binary_name)
{
    const ClassFile *file = mirror_class(arguments[0].ref)->file;
    uint16_t index = file ? classfile_own_inner_class(file).name : 0;
    return ref_value(index ? classfile_string(thread, file, index) : 0);
}

/* Gathers classes into a Class[] of just their number. */
typedef struct {
    ClassId *ids;
    size_t capacity;
    int32_t count;
} ClassList;

/* With room for one more than the entries of an attribute that starts with their count. */
static ClassList list_for(Span attribute)
{
    size_t capacity = 1 + (attribute.data ? bytes_u2(attribute.data) : 0);
    return (ClassList){memory_allocate(ARENA_SCRATCH, capacity * sizeof(ClassId)), capacity, 0};
}

static Value list_finish(Thread *thread, ClassList list)
{
    Ref array = thread->exception ? 0 : array_of_class(thread, core_class(CORE_CLASS), list.count);
    for (int32_t i = 0; array && i < list.count; i++)
        array_store(array, i, *class_at(list.ids[i])->mirror);
    memory_free(ARENA_SCRATCH, list.ids, list.capacity * sizeof(ClassId));
    return ref_value(array);
}

NATIVE(declared_classes)
{
    Class *class = mirror_class(arguments[0].ref);
    Span rows = class_attribute(class, "InnerClasses");
    ClassList list = list_for(rows);
    for (uint16_t i = 0; i < list.capacity - 1 && !thread->exception; i++) {
        InnerClass row = inner_class_at(rows, i);
        const Class *inner = row_nests(class, row, class, NULL) ? link_class(thread, class, row.inner) : NULL;
        if (inner)
            list.ids[list.count++] = metadata_id(inner);
    }
    return list_finish(thread, list);
}

NATIVE(nest_host)
{
    return mirror_value(class_nest_host(thread, mirror_class(arguments[0].ref)));
}

NATIVE(nest_members)
{
    Class *host = class_nest_host(thread, mirror_class(arguments[0].ref));
    if (!host)
        return NO_VALUE;
    Span entries = host->hidden ? (Span){0} : class_attribute(host, "NestMembers");
    ClassList list = list_for(entries);
    list.ids[list.count++] = metadata_id(host);
    for (size_t i = 1; i < list.capacity && !thread->exception; i++) {
        Class *member = link_class_if_possible(thread, host, bytes_u2(entries.data + 2 * i));
        if (member && class_nest_host(thread, member) == host)
            list.ids[list.count++] = metadata_id(member);
    }
    return list_finish(thread, list);
}

NATIVE(permitted_subclasses)
{
    Class *class = mirror_class(arguments[0].ref);
    if (!class->sealed)
        return NO_VALUE;
    Span entries = class_attribute(class, "PermittedSubclasses");
    ClassList list = list_for(entries);
    for (size_t i = 1; i < list.capacity && !thread->exception; i++) {
        const Class *subclass = link_class_if_possible(thread, class, bytes_u2(entries.data + 2 * i));
        if (subclass && subclass->file)
            list.ids[list.count++] = metadata_id(subclass);
    }
    return list_finish(thread, list);
}

NATIVE_CLASS("java/lang/Class", NOTHING_TO_DO("registerNatives", "()V"),
             ROW("forName0", "(" STRING "ZLjava/lang/ClassLoader;" CLASS ")" CLASS, CAPABILITY_COMPUTE, for_name),
             ROW("getPrimitiveClass", "(" STRING ")" CLASS, CAPABILITY_COMPUTE, primitive_named),
             CONCURRENT_ROW("isInstance", "(Ljava/lang/Object;)Z", CAPABILITY_COMPUTE, is_instance),
             CONCURRENT_ROW("isAssignableFrom", "(" CLASS ")Z", CAPABILITY_COMPUTE, is_assignable_from),
             CONCURRENT_ROW("initClassName", "()" STRING, CAPABILITY_COMPUTE, name_of),
             CONCURRENT_ROW("getSuperclass", "()" CLASS, CAPABILITY_COMPUTE, superclass),
             CONCURRENT_ROW("getInterfaces0", "()[" CLASS, CAPABILITY_COMPUTE, interfaces),
             CONCURRENT_ROW("isHidden", "()Z", CAPABILITY_COMPUTE, is_hidden),
             CONCURRENT_ROW("isRecord0", "()Z", CAPABILITY_COMPUTE, is_record),
             ROW("getClassFileVersion0", "()I", CAPABILITY_COMPUTE, file_version),
             ROW("getClassAccessFlagsRaw0", "()I", CAPABILITY_COMPUTE, raw_access_flags),
             ROW("getGenericSignature0", "()" STRING, CAPABILITY_COMPUTE, generic_signature),
             ROW("getRawAnnotations", "()[B", CAPABILITY_REFLECTION, annotations),
             ROW("getRawTypeAnnotations", "()[B", CAPABILITY_REFLECTION, type_annotations),
             ROW("getEnclosingMethod0", "()[Ljava/lang/Object;", CAPABILITY_COMPUTE, enclosing_method),
             ROW("getDeclaringClass0", "()" CLASS, CAPABILITY_COMPUTE, declaring_class),
             ROW("getSimpleBinaryName0", "()" STRING, CAPABILITY_COMPUTE, simple_binary_name),
             ROW("getDeclaredClasses0", "()[" CLASS, CAPABILITY_REFLECTION, declared_classes),
             ROW("getNestHost0", "()" CLASS, CAPABILITY_COMPUTE, nest_host),
             ROW("getNestMembers0", "()[" CLASS, CAPABILITY_REFLECTION, nest_members),
             ROW("getPermittedSubclasses0", "()[" CLASS, CAPABILITY_COMPUTE, permitted_subclasses));
