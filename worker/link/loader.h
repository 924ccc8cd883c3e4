/* worker/link/loader.h: class loaders, and the loading and definition of classes (JVMS 5.3).
 * A function that takes a Thread may collect, run Java code and throw; it then returns NULL. The caller keeps the
 * loader alive, and the loader keeps alive every class that it has given. */
#ifndef CORDON_WORKER_LINK_LOADER_H
#define CORDON_WORKER_LINK_LOADER_H

#include "worker/link/link.h"
#include "worker/link/module.h"

typedef enum { LOADER_BOOT, LOADER_PLATFORM, LOADER_APPLICATION, LOADER_CUSTOM } LoaderKind;

struct Loader {
    ClassGroup group;
    Ref *object;       /* The ClassLoader; null for the boot loader. */
    Table classes;     /* By name: all that it has defined or initiated, arrays and hidden classes apart. */
    Table packages;    /* By name. */
    Table constraints; /* By name. */
    Module *modules;
    Module *unnamed;
    LoaderKind kind;
};

/* Neither collects nor throws. Null is the boot loader. */
Loader *loader_of_object(Ref object);

static inline Loader *class_loader(const Class *class)
{
    return class->group->loader;
}

/* The class, not an array, that `loader` has been recorded as giving for `name`, or NULL. */
static inline Class *loader_find_loaded(const Loader *loader, const Symbol *name)
{
    return table_get(&loader->classes, name);
}

/* Whether a name that did not come from a class file has the form that the next two functions need. */
bool class_name_is_loadable(const Symbol *name);

/* Loads a class or array class. If there is none, the boot loader returns NULL with no exception pending, while the
 * others leave their ClassNotFoundException. */
Class *loader_try_load(Thread *thread, Loader *loader, Symbol *name);
/* The same for resolution: a missing class is a NoClassDefFoundError. */
Class *loader_load(Thread *thread, Loader *loader, Symbol *name);
/* The class that the field descriptor, or V, at `descriptor` names. */
Class *loader_load_type(Thread *thread, Loader *loader, const char *descriptor);

/* Whether loader_load would find the class without running Java code. */
bool loader_has_at_hand(const Loader *loader, const Symbol *name);

/* Whether `bytes` is exactly the class file that the module image has for `name` in a module of `loader`. */
bool loader_owns_image_class(const Loader *loader, const Symbol *name, Span bytes);
/* The whole module image, as it is mapped. */
const uint8_t *link_image_bytes(size_t *size);

typedef enum {
    ORIGIN_GUEST,     /* Copied and verified. */
    ORIGIN_GENERATED, /* By the JDK for itself: copied and trusted. */
    ORIGIN_IMAGE,     /* The module image or Cordon's glue: trusted, and used in place. */
} Origin;

typedef struct {
    Loader *loader;
    Symbol *name; /* What the class must be called, or NULL. A hidden class takes this name instead of its own. */
    /* The class file is `bytes`, or else `bytes.size` bytes from `array_offset` of a byte[]. */
    Span bytes;
    Ref array;
    int32_t array_offset;
    Origin origin;
    bool by_library; /* The JDK wrote the bytes, whoever they are for. */
    Ref protection_domain;
    Ref class_data;
    const char *source; /* For -verbose:class. */
    bool on_class_path; /* The application loader has read it there. */
    bool hidden;
    bool strong;      /* A hidden class that lives as long as its loader. */
    Class *nest_host; /* The nest that a hidden class joins, or NULL. */
} Definition;

/* JVMS 5.3.5. The references in `definition` need no roots. The caller keeps a hidden class's mirror alive. */
Class *class_define(Thread *thread, Definition *definition);

#endif
