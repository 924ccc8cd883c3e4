#include "worker/host/host.h"
#include "worker/link/state.h"
#include "worker/link/wording.h"
#include "worker/runtime/monitor.h"

#include <string.h>

#define LOADER_OFFSET(field) FIELD_OFFSET("java/lang/ClassLoader", field)

Loader *loader_create(LoaderKind kind, Ref object)
{
    Loader *loader = memory_allocate(ARENA_METADATA, sizeof(Loader));
    group_open(&loader->group, loader, kind != LOADER_CUSTOM);
    loader->kind = kind;
    loader->object = global_new(&loader->group.globals, object);
    loader->unnamed = module_create(loader, NULL, NULL, NULL);
    if (kind != LOADER_CUSTOM)
        linker->built_in[kind] = loader;
    return loader;
}

static LoaderKind kind_of(const Class *class)
{
    LoaderKind kind = LOADER_CUSTOM;
    if (class->name == SYMBOL("jdk/internal/loader/ClassLoaders$PlatformClassLoader"))
        kind = LOADER_PLATFORM;
    else if (class->name == SYMBOL("jdk/internal/loader/ClassLoaders$AppClassLoader"))
        kind = LOADER_APPLICATION;
    return kind != LOADER_CUSTOM && class->trusted && !linker->built_in[kind] ? kind : LOADER_CUSTOM;
}

Loader *loader_of_object(Ref object)
{
    if (!object)
        return linker->built_in[LOADER_BOOT];
    uint32_t group = OBJECT_FIELD(uint32_t, object, LOADER_OFFSET("vmgroup"));
    if (group)
        return ((ClassGroup *)metadata_at(group))->loader;
    Loader *loader = loader_create(kind_of(object_class(object)), object);
    OBJECT_FIELD(uint32_t, object, LOADER_OFFSET("vmgroup")) = metadata_id(&loader->group);
    Ref unnamed = object_load(object, LOADER_OFFSET("unnamedModule"));
    if (unnamed)
        module_set_object(loader->unnamed, unnamed);
    return loader;
}

THROWER static void throw_conflict(Thread *thread, const Loader *loader, const Class *class, const Class *earlier)
{
    if (earlier == loader_find_loaded(loader, class->name))
        throw_new(thread, "java/lang/LinkageError", "loader %s attempted duplicate %s definition for %s. (%s)",
                  word_loader(loader).text, word_kind(class), word_class(class).text, word_place(earlier, true).text);
    else
        throw_new(thread, "java/lang/LinkageError",
                  "loader constraint violation: loader %s wants to load %s %s. A different %s with the same name was "
                  "previously loaded by %s. (%s)",
                  word_loader(loader).text, word_kind(class), word_class(class).text, word_kind(earlier),
                  word_loader(class_loader(earlier)).text, word_place(earlier, true).text);
}

bool loader_may_record(Thread *thread, Loader *loader, const Class *class)
{
    const Class *earlier = loader_find_loaded(loader, class->name);
    if (!earlier)
        earlier = constraints_required(loader, class->name);
    if (!earlier || earlier == class)
        return true;
    throw_conflict(thread, loader, class, earlier);
    return false;
}

void loader_record(Loader *loader, Class *class)
{
    if (loader_find_loaded(loader, class->name))
        return;
    table_put(&loader->classes, class->name, class);
    constraints_note_loaded(loader, class);
    group_depend(&loader->group, class);
}

const uint8_t *link_image_bytes(size_t *size)
{
    *size = linker->image.size;
    return linker->image.base;
}

static Span find_in_image(const Module *module, const Symbol *name)
{
    Span bytes = {0};
    if (module && jimage_find_class(&linker->image, module->name->text, name->text, &bytes) == JIMAGE_COMPRESSED)
        host_finish(VERDICT_INTERNAL_ERROR, 0, NULL,
                    "the JDK's lib/modules is compressed; use a JDK that was linked without --compress");
    return bytes;
}

