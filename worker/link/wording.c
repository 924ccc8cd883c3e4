#include "worker/link/wording.h"

#include "worker/link/state.h"
#include "worker/runtime/monitor.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

PRINTF_LIKE(2, 3) static void append(Words *words, const char *format, ...)
{
    size_t used = strlen(words->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words->text + used, sizeof words->text - used, format, arguments);
    va_end(arguments);
}

static char *with_dots(char *text)
{
    for (char *at = text; (at = strchr(at, '/'));)
        *at = '.';
    return text;
}

const char *class_external_name(const Class *class, char *buffer, size_t size)
{
    size_t length = MIN(class->name->length, size - 1);
    /* Slashes and dots change places: the only dot is the one before a hidden class's suffix. */
    for (size_t i = 0; i < length; i++) {
        char letter = class->name->text[i];
        buffer[i] = letter == '/' ? '.' : (letter == '.' ? '/' : letter);
    }
    buffer[length] = '\0';
    return buffer;
}

Words word_class(const Class *class)
{
    Words words;
    class_external_name(class, words.text, sizeof words.text);
    return words;
}

Words word_name(const Symbol *name)
{
    Words words = {""};
    append(&words, "%s", name->text);
    with_dots(words.text);
    return words;
}

Words word_type(const char *descriptor)
{
    Words words = {""};
    size_t dimensions = strspn(descriptor, "[");
    const char *element = descriptor + dimensions;
    if (*element == 'L')
        append(&words, "%.*s", (int)strcspn(element + 1, ";"), element + 1);
    else
        append(&words, "%s", primitive_name(descriptor_type(*element)));
    while (dimensions-- > 0)
        append(&words, "[]");
    with_dots(words.text);
    return words;
}

Words word_internal_type(const char *descriptor)
{
    Words words = {""};
    int trim = *descriptor == 'L';
    append(&words, "%.*s", (int)(descriptor_skip(descriptor) - descriptor) - 2 * trim, descriptor + trim);
    return words;
}

Words word_type_name(const char *descriptor)
{
    Words words = word_internal_type(descriptor);
    with_dots(words.text);
    return words;
}

Words word_signature(const Class *owner, const Symbol *name, const Symbol *descriptor)
{
    Words words = word_type(descriptor_result(descriptor->text));
    append(&words, " %s%s%s(", owner ? word_class(owner).text : "", owner ? "." : "", name->text);
    for (const char *at = descriptor->text + 1; *at != ')'; at = descriptor_skip(at))
        append(&words, "%s%s", at == descriptor->text + 1 ? "" : ", ", word_type(at).text);
    append(&words, ")");
    return words;
}

Words word_method(const Method *method)
{
    return word_signature(method->owner, method->info->member.name, method->info->member.descriptor);
}

const char *word_kind(const Class *class)
{
    if (class_is_interface(class))
        return "interface";
    return class->file && (class->access & ACC_ABSTRACT) ? "abstract class" : "class";
}

static Words word_loader_object(Ref loader)
{
    if (!loader)
        return (Words){"'bootstrap'"};
    Ref name = object_load(loader, FIELD_OFFSET("java/lang/ClassLoader", "nameAndId"));
    if (!name)
        return word_class(object_class(loader));
    Words words;
    string_encode(name, ENCODING_MODIFIED_UTF8, words.text, sizeof words.text);
    return words;
}

Words word_loader(const Loader *loader)
{
    return word_loader_object(*loader->object);
}

Words word_module(const Module *module)
{
    Words words = {""};
    if (module->name)
        append(&words, "module %s", module->name->text);
    else
        append(&words, "unnamed module @0x%08x", *module->object ? object_identity_hash(*module->object) : 0);
    return words;
}

static void append_place(Words *words, const Class *class, bool parent)
{
    const Module *module = class_module(class);
    if (!module->name)
        append(words, "unnamed module");
    else if (module->version && !module->in_image)
        append(words, "module %s@%s", module->name->text, module->version->text);
    else
        append(words, "module %s", module->name->text);
    append(words, " of loader %s", word_loader(module->loader).text);
    if (parent && module->loader->kind == LOADER_CUSTOM) {
        Ref object = object_load(*module->loader->object, FIELD_OFFSET("java/lang/ClassLoader", "parent"));
        append(words, ", parent loader %s", word_loader_object(object).text);
    }
}

Words word_place(const Class *class, bool parent)
{
    Words words = word_class(class);
    append(&words, " is in ");
    append_place(&words, class, parent);
    return words;
}

Words word_places(const Class *first, const Class *second)
{
    Words words = {""};
    if (class_module(first) == class_module(second)) {
        append(&words, "%s and %s are in ", word_class(first).text, word_class(second).text);
        append_place(&words, second, false);
    } else {
        append(&words, "%s; %s", word_place(first, false).text, word_place(second, false).text);
    }
    return words;
}

void link_throw_bad_receiver(Thread *thread, Class *receiver, Class *required_interface, Opcode opcode)
{
    if (opcode == OP_INVOKESPECIAL)
        throw_new(thread, "java/lang/IllegalAccessError",
                  "Receiver class %s must be the current class or a subtype of interface %s", word_class(receiver).text,
                  word_class(required_interface).text);
    else
        throw_new(thread, "java/lang/IncompatibleClassChangeError",
                  "Class %s does not implement the requested interface %s", word_class(receiver).text,
                  word_class(required_interface).text);
}

void throw_conflicting_defaults(Thread *thread, const Class *class, const Method *method)
{
    const MemberInfo *member = &method->info->member;
    InterfaceMethods found = class_interface_methods(class, member->name, member->descriptor);
    throw_new(thread, "java/lang/IncompatibleClassChangeError", "Conflicting default methods: %s.%s %s.%s",
              found.concrete[0]->owner->name->text, member->name->text, found.concrete[1]->owner->name->text,
              member->name->text);
}

void link_throw_bad_selection(Thread *thread, Class *receiver, Method *selected)
{
    const MemberInfo *member = &selected->info->member;
    if (selected->kind != METHOD_ERROR)
        throw_new(thread, "java/lang/AbstractMethodError",
                  "Receiver class %s does not define or inherit an implementation of the resolved method "
                  "'abstract %s' of %s %s.",
                  word_class(receiver).text, word_signature(NULL, member->name, member->descriptor).text,
                  word_kind(selected->owner), word_class(selected->owner).text);
    else if (selected->forward)
        throw_new(thread, "java/lang/IllegalAccessError", "'%s'",
                  word_signature(receiver, member->name, member->descriptor).text);
    else
        throw_conflicting_defaults(thread, receiver, selected);
}
