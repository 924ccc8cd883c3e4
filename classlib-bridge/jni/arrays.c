/* Arrays and direct buffers. */
#include "classlib-bridge/jni/environment.h"
#include "worker/link/wording.h"

#include <stdlib.h>

static const char *const OUT_OF_BOUNDS = "java/lang/ArrayIndexOutOfBoundsException";

static jsize get_length(JNIEnv *env, jarray array)
{
    return array_length(jni_object(array));
}

static jobjectArray new_object_array(JNIEnv *env, jsize length, jclass component, jobject initial)
{
    JNI_ENTRY;
    Ref array = array_of_class(thread, jni_class(component), length);
    for (jsize i = 0; array && initial && i < length; i++)
        array_store(array, i, jni_object(initial));
    return jni_local(array);
}

static bool require_index(Thread *thread, Ref array, jsize index)
{
    if (!array_has_range(array, index, 1))
        throw_new(thread, OUT_OF_BOUNDS, "Index %d out of bounds for length %d", index, array_length(array));
    return !thread->exception;
}

static jobject get_element(JNIEnv *env, jobjectArray array, jsize index)
{
    JNI_ENTRY;
    return require_index(thread, jni_object(array), index) ? jni_local(array_load(jni_object(array), index)) : NULL;
}

static void set_element(JNIEnv *env, jobjectArray reference, jsize index, jobject element)
{
    JNI_ENTRY;
    Ref array = jni_object(reference);
    Ref value = jni_object(element);
    if (!require_index(thread, array, index))
        return;
    if (value && !object_is_instance(value, object_class(array)->component))
        throw_new(thread, "java/lang/ArrayStoreException", "%s", word_class(object_class(value)).text);
    else
        array_store(array, index, value);
}

/* ---- Primitive arrays. The array knows its type, so the typed functions differ in their signatures alone. ---- */

static size_t size_of(Ref array, jsize count)
{
    return (size_t)count << type_size_shift(object_class(array)->element_type);
}

static uint8_t *data_of(Ref array)
{
    return object_address(array) + array_data_offset(object_class(array)->element_type);
}

static jarray new_array(BasicType type, jsize length)
{
    JNI_ENTRY;
    return jni_local(heap_new_array_blocking(thread, primitive_array_class(type), length));
}

static void copy_region(jarray reference, jsize start, jsize count, const void *from, void *to)
{
    JNI_ENTRY;
    Ref array = jni_object(reference);
    if (!array_has_range(array, start, count)) {
        throw_new(thread, OUT_OF_BOUNDS, "Array region %d..%lld out of bounds for length %d", start,
                  (long long)start + count, array_length(array));
    } else if (count > 0) {
        uint8_t *region = data_of(array) + size_of(array, start);
        memmove(to ? to : region, from ? from : region, size_of(array, count));
    }
}

void *jni_copy_space(size_t size, jboolean *is_copy)
{
    void *space = malloc(MAX(size, 1));
    JNI_ENTRY;
    if (!space)
        throw_out_of_memory(thread, "no room for a native library's copy");
    if (is_copy)
        *is_copy = JNI_TRUE;
    return space;
}

static void *get_elements(jarray array, jboolean *is_copy)
{
    jsize length = array_length(jni_object(array));
    void *elements = jni_copy_space(size_of(jni_object(array), length), is_copy);
    if (elements)
        copy_region(array, 0, length, NULL, elements);
    return elements;
}

static void release_elements(jarray array, void *elements, jint mode)
{
    if (mode != JNI_ABORT)
        copy_region(array, 0, array_length(jni_object(array)), elements, NULL);
    if (mode != JNI_COMMIT)
        free(elements);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): Type is a type. */
