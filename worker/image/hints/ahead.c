#include "worker/image/hints/ahead.h"

#include "shared/text.h"
#include "worker/classfile/descriptor.h"
#include "worker/image/effects.h"
#include "worker/image/hints/format.h"
#include "worker/runtime/throw.h"

Class *ahead_load(Thread *thread, Loader *loader, Symbol *name)
{
    if (loader->kind == LOADER_CUSTOM && !loader_has_at_hand(loader, name))
        return NULL;
    Class *class = loader_try_load(thread, loader, name);
    exception_take(thread);
    return class;
}

/* The initializers in these packages build tables and singletons. Others start threads, open descriptors, or load the
 * guest's providers and configuration. */
static bool only_computes(const Class *class)
{
    static const char *const excluded[] = {"java/util/logging/", "java/util/prefs/",  "java/lang/management/",
                                           "java/lang/Process",  "sun/util/logging/", "java/time/zone/"};
    static const char *const included[] = {
        "java/io/",
        "java/lang/",
        "java/math/",
        "java/nio/charset/",
        "java/security/",
        "java/text/",
        "java/time/",
        "java/util/",
        "javax/crypto/",
        "com/sun/crypto/",
        "sun/invoke/",
        "sun/nio/cs/",
        "sun/reflect/",
        "sun/security/jca/",
        "sun/security/provider/",
        "sun/text/",
        "sun/util/",
        "sun/security/util/",
        "jdk/internal/math/",
        "jdk/internal/util/",
        "jdk/internal/classfile/",
        "jdk/internal/constant/",
        "jdk/internal/random/",
        "jdk/internal/reflect/",
        "java/net/URI",
        "java/net/URLDecoder",
        "java/net/URLEncoder",
    };
    bool is_included = false;
    for (size_t index = 0; class->trusted && index < COUNT_OF(included); index++)
        is_included |= text_after(class->name->text, included[index]) != NULL;
    for (size_t index = 0; index < COUNT_OF(excluded); index++)
        is_included &= !text_after(class->name->text, excluded[index]);
    return is_included;
}

void ahead_prepare(Thread *thread, Class *class, bool initializes, bool initializes_library)
{
    /* The verifier would ask the guest's loader for more classes. */
    if (!class->file || (class->state == CLASS_LOADED && class_loader(class)->kind == LOADER_CUSTOM))
        return;
    if (class_link(thread, class) && initializes && class->state == CLASS_LINKED &&
        initializes_silently(class, initializes_library ? only_computes : NULL))
        (void)!class_initialize(thread, class);
}

/* A lambda that captures nothing is made as its site is linked, which initializes an interface with default methods. */
static bool lambda_is_harmless(Thread *thread, const Class *from, const Symbol *descriptor)
{
    const char *result = descriptor_result(descriptor->text);
    if (*result != 'L')
        return false;
    Symbol *name = symbol_intern(result + 1, strlen(result) - 2);
    const Class *interface = ahead_load(thread, class_loader(from), name);
    symbol_release(name);
    return interface && (interface->trusted || initializes_silently(interface, NULL));
}

static bool bootstrap_is_harmless(Thread *thread, const Class *from, uint16_t index)
{
    BootstrapKind kind = bootstrap_kind(from->file, index);
    if (kind != BOOTSTRAP_LAMBDA)
        return kind == BOOTSTRAP_SILENT;
    return from->trusted || lambda_is_harmless(thread, from, classfile_member(from->file, index).descriptor);
}

/* A class that a call defined for itself is not there, and that failure would be remembered. */
static bool class_can_be_linked(Thread *thread, const Class *from, uint16_t index)
{
    return linked_class(from, index) || ahead_load(thread, class_loader(from), classfile_symbol(from->file, index));
}

static bool may_link(Thread *thread, const Class *from, const uint8_t *bytes)
{
    bool has_own_loader = class_loader(from)->kind == LOADER_CUSTOM;
    uint16_t constant = loaded_constant(bytes);
    uint16_t index = constant ? constant : bytes_u2(bytes + 1);
    switch (from->file->tags[index]) {
    case CONSTANT_STRING: return true;
    case CONSTANT_CLASS: return class_can_be_linked(thread, from, index);
    case CONSTANT_INVOKE_DYNAMIC: return !has_own_loader && bootstrap_is_harmless(thread, from, index);
    case CONSTANT_FIELDREF:
    case CONSTANT_METHODREF:
    case CONSTANT_INTERFACE_METHODREF: {
        /* A signature-polymorphic call loads the classes of its descriptor. */
        uint16_t owner = classfile_member(from->file, index).owner;
        return class_can_be_linked(thread, from, owner) &&
               !(has_own_loader && text_after(classfile_symbol(from->file, owner)->text, "java/lang/invoke/"));
    }
    default: return from->trusted;
    }
}

void ahead_link(Thread *thread, Method *method, uint32_t bci)
{
    const uint8_t *bytes = method->info->code.bytes + bci;
    uint16_t constant = loaded_constant(bytes);
    if ((!constant && !opcode_is_linked(bytes[0])) || instruction_is_linked(method, bci) ||
        !may_link(thread, method->owner, bytes))
        return;
    Value value;
    BasicType type;
    (void)!(constant ? link_constant(thread, method->owner, constant, &value, &type)
                     : script_link(thread, method, bci));
}
