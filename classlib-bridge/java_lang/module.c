/* java.lang.Module, and what BootLoader asks about the boot loader's packages. */
#include "classlib-bridge/natives.h"
#include "shared/text.h"
#include "worker/gc/object.h"
#include "worker/link/wording.h"

#define MODULE "Ljava/lang/Module;"
#define STRING "Ljava/lang/String;"

static const char *const ILLEGAL_ARGUMENT = "java/lang/IllegalArgumentException";
static const char *const ILLEGAL_STATE = "java/lang/IllegalStateException";

static Symbol *optional_symbol(Ref string)
{
    return string ? string_to_symbol(string, false) : NULL;
}

static bool check_new_package(Thread *thread, const Loader *loader, const Symbol *module, const Symbol *name)
{
    const Package *existing = package_find(loader, name);
    if (loader->kind > LOADER_PLATFORM && (symbol_equals(name, "java") || text_after(name->text, "java/")))
        throw_new(thread, ILLEGAL_ARGUMENT,
                  "Class loader (instance of): %s tried to define prohibited package name: %s",
                  word_class(object_class(*loader->object)).text, word_name(name).text);
    else if (existing && existing->module->name)
        throw_new(thread, ILLEGAL_STATE,
                  "Package %s for module %s is already in another module, %s, defined to the class loader", name->text,
                  module->text, existing->module->name->text);
    else if (existing)
        throw_new(thread, ILLEGAL_STATE,
                  "Package %s for module %s is already in the unnamed module defined to the class loader", name->text,
                  module->text);
    return !thread->exception;
}

static bool check_new_module(Thread *thread, const Loader *loader, const Symbol *name, Ref packages)
{
    if (name == SYMBOL("java.base")) {
        throw_new(thread, ILLEGAL_ARGUMENT, "Class loader must be the boot class loader");
        return false;
    }
    for (const Module *module = loader->modules; module; module = module->next) {
        if (module->name == name) {
            throw_new(thread, ILLEGAL_STATE, "Module %s is already defined", name->text);
            return false;
        }
    }
    for (int32_t i = 0; packages && i < array_length(packages); i++) {
        Symbol *package = string_to_symbol(array_load(packages, i), true);
        if (!package) {
            throw_new(thread, ILLEGAL_ARGUMENT, "Bad package name");
            return false;
        }
        bool fits = check_new_package(thread, loader, name, package);
        symbol_release(package);
        if (!fits)
            return false;
    }
    return true;
}

/* (Module module, boolean open, String version, String location, Object[] packages) */
NATIVE(define_module)
{
    Ref object = arguments[0].ref;
    Ref packages = arguments[4].ref;
    Loader *loader = loader_of_object(object_load(object, FIELD_OFFSET("java/lang/Module", "loader")));
    Symbol *name = optional_symbol(object_load(object, FIELD_OFFSET("java/lang/Module", "name")));
    if (!name) {
        throw_new(thread, ILLEGAL_ARGUMENT, "Module name cannot be null");
        return NO_VALUE;
    }
    Module *module = module_java_base();
    if (name == module->name && !*module->object) {
        module->version = optional_symbol(arguments[2].ref);
        module_complete_java_base(object);
    } else if (check_new_module(thread, loader, name, packages)) {
        module = module_create(loader, symbol_retain(name), optional_symbol(arguments[2].ref),
                               optional_symbol(arguments[3].ref));
        module->open = arguments[1].i;
        module->dynamic = !object_load(object, FIELD_OFFSET("java/lang/Module", "layer"));
        module_set_object(module, object);
    }
    symbol_release(name);
    for (int32_t i = 0; !thread->exception && packages && i < array_length(packages); i++) {
        Symbol *package = string_to_symbol(array_load(packages, i), true);
        if (!package_find(loader, package))
            package_create(module, package);
        symbol_release(package);
    }
    return NO_VALUE;
}

static Module *require_module(Thread *thread, Ref object)
{
    Module *module = require_non_null(thread, object) ? module_of_object(object) : NULL;
    if (!module && !thread->exception)
        throw_new(thread, ILLEGAL_ARGUMENT, "module is not defined");
    return module;
}

