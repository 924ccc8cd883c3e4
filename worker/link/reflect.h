/* worker/link/reflect.h: between the linker's structures and the Java objects that stand for them.
 * A function that takes a Thread may collect, run Java code and throw; it then returns null. */
#ifndef CORDON_WORKER_LINK_REFLECT_H
#define CORDON_WORKER_LINK_REFLECT_H

#include "worker/gc/object.h"
#include "worker/link/loader.h"

#define MIRROR_OFFSET(field) FIELD_OFFSET("java/lang/Class", field)

/* What a non-null java.lang.reflect.Field, or Method or Constructor, stands for. */
Field *reflected_field(Ref field);
Method *reflected_method(Ref executable);

/* A new Integer, Long and so on. A TYPE_REFERENCE value is returned as it is, and TYPE_VOID gives null. */
Ref box_value(Thread *thread, BasicType type, Value value);
/* The primitive type of a box, whose content goes to `*value`. TYPE_VOID for null and for any other object. */
BasicType unbox_value(Ref box, Value *value);
/* Applies an identity or widening primitive conversion (JLS 5.1.2), or returns false if there is none. */
MUST_CHECK bool value_widen(Value *value, BasicType from, BasicType to);
/* A field or array element of a primitive type. */
Value value_load(const void *address, BasicType type);
void value_store(void *address, BasicType type, Value value);

/* A new array with elements of `component`. */
Ref array_of_class(Thread *thread, Class *component, int32_t length);
/* The Class[] for the parameters of a method descriptor, loaded through `loader`. */
Ref parameter_mirrors(Thread *thread, Loader *loader, const Symbol *descriptor);

/* The ClassLoader that defined `class`; null for the boot loader. */
static inline Ref class_loader_object(const Class *class)
{
    return *class_loader(class)->object;
}

/* NULL for an unnamed module, and for one without a version. */
static inline Symbol *class_module_name(const Class *class)
{
    return class_module(class)->name;
}

static inline Symbol *class_module_version(const Class *class)
{
    return class_module(class)->version;
}

/* The string that Class.getName gives: interned, and cached in the mirror. */
Ref class_name_string(Thread *thread, Class *class);

/* The value of an Integer, Float, Long or Double entry. */
Value classfile_number(const ClassFile *file, uint16_t index);

/* The interned text of a String or Utf8 entry. */
Ref classfile_string(Thread *thread, const ClassFile *file, uint16_t index);

/* A row of the InnerClasses attribute. */
typedef struct {
    uint16_t inner;
    uint16_t outer; /* Zero for a local or anonymous class. */
    uint16_t name;  /* Zero for an anonymous class. */
    uint16_t access;
} InnerClass;

/* The first row that is about the file's own class; `inner` is zero if there is none. */
InnerClass classfile_own_inner_class(const ClassFile *file);
/* `rows` is the attribute's body. */
InnerClass inner_class_at(Span rows, uint16_t index);

/* Whether a class attribute that is a counted list of Class entries names `name`. */
bool class_attribute_lists(const Class *class, const char *attribute, const Symbol *name);

#endif
