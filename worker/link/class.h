/* worker/link/class.h: loaded classes and their members. They live in their group's metadata and never move. */
#ifndef CORDON_WORKER_LINK_CLASS_H
#define CORDON_WORKER_LINK_CLASS_H

#include "worker/classfile/classfile.h"
#include "worker/gc/globals.h"

/* The unit of unloading: the classes of one loader, or one hidden class that its loader does not keep alive.
 * A group is alive while the collector reaches an instance or mirror of one of its classes, its loader, or a frame of
 * one of its methods; a live group keeps all of its globals alive. A group that refers to another's class therefore
 * holds a global for that class's mirror, unless the other is permanent. */
struct ClassGroup {
    ClassGroup *next; /* In the list at class_groups(). */
    Class *classes;   /* Chained by next_in_group; array classes belong to their element's group. */
    struct Loader *loader;
    Pool pool;
    GlobalSet globals;
    bool permanent;        /* Of a built-in loader. */
    bool marked;           /* The collector's. */
    ClassGroup *next_gray; /* The collector's. */
};

struct Field {
    const MemberInfo *info;
    Class *owner;
    uint32_t offset; /* In an instance, or for a static field in the owner's mirror. */
    uint16_t access;
    BasicType type;
    bool varies : 1;   /* Each run from an image sets it anew, even if it is final. */
    bool injected : 1; /* The VM's own: invisible to resolution, reflection and sun.misc.Unsafe. */
};

typedef enum __attribute__((packed)) {
    METHOD_BYTECODE,
    METHOD_NATIVE, /* Declared native, or with its body replaced by a row of the native tables. */
    METHOD_ABSTRACT,
    /* The primitives of java.lang.invoke. Each erased call-site descriptor has a Method of its own. */
    METHOD_INVOKE_BASIC,
    METHOD_LINK_TO_STATIC,
    METHOD_LINK_TO_SPECIAL,
    METHOD_LINK_TO_VIRTUAL,
    METHOD_LINK_TO_INTERFACE,
    METHOD_FORWARD, /* Replaced by `forward`, a static method that takes the same slots. */
    METHOD_ERROR,   /* Stands in a dispatch table where selection fails, as for conflicting defaults. */
} MethodKind;

enum { NO_VTABLE_INDEX = -1 };

struct Method {
    /* Where compiled code calls it. The linker sets it to interpreter_entry(). */
    uintptr_t entry;
    Class *owner;
    const MethodInfo *info;
    /* One for each argument, the receiver first. */
    const BasicType *argument_types;
    union {
        struct Script *script; /* METHOD_BYTECODE: the interpreter's, NULL before the first call. */
        Method *forward;       /* For METHOD_ERROR: the method that is not public, or NULL for a conflict. */
    };
    int32_t vtable_index; /* NO_VTABLE_INDEX for interface methods and those that are never selected. */
    uint16_t access;
    uint16_t native_index; /* The native gate's. */
    uint8_t argument_count;
    uint8_t argument_slots;
    BasicType result_type;
    MethodKind kind;
    bool bound;         /* native_bind has seen it. */
    bool overridden;    /* Some loaded class may select another method for it. Set before that class has instances. */
    bool assumed_leaf;  /* Compiled code relies on !overridden: call jit_method_overridden when it is set. */
    uint16_t intrinsic; /* The compiler's. */
};

typedef enum __attribute__((packed)) {
    CLASS_LOADED,
    CLASS_LINKED,
    CLASS_INITIALIZING,
    CLASS_INITIALIZED,
    CLASS_ERRONEOUS,
} ClassState;

/* What the collector must know to size and trace an instance. */
typedef enum __attribute__((packed)) {
    SHAPE_INSTANCE,
    SHAPE_REFERENCE_ARRAY,
    SHAPE_PRIMITIVE_ARRAY,
    SHAPE_MIRROR, /* java.lang.Class: followed by the static fields of the class that it stands for. */
    SHAPE_LOADER, /* ClassLoader and its subclasses. */
    /* The subclasses of java.lang.ref.Reference. Their `references` omit `referent` but include `discovered`. */
    SHAPE_SOFT_REFERENCE,
    SHAPE_WEAK_REFERENCE,
    SHAPE_FINAL_REFERENCE,
    SHAPE_PHANTOM_REFERENCE,
} Shape;

/* `count` adjacent reference fields, from byte `offset`. */
typedef struct {
    uint32_t offset;
    uint32_t count;
} ReferenceRun;

/* An answer that a class has given before. `key` is an interface method, whose selected MethodId is `value`, or a class
 * outside the display, for which `value` is 1 if this class is its subtype and 0 if not. */
typedef struct {
    uint32_t key;
    uint32_t value;
} LookupEntry;

enum { DISPLAY_DEPTH = 8 };

