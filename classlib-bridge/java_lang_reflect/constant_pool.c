/* jdk.internal.reflect.ConstantPool, through which the library reads annotations. Their indexes are a guest's.
 * Each native takes the receiver, the mirror that Class.getConstantPool put in it, and an index. */
#include "classlib-bridge/java_lang_reflect/members.h"
#include "classlib-bridge/natives.h"
#include "worker/link/resolve.h"

#define POOL "jdk/internal/reflect/ConstantPool"
#define AT "(Ljava/lang/Object;I)"

enum {
    METHOD_TAGS = 1 << CONSTANT_METHODREF | 1 << CONSTANT_INTERFACE_METHODREF,
    MEMBER_TAGS = METHOD_TAGS | 1 << CONSTANT_FIELDREF,
    ANY_TAG = -1,
};

NATIVE(constant_pool)
{
    if (!mirror_class(arguments[0].ref)->file)
        return NO_VALUE;
    Ref pool = blank_object(thread, POOL);
    if (pool)
        object_store(pool, FIELD_OFFSET(POOL, "constantPoolOop"), arguments[0].ref);
    return ref_value(pool);
}

NATIVE_CLASS("java/lang/Class", ROW("getConstantPool", "()L" POOL ";", CAPABILITY_REFLECTION, constant_pool));

/* The pool's class if the index is in range and its entry has one of `tags`, a bit set; else NULL with an exception. */
static Class *checked(Thread *thread, const Value *arguments, int tags)
{
    Class *class = mirror_class(arguments[1].ref);
    int32_t index = arguments[2].i;
    if (index <= 0 || index >= class->file->constant_count)
        throw_new(thread, "java/lang/IllegalArgumentException", "Constant pool index out of bounds");
    else if (!(tags >> class->file->tags[index] & 1))
        throw_new(thread, "java/lang/IllegalArgumentException", "Wrong type at constant pool index");
    return thread->exception ? NULL : class;
}

static uint16_t index_of(const Value *arguments)
{
    return (uint16_t)arguments[2].i;
}

static const Class *class_if_loaded(const Class *class, uint16_t index)
{
    const Class *found = linked_class(class, index);
    return found ? found : loader_find_loaded(class_loader(class), classfile_symbol(class->file, index));
}

NATIVE(size)
{
    return int_value(mirror_class(arguments[1].ref)->file->constant_count);
}

NATIVE(tag_at)
{
    const Class *class = checked(thread, arguments, ANY_TAG);
    return int_value(class ? class->file->tags[index_of(arguments)] : 0);
}

NATIVE(class_at_index)
{
    Class *class = checked(thread, arguments, 1 << CONSTANT_CLASS);
    const Class *found = class ? link_class(thread, class, index_of(arguments)) : NULL;
    return ref_value(found ? *found->mirror : 0);
}

NATIVE(loaded_class_at)
{
    const Class *class = checked(thread, arguments, 1 << CONSTANT_CLASS);
    const Class *found = class ? class_if_loaded(class, index_of(arguments)) : NULL;
    return ref_value(found ? *found->mirror : 0);
}

static bool owner_is_loaded(const Class *class, uint16_t index)
{
    return class && class_if_loaded(class, class->file->constants[index].first);
}

NATIVE(method_at_index)
{
    Class *class = checked(thread, arguments, METHOD_TAGS);
    const Method *method = class ? link_method_entry(thread, class, index_of(arguments)) : NULL;
    return ref_value(method ? reflect_method(thread, method) : 0);
}

NATIVE(loaded_method_at)
{
    bool loaded = owner_is_loaded(checked(thread, arguments, METHOD_TAGS), index_of(arguments));
    return loaded ? method_at_index(thread, arguments) : NO_VALUE;
}

NATIVE(field_at)
{
    Class *class = checked(thread, arguments, 1 << CONSTANT_FIELDREF);
    const Field *field = class ? link_field_entry(thread, class, index_of(arguments)) : NULL;
    return ref_value(field ? reflect_field(thread, field) : 0);
}

NATIVE(loaded_field_at)
{
    bool loaded = owner_is_loaded(checked(thread, arguments, 1 << CONSTANT_FIELDREF), index_of(arguments));
    return loaded ? field_at(thread, arguments) : NO_VALUE;
}