#define DEFINE_ARRAY_FUNCTIONS(Name, Type, type, member)                                                   \
    static jarray new_##Name(JNIEnv *env, jsize length)                                                    \
    {                                                                                                      \
        return new_array(type, length);                                                                    \
    }                                                                                                      \
    static Type *get_elements_##Name(JNIEnv *env, jarray array, jboolean *is_copy)                         \
    {                                                                                                      \
        return get_elements(array, is_copy);                                                               \
    }                                                                                                      \
    static void release_elements_##Name(JNIEnv *env, jarray array, Type *elements, jint mode)              \
    {                                                                                                      \
        release_elements(array, elements, mode);                                                           \
    }                                                                                                      \
    static void get_region_##Name(JNIEnv *env, jarray array, jsize start, jsize count, Type *out)          \
    {                                                                                                      \
        copy_region(array, start, count, NULL, out);                                                       \
    }                                                                                                      \
    static void set_region_##Name(JNIEnv *env, jarray array, jsize start, jsize count, const Type *values) \
    {                                                                                                      \
        copy_region(array, start, count, values, NULL);                                                    \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

JNI_PRIMITIVES(DEFINE_ARRAY_FUNCTIONS)

/* No other thread runs while a library does, so the array stays put unless the library breaks the rule that it call
 * nothing meanwhile. */
static void *get_critical(JNIEnv *env, jarray array, jboolean *is_copy)
{
    if (is_copy)
        *is_copy = JNI_FALSE;
    activation_current()->criticals++;
    return data_of(jni_object(array));
}

static void release_critical(JNIEnv *env, jarray reference, void *elements, jint mode)
{
    Ref array = jni_object(reference);
    Activation *activation = activation_current();
    activation->criticals -= activation->criticals > 0;
    /* Some libraries pass the address that they have advanced to. */
    if (elements && (uintptr_t)elements - (uintptr_t)data_of(array) > size_of(array, array_length(array)))
        jni_fail("an array moved, because the VM was called inside a critical section");
}

/* ---- Direct buffers ---- */

static jobject new_direct_buffer(JNIEnv *env, void *address, jlong capacity)
{
    JNI_ENTRY;
    Value arguments[] = {{0}, {.bits = (uintptr_t)address}, long_value(capacity)};
    return jni_local(java_construct(thread, "java/nio/DirectByteBuffer", "(JJ)V", arguments));
}

/* Null unless it is a direct buffer. */
static Ref direct_buffer(jobject reference)
{
    JNI_ENTRY;
    const Class *direct = boot_class(thread, "sun/nio/ch/DirectBuffer");
    return direct && object_is_instance(jni_object(reference), direct) ? jni_object(reference) : 0;
}

static void *get_buffer_address(JNIEnv *env, jobject reference)
{
    Ref buffer = direct_buffer(reference);
    return buffer ? OBJECT_FIELD(void *, buffer, FIELD_OFFSET("java/nio/Buffer", "address")) : NULL;
}

static jlong get_buffer_capacity(JNIEnv *env, jobject reference)
{
    Ref buffer = direct_buffer(reference);
    return buffer ? OBJECT_FIELD(int32_t, buffer, FIELD_OFFSET("java/nio/Buffer", "capacity")) : -1;
}

#define ADD_ARRAY_FUNCTIONS(Name, ...)                             \
    table->New##Name##Array = new_##Name;                          \
    table->Get##Name##ArrayElements = get_elements_##Name;         \
    table->Release##Name##ArrayElements = release_elements_##Name; \
    table->Get##Name##ArrayRegion = get_region_##Name;             \
    table->Set##Name##ArrayRegion = set_region_##Name;

void jni_add_arrays(FunctionTable *table)
{
    table->GetArrayLength = get_length;
    table->NewObjectArray = new_object_array;
    table->GetObjectArrayElement = get_element;
    table->SetObjectArrayElement = set_element;
    JNI_PRIMITIVES(ADD_ARRAY_FUNCTIONS)
    table->GetPrimitiveArrayCritical = get_critical;
    table->ReleasePrimitiveArrayCritical = release_critical;
    table->NewDirectByteBuffer = new_direct_buffer;
    table->GetDirectBufferAddress = get_buffer_address;
    table->GetDirectBufferCapacity = get_buffer_capacity;
}
