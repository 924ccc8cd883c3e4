/* Linking a class (JVMS 5.4.1 and 5.4.2): verification, and the loader constraints of overriding. */
#include "shared/text.h"
#include "worker/link/rewind.h"
#include "worker/link/state.h"
#include "worker/link/wording.h"
#include "worker/verify/verify.h"

typedef struct {
    Thread *thread;
    Class *class;
} Verification;

static void *verifier_load(void *context, Symbol *name)
{
    const Verification *verification = context;
    Class *class = verification->class;
    if (name == class->name)
        return class;
    Class *loaded = loader_load(verification->thread, class_loader(class), name);
    class->trusts_passing_class |= loaded && !class_lasts(loaded);
    return loaded;
}

static const ClassFile *verifier_file_of(void *context __attribute__((unused)), void *loaded)
{
    return ((const Class *)loaded)->file;
}

static void *verifier_superclass_of(void *context __attribute__((unused)), void *loaded)
{
    return ((const Class *)loaded)->super;
}

static bool verifier_in_same_package(void *context, void *loaded)
{
    return ((const Class *)loaded)->package == ((const Verification *)context)->class->package;
}

static bool lacked_memory(VerifyResult result, const ClassError *error)
{
    return result == VERIFY_REJECTED && text_equal(error->exception, "java/lang/OutOfMemoryError");
}

NO_INLINE static bool verify(Thread *thread, Class *class)
{
    Verification verification = {thread, class};
    VerifyContext context = {&verification, verifier_load, verifier_file_of, verifier_superclass_of,
                             verifier_in_same_package};
    ClassError error;
    VerifyResult result = verify_class(class->file, &context, &error);
    if (lacked_memory(result, &error)) {
        heap_collect_fully(thread, CAUSE_ALLOCATION);
        result = verify_class(class->file, &context, &error);
    }
    if (lacked_memory(result, &error))
        throw_out_of_memory(thread, error.message);
    else if (result == VERIFY_REJECTED)
        throw_new(thread, error.exception, "%s", error.message);
    return result == VERIFY_ACCEPTED;
}

THROWER static void throw_violation(Thread *thread, const Class *class, const Method *selected, const Method *inherited,
                                    const char *type)
{
    const Class *super = inherited->owner;
    if (class_is_interface(super))
        throw_new(thread, "java/lang/LinkageError",
                  "loader constraint violation in interface itable initialization for class %s: when selecting method "
                  "'%s' the class loader %s for super interface %s, and the class loader %s of the selected method's "
                  "%s, %s have different Class objects for the type %s used in the signature (%s; %s)",
                  word_class(class).text, word_method(inherited).text, word_loader(class_loader(super)).text,
                  word_class(super).text, word_loader(class_loader(selected->owner)).text, word_kind(selected->owner),
                  word_class(selected->owner).text, word_type_name(type).text, word_place(super, true).text,
                  word_place(selected->owner, true).text);
    else
        throw_new(thread, "java/lang/LinkageError",
                  "loader constraint violation for class %s: when selecting overriding method '%s' the class loader %s "
                  "of the selected method's type %s, and the class loader %s for its super type %s have different "
                  "Class objects for the type %s used in the signature (%s; %s)",
                  word_class(class).text, word_method(selected).text, word_loader(class_loader(selected->owner)).text,
                  word_class(selected->owner).text, word_loader(class_loader(super)).text, word_class(super).text,
                  word_type_name(type).text, word_place(selected->owner, true).text, word_place(super, true).text);
}

static bool constrain(Thread *thread, const Class *class, const Method *selected, const Method *inherited)
{
    const char *type = constraints_impose(selected->info->member.descriptor, class_loader(selected->owner),
                                          class_loader(inherited->owner));
    if (type)
        throw_violation(thread, class, selected, inherited, type);
    return !type;
}

/* Each class ties itself to the previous holder of a slot, so all holders end up in one set. */
static bool constrain_overrides(Thread *thread, const Class *class)
{
    const Class *super = class->super;
    for (uint32_t slot = 0; slot < super->vtable_length; slot++)
        if (class->vtable[slot] != super->vtable[slot] &&
            !constrain(thread, class, method_at(class->vtable[slot]), method_at(super->vtable[slot])))
            return false;
    return true;
}

static bool has_one_loader(const Class *class)
{
    for (const Class *super = class->super; super->super; super = super->super)
        if (class_loader(super) != class_loader(class))
            return false;
    for (uint32_t i = 0; i < class->all_interface_count; i++) {
        const Class *interface = class_at(class->all_interfaces[i]);
        if (interface->method_count > 0 && class_loader(interface) != class_loader(class))
            return false;
    }
    return true;
}

static bool constrain_implementations(Thread *thread, Class *class)
{
    for (uint32_t i = 0; i < class->all_interface_count; i++) {
        const Class *interface = class_at(class->all_interfaces[i]);
        for (uint16_t j = 0; j < interface->method_count; j++) {
            Method *method = &interface->methods[j];
            if ((method->access & (ACC_STATIC | ACC_PRIVATE)) ||
                !constraints_can_apply(method->info->member.descriptor))
                continue;
            const Method *selected = class_select_afresh(class, method);
            /* invokevirtual reaches even a method that is not public. */
            if (selected->kind == METHOD_ERROR && selected->forward)
                selected = selected->forward;
            if (!constrain(thread, class, selected, method))
                return false;
        }
    }
    return true;
}

static bool link_with_supertypes(Thread *thread, Class *class)
{
    if (class->super && !class_link(thread, class->super))
        return false;
    for (uint16_t i = 0; i < class->interface_count; i++)
        if (!class_link(thread, class->interfaces[i]))
            return false;
    if (class->trusted || class->state != CLASS_LOADED)
        return true;
    if (!verify(thread, class))
        return false;
    if (class_is_interface(class) || has_one_loader(class))
        return true;
    return constrain_overrides(thread, class) && constrain_implementations(thread, class);
}

bool class_link(Thread *thread, Class *class)
{
    if (class->state != CLASS_LOADED)
        return true;
    if (!linker_descend(thread))
        return false;
    bool linked = link_with_supertypes(thread, class);
    linker_ascend(thread);
    /* Threads that race both verify, and the other may have got further by now. */
    if (linked && class->state == CLASS_LOADED)
        class->state = CLASS_LINKED;
    return linked;
}