/* (Module from, Module to), where null stands for all unnamed modules. */
NATIVE(add_reads)
{
    Module *from = require_module(thread, arguments[0].ref);
    const Module *to = from && arguments[1].ref ? require_module(thread, arguments[1].ref) : NULL;
    if (to && !module_reads(from, to))
        table_put(&from->reads, to, to);
    else if (from && !arguments[1].ref)
        from->reads_all_unnamed = true;
    return NO_VALUE;
}

/* The package named by arguments[1] of the module in arguments[0]. NULL with no exception if that exports everything.
 */
static Package *package_to_export(Thread *thread, const Value *arguments)
{
    const Module *module = require_module(thread, arguments[0].ref);
    if (!module || !require_non_null(thread, arguments[1].ref) || !module->name || module->open)
        return NULL;
    Symbol *name = string_to_symbol(arguments[1].ref, true);
    Package *package = name ? package_find(module->loader, name) : NULL;
    if (!package || package->module != module)
        throw_new(thread, ILLEGAL_ARGUMENT, "Package %s not found in from_module %s", name ? name->text : "",
                  module->name->text);
    if (name)
        symbol_release(name);
    return thread->exception ? NULL : package;
}

NATIVE(export_to)
{
    Package *package = package_to_export(thread, arguments);
    const Module *to = package ? require_module(thread, arguments[2].ref) : NULL;
    if (to && !package_is_exported_to(package, to))
        table_put(&package->exports, to, to);
    return NO_VALUE;
}

NATIVE(export_to_all)
{
    Package *package = package_to_export(thread, arguments);
    if (package)
        package->exported_to_all = true;
    return NO_VALUE;
}

NATIVE(export_to_unnamed)
{
    Package *package = package_to_export(thread, arguments);
    if (package)
        package->exported_to_unnamed = true;
    return NO_VALUE;
}

NATIVE_CLASS("java/lang/Module",
             ROW("defineModule0", "(" MODULE "Z" STRING STRING "[Ljava/lang/Object;)V", CAPABILITY_COMPUTE,
                 define_module),
             ROW("addReads0", "(" MODULE MODULE ")V", CAPABILITY_COMPUTE, add_reads),
             ROW("addExports0", "(" MODULE STRING MODULE ")V", CAPABILITY_COMPUTE, export_to),
             ROW("addExportsToAll0", "(" MODULE STRING ")V", CAPABILITY_COMPUTE, export_to_all),
             ROW("addExportsToAllUnnamed0", "(" MODULE STRING ")V", CAPABILITY_COMPUTE, export_to_unnamed));

NATIVE(set_boot_unnamed_module)
{
    module_set_object(loader_of_object(0)->unnamed, arguments[0].ref);
    return NO_VALUE;
}

static bool is_system_package(const Package *package)
{
    return package && package->has_classes && package->module->location;
}

NATIVE(system_package_names)
{
    const Table *packages = &loader_of_object(0)->packages;
    size_t size = packages->count * sizeof(const char *);
    const char **names = memory_allocate(ARENA_SCRATCH, size);
    size_t count = 0;
    void *name;
    void *package;
    for (uint32_t position = 0; table_next(packages, &position, &name, &package);)
        if (is_system_package(package))
            names[count++] = ((const Symbol *)name)->text;
    Ref array = string_array_of(thread, names, count);
    memory_free(ARENA_SCRATCH, (void *)names, size);
    return ref_value(array);
}

NATIVE(system_package_location)
{
    Symbol *name = optional_symbol(arguments[0].ref);
    if (!name)
        return NO_VALUE;
    const Package *package = package_find(loader_of_object(0), name);
    symbol_release(name);
    return ref_value(is_system_package(package) ? string_of(thread, package->module->location->text) : 0);
}

NATIVE_CLASS("jdk/internal/loader/BootLoader",
             ROW("setBootLoaderUnnamedModule0", "(" MODULE ")V", CAPABILITY_COMPUTE, set_boot_unnamed_module),
             ROW("getSystemPackageNames", "()[" STRING, CAPABILITY_COMPUTE, system_package_names),
             ROW("getSystemPackageLocation", "(" STRING ")" STRING, CAPABILITY_COMPUTE, system_package_location));
