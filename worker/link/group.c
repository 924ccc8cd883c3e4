#include "worker/link/state.h"

ClassGroup *class_groups(void)
{
    return linker->groups;
}

void group_open(ClassGroup *group, Loader *loader, bool permanent)
{
    group->next = linker->groups;
    group->loader = loader;
    group->pool.arena = ARENA_METADATA;
    group->permanent = permanent;
    group->marked = true; /* For a concurrent marking that is under way. */
    linker->groups = group;
}

void group_add(ClassGroup *group, Class *class)
{
    class->group = group;
    class->next_in_group = group->classes;
    group->classes = class;
}

void group_depend(ClassGroup *group, const Class *class)
{
    if (class->group != group && !class->group->permanent)
        global_new(&group->globals, *class->mirror);
}

static bool is_loader_group(const ClassGroup *group)
{
    return group == &group->loader->group;
}

static bool class_is_dead(const Class *class)
{
    return group_is_dead(class->group);
}

static void group_release(ClassGroup *group)
{
    for (Class *class = group->classes; class; class = class->next_in_group) {
        lookups_release(class);
        symbol_release(class->name);
        if (class->file)
            classfile_release(class->file);
        dormant_exile(class);
    }
    bool of_loader = is_loader_group(group);
    if (of_loader) {
        table_release(&group->loader->classes);
        constraints_release(group->loader);
        modules_release(group->loader);
    }
    globals_release(&group->globals);
    pool_release(&group->pool);
    memory_free(ARENA_METADATA, group, of_loader ? sizeof(Loader) : sizeof(ClassGroup));
}

void class_groups_unload(void)
{
    ClassGroup *dead = NULL;
    bool loader_died = false;
    for (ClassGroup **link = &linker->groups; *link;) {
        ClassGroup *group = *link;
        if (group_is_dead(group)) {
            *link = group->next;
            group->next = dead;
            dead = group;
            loader_died |= is_loader_group(group);
        } else {
            link = &group->next;
        }
    }
    if (!dead)
        return;
    /* The living must forget the dead while these can still be looked at. */
    for (ClassGroup *group = linker->groups; group; group = group->next) {
        for (Class *class = group->classes; class; class = class->next_in_group)
            lookups_forget_dead(class);
        if (loader_died && is_loader_group(group)) {
            constraints_forget(group->loader, class_is_dead);
            modules_forget_dead(group->loader);
        }
    }
    while (dead) {
        ClassGroup *group = dead;
        dead = group->next;
        group_release(group);
    }
}
