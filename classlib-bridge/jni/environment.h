/* classlib-bridge/jni/environment.h: what the files of this folder share.
 *
 * Every fiber runs on the one kernel thread, so there is one JNIEnv, and it acts for the current thread. A jobject is
 * the address of a global (worker/gc/globals.h) with its kind in the low bits; a jmethodID is a Method and a jfieldID a
 * Field. As the specification has it, a library's arguments are not checked. This state is on malloc and points into
 * libraries, so such a worker never writes an image. */
#ifndef CORDON_CLASSLIB_BRIDGE_JNI_ENVIRONMENT_H
#define CORDON_CLASSLIB_BRIDGE_JNI_ENVIRONMENT_H

#include "classlib-bridge/natives.h"
#include "shared/text.h"
#include "worker/link/reflect.h"

#include <jni.h>

typedef struct JNINativeInterface_ FunctionTable;

/*    in a function's name, C type, BasicType, member of jvalue */
#define JNI_PRIMITIVES(X)                 \
    X(Boolean, jboolean, TYPE_BOOLEAN, z) \
    X(Byte, jbyte, TYPE_BYTE, b)          \
    X(Char, jchar, TYPE_CHAR, c)          \
    X(Short, jshort, TYPE_SHORT, s)       \
    X(Int, jint, TYPE_INT, i)             \
    X(Long, jlong, TYPE_LONG, j)          \
    X(Float, jfloat, TYPE_FLOAT, f)       \
    X(Double, jdouble, TYPE_DOUBLE, d)
#define JNI_TYPES(X) X(Object, jobject, TYPE_REFERENCE, l) JNI_PRIMITIVES(X)

/* ---- environment.c: the border between a library's code and the VM's ---- */

extern JNIEnv jni_environment;
extern JavaVM jni_machine;

void jni_environment_initialize(void);
bool jni_version_is_supported(jint version);

/* One activation of a library's code. It lies on its thread's C stack, so no other thread may look at it. */
typedef struct Activation {
    struct Activation *outer;
    const Class *context; /* FindClass asks its loader. NULL stands for the system class loader. */
    const Method *method; /* NULL while a library is being loaded or unloaded. */
    Ref *exception;       /* The pending one, or NULL. It is kept from the VM, which expects none when it is called. */
    uint32_t lock_floor;
    uint32_t criticals; /* Open critical sections, in which nothing may move. */
} Activation;

/* Local references made in between die at the end, which throws the pending exception. */
void activation_begin(Thread *thread, Activation *activation, const Class *context, const Method *method);
void activation_end(Thread *thread, Activation *activation);
/* The current thread's newest. */
Activation *activation_current(void);

/* True while a library's code runs, and false in the VM's, a JNI function included. */
extern bool jni_is_in_library;

/* Begins a function that a library calls: declares `thread`, and at the end sets a new exception aside. */
#define JNI_ENTRY Thread *thread __attribute__((cleanup(jni_leave), unused)) = jni_enter()
Thread *jni_enter(void);
void jni_leave(Thread **thread);

/* Ends the run as a crash of the running library. */
_Noreturn void jni_fail(const char *reason);
/* Names the code that the current thread's activation runs, for a verdict. Safe in a signal handler. */
const char *jni_culprit(void);

/* ---- references.c ---- */

enum { REFERENCE_LOCAL, REFERENCE_GLOBAL, REFERENCE_WEAK, REFERENCE_KIND_MASK };

/* The local references of one thread. All zeros is none. */
typedef struct {
    uintptr_t *entries;
    size_t count;
    size_t capacity;
} Locals;

Locals *locals_current(void);
/* Closing frees all that was made since the matching opening. */
void locals_open(Locals *locals);
void locals_close(Locals *locals);

/* Neither collects nor throws. Null gives NULL. */
jobject jni_local(Ref object);

static inline Ref jni_object(jobject reference)
{
    Ref object = reference ? *(Ref *)((uintptr_t)reference & ~(uintptr_t)REFERENCE_KIND_MASK) : 0;
    snapshot_keep(&object); /* It may be a weak one. */
    return object;
}

static inline Class *jni_class(jclass reference)
{
    return mirror_class(jni_object(reference));
}

static inline Value value_from_jni(jvalue value, BasicType type)
{
    if (type == TYPE_REFERENCE)
        return ref_value(jni_object(value.l));
    if (type == TYPE_BOOLEAN)
        return boolean_value(value.z != 0);
    return type == TYPE_VOID ? NO_VALUE : value_load(&value, type);
}

/* The machine is little-endian, so each primitive member of the two unions starts at the same byte. */
static inline jvalue value_to_jni(Value value, BasicType type)
{
    return type == TYPE_REFERENCE ? (jvalue){.l = jni_local(value.ref)} : (jvalue){.j = value.j};
}

/* ---- arrays.c ---- */

/* Memory from malloc for a copy that a library asks for, or NULL with an exception pending. Sets `*is_copy` if there is
 * one. Call it outside JNI_ENTRY, so that it is charged as the library's. May collect. */
void *jni_copy_space(size_t size, jboolean *is_copy);

/* ---- bindings.c ---- */

/* The gate's way to a guest's native method. */
Value binding_call(Thread *thread, Method *method, Value *arguments);
/* With NULL, the method is looked up by name at its next call. */
void binding_set(Method *method, void *function);

/* ---- Each file's part of the function table ---- */

void jni_add_references(FunctionTable *table);
void jni_add_classes(FunctionTable *table);
void jni_add_members(FunctionTable *table);
void jni_add_strings(FunctionTable *table);
void jni_add_arrays(FunctionTable *table);

/* ---- What a library sees of the C library and the kernel ---- */

/* c_library.c: standard output, the environment and exit. */
void c_library_initialize(void);
/* system_calls.c: see HostLibraryHooks. */
bool system_call_answer(long number, const long arguments[6], long *result);

#endif
