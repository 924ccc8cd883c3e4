#include "worker/image/effects.h"

#include "worker/link/link.h"

static bool own_initializer_is_silent(const Class *class, bool (*is_harmless)(const Class *class))
{
    return class->state == CLASS_INITIALIZED || !class_find_method(class, SYMBOL("<clinit>"), SYMBOL("()V")) ||
           (is_harmless && is_harmless(class));
}

/* JVMS 5.5 initializes the superclasses first, and the interfaces that have default methods. */
bool initializes_silently(const Class *class, bool (*is_harmless)(const Class *class))
{
    for (uint32_t index = 0; index < class->all_interface_count; index++) {
        const Class *interface = class_at(class->all_interfaces[index]);
        if (interface->declares_defaults && !own_initializer_is_silent(interface, is_harmless))
            return false;
    }
    for (; class; class = class->super) {
        if (!own_initializer_is_silent(class, is_harmless))
            return false;
    }
    return true;
}

/* A dynamic constant among the arguments has its own bootstrap method, and a class is one more interface of a lambda.
 */
BootstrapKind bootstrap_kind(const ClassFile *file, uint16_t index)
{
    const uint8_t *specifier = file->bootstraps[classfile_member(file, index).owner];
    MemberReference bootstrap = classfile_member(file, file->constants[bytes_u2(specifier)].second);
    const Symbol *owner = classfile_symbol(file, bootstrap.owner);
    bool is_lambda = owner == SYMBOL("java/lang/invoke/LambdaMetafactory");
    for (size_t argument = 0; argument < bytes_u2(specifier + 2); argument++) {
        ConstantTag tag = file->tags[bytes_u2(specifier + 4 + 2 * argument)];
        if (tag == CONSTANT_DYNAMIC || (is_lambda && tag == CONSTANT_CLASS))
            return BOOTSTRAP_UNKNOWN;
    }
    if (is_lambda)
        return BOOTSTRAP_LAMBDA;
    bool is_silent = owner == SYMBOL("java/lang/invoke/StringConcatFactory") ||
                     owner == SYMBOL("java/lang/runtime/ObjectMethods") ||
                     owner == SYMBOL("java/lang/runtime/SwitchBootstraps");
    return is_silent ? BOOTSTRAP_SILENT : BOOTSTRAP_UNKNOWN;
}