struct Class {
    uint32_t instance_words; /* With the header. Zero for arrays. */
    Shape shape;
    BasicType element_type; /* Of an array; for a primitive class, the type itself; otherwise zero. */
    ClassState state;
    /* This class's place in the display of its subtypes. DISPLAY_DEPTH where it has none: interfaces, arrays of them,
     * and classes nested too deep. An array of classes is one deeper than the array of its element's superclass. */
    uint8_t depth;
    ReferenceRun *references; /* Inherited fields included. */
    uint16_t reference_run_count;
    uint16_t access; /* The class file's. */
    /* Open addressing, probed upward from lookup_start and wrapping, with at least one zero key. Never NULL. */
    uint32_t lookup_mask;
    LookupEntry *lookups;
    ClassId display[DISPLAY_DEPTH]; /* Supertypes by depth, itself included; zero beyond. */
    Class *component;               /* Of an array, else NULL. */
    Ref *mirror;
    /* Zero once initialized; the Thread that is running the initializer; else CLASS_GATE_CLOSED. */
    uintptr_t gate;
    ClassGroup *group;
    Class *super;
    Class *array_class; /* NULL until asked for. */
    Class *next_in_group;
    Symbol *name;    /* "java/lang/String", "[I", "int". */
    ClassFile *file; /* NULL for arrays and primitives. */
    Class **interfaces;
    Field *fields;
    Method *methods;
    struct Package *package;
    uint32_t *resolved; /* By constant-pool index; the resolver's. NULL before its first use. */
    /* Every superinterface, each after its own, those of the superclass first. */
    const ClassId *all_interfaces;
    /* Hash indexes of the members of a big class, else NULL. */
    const uint16_t *field_index;
    const uint16_t *method_index;
    uint32_t all_interface_count;
    uint32_t lookup_count;
    ClassId nest_host;       /* Zero until asked for. */
    uint32_t failure;        /* The metadata id of why the class is erroneous. */
    uint32_t initialized_at; /* Its place among the classes initialized in this run, from 1; else zero. */
    ReferenceRun static_references;
    uint32_t mirror_words;
    uint32_t gaps[3];    /* The offsets of an unused 1, 2 and 4 bytes in an instance, or zero. */
    uint16_t generation; /* How many superclasses it has. */
    uint16_t interface_count;
    uint16_t field_count;
    uint16_t method_count;
    bool trusted;         /* A JDK class: from the module image or Cordon's glue, or generated by the JDK for one. */
    bool from_class_path; /* A built-in loader read it. */
    bool hidden;
    bool record;
    bool finalizable; /* Has a finalize method that does something. */
    bool sealed;
    bool declares_defaults;    /* An interface with a method that is neither abstract nor static. */
    bool declares_finals;      /* Has a final method that a subclass could try to override. */
    bool lasting;              /* Every run of the program gets this class from the same built-in loader. */
    bool trusts_passing_class; /* It was verified against a class that does not last. */
    bool visited;              /* False outside one walk over interfaces. */
    uint32_t vtable_length;
    MethodId vtable[]; /* For the methods that classes declare. Those of interfaces go through `lookups`. */
};

#define CLASS_GATE_CLOSED ((uintptr_t)1)

#define LOOKUP_MULTIPLIER 0x9e3779b1U
enum { LOOKUP_SHIFT = 16 };

static inline uint32_t lookup_start(uint32_t key)
{
    return (key * LOOKUP_MULTIPLIER) >> LOOKUP_SHIFT;
}

static inline Class *class_at(ClassId id)
{
    return metadata_at(id);
}

static inline Method *method_at(MethodId id)
{
    return metadata_at(id);
}

static inline bool class_is_interface(const Class *class)
{
    return class->access & ACC_INTERFACE;
}

static inline bool class_is_array(const Class *class)
{
    return class->component != NULL;
}

/* Whether `thread` may use the class's statics and make instances without calling class_initialize. */
static inline bool class_is_open_to(const Class *class, const Thread *thread)
{
    return class->gate == 0 || class->gate == (uintptr_t)thread;
}

/* The part of class_is_subtype for a `super` outside the display. Remembers its answer in `lookups`. */
bool class_is_secondary_subtype(Class *class, const Class *super);

/* JVMS 6.5 checkcast. Neither collects nor throws. */
static inline bool class_is_subtype(Class *class, const Class *super)
{
    if (super->depth < DISPLAY_DEPTH)
        return class->display[super->depth] == metadata_id(super);
    return class == super || class_is_secondary_subtype(class, super);
}

/* Selects (JVMS 5.4.6) and remembers the answer in `lookups`. A selection that fails gives a METHOD_ABSTRACT or
 * METHOD_ERROR method; NULL means that `receiver` does not implement the interface. Neither collects nor throws. */
Method *class_select_interface(Class *receiver, Method *interface_method);

/* What a virtual or interface call of `method` runs on an instance of `receiver`. */
static inline Method *class_select(Class *receiver, Method *method)
{
    if (method->vtable_index != NO_VTABLE_INDEX)
        return method_at(receiver->vtable[method->vtable_index]);
    if (class_is_interface(method->owner) && !(method->access & (ACC_PRIVATE | ACC_STATIC)))
        return class_select_interface(receiver, method);
    return method;
}

/* A member that `class` itself declares, or NULL. Injected fields are found. A NULL descriptor matches any. */
Field *class_declared_field(const Class *class, const char *name);
Method *class_declared_method(const Class *class, const char *name, const char *descriptor);

/* The same by symbols, in constant time, as resolution sees them: without injected fields. */
Field *class_find_field(const Class *class, const Symbol *name, const Symbol *descriptor);
Method *class_find_method(const Class *class, const Symbol *name, const Symbol *descriptor);

/* The class itself, or for an array its innermost component. */
static inline const Class *class_element(const Class *class)
{
    while (class->component)
        class = class->component;
    return class;
}

static inline bool class_is_primitive(const Class *class)
{
    return !class->file && !class->component;
}

/* The one field that does not keep its object alive. */
static inline bool field_is_referent(const Field *field)
{
    return field->info->name == SYMBOL("referent") && field->owner->name == SYMBOL("java/lang/ref/Reference");
}

static inline bool method_is_constructor(const Method *method)
{
    return method->info->member.name == SYMBOL("<init>");
}

static inline const char *method_name(const Method *method)
{
    return method->info->member.name->text;
}

static inline const char *method_descriptor(const Method *method)
{
    return method->info->member.descriptor->text;
}

#endif
