#include "worker/link/rewind.h"

#include "worker/link/state.h"

void link_pack_all(void)
{
    linker->packs_all = true;
}

void link_seal(void)
{
    for (ClassGroup *group = linker->groups; group; group = group->next) {
        for (Class *class = group->classes; class; class = class->next_in_group) {
            class->lasting = true;
            class->trusts_passing_class = false;
            class->initialized_at = 0;
        }
    }
    linker->initializations = 0;
    linker->packs_all = false;
}

uint32_t link_initialization_count(void)
{
    return linker->initializations;
}

bool link_entry_lasts(const Class *from, uint16_t index)
{
    uint32_t slot = from->resolved ? from->resolved[index] : 0;
    if (index == from->file->this_class)
        return slot != 0;
    if (!slot || !from->lasting || slot & SLOT_FAILED)
        return false;
    if (slot & SLOT_ADAPTER)
        return adapter_lasts(slot);
    switch (from->file->tags[index]) {
    case CONSTANT_CLASS: return class_lasts(metadata_at(slot));
    /* The member is that of the named class or of a supertype, and those of a lasting class last. */
    case CONSTANT_FIELDREF:
    case CONSTANT_METHODREF:
    case CONSTANT_INTERFACE_METHODREF: return link_entry_lasts(from, from->file->constants[index].first);
    case CONSTANT_INVOKE_DYNAMIC: return false;
    default: return global_is_sealed(metadata_at(slot));
    }
}

static void rewind_constants(Class *class)
{
    for (uint16_t index = 1; class->resolved && index < class->file->constant_count; index++) {
        if (class->file->tags[index] == CONSTANT_INVOKE_DYNAMIC)
            call_sites_rewind(class->resolved[index]);
        else if (!link_entry_lasts(class, index))
            class->resolved[index] = 0;
    }
    if (class->nest_host && !(class->lasting && class_lasts(class_at(class->nest_host))))
        class->nest_host = 0;
}

static void rewind_state(Class *class)
{
    bool verifies_again = !class->lasting || class->trusts_passing_class;
    if (class->state == CLASS_INITIALIZED && !class->initialized_at)
        return;
    class->state = verifies_again ? CLASS_LOADED : MIN(class->state, CLASS_LINKED);
    class->gate = CLASS_GATE_CLOSED;
    class->initialized_at = 0;
}

static void rewind_classes(ClassGroup *group)
{
    for (Class **link = &group->classes; *link;) {
        Class *class = *link;
        if (class->file) {
            rewind_constants(class);
            rewind_state(class);
        }
        uint32_t order = metadata_id(class->mirror);
        if (!global_is_sealed(class->mirror))
            class->mirror = NULL;
        if (class_lasts(class)) {
            link = &class->next_in_group;
        } else {
            *link = class->next_in_group;
            dormant_add(class, order);
        }
    }
}

static bool module_lasts(const Module *module)
{
    return global_is_sealed(module->object);
}

static void rewind_loader(Loader *loader)
{
    Table classes = {0};
    Table packages = {0};
    void *name;
    void *value;
    for (uint32_t position = 0; table_next(&loader->classes, &position, &name, &value);) {
        if (class_lasts(value))
            table_put(&classes, name, value);
    }
    for (uint32_t position = 0; table_next(&loader->packages, &position, &name, &value);) {
        if (module_lasts(((Package *)value)->module))
            table_put(&packages, name, value);
    }
    loader->classes = classes;
    loader->packages = packages;
    while (!module_lasts(loader->modules))
        loader->modules = loader->modules->next;
    for (Module *module = loader->modules; module; module = module->next) {
        if (module->image_domain && !global_is_sealed(module->image_domain))
            module->image_domain = NULL;
    }
    constraints_forget(loader, class_is_dormant);
}

/* Groups that are not permanent hold no class that lasts. */
void link_rewind(void)
{
    for (ClassGroup **link = &linker->groups; *link;) {
        ClassGroup *group = *link;
        rewind_classes(group);
        if (group->permanent)
            link = &group->next;
        else
            *link = group->next;
    }
    for (LoaderKind kind = LOADER_BOOT; kind < LOADER_CUSTOM; kind++)
        rewind_loader(linker->built_in[kind]);
    linker->initialization_waiters = (ThreadQueue){0};
    linker->initializations = 0;
}

static bool restore_mirror(Thread *thread, Class *class)
{
    if (class->mirror)
        return true;
    if (class->component && !restore_mirror(thread, class->component))
        return false;
    Ref mirror = heap_new_mirror(thread, class->mirror_words);
    if (mirror)
        mirror_attach(class, mirror, 0);
    return mirror != 0;
}

bool link_begin_resumption(Thread *thread)
{
    linker->is_resuming = true;
    for (const ClassGroup *group = linker->groups; group; group = group->next) {
        for (Class *class = group->classes; class; class = class->next_in_group) {
            if (!restore_mirror(thread, class))
                return false;
        }
    }
    return true;
}

void link_end_resumption(void)
{
    linker->is_resuming = false;
}

bool class_awaits_domain(const Class *class)
{
    return linker->is_resuming && class->file && class->lasting && class_loader(class)->kind != LOADER_BOOT &&
           !global_is_sealed(class->mirror) && !object_load(*class->mirror, MIRROR_OFFSET("protectionDomain"));
}
