#include "worker/runtime/callers.h"

#include "shared/text.h"
#include "worker/link/link.h"
#include "worker/runtime/backtrace.h"
#include "worker/runtime/stack.h"

static bool is_reflection_api(const Class *class)
{
    const char *name = class->name->text;
    return class == core_class(CORE_CLASS) || text_after(name, "java/lang/reflect/") ||
           text_after(name, "java/lang/invoke/MethodHandles") || text_after(name, "java/lang/StackWalker") ||
           text_after(name, "sun/reflect/");
}

static bool implements_reflection(const Class *class)
{
    const char *name = class->name->text;
    return is_reflection_api(class) || text_after(name, "jdk/internal/reflect/") ||
           text_after(name, "java/lang/invoke/") || text_after(name, "java/lang/StackStreamFactory") ||
           text_after(name, "java/lang/System$"); /* The way from one of those packages into another. */
}

bool callers_guest_is_reflecting(Thread *thread)
{
    const Class *entry = NULL;
    StackWalk walk;
    for (stack_walk_begin(&walk, thread); stack_walk_next(&walk);) {
        const Method *method = walk.method;
        if (!method->owner->trusted)
            return entry && is_reflection_api(entry);
        if (!implements_reflection(method->owner) || method->info->member.name == SYMBOL("<clinit>"))
            return false;
        if (!(method->info->member.annotations & ANNOTATION_LAMBDA_FORM))
            entry = method->owner;
    }
    return false;
}

static bool is_jdk_class(const Class *class, const Symbol *name)
{
    return class->trusted && class->name == name;
}

bool callers_are_loading_class(Thread *thread)
{
    StackWalk walk;
    for (stack_walk_begin(&walk, thread); stack_walk_next(&walk) && walk.method->owner->trusted;)
        if (walk.method->owner->name == SYMBOL("jdk/internal/loader/BuiltinClassLoader") &&
            walk.method->info->member.name == SYMBOL("findClassOnClassPathOrNull"))
            return true;
    return false;
}

static bool is_loader_base(const Class *class)
{
    return class == core_class(CORE_CLASS_LOADER) || is_jdk_class(class, SYMBOL("java/security/SecureClassLoader"));
}

/* The library wrote the bytes, unless they came through one of Lookup's public methods from a guest, or from reflection
 * or a handle, which may act for one. */
static Author author_behind_lookup(StackWalk *walk)
{
    enum { FRAMES_TO_PUBLIC_METHOD = 5 };
    for (unsigned depth = 0; depth < FRAMES_TO_PUBLIC_METHOD && stack_walk_next(walk); depth++) {
        const Method *method = walk->method;
        if (method->owner->name != SYMBOL("java/lang/invoke/MethodHandles$Lookup") || !(method->access & ACC_PUBLIC) ||
            !text_after(method_name(method), "define"))
            continue;
        bool is_library = stack_walk_next(walk) && walk->method->owner->trusted && !walk->method->owner->hidden &&
                          !method_relays_calls(walk->method);
        return is_library ? AUTHOR_LIBRARY : AUTHOR_GUEST;
    }
    return AUTHOR_LIBRARY;
}

Author callers_class_author(Thread *thread)
{
    StackWalk walk;
    stack_walk_begin(&walk, thread);
    /* Past the native, which only a loader's protected methods and the library's private way into java.lang call. */
    CHECK(stack_walk_next(&walk) && stack_walk_next(&walk));
    if (!is_loader_base(walk.method->owner))
        return author_behind_lookup(&walk);
    while (is_loader_base(walk.method->owner) && stack_walk_next(&walk))
        ;
    return is_jdk_class(walk.method->owner, SYMBOL("jdk/internal/loader/BuiltinClassLoader")) ? AUTHOR_CLASS_PATH
                                                                                              : AUTHOR_GUEST;
}
