/* worker/link/module.h: run-time modules and packages (JVMS 5.3.6). The library has checked each change before it
 * tells the VM. Nothing here collects or throws. */
#ifndef CORDON_WORKER_LINK_MODULE_H
#define CORDON_WORKER_LINK_MODULE_H

#include "worker/link/class.h"
#include "worker/link/table.h"

typedef struct Loader Loader;

/* Lives as long as its loader. */
typedef struct Module {
    struct Module *next; /* Of the same loader. */
    Loader *loader;
    Symbol *name;     /* NULL for a loader's unnamed module. */
    Symbol *version;  /* May be NULL. */
    Symbol *location; /* A URI; may be NULL. */
    Ref *object;      /* The java.lang.Module. Null early in the boot. */
    /* The ProtectionDomain of its classes in the module image, once a built-in loader has defined one; else NULL. */
    Ref *image_domain;
    Table reads;
    bool open;
    bool reads_all_unnamed;
    bool in_image; /* A module of the JDK. */
    /* Made by the JDK for its proxy classes, in no layer. It gets exports of any package that their interfaces name. */
    bool dynamic;
} Module;

typedef struct Package {
    Symbol *name; /* java/lang; empty for the unnamed package. */
    Module *module;
    Table exports; /* The modules that it is exported to. */
    bool exported_to_all;
    bool exported_to_unnamed;
    bool has_classes;
} Package;

/* A new module of `loader` without an object. Takes over the references to the symbols. */
Module *module_create(Loader *loader, Symbol *name, Symbol *version, Symbol *location);
void module_set_object(Module *module, Ref object);
/* NULL if the VM has not been told of it. */
Module *module_of_object(Ref object);
Module *module_java_base(void);

/* Gives java.base its object, and that to every class so far. */
void module_complete_java_base(Ref object);

bool module_reads(const Module *reader, const Module *other);
bool package_is_exported_to(const Package *package, const Module *module);

/* NULL if `loader` has no package of that name. */
Package *package_find(const Loader *loader, const Symbol *name);
/* The package of `loader` that the class of that name would be in, or NULL. */
Package *package_find_for_class(const Loader *loader, const Symbol *class_name);
/* Adds a package that the module's loader does not have yet. */
Package *package_create(Module *module, Symbol *name);
/* The same loader's package for a class, which is added to `module` if there is none. */
Package *package_for_class(Module *module, const Symbol *class_name);

/* For unloading: drops what a live loader's modules know of dead ones, and frees those of a dead loader. */
void modules_forget_dead(Loader *loader);
void modules_release(Loader *loader);

static inline Module *class_module(const Class *class)
{
    return class->package->module;
}

#endif
