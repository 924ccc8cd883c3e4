/* Deriving a class from a class file (JVMS 5.3.5). */
#include "worker/host/host.h"
#include "worker/link/access.h"
#include "worker/link/rewind.h"
#include "worker/link/state.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    /* Keeps a class's size and its count of reference runs in range. */
    MAX_GENERATION = 8000,
    /* Parsed and laid out, a class usually takes less than this many times the size of its file. */
    METADATA_PER_BYTE = 4,
    HIDDEN_SUFFIX_LENGTH = sizeof ".0x0123456789abcdef" - 1,
};

/* A class whose supertypes this thread is loading. It lives on that thread's C stack. */
typedef struct PendingClass {
    struct PendingClass *outer;
    const Loader *loader;
    const Symbol *name;
} PendingClass;

static const char *const INCOMPATIBLE = "java/lang/IncompatibleClassChangeError";

NO_INLINE static ClassFile *parse(Thread *thread, const Definition *definition, Pool *pool)
{
    Span bytes = definition->bytes;
    if (definition->origin != ORIGIN_IMAGE) {
        if (!heap_make_room_blocking(thread, ARENA_METADATA, (size_t)bytes.size * METADATA_PER_BYTE + sizeof(Class)))
            return NULL;
        if (definition->array)
            bytes.data = ARRAY_DATA(uint8_t, definition->array) + definition->array_offset;
        uint8_t *copy = pool_allocate(pool, bytes.size + 1);
        bytes.data = bytes.size ? memcpy(copy, bytes.data, bytes.size) : copy;
    }
    bool trusted = definition->origin != ORIGIN_GUEST;
    ParseOptions options = {.trusted = trusted,
                            .vm_annotations = trusted,
                            .enable_preview = trusted || host_job()->options.enable_preview,
                            .name = definition->name ? definition->name->text : NULL};
    ClassError error;
    ClassFile *file = classfile_parse(bytes, &options, pool, &error);
    if (!file && text_equal(error.exception, "java/lang/OutOfMemoryError"))
        throw_out_of_memory(thread, error.message);
    else if (!file)
        throw_new(thread, error.exception, "%s", error.message);
    return file;
}

THROWER static void refuse_package(Thread *thread, const Loader *loader, const Symbol *name)
{
    Words package = word_name(name);
    *strrchr(package.text, '.') = '\0';
    throw_new(thread, "java/lang/SecurityException",
              "Class loader (instance of): %s tried to load prohibited package name: %s", word_loader(loader).text,
              package.text);
}

static bool check_name(Thread *thread, const Definition *definition, const Symbol *name)
{
    if (definition->name && definition->name != name)
        throw_new(thread, "java/lang/NoClassDefFoundError", "%s (wrong name: %s)", definition->name->text, name->text);
    else if (definition->loader->kind > LOADER_PLATFORM && strncmp(name->text, "java/", 5) == 0)
        refuse_package(thread, definition->loader, name);
    else if (definition->hidden && name->length > UINT16_MAX - HIDDEN_SUFFIX_LENGTH)
        throw_new(thread, "java/lang/NoClassDefFoundError", "Class name exceeds maximum length of %d", UINT16_MAX);
    return !thread->exception;
}

static bool load_each_supertype(Thread *thread, Loader *loader, Class *draft, Pool *pool)
{
    const ClassFile *file = draft->file;
    draft->interfaces = POOL_NEW(pool, Class *, file->interface_count);
    for (; draft->interface_count < file->interface_count; draft->interface_count++) {
        Symbol *name = classfile_symbol(file, file->interfaces[draft->interface_count]);
        draft->interfaces[draft->interface_count] = loader_load(thread, loader, name);
        if (thread->exception)
            return false;
    }
    if (file->super_class)
        draft->super = loader_load(thread, loader, classfile_symbol(file, file->super_class));
    return !thread->exception;
}

static bool load_supertypes(Thread *thread, const Definition *definition, Class *draft, Pool *pool)
{
    PendingClass pending = {thread->pending_classes, definition->loader, definition->hidden ? NULL : draft->name};
    for (const PendingClass *outer = pending.outer; outer && pending.name; outer = outer->outer) {
        if (outer->loader == pending.loader && outer->name == pending.name) {
            throw_new(thread, "java/lang/ClassCircularityError", "%s", draft->name->text);
            return false;
        }
    }
    if (!linker_descend(thread))
        return false;
    thread->pending_classes = &pending;
    bool loaded = load_each_supertype(thread, definition->loader, draft, pool);
    thread->pending_classes = pending.outer;
    linker_ascend(thread);
    return loaded;
}

