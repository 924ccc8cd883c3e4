#include "worker/link/state.h"

#include <string.h>

#define MODULE_ID_OFFSET FIELD_OFFSET("java/lang/Module", "vmmodule")

Module *module_create(Loader *loader, Symbol *name, Symbol *version, Symbol *location)
{
    Module *module = POOL_NEW(&loader->group.pool, Module, 1);
    *module = (Module){
        .next = loader->modules,
        .loader = loader,
        .name = name,
        .version = version,
        .location = location,
        .object = global_new(&loader->group.globals, 0),
        .in_image = !linker->has_guests && location && strncmp(location->text, "jrt:/", 5) == 0,
    };
    loader->modules = module;
    return module;
}

void module_set_object(Module *module, Ref object)
{
    global_set(module->object, object);
    OBJECT_FIELD(uint32_t, object, MODULE_ID_OFFSET) = metadata_id(module);
}

Module *module_of_object(Ref object)
{
    uint32_t id = OBJECT_FIELD(uint32_t, object, MODULE_ID_OFFSET);
    if (id)
        return metadata_at(id);
    Ref loader = object_load(object, FIELD_OFFSET("java/lang/Module", "loader"));
    bool named = object_load(object, FIELD_OFFSET("java/lang/Module", "name")) != 0;
    return named ? NULL : loader_of_object(loader)->unnamed;
}

Module *module_java_base(void)
{
    return linker->java_base;
}

void module_complete_java_base(Ref object)
{
    module_set_object(linker->java_base, object);
    for (ClassGroup *group = linker->groups; group; group = group->next)
        for (Class *class = group->classes; class; class = class->next_in_group)
            if (class_module(class) == linker->java_base)
                object_store(*class->mirror, MIRROR_OFFSET("module"), object);
}

bool module_reads(const Module *reader, const Module *other)
{
    if (reader == other || !reader->name || other == linker->java_base)
        return true;
    return (!other->name && reader->reads_all_unnamed) || table_get(&reader->reads, other);
}

bool package_is_exported_to(const Package *package, const Module *module)
{
    const Module *owner = package->module;
    if (package->exported_to_all || owner == module || !owner->name || owner->open)
        return true;
    return (!module->name && package->exported_to_unnamed) || table_get(&package->exports, module);
}

Package *package_find(const Loader *loader, const Symbol *name)
{
    return table_get(&loader->packages, name);
}

static size_t package_name_length(const Symbol *class_name)
{
    const char *slash = memrchr(class_name->text, '/', class_name->length);
    return slash ? (size_t)(slash - class_name->text) : 0;
}

Package *package_find_for_class(const Loader *loader, const Symbol *class_name)
{
    const Symbol *name = symbol_find(class_name->text, package_name_length(class_name));
    return name ? package_find(loader, name) : NULL;
}

Package *package_create(Module *module, Symbol *name)
{
    Package *package = POOL_NEW(&module->loader->group.pool, Package, 1);
    *package = (Package){.name = symbol_retain(name), .module = module};
    table_put(&module->loader->packages, name, package);
    return package;
}

Package *package_for_class(Module *module, const Symbol *class_name)
{
    Symbol *name = symbol_intern(class_name->text, package_name_length(class_name));
    Package *package = package_find(module->loader, name);
    if (!package)
        package = package_create(module, name);
    symbol_release(name);
    return package;
}

static bool module_is_dead(const void *module)
{
    return group_is_dead(&((const Module *)module)->loader->group);
}

void modules_forget_dead(Loader *loader)
{
    for (Module *module = loader->modules; module; module = module->next)
        table_remove_if(&module->reads, module_is_dead);
    void *name;
    void *package;
    for (uint32_t position = 0; table_next(&loader->packages, &position, &name, &package);)
        table_remove_if(&((Package *)package)->exports, module_is_dead);
}

void modules_release(Loader *loader)
{
    for (Module *module = loader->modules; module; module = module->next) {
        Symbol *const symbols[] = {module->name, module->version, module->location};
        for (size_t i = 0; i < COUNT_OF(symbols); i++)
            if (symbols[i])
                symbol_release(symbols[i]);
        table_release(&module->reads);
    }
    void *name;
    void *package;
    for (uint32_t position = 0; table_next(&loader->packages, &position, &name, &package);) {
        table_release(&((Package *)package)->exports);
        symbol_release(name);
    }
    table_release(&loader->packages);
}