/* The JDK module of `loader` that has the package of the class `name`, or NULL. */
static Module *image_module_for(const Loader *loader, const Symbol *name)
{
    if (loader->kind == LOADER_BOOT && !*linker->java_base->object)
        return linker->java_base;
    const Package *package = package_find_for_class(loader, name);
    return package && package->module->in_image ? package->module : NULL;
}

bool loader_owns_image_class(const Loader *loader, const Symbol *name, Span bytes)
{
    Span own = find_in_image(image_module_for(loader, name), name);
    return own.data && own.data == bytes.data && own.size == bytes.size;
}

/* A built-in loader hands a name in a package of the JDK straight to the loader of that package's module, which reads
 * the module image. The VM does the same without them, once it knows the domain that they would pass. */
static Module *image_module_seen_by(const Loader *loader, const Symbol *name)
{
    if (loader->kind == LOADER_CUSTOM)
        return NULL;
    for (LoaderKind kind = LOADER_BOOT; kind <= loader->kind; kind++) {
        Module *module = linker->built_in[kind] ? image_module_for(linker->built_in[kind], name) : NULL;
        if (module)
            return kind == LOADER_BOOT || module->image_domain ? module : NULL;
    }
    return NULL;
}

static Class *load_from_image(Thread *thread, const Loader *loader, Symbol *name)
{
    const Module *module = image_module_seen_by(loader, name);
    if (!module)
        return NULL;
    Class *class = loader_find_loaded(module->loader, name);
    if (class)
        return class;
    Definition definition = {
        .loader = module->loader,
        .name = name,
        .bytes = find_in_image(module, name),
        .origin = ORIGIN_IMAGE,
        .protection_domain = module->image_domain ? *module->image_domain : 0,
        .source = module->location->text,
    };
    return definition.bytes.data ? class_define(thread, &definition) : NULL;
}

static Class *load_glue(Thread *thread, Loader *boot, Symbol *name)
{
    const Span *bytes = table_get(&linker->glue, name);
    if (!bytes)
        return NULL;
    package_for_class(linker->java_base, name);
    Definition definition = {.loader = boot, .name = name, .bytes = *bytes, .origin = ORIGIN_IMAGE, .source = "cordon"};
    return class_define(thread, &definition);
}

static Class *call_load_class(Thread *thread, const Loader *loader, const Symbol *name)
{
    size_t size = name->length + 1;
    char *dotted = memory_allocate(ARENA_SCRATCH, size);
    for (size_t i = 0; i < name->length; i++)
        dotted[i] = name->text[i] == '/' ? '.' : name->text[i];
    Ref string = string_new(thread, dotted, name->length);
    memory_free(ARENA_SCRATCH, dotted, size);
    if (!string)
        return NULL;
    Method *load_class = class_find_method(core_class(CORE_CLASS_LOADER), SYMBOL("loadClass"),
                                           SYMBOL("(Ljava/lang/String;)Ljava/lang/Class;"));
    Value arguments[] = {{.ref = *loader->object}, {.ref = string}};
    Ref mirror = java_call(thread, class_select(object_class(*loader->object), load_class), arguments).ref;
    if (thread->exception || !mirror)
        return NULL;
    Class *class = mirror_class(mirror);
    return class->name == name && class->file && !class->hidden ? class : NULL;
}

static Class *ask_java_loader(Thread *thread, const Loader *loader, const Symbol *name)
{
    if (object_load(*loader->object, LOADER_OFFSET("parallelLockMap")))
        return call_load_class(thread, loader, name);
    /* A loader that has not registered as parallel capable is called with its lock held. */
    uint32_t floor = monitor_depth(thread);
    monitor_enter_blocking(thread, *loader->object);
    Class *class = loader_find_loaded(loader, name);
    if (!class)
        class = call_load_class(thread, loader, name);
    monitor_exit(thread, *loader->object, floor);
    return class;
}