static const char *module_text(const Class *class)
{
    return class_module_name(class) ? class_module_name(class)->text : "unnamed module";
}

/* JVMS 5.3.5: a sealed supertype names its subtypes, which are in its module, and in its package unless public. */
static void check_permitted(Thread *thread, const Class *draft, const Class *super)
{
    if (class_module(draft) != class_module(super))
        throw_new(thread, INCOMPATIBLE,
                  "Failed same module check: subclass %s is in module '%s' with loader %s, and sealed class %s is in "
                  "module '%s' with loader %s",
                  word_class(draft).text, module_text(draft), word_loader(class_module(draft)->loader).text,
                  word_class(super).text, module_text(super), word_loader(class_loader(super)).text);
    else if (!(draft->access & ACC_PUBLIC) && draft->package != super->package)
        throw_new(
            thread, INCOMPATIBLE,
            "Failed same package check: non-public subclass %s is in package '%s' with classloader %s, and sealed "
            "class %s is in package '%s' with classloader %s",
            word_class(draft).text, draft->package->name->text, word_loader(class_module(draft)->loader).text,
            word_class(super).text, super->package->name->text, word_loader(class_loader(super)).text);
    else if (draft->hidden || !class_attribute_lists(super, "PermittedSubclasses", draft->name))
        throw_new(thread, INCOMPATIBLE,
                  "Failed listed permitted subclass check: class %s is not a permitted subclass of %s",
                  word_class(draft).text, word_class(super).text);
}

NO_INLINE static bool check_supertype(Thread *thread, const Class *draft, const Class *super, bool as_interface)
{
    ClassAccess access = access_to_class(draft, super);
    if (!as_interface && class_is_interface(super))
        throw_new(thread, INCOMPATIBLE, "class %s has interface %s as super class", word_class(draft).text,
                  word_class(super).text);
    else if (as_interface && !class_is_interface(super))
        throw_new(thread, INCOMPATIBLE, "class %s can not implement %s, because it is not an interface (%s)",
                  word_class(draft).text, word_class(super).text, word_place(super, false).text);
    else if (super->access & ACC_FINAL)
        throw_new(thread, INCOMPATIBLE, "class %s cannot inherit from final class %s", word_class(draft).text,
                  word_class(super).text);
    else if (super->generation >= MAX_GENERATION)
        throw_stack_overflow(thread);
    else if (super->sealed)
        check_permitted(thread, draft, super);
    if (thread->exception)
        return false;
    const char *role = as_interface ? "superinterface" : "superclass";
    if (access == ACCESS_NOT_PUBLIC)
        throw_new(thread, "java/lang/IllegalAccessError", "class %s cannot access its %s%s %s (%s)",
                  word_class(draft).text, !as_interface && (super->access & ACC_ABSTRACT) ? "abstract " : "", role,
                  word_class(super).text, word_places(draft, super).text);
    else if (access != ACCESS_GRANTED)
        throw_new(thread, "java/lang/IllegalAccessError", "%s %s failed: %s", role,
                  as_interface ? "check" : "access check", word_module_refusal(draft, super, access).text);
    return access == ACCESS_GRANTED;
}

NO_INLINE static bool check_final_methods(Thread *thread, const Class *draft)
{
    for (const Class *super = draft->super; super; super = super->super) {
        for (uint16_t i = 0; super->declares_finals && i < super->method_count; i++) {
            const Method *inherited = &super->methods[i];
            if (!(inherited->access & ACC_FINAL) || !class_can_override(draft, inherited))
                continue;
            const Method *method =
                class_find_method(draft, inherited->info->member.name, inherited->info->member.descriptor);
            if (method && !(method->access & (ACC_STATIC | ACC_PRIVATE))) {
                throw_new(thread, INCOMPATIBLE, "class %s overrides final method %s.%s%s", word_class(draft).text,
                          word_class(super).text, method_name(method), method_descriptor(method));
                return false;
            }
        }
    }
    return true;
}

static bool check_hierarchy(Thread *thread, const Class *draft)
{
    if (!check_supertype(thread, draft, draft->super, false))
        return false;
    for (uint16_t i = 0; i < draft->interface_count; i++)
        if (!check_supertype(thread, draft, draft->interfaces[i], true))
            return false;
    return check_final_methods(thread, draft);
}

static bool has_attribute(const ClassFile *file, const char *name)
{
    return classfile_attribute(file, file->attributes, name).data != NULL;
}

