/* Loader constraints (JVMS 5.3.4). The loaders that must agree on one name form a set, kept as a union-find tree. Each
 * loader's table leads from the name to some node of that tree. */
#include "worker/link/state.h"

#include <string.h>

typedef struct Constraint {
    struct Constraint *parent;
    Class *class;        /* At the root: what some loader of the set already gives, or NULL. */
    uint32_t references; /* From tables and from children. */
    uint32_t rank;
} Constraint;

static Constraint *root_of(Constraint *node)
{
    while (node && node->parent)
        node = node->parent;
    return node;
}

static Constraint *constraint_of(const Loader *loader, const Symbol *name)
{
    return root_of(table_get(&loader->constraints, name));
}

Class *constraints_required(const Loader *loader, const Symbol *name)
{
    const Constraint *constraint = constraint_of(loader, name);
    return constraint ? constraint->class : NULL;
}

void constraints_note_loaded(const Loader *loader, Class *class)
{
    Constraint *constraint = constraint_of(loader, class->name);
    if (constraint)
        constraint->class = class;
}

static void enrol(Loader *loader, Symbol *name, Constraint *constraint)
{
    table_put(&loader->constraints, symbol_retain(name), constraint);
    constraint->references++;
}

static Constraint *merge(Constraint *one, Constraint *other)
{
    if (!one || !other || one == other)
        return one ? one : other;
    Constraint *root = one->rank >= other->rank ? one : other;
    Constraint *child = root == one ? other : one;
    child->parent = root;
    root->references++;
    root->rank += root->rank == child->rank;
    return root;
}

static bool impose(Symbol *name, Loader *first, Loader *second)
{
    Class *first_class = loader_find_loaded(first, name);
    Class *second_class = loader_find_loaded(second, name);
    if (first_class && second_class)
        return first_class == second_class;
    Constraint *first_set = constraint_of(first, name);
    Constraint *second_set = constraint_of(second, name);
    if (first_set)
        first_class = first_set->class;
    if (second_set)
        second_class = second_set->class;
    if (first_class && second_class && first_class != second_class)
        return false;
    Constraint *set = merge(first_set, second_set);
    if (!set)
        set = memory_allocate(ARENA_METADATA, sizeof(Constraint));
    set->class = first_class ? first_class : second_class;
    if (!first_set)
        enrol(first, name, set);
    if (!second_set)
        enrol(second, name, set);
    return true;
}

/* The next class name in a descriptor on which loaders can differ, or NULL. Only the JDK defines java.*, each name
 * once, so whoever gives a class of such a name gives the same one. */
static const char *next_contested_name(const char *at)
{
    while ((at = strchr(at, 'L')) && strncmp(at, "Ljava/", 6) == 0)
        at = strchr(at, ';');
    return at ? at + 1 : NULL;
}

bool constraints_can_apply(const Symbol *descriptor)
{
    return next_contested_name(descriptor->text) != NULL;
}

const char *constraints_impose(const Symbol *descriptor, Loader *first, Loader *second)
{
    if (first == second)
        return NULL;
    for (const char *at = descriptor->text; (at = next_contested_name(at));) {
        size_t length = strcspn(at, ";");
        Symbol *name = symbol_intern(at, length);
        bool agreed = impose(name, first, second);
        symbol_release(name);
        if (!agreed) {
            do
                at--;
            while (at > descriptor->text && at[-1] == '[');
            return at;
        }
        at += length;
    }
    return NULL;
}

void constraints_forget(Loader *loader, bool (*is_gone)(const Class *class))
{
    void *name;
    void *node;
    for (uint32_t position = 0; table_next(&loader->constraints, &position, &name, &node);) {
        Constraint *constraint = root_of(node);
        if (constraint->class && is_gone(constraint->class))
            constraint->class = NULL;
    }
}

void constraints_release(Loader *loader)
{
    void *name;
    void *first;
    for (uint32_t position = 0; table_next(&loader->constraints, &position, &name, &first);) {
        for (Constraint *node = first; node && --node->references == 0;) {
            Constraint *parent = node->parent;
            memory_free(ARENA_METADATA, node, sizeof *node);
            node = parent;
        }
        symbol_release(name);
    }
    table_release(&loader->constraints);
}