NATIVE(class_index_at)
{
    const Class *class = checked(thread, arguments, MEMBER_TAGS);
    return int_value(class ? class->file->constants[index_of(arguments)].first : 0);
}

NATIVE(name_and_type_index_at)
{
    const Class *class = checked(thread, arguments, MEMBER_TAGS | 1 << CONSTANT_INVOKE_DYNAMIC);
    return int_value(class ? class->file->constants[index_of(arguments)].second : 0);
}

NATIVE(member_texts_at)
{
    const Class *class = checked(thread, arguments, MEMBER_TAGS);
    if (!class)
        return NO_VALUE;
    MemberReference member = classfile_member(class->file, index_of(arguments));
    const char *texts[] = {classfile_symbol(class->file, member.owner)->text, member.name->text,
                           member.descriptor->text};
    return ref_value(string_array_of(thread, texts, COUNT_OF(texts)));
}

NATIVE(name_and_type_texts_at)
{
    const Class *class = checked(thread, arguments, 1 << CONSTANT_NAME_AND_TYPE);
    if (!class)
        return NO_VALUE;
    Constant entry = class->file->constants[index_of(arguments)];
    const char *texts[] = {classfile_symbol(class->file, entry.first)->text,
                           classfile_symbol(class->file, entry.second)->text};
    return ref_value(string_array_of(thread, texts, COUNT_OF(texts)));
}

static Value literal_at(Thread *thread, const Value *arguments, ConstantTag tag)
{
    const Class *class = checked(thread, arguments, 1 << tag);
    if (!class)
        return NO_VALUE;
    if (tag != CONSTANT_UTF8 && tag != CONSTANT_STRING)
        return classfile_number(class->file, index_of(arguments));
    const Symbol *text = classfile_symbol(class->file, index_of(arguments));
    return ref_value(tag == CONSTANT_STRING ? string_intern_symbol(thread, text)
                                            : string_new(thread, text->text, text->length));
}

/* clang-format off */
#define LITERALS(X) \
    X(Int, "I", CONSTANT_INTEGER) X(Long, "J", CONSTANT_LONG) X(Float, "F", CONSTANT_FLOAT) \
    X(Double, "D", CONSTANT_DOUBLE) X(String, "Ljava/lang/String;", CONSTANT_STRING) \
    X(UTF8, "Ljava/lang/String;", CONSTANT_UTF8)
#define AS_NATIVE(Name, result, tag) NATIVE(get_##Name) { return literal_at(thread, arguments, tag); }
#define AS_ROW(Name, result, tag) ROW("get" #Name "At0", AT result, CAPABILITY_REFLECTION, get_##Name),
LITERALS(AS_NATIVE)
/* clang-format on */

NATIVE_CLASS(POOL, ROW("getSize0", "(Ljava/lang/Object;)I", CAPABILITY_REFLECTION, size),
             ROW("getTagAt0", AT "B", CAPABILITY_REFLECTION, tag_at),
             ROW("getClassAt0", AT "Ljava/lang/Class;", CAPABILITY_REFLECTION, class_at_index),
             ROW("getClassAtIfLoaded0", AT "Ljava/lang/Class;", CAPABILITY_REFLECTION, loaded_class_at),
             ROW("getMethodAt0", AT "Ljava/lang/reflect/Member;", CAPABILITY_REFLECTION, method_at_index),
             ROW("getMethodAtIfLoaded0", AT "Ljava/lang/reflect/Member;", CAPABILITY_REFLECTION, loaded_method_at),
             ROW("getFieldAt0", AT "Ljava/lang/reflect/Field;", CAPABILITY_REFLECTION, field_at),
             ROW("getFieldAtIfLoaded0", AT "Ljava/lang/reflect/Field;", CAPABILITY_REFLECTION, loaded_field_at),
             ROW("getClassRefIndexAt0", AT "I", CAPABILITY_REFLECTION, class_index_at),
             ROW("getNameAndTypeRefIndexAt0", AT "I", CAPABILITY_REFLECTION, name_and_type_index_at),
             ROW("getMemberRefInfoAt0", AT "[Ljava/lang/String;", CAPABILITY_REFLECTION, member_texts_at),
             ROW("getNameAndTypeRefInfoAt0", AT "[Ljava/lang/String;", CAPABILITY_REFLECTION, name_and_type_texts_at),
             LITERALS(AS_ROW));