static bool is_finalizable(const Class *class)
{
    const Method *own = class_find_method(class, SYMBOL("finalize"), SYMBOL("()V"));
    if (!own || (own->access & (ACC_STATIC | ACC_PRIVATE)))
        return class->super && class->super->finalizable;
    return own->info->code.length != 1 || own->info->code.bytes[0] != OP_RETURN;
}

/* Moves the draft to its lasting place, which has room for the vtable. */
static Class *complete(Class *draft, Pool *pool)
{
    size_t most = ((draft->super ? draft->super->vtable_length : 0) + draft->method_count + 1) * sizeof(MethodId);
    MethodId *vtable = memory_allocate(ARENA_SCRATCH, most);
    vtable_build(draft, vtable);
    Class *class = pool_allocate(draft->lasting ? &linker->class_pool : pool,
                                 sizeof(Class) + draft->vtable_length * sizeof(MethodId));
    *class = *draft;
    memcpy(class->vtable, vtable, class->vtable_length * sizeof(MethodId));
    memory_free(ARENA_SCRATCH, vtable, most);

    for (uint16_t i = 0; i < class->field_count; i++)
        class->fields[i].owner = class;
    for (uint16_t i = 0; i < class->method_count; i++)
        class->methods[i].owner = class;
    hierarchy_place(class, class->super);
    hierarchy_gather_interfaces(class, pool);
    class->generation = class->super ? class->super->generation + 1 : 0;
    class->sealed = !(class->access & ACC_FINAL) && has_attribute(class->file, "PermittedSubclasses");
    class->record = class->super && class->super->name == SYMBOL("java/lang/Record") && (class->access & ACC_FINAL) &&
                    has_attribute(class->file, "Record");
    class->finalizable = is_finalizable(class);
    return class;
}

/* No class file can spell a name with a dot, so no descriptor can mean this class or another of the same name. */
static Symbol *hidden_name(const Class *class)
{
    size_t size = class->name->length + HIDDEN_SUFFIX_LENGTH + 1;
    char *text = memory_allocate(ARENA_SCRATCH, size);
    snprintf(text, size, "%s.0x%016" PRIxPTR, class->name->text, (uintptr_t) class);
    Symbol *name = symbol_of(text);
    memory_free(ARENA_SCRATCH, text, size);
    return name;
}

NO_INLINE static void log_definition(const Class *class, const char *source)
{
    Words name;
    Words origin;
    text_sanitize(name.text, sizeof name.text, word_class(class).text, true);
    text_sanitize(origin.text, sizeof origin.text, source ? source : "__JVM_DefineClass__", true);
    host_printf(HOST_STDOUT, "[%.3fs][info][class,load] %s source: %s\n",
                (double)(clock_now() - linker->start_time) / 1e9, name.text, origin.text);
}

static void note_image_domain(const Definition *definition, const Class *class)
{
    Module *module = class_module(class);
    if (definition->origin == ORIGIN_IMAGE && definition->protection_domain && !module->image_domain)
        module->image_domain = global_new(&class->group->globals, definition->protection_domain);
}

static ClassGroup *group_for(const Definition *definition)
{
    if (!definition->hidden || definition->strong)
        return &definition->loader->group;
    ClassGroup *group = memory_allocate(ARENA_METADATA, sizeof(ClassGroup));
    group_open(group, definition->loader, false);
    return group;
}

static Class *create(Class *draft, Pool *pool, ClassGroup *group)
{
    Class *class = complete(draft, pool);
    if (pool != &group->pool)
        pool_adopt(&group->pool, pool);
    class->name = class->hidden ? hidden_name(class) : symbol_retain(class->name);
    /* Otherwise the verifier would take a hidden class for the one that its loader knows by the name in the file. */
    if (class->hidden)
        classfile_rename(class->file, class->name);
    return class;
}

static bool will_last(const Definition *definition, const Class *draft)
{
    bool lasts = definition->origin == ORIGIN_IMAGE || (definition->on_class_path && draft->super->lasting);
    for (uint16_t i = 0; i < draft->interface_count; i++)
        lasts &= draft->interfaces[i]->lasting;
    return lasts;
}

