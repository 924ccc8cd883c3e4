/* -ea, -da and -esa. A class's own switch beats its package's, a package's beats the enclosing package's, and among
 * equals the last one wins. */
#include "classlib-bridge/natives.h"
#include "worker/host/host.h"
#include "worker/link/reflect.h"

#define DIRECTIVES_CLASS "java/lang/AssertionStatusDirectives"

typedef enum { SCOPE_ALL, SCOPE_PACKAGE, SCOPE_CLASS } Scope;

typedef struct {
    Scope scope;
    bool enables;
    const char *name; /* With dots. */
    size_t length;    /* Zero for the unnamed package. */
} Switch;

static size_t switch_count(void)
{
    return host_job()->assertions.count;
}

static Switch switch_at(size_t index)
{
    const char *text = host_job()->assertions.items[index];
    Switch result = {.enables = text[0] == '+', .name = text + 1, .length = strlen(text + 1)};
    result.scope = result.length ? SCOPE_CLASS : SCOPE_ALL;
    if (text_ends_with(result.name, "...")) {
        result.scope = SCOPE_PACKAGE;
        result.length -= strlen("...");
    }
    return result;
}

/* Zero if the switch does not apply to the class, and higher the more narrowly it does. */
static size_t precedence(Switch option, const Symbol *name, bool is_system)
{
    if (option.scope == SCOPE_ALL)
        return !is_system;
    for (size_t i = 0; i < option.length; i++)
        if (name->text[i] != (option.name[i] == '.' ? '/' : option.name[i]))
            return 0;
    if (option.scope == SCOPE_CLASS)
        return name->length == option.length ? SIZE_MAX : 0;
    bool is_inside = option.length ? name->text[option.length] == '/' : !strchr(name->text, '/');
    return is_inside ? 2 + option.length : 0;
}

NATIVE(desired_assertion_status)
{
    const Class *class = mirror_class(arguments[0].ref);
    bool is_system = !class_loader_object(class);
    bool enabled = is_system && host_job()->system_assertions;
    size_t best = 1;
    for (size_t i = 0; i < switch_count(); i++) {
        size_t rank = precedence(switch_at(i), class->name, is_system);
        if (rank >= best) {
            best = rank;
            enabled = switch_at(i).enables;
        }
    }
    return boolean_value(enabled);
}

NATIVE_CLASS("java/lang/Class",
             ROW("desiredAssertionStatus0", "(Ljava/lang/Class;)Z", CAPABILITY_COMPUTE, desired_assertion_status));

/* Sets the two parallel arrays of the rooted `*directives` that hold the switches of one scope. */
static bool list_switches(Thread *thread, const Ref *directives, Scope scope, const char *names_field,
                          const char *enabled_field)
{
    int32_t count = 0;
    for (size_t i = 0; i < switch_count(); i++)
        count += switch_at(i).scope == scope;
    Ref names = array_of_class(thread, core_class(CORE_STRING), count);
    ROOT(thread, names);
    Ref enabled = names ? heap_new_primitive_array(thread, TYPE_BOOLEAN, count) : 0;
    ROOT(thread, enabled);
    count = 0;
    for (size_t i = 0; !thread->exception && i < switch_count(); i++) {
        Switch option = switch_at(i);
        if (option.scope != scope)
            continue;
        Ref name = option.length ? string_new(thread, option.name, option.length) : 0;
        array_store(names, count, name);
        ARRAY_DATA(uint8_t, enabled)[count++] = option.enables;
    }
    object_store(*directives, boot_field_offset(DIRECTIVES_CLASS, names_field), names);
    object_store(*directives, boot_field_offset(DIRECTIVES_CLASS, enabled_field), enabled);
    return !thread->exception;
}

NATIVE(retrieve_directives)
{
    Ref directives = java_construct(thread, DIRECTIVES_CLASS, "()V", (Value[]){{0}});
    ROOT(thread, directives);
    if (thread->exception || !list_switches(thread, &directives, SCOPE_CLASS, "classes", "classEnabled") ||
        !list_switches(thread, &directives, SCOPE_PACKAGE, "packages", "packageEnabled"))
        return NO_VALUE;
    for (size_t i = 0; i < switch_count(); i++)
        if (switch_at(i).scope == SCOPE_ALL)
            OBJECT_FIELD(bool, directives, FIELD_OFFSET(DIRECTIVES_CLASS, "deflt")) = switch_at(i).enables;
    return ref_value(directives);
}

NATIVE_CLASS("java/lang/ClassLoader", ROW("retrieveDirectives", "()Ljava/lang/AssertionStatusDirectives;",
                                          CAPABILITY_COMPUTE, retrieve_directives));
