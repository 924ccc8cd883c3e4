#include "worker/link/access.h"

#include "worker/link/state.h"

#include <stdio.h>

ClassAccess access_to_class(const Class *from, const Class *class)
{
    class = class_element(class);
    if (from->package == class->package || class_is_primitive(class))
        return ACCESS_GRANTED;
    if (!(class->access & ACC_PUBLIC))
        return ACCESS_NOT_PUBLIC;
    if (!module_reads(class_module(from), class_module(class)))
        return ACCESS_NOT_READ;
    return package_is_exported_to(class->package, class_module(from)) ? ACCESS_GRANTED : ACCESS_NOT_EXPORTED;
}

Words word_module_refusal(const Class *from, const Class *class, ClassAccess refusal)
{
    Words reader = word_module(class_module(from));
    Words owner = word_module(class_module(class));
    Words words;
    int used = snprintf(words.text, sizeof words.text,
                        "class %.200s (in %.100s) cannot access class %.200s (in %.100s) because ",
                        word_class(from).text, reader.text, word_class(class).text, owner.text);
    if (refusal == ACCESS_NOT_READ)
        snprintf(words.text + used, sizeof words.text - (size_t)used, "%.100s does not read %.100s", reader.text,
                 owner.text);
    else
        snprintf(words.text + used, sizeof words.text - (size_t)used, "%.100s does not export %.140s to %.100s",
                 owner.text, word_name(class->package->name).text, reader.text);
    return words;
}

THROWER static void refuse_class(Thread *thread, const Class *from, const Class *class, ClassAccess refusal)
{
    if (refusal == ACCESS_NOT_PUBLIC)
        throw_new(thread, "java/lang/IllegalAccessError", "failed to access class %s from class %s (%s)",
                  word_class(class).text, word_class(from).text, word_places(class, from).text);
    else
        throw_new(thread, "java/lang/IllegalAccessError", "%s", word_module_refusal(from, class, refusal).text);
}

bool access_check_class(Thread *thread, const Class *from, const Class *class)
{
    ClassAccess access = access_to_class(from, class);
    if (access != ACCESS_GRANTED)
        refuse_class(thread, from, class_element(class), access);
    return access == ACCESS_GRANTED;
}

Class *link_class_if_possible(Thread *thread, Class *from, uint16_t index)
{
    Class *class = link_class(thread, from, index);
    if (!exception_is(thread, SYMBOL("java/lang/VirtualMachineError")))
        thread->exception = 0;
    return class;
}

Class *class_nest_host(Thread *thread, Class *class)
{
    if (class->nest_host)
        return class_at(class->nest_host);
    Span claim = class->file ? classfile_attribute(class->file, class->file->attributes, "NestHost") : (Span){0};
    Class *host = claim.data && !class->hidden ? link_class_if_possible(thread, class, bytes_u2(claim.data)) : NULL;
    if (thread->exception)
        return NULL;
    if (!host || !host->file || host->package != class->package ||
        !(class->trusted || class_attribute_lists(host, "NestMembers", class->name)))
        host = class;
    class->nest_host = metadata_id(host);
    return host;
}

bool classes_are_nestmates(Thread *thread, Class *one, Class *other)
{
    const Class *host = class_nest_host(thread, one);
    return host && host == class_nest_host(thread, other);
}

static bool member_is_accessible(Thread *thread, Class *from, Class *named, Class *owner, uint16_t access)
{
    if ((access & ACC_PUBLIC) || from == owner)
        return true;
    if (access & ACC_PRIVATE)
        return classes_are_nestmates(thread, from, owner);
    if (from->package == owner->package)
        return true;
    if (!(access & ACC_PROTECTED) || class_is_interface(from) || !class_is_subtype(from, owner))
        return false;
    return (access & ACC_STATIC) || class_is_subtype(named, from) || class_is_subtype(from, named);
}

static const char *word_access(uint16_t access)
{
    if (access & ACC_PROTECTED)
        return "protected ";
    return access & ACC_PRIVATE ? "private " : "";
}

THROWER static void refuse_field(Thread *thread, const Class *from, const Field *field)
{
    throw_new(thread, "java/lang/IllegalAccessError", "class %s tried to access %sfield %s.%s (%s)",
              word_class(from).text, word_access(field->access), word_class(field->owner).text, field->info->name->text,
              word_places(from, field->owner).text);
}

bool access_check_field(Thread *thread, Class *from, Class *named, const Field *field)
{
    if (member_is_accessible(thread, from, named, field->owner, field->access))
        return true;
    if (!thread->exception)
        refuse_field(thread, from, field);
    return false;
}

THROWER static void refuse_method(Thread *thread, const Class *from, const Method *method, const Symbol *descriptor)
{
    throw_new(thread, "java/lang/IllegalAccessError", "class %s tried to access %s%smethod '%s' (%s)",
              word_class(from).text, method->access & ACC_ABSTRACT ? "abstract " : "", word_access(method->access),
              word_signature(method->owner, method->info->member.name, descriptor).text,
              word_places(from, method->owner).text);
}

bool access_check_method(Thread *thread, Class *from, Class *named, const Method *method, const Symbol *descriptor)
{
    /* JLS 10.7: arrays make Object's clone public. */
    if (class_is_array(named) && method->info->member.name == SYMBOL("clone"))
        return true;
    if (member_is_accessible(thread, from, named, method->owner, method->access))
        return true;
    if (!thread->exception)
        refuse_method(thread, from, method, descriptor);
    return false;
}