/* Makes the class known. Nothing here can fail or collect. */
static Class *publish(const Definition *definition, Class *draft, Pool *pool, Ref mirror)
{
    ClassGroup *group = group_for(definition);
    draft->lasting = will_last(definition, draft);
    Class *class = draft->lasting ? NULL : dormant_wake(draft);
    class = class ? class : create(draft, pool, group);
    class->package->has_classes = true;
    linker->has_guests |= !class->trusted;
    group_add(group, class);
    if (mirror) {
        mirror_attach(class, mirror, definition->protection_domain);
        object_store(mirror, MIRROR_OFFSET("classData"), definition->class_data);
    }
    if (definition->nest_host) {
        class->nest_host = metadata_id(definition->nest_host);
        group_depend(group, definition->nest_host);
    }
    if (!class->hidden)
        loader_record(definition->loader, class);
    note_image_domain(definition, class);
    if (host_job()->options.verbose_class)
        log_definition(class, definition->source);
    return class;
}

/* A class joins a module by its package's name alone, and would get all that the JDK exports to that module. */
static bool check_module(Thread *thread, const Definition *definition, const Class *draft)
{
    const Module *module = class_module(draft);
    if (draft->trusted || definition->by_library || !(module->dynamic || module->in_image))
        return true;
    throw_new(thread, "java/lang/SecurityException", "%s",
              host_deny(CAPABILITY_VM_INTERNALS, word_name(module->name).text));
    return false;
}

static Class *derive(Thread *thread, const Definition *definition, ClassFile *file, Pool *pool)
{
    Loader *loader = definition->loader;
    Class draft = {
        /* The library defines hidden classes under several names from one template. */
        .name = definition->hidden && definition->name ? definition->name : classfile_symbol(file, file->this_class),
        .file = file,
        .access = file->access,
        .gate = CLASS_GATE_CLOSED,
        .trusted = definition->origin != ORIGIN_GUEST,
        .hidden = definition->hidden,
    };
    if (!check_name(thread, definition, draft.name) || !load_supertypes(thread, definition, &draft, pool))
        return NULL;
    /* Another thread may have defined a class of the JDK while this one asked Java for a supertype. */
    if (definition->origin == ORIGIN_IMAGE && loader_find_loaded(loader, draft.name))
        return loader_find_loaded(loader, draft.name);
    bool before_modules = loader->kind == LOADER_BOOT && !*linker->java_base->object;
    draft.package = package_for_class(before_modules ? linker->java_base : loader->unnamed, draft.name);
    members_create(&draft, pool);
    if (!check_module(thread, definition, &draft) || (!draft.trusted && !check_hierarchy(thread, &draft)))
        return NULL;
    layout_instances(&draft, pool);
    Ref mirror = 0;
    if (core_class(CORE_CLASS)) {
        layout_statics(&draft);
        mirror = heap_new_mirror(thread, draft.mirror_words);
        if (!mirror)
            return NULL;
    }
    if (!draft.hidden && !loader_may_record(thread, loader, &draft))
        return NULL;
    return publish(definition, &draft, pool, mirror);
}

static Span bytes_of(const Definition *definition)
{
    if (!definition->array)
        return definition->bytes;
    return (Span){ARRAY_DATA(uint8_t, definition->array) + definition->array_offset, definition->bytes.size};
}

static Class *give_domain(Thread *thread, const Definition *definition, Class *class)
{
    Span bytes = bytes_of(definition);
    if (bytes.size != class->file->bytes.size || memcmp(bytes.data, class->file->bytes.data, bytes.size) != 0) {
        throw_new(thread, "java/lang/LinkageError", "%s has changed on the class path", word_class(class).text);
        return NULL;
    }
    for (const Class *each = class; each; each = each->array_class)
        object_store(*each->mirror, MIRROR_OFFSET("protectionDomain"), definition->protection_domain);
    note_image_domain(definition, class);
    return class;
}

Class *class_define(Thread *thread, Definition *definition)
{
    Class *known = linker->is_resuming && definition->name && !definition->hidden
                       ? loader_find_loaded(definition->loader, definition->name)
                       : NULL;
    if (known && class_awaits_domain(known))
        return give_domain(thread, definition, known);
    ROOT(thread, definition->array);
    ROOT(thread, definition->protection_domain);
    ROOT(thread, definition->class_data);
    /* The JDK's classes pack tightly into their loader's pool. Others start apart, so that a failure leaves nothing. */
    Pool apart = {.arena = ARENA_METADATA};
    Pool *pool = definition->origin == ORIGIN_IMAGE ? &definition->loader->group.pool : &apart;
    ClassFile *file = parse(thread, definition, pool);
    Class *class = file ? derive(thread, definition, file, pool) : NULL;
    if (file && (!class || class->file != file))
        classfile_release(file);
    pool_release(&apart);
    return class;
}
