/* Local, global and weak global references. */
#include "classlib-bridge/jni/environment.h"

/* An entry of Locals is the address of a global, or one of these. */
enum { MARK_ACTIVATION = 1, MARK_FRAME };

/* HotSpot's bound on what a library may ask for in advance. It may still make more. */
enum { MOST_CAPACITY = 65536, FIRST_CAPACITY = 64 };

static void push(Locals *locals, uintptr_t entry)
{
    if (locals->count == locals->capacity) {
        size_t capacity = MAX(2 * locals->capacity, FIRST_CAPACITY);
        locals->entries =
            memory_resize(ARENA_SCRATCH, locals->entries, locals->capacity * sizeof entry, capacity * sizeof entry);
        locals->capacity = capacity;
    }
    locals->entries[locals->count++] = entry;
}

static void pop_through(Locals *locals, uintptr_t mark)
{
    for (uintptr_t entry; (entry = locals->entries[--locals->count]) != mark;) {
        if (entry > MARK_FRAME)
            global_free(globals_strong(), (Ref *)entry);
    }
}

void locals_open(Locals *locals)
{
    push(locals, MARK_ACTIVATION);
}

void locals_close(Locals *locals)
{
    pop_through(locals, MARK_ACTIVATION);
}

jobject jni_local(Ref object)
{
    if (!object)
        return NULL;
    Ref *global = global_new(globals_strong(), object);
    push(locals_current(), (uintptr_t)global);
    return (jobject)global;
}

static jobject new_local(JNIEnv *env, jobject reference)
{
    JNI_ENTRY;
    return jni_local(jni_object(reference));
}

static void delete_local(JNIEnv *env, jobject reference)
{
    Locals *locals = locals_current();
    for (size_t index = locals->count; reference && index-- > 0;) {
        uintptr_t *entry = &locals->entries[index];
        if (*entry == (uintptr_t)reference) {
            global_free(globals_strong(), (Ref *)reference);
            memmove(entry, entry + 1, (--locals->count - index) * sizeof *entry);
            return;
        }
    }
}

static jint ensure_capacity(JNIEnv *env, jint capacity)
{
    return capacity >= 0 && capacity <= MOST_CAPACITY ? JNI_OK : JNI_ERR;
}

static jint push_frame(JNIEnv *env, jint capacity)
{
    JNI_ENTRY;
    if (ensure_capacity(env, capacity) != JNI_OK)
        return JNI_ERR;
    push(locals_current(), MARK_FRAME);
    return JNI_OK;
}

static jobject pop_frame(JNIEnv *env, jobject result)
{
    JNI_ENTRY;
    Ref object = jni_object(result);
    Locals *locals = locals_current();
    const uintptr_t *mark = &locals->entries[locals->count - 1];
    while (*mark > MARK_FRAME)
        mark--;
    if (*mark == MARK_FRAME)
        pop_through(locals, MARK_FRAME);
    return jni_local(object);
}

static uintptr_t kind_of(jobject reference)
{
    return (uintptr_t)reference & REFERENCE_KIND_MASK;
}

static jobject new_in(GlobalSet *set, uintptr_t kind, jobject reference)
{
    JNI_ENTRY;
    Ref object = jni_object(reference);
    return object ? (jobject)((uintptr_t)global_new(set, object) + kind) : NULL;
}

static void delete_from(GlobalSet *set, uintptr_t kind, jobject reference)
{
    if (kind_of(reference) == kind)
        global_free(set, (Ref *)((uintptr_t)reference - kind));
}

static jobject new_global(JNIEnv *env, jobject reference)
{
    return new_in(globals_strong(), REFERENCE_GLOBAL, reference);
}

static void delete_global(JNIEnv *env, jobject reference)
{
    delete_from(globals_strong(), REFERENCE_GLOBAL, reference);
}

static jweak new_weak(JNIEnv *env, jobject reference)
{
    return new_in(globals_weak(), REFERENCE_WEAK, reference);
}

static void delete_weak(JNIEnv *env, jweak reference)
{
    delete_from(globals_weak(), REFERENCE_WEAK, reference);
}

static jboolean is_same_object(JNIEnv *env, jobject left, jobject right)
{
    return jni_object(left) == jni_object(right);
}

static jobjectRefType reference_type(JNIEnv *env, jobject reference)
{
    static const jobjectRefType types[REFERENCE_KIND_MASK + 1] = {[REFERENCE_LOCAL] = JNILocalRefType,
                                                                  [REFERENCE_GLOBAL] = JNIGlobalRefType,
                                                                  [REFERENCE_WEAK] = JNIWeakGlobalRefType};
    return reference ? types[kind_of(reference)] : JNIInvalidRefType;
}

void jni_add_references(FunctionTable *table)
{
    table->NewLocalRef = new_local;
    table->DeleteLocalRef = delete_local;
    table->EnsureLocalCapacity = ensure_capacity;
    table->PushLocalFrame = push_frame;
    table->PopLocalFrame = pop_frame;
    table->NewGlobalRef = new_global;
    table->DeleteGlobalRef = delete_global;
    table->NewWeakGlobalRef = new_weak;
    table->DeleteWeakGlobalRef = delete_weak;
    table->IsSameObject = is_same_object;
    table->GetObjectRefType = reference_type;
}
