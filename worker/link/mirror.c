/* The java.lang.Class objects, and array classes, which the VM makes up from their components. */
#include "worker/link/state.h"

#include <stdio.h>
#include <string.h>

enum { MAX_DIMENSIONS = 255, WRITTEN_FLAGS = 0x7fff };

Class *mirror_class(Ref mirror)
{
    return class_at(OBJECT_FIELD(ClassId, mirror, MIRROR_OFFSET("vmclass")));
}

/* What Class.getModifiers gives: the flags of the source code, which for a nested class differ from the file's. */
static uint16_t modifiers_of(const Class *class)
{
    if (class->component) {
        uint16_t inner = OBJECT_FIELD(uint16_t, *class->component->mirror, MIRROR_OFFSET("modifiers"));
        return (inner & (ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED)) | ACC_ABSTRACT | ACC_FINAL;
    }
    InnerClass row = class->file ? classfile_own_inner_class(class->file) : (InnerClass){0};
    if (!row.inner)
        return class->access & ~ACC_SUPER & WRITTEN_FLAGS;
    uint16_t believed = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED | ACC_STATIC | ACC_FINAL | ACC_ABSTRACT |
                        ACC_SYNTHETIC | ACC_ANNOTATION | ACC_ENUM;
    /* Class.isInterface reads these flags, and method handles let any object pass for an interface. */
    return (row.access & believed) | (class_is_interface(class) ? ACC_INTERFACE | ACC_ABSTRACT : 0);
}

void mirror_attach(Class *class, Ref mirror, Ref protection_domain)
{
    class->mirror = global_new(&class->group->globals, mirror);
    OBJECT_FIELD(ClassId, mirror, MIRROR_OFFSET("vmclass")) = metadata_id(class);
    OBJECT_FIELD(uint16_t, mirror, MIRROR_OFFSET("modifiers")) = modifiers_of(class);
    OBJECT_FIELD(bool, mirror, MIRROR_OFFSET("primitive")) = class_is_primitive(class);
    object_store(mirror, MIRROR_OFFSET("classLoader"), class_loader_object(class));
    object_store(mirror, MIRROR_OFFSET("module"), *class_module(class)->object);
    object_store(mirror, MIRROR_OFFSET("protectionDomain"), protection_domain);
    if (class->component)
        object_store(mirror, MIRROR_OFFSET("componentType"), *class->component->mirror);
}

/* The supertype whose display a class extends, or NULL. For String[] it is Object[], and for that Object. */
static Class *display_parent(const Class *class)
{
    if (class->component && class->component->super)
        return display_parent(class->component)->array_class;
    return class->super;
}

static Symbol *array_name(const Class *component)
{
    size_t size = component->name->length + sizeof "[L;";
    char *text = memory_allocate(ARENA_SCRATCH, size);
    if (class_is_primitive(component))
        snprintf(text, size, "[%c", "ZCFDBSIJ"[component->element_type - TYPE_BOOLEAN]);
    else
        snprintf(text, size, component->file ? "[L%s;" : "[%s", component->name->text);
    Symbol *name = symbol_of(text);
    memory_free(ARENA_SCRATCH, text, size);
    return name;
}

static Class *create_array_class(Class *component)
{
    Class *object = core_class(CORE_OBJECT);
    size_t vtable_size = object->vtable_length * sizeof(MethodId);
    Class *class =
        pool_allocate(pool_to_pack_in(&component->group->pool, &linker->class_pool), sizeof(Class) + vtable_size);
    bool primitive = class_is_primitive(component);
    *class = (Class){
        .shape = primitive ? SHAPE_PRIMITIVE_ARRAY : SHAPE_REFERENCE_ARRAY,
        .element_type = primitive ? component->element_type : TYPE_REFERENCE,
        .state = CLASS_INITIALIZED,
        .access = (component->access & ACC_PUBLIC) | ACC_FINAL | ACC_ABSTRACT,
        .component = component,
        .super = object,
        .name = array_name(component),
        .interfaces = linker->array_interfaces,
        .interface_count = COUNT_OF(linker->array_interfaces),
        .all_interfaces = linker->array_interface_ids,
        .all_interface_count = COUNT_OF(linker->array_interface_ids),
        .package = component->package,
        .trusted = component->trusted,
        .mirror_words = core_class(CORE_CLASS)->instance_words,
        .vtable_length = object->vtable_length,
    };
    memcpy(class->vtable, object->vtable, vtable_size);
    hierarchy_place(class, display_parent(class));
    return class;
}

Class *class_array_of(Thread *thread, Class *component)
{
    if (LIKELY(component->array_class))
        return component->array_class;
    if (strspn(component->name->text, "[") >= MAX_DIMENSIONS || component->name->length > UINT16_MAX - 3) {
        throw_new(thread, "java/lang/IllegalArgumentException", NULL);
        return NULL;
    }
    if (component->super) {
        if (!linker_descend(thread))
            return NULL;
        const Class *parent = class_array_of(thread, display_parent(component));
        linker_ascend(thread);
        if (!parent)
            return NULL;
    }
    /* Allocation lets no other thread run, so nobody has made the class meanwhile. */
    Ref mirror = heap_new_mirror(thread, core_class(CORE_CLASS)->instance_words);
    if (!mirror)
        return NULL;
    Class *class =
        component->lasting ? NULL : dormant_wake(&(Class){.component = component, .package = component->package});
    class = class ? class : create_array_class(component);
    group_add(component->group, class);
    mirror_attach(class, mirror, object_load(*component->mirror, MIRROR_OFFSET("protectionDomain")));
    __atomic_store_n(&component->array_class, class, __ATOMIC_RELEASE); /* Compiled code reads it. */
    return class;
}
