/* worker/link/link.h: what the rest of the VM asks of the linker (JVMS 5).
 * A function that takes a Thread may collect, run Java code and throw; it then returns NULL or false. */
#ifndef CORDON_WORKER_LINK_LINK_H
#define CORDON_WORKER_LINK_LINK_H

#include "worker/classfile/opcodes.h"
#include "worker/link/class.h"

/* Loaded by link_initialize. */
#define CORE_CLASSES(X)                               \
    X(OBJECT, "java/lang/Object")                     \
    X(CLASS, "java/lang/Class")                       \
    X(STRING, "java/lang/String")                     \
    X(CLONEABLE, "java/lang/Cloneable")               \
    X(SERIALIZABLE, "java/io/Serializable")           \
    X(CLASS_LOADER, "java/lang/ClassLoader")          \
    X(THROWABLE, "java/lang/Throwable")               \
    X(THREAD, "java/lang/Thread")                     \
    X(REFERENCE, "java/lang/ref/Reference")           \
    X(METHOD_HANDLE, "java/lang/invoke/MethodHandle") \
    X(LAMBDA_FORM, "java/lang/invoke/LambdaForm")     \
    X(MEMBER_NAME, "java/lang/invoke/MemberName")     \
    X(OBJECT_ARRAY, "[Ljava/lang/Object;")

#define CORE_AS_ENUM(id, name) CORE_##id,
typedef enum { CORE_CLASSES(CORE_AS_ENUM) CORE_CLASS_COUNT } CoreClass;
#undef CORE_AS_ENUM

/* A class that the boot loader finds in java.base beside the JDK's own. */
typedef struct {
    const char *name;
    Span bytes;
} BuiltInClass;

/* Maps the JDK's module image and loads the core classes. Runs no Java code. The heap is ready. `glue` is sorted by
 * name. Ends the run as an internal error if the image is not usable. */
MUST_CHECK bool link_initialize(Thread *thread, int jimage_descriptor, const BuiltInClass *glue, size_t glue_count);

/* The same for a VM that comes from an image, and has its classes. */
void link_restore(int jimage_descriptor);

Class *core_class(CoreClass which);
Class *primitive_class(BasicType type);
Class *primitive_array_class(BasicType type);
Class *class_array_of(Thread *thread, Class *component);

/* Loads a class or array class by its internal name through the boot loader. */
Class *boot_class(Thread *thread, const char *name);

/* The offset of a field, injected ones too, of a boot class that is already loaded. The field must exist. */
uint32_t boot_field_offset(const char *class_name, const char *field_name);

#define FIELD_OFFSET(class_name, field_name)                                               \
    ({                                                                                     \
        static IMAGE_CACHE uint32_t offset_;                                               \
        LIKELY(offset_) ? offset_ : (offset_ = boot_field_offset(class_name, field_name)); \
    })

#define SPLITTABLE_GENERATORS(X, field)                   \
    X("java/util/SplittableRandom", field)                \
    X("jdk/internal/random/L32X64MixRandom", field)       \
    X("jdk/internal/random/L64X128MixRandom", field)      \
    X("jdk/internal/random/L64X128StarStarRandom", field) \
    X("jdk/internal/random/L64X256MixRandom", field)      \
    X("jdk/internal/random/L64X1024MixRandom", field)     \
    X("jdk/internal/random/L128X128MixRandom", field)     \
    X("jdk/internal/random/L128X256MixRandom", field)     \
    X("jdk/internal/random/L128X1024MixRandom", field)    \
    X("jdk/internal/random/Xoroshiro128PlusPlus", field)  \
    X("jdk/internal/random/Xoshiro256PlusPlus", field)

/* The linker adds these int fields, each a metadata id or zero. A mirror's `vmwords` is its size in words, and is set
 * before anything else is allocated. A random generator has a flag for who chose its seed. */
#define INJECTED_FIELDS(X)                              \
    X("java/lang/Class", "vmclass")                     \
    X("java/lang/Class", "vmwords")                     \
    X("java/lang/ClassLoader", "vmgroup")               \
    X("java/util/Random", "vmunseeded")                 \
    SPLITTABLE_GENERATORS(X, "vmunseeded")              \
    X("sun/security/provider/SecureRandom", "vmseeded") \
    X("java/lang/Module", "vmmodule")                   \
    X("java/lang/invoke/MemberName", "vmtarget")        \
    X("java/lang/invoke/ResolvedMethodName", "vmtarget")

/* The class that a java.lang.Class stands for. */
Class *mirror_class(Ref mirror);

/* Verifies and prepares. */
MUST_CHECK bool class_link(Thread *thread, Class *class);
/* JVMS 5.5. Returns at once when class_is_open_to(class, thread). */
MUST_CHECK bool class_initialize(Thread *thread, Class *class);
/* For an image: clears the statics, so that the next use runs the initializer again. No instance may outlast this. */
void class_uninitialize(Class *class);

/* Each of these resolves entry `index` of the constant pool on first use, checks access and the rules of `opcode`, and
 * remembers success or failure. None initializes a class. */
Class *link_class(Thread *thread, Class *from, uint16_t index);
Field *link_field(Thread *thread, Method *from, Opcode opcode, uint16_t index);
/* Any loadable constant. `*type` is TYPE_INT for the types narrower than int. */
MUST_CHECK bool link_constant(Thread *thread, Class *from, uint16_t index, Value *value, BasicType *type);

typedef enum __attribute__((packed)) {
    DISPATCH_STATIC,    /* No receiver, or an adapter that takes it as a plain argument. */
    DISPATCH_DIRECT,    /* `target` itself, on a receiver that must not be null. */
    DISPATCH_VIRTUAL,   /* Through target->vtable_index. */
    DISPATCH_INTERFACE, /* Through class_select_interface. */
} Dispatch;

typedef struct {
    Method *target;
    /* If not NULL, a global whose value is passed as one more, last argument. */
    Ref *appendix;
    /* If not NULL, an interface that the receiver must implement; link_throw_bad_receiver otherwise. */
    Class *required_interface;
    Dispatch dispatch;
} LinkedCall;

/* Links the invoke instruction at `bci`. A signature-polymorphic call gives a primitive, or the adapter and appendix
 * that the library supplies; these and invokedynamic are DISPATCH_STATIC, except invokeBasic, which is direct. Racing
 * threads get the same answer for one site. */
MUST_CHECK bool link_call(Thread *thread, Method *from, uint32_t bci, LinkedCall *call);

/* What an earlier call above gave, or NULL. These neither collect nor throw. linked_constant gives the global that
 * holds a reference constant, or the box of a dynamic constant of primitive type. */
Class *linked_class(const Class *from, uint16_t index);
Field *linked_field(const Class *from, uint16_t index);
/* Also NULL for a call that goes through an adapter. */
Method *linked_method(const Class *from, uint16_t index);
Ref *linked_constant(const Class *from, uint16_t index);

/* Whether Class entry `index` resolves without asking a Java class loader. */
bool link_class_is_at_hand(const Class *from, uint16_t index);

/* The errors of dispatch, in HotSpot's words. `selected` is METHOD_ABSTRACT or METHOD_ERROR. */
void link_throw_bad_selection(Thread *thread, Class *receiver, Method *selected);
void link_throw_bad_receiver(Thread *thread, Class *receiver, Class *required_interface, Opcode opcode);

/* The name that Class.getName gives, in `buffer`, cut to fit. */
const char *class_external_name(const Class *class, char *buffer, size_t size);

/* For the collector: all groups, and the freeing of those that are neither permanent nor marked. */
ClassGroup *class_groups(void);
void class_groups_unload(void);

#endif
