/* The linker's start: the module image, the boot loader and the classes that every other part takes for granted. */
#include "worker/host/host.h"
#include "worker/link/state.h"
#include "worker/runtime/carriers.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { MAX_LINK_DEPTH = 4096 };

bool linker_descend(Thread *thread)
{
    if (thread->link_depth >= MAX_LINK_DEPTH) {
        throw_stack_overflow(thread);
        return false;
    }
    thread->link_depth++;
    return true;
}

bool exception_is(const Thread *thread, const Symbol *class_name)
{
    const Class *class = loader_find_loaded(linker->built_in[LOADER_BOOT], class_name);
    return class && object_is_instance(thread->exception, class);
}

Class *core_class(CoreClass which)
{
    return linker->core[which];
}

Class *primitive_class(BasicType type)
{
    return linker->primitives[type];
}

Class *primitive_array_class(BasicType type)
{
    return linker->primitives[type]->array_class;
}

Class *boot_class(Thread *thread, const char *name)
{
    Symbol *symbol = symbol_of(name);
    Class *class = loader_load(thread, linker->built_in[LOADER_BOOT], symbol);
    symbol_release(symbol);
    return class;
}

uint32_t boot_field_offset(const char *class_name, const char *field_name)
{
    BORROW_VM_LOCK();
    const Class *class = loader_find_loaded(linker->built_in[LOADER_BOOT], symbol_find(class_name, strlen(class_name)));
    const Field *field = class ? class_declared_field(class, field_name) : NULL;
    if (!field) {
        char message[256];
        snprintf(message, sizeof message, "the JDK has not loaded a field %s.%s", class_name, field_name);
        host_finish(VERDICT_INTERNAL_ERROR, 0, NULL, message);
    }
    return field->offset;
}

/* Returns NULL, or what went wrong. */
static const char *map_image(int descriptor)
{
    struct stat status;
    int error = host_fstat(descriptor, &status);
    if (error < 0)
        return strerror(-error);
    size_t size = (size_t)status.st_size;
    void *bytes = mmap((void *)JIMAGE_BASE, size, PROT_READ, MAP_PRIVATE | MAP_FIXED_NOREPLACE, descriptor, 0);
    if (bytes == MAP_FAILED)
        return strerror(errno);
    if (linker->image.base)
        return NULL;
    const char *problem = jimage_open(&linker->image, bytes, size);
    Span object;
    if (!problem && jimage_find_class(&linker->image, "java.base", "java/lang/Object", &object) == JIMAGE_MISSING)
        return "it has no java.lang.Object";
    return problem;
}

static void copy_glue(Pool *pool, const BuiltInClass *glue, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Span *copy = POOL_NEW(pool, Span, 1);
        copy->size = glue[i].bytes.size;
        copy->data = memcpy(pool_allocate(pool, copy->size), glue[i].bytes.data, copy->size);
        table_put(&linker->glue, symbol_of(glue[i].name), copy);
    }
}

static bool give_mirror(Thread *thread, Class *class)
{
    layout_statics(class);
    Ref mirror = heap_new_mirror(thread, class->mirror_words);
    if (mirror)
        mirror_attach(class, mirror, 0);
    return mirror != 0;
}

/* Class and its supertypes are defined before anyone can lay out a mirror. */
static bool load_first_classes(Thread *thread, Loader *boot)
{
    linker->core[CORE_OBJECT] = boot_class(thread, "java/lang/Object");
    linker->core[CORE_CLASS] = boot_class(thread, "java/lang/Class");
    for (Class *class = boot->group.classes; class; class = class->next_in_group)
        if (!give_mirror(thread, class))
            return false;
    linker->array_interfaces[0] = boot_class(thread, "java/lang/Cloneable");
    linker->array_interfaces[1] = boot_class(thread, "java/io/Serializable");
    for (size_t i = 0; i < COUNT_OF(linker->array_interfaces); i++)
        linker->array_interface_ids[i] = metadata_id(linker->array_interfaces[i]);
    return !thread->exception;
}

static bool create_primitive(Thread *thread, Loader *boot, BasicType type)
{
    Class *class = POOL_NEW(&boot->group.pool, Class, 1);
    class->name = symbol_of(primitive_name(type));
    class->element_type = type;
    class->state = CLASS_INITIALIZED;
    class->access = ACC_PUBLIC | ACC_FINAL | ACC_ABSTRACT;
    class->package = core_class(CORE_OBJECT)->package;
    class->trusted = true;
    hierarchy_place(class, NULL);
    group_add(&boot->group, class);
    linker->primitives[type] = class;
    return give_mirror(thread, class) && (type == TYPE_VOID || class_array_of(thread, class));
}

void link_restore(int jimage_descriptor)
{
    linker->start_time = clock_now();
    const char *problem = map_image(jimage_descriptor);
    if (problem) {
        char message[256];
        snprintf(message, sizeof message, "cannot use the JDK's lib/modules: %s", problem);
        host_finish(VERDICT_INTERNAL_ERROR, 0, NULL, message);
    }
}

bool link_initialize(Thread *thread, int jimage_descriptor, const BuiltInClass *glue, size_t glue_count)
{
    link_restore(jimage_descriptor);
    Loader *boot = loader_create(LOADER_BOOT, 0);
    linker->java_base = module_create(boot, symbol_of("java.base"), NULL, symbol_of("jrt:/java.base"));
    copy_glue(&boot->group.pool, glue, glue_count);
    if (!load_first_classes(thread, boot))
        return false;
    for (unsigned type = TYPE_BOOLEAN; type <= TYPE_VOID; type++)
        if (type != TYPE_REFERENCE && !create_primitive(thread, boot, type))
            return false;
#define AS_NAME(id, name) name,
    static const char *const names[] = {CORE_CLASSES(AS_NAME)};
#undef AS_NAME
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        linker->core[i] = boot_class(thread, names[i]);
        if (!linker->core[i])
            return false;
    }
    return true;
}