static Class *load_named(Thread *thread, Loader *loader, Symbol *name)
{
    Class *class = loader_find_loaded(loader, name);
    if (class)
        return class;
    class = load_from_image(thread, loader, name);
    if (!class && !thread->exception)
        class = loader->kind == LOADER_BOOT ? load_glue(thread, loader, name) : ask_java_loader(thread, loader, name);
    if (!class || !loader_may_record(thread, loader, class))
        return NULL;
    loader_record(loader, class);
    return class;
}

typedef Class *(*NamedLoad)(Thread *thread, Loader *loader, Symbol *name);

static Class *load_descriptor(Thread *thread, Loader *loader, const char *descriptor, NamedLoad load)
{
    size_t dimensions = strspn(descriptor, "[");
    const char *element = descriptor + dimensions;
    Class *class;
    if (*element == 'L') {
        Symbol *name = symbol_intern(element + 1, strcspn(element + 1, ";"));
        class = load(thread, loader, name);
        symbol_release(name);
    } else {
        class = primitive_class(descriptor_type(*element));
    }
    for (; class && dimensions > 0; dimensions--)
        class = class_array_of(thread, class);
    return class;
}

static bool is_binary_name(const char *name, size_t length)
{
    return length > 0 && strcspn(name, ";[") >= length && name[0] != '/' && name[length - 1] != '/' &&
           !memmem(name, length, "//", 2);
}

bool class_name_is_loadable(const Symbol *name)
{
    size_t dimensions = strspn(name->text, "[");
    const char *element = name->text + dimensions;
    size_t length = name->length - dimensions;
    if (dimensions == 0)
        return is_binary_name(element, length);
    if (dimensions > UINT8_MAX || length == 0)
        return false;
    if (length == 1)
        return strchr("ZBCSIJFD", *element) != NULL;
    return *element == 'L' && element[length - 1] == ';' && is_binary_name(element + 1, length - 2);
}

Class *loader_try_load(Thread *thread, Loader *loader, Symbol *name)
{
    if (name->text[0] == '[')
        return load_descriptor(thread, loader, name->text, load_named);
    return load_named(thread, loader, name);
}

THROWER static void throw_not_found(Thread *thread, const char *name, size_t length)
{
    if (!thread->exception) {
        Symbol *missing = symbol_intern(name, length);
        throw_new(thread, "java/lang/ClassNotFoundException", "%s", word_name(missing).text);
        symbol_release(missing);
    }
    if (exception_is(thread, SYMBOL("java/lang/ClassNotFoundException")))
        throw_caused(thread, exception_take(thread), "java/lang/NoClassDefFoundError", "%.*s", (int)length, name);
}

Class *loader_load(Thread *thread, Loader *loader, Symbol *name)
{
    Class *class = loader_try_load(thread, loader, name);
    if (!class)
        throw_not_found(thread, name->text, name->length);
    return class;
}

Class *loader_load_type(Thread *thread, Loader *loader, const char *descriptor)
{
    Class *class = load_descriptor(thread, loader, descriptor, load_named);
    if (!class) {
        size_t trim = *descriptor == 'L';
        throw_not_found(thread, descriptor + trim, (size_t)(descriptor_skip(descriptor) - descriptor) - 2 * trim);
    }
    return class;
}

bool loader_has_at_hand(const Loader *loader, const Symbol *name)
{
    size_t dimensions = strspn(name->text, "[");
    if (dimensions > 0) {
        if (name->text[dimensions] != 'L')
            return true;
        name = symbol_find(name->text + dimensions + 1, name->length - dimensions - 2);
    }
    if (!name)
        return false;
    if (loader_find_loaded(loader, name))
        return true;
    /* Another loader's class may have a supertype that only Java code can find. */
    const Module *module = image_module_seen_by(loader, name);
    return module && (loader_find_loaded(module->loader, name) ||
                      (module->loader->kind == LOADER_BOOT && find_in_image(module, name).data));
}
