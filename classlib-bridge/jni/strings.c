/* Strings. A library always gets a copy, with a terminator, which is the library's memory until it is released. */
#include "classlib-bridge/jni/environment.h"

#include <stdlib.h>

static jstring new_string(JNIEnv *env, const jchar *units, jsize length)
{
    JNI_ENTRY;
    Value arguments[] = {{0}, ref_value(heap_new_primitive_array(thread, TYPE_CHAR, length))};
    if (thread->exception)
        return NULL;
    if (length > 0)
        memcpy(ARRAY_DATA(jchar, arguments[1].ref), units, (size_t)length * sizeof *units);
    return jni_local(java_construct(thread, "java/lang/String", "([C)V", arguments));
}

static jstring new_string_of_text(JNIEnv *env, const char *text)
{
    JNI_ENTRY;
    return text ? jni_local(string_of(thread, text)) : NULL;
}

static jsize get_length(JNIEnv *env, jstring string)
{
    return string_length(jni_object(string));
}

static jlong get_long_text_length(JNIEnv *env, jstring string)
{
    return (jlong)string_encode(jni_object(string), ENCODING_MODIFIED_UTF8, NULL, 0);
}

static jsize get_text_length(JNIEnv *env, jstring string)
{
    jlong length = get_long_text_length(env, string);
    return (jsize)MIN(length, INT32_MAX);
}

static bool require_region(Thread *thread, Ref string, jsize start, jsize count)
{
    if (start < 0 || count < 0 || count > string_length(string) - start)
        throw_new(thread, "java/lang/StringIndexOutOfBoundsException", NULL);
    return !thread->exception;
}

static void get_region(JNIEnv *env, jstring reference, jsize start, jsize count, jchar *out)
{
    JNI_ENTRY;
    Ref string = jni_object(reference);
    if (!require_region(thread, string, start, count))
        return;
    for (jsize i = 0; i < count; i++)
        out[i] = string_char_at(string, start + i);
}

static void get_text_region(JNIEnv *env, jstring reference, jsize start, jsize count, char *out)
{
    JNI_ENTRY;
    if (!require_region(thread, jni_object(reference), start, count) || !out)
        return;
    Value arguments[] = {ref_value(jni_object(reference)), int_value(start), int_value(start + count)};
    Ref part = java_call_virtual(thread, "java/lang/String", "substring", "(II)Ljava/lang/String;", arguments).ref;
    if (part)
        string_encode(part, ENCODING_MODIFIED_UTF8, out, SIZE_MAX);
}

static const jchar *get_units(JNIEnv *env, jstring string, jboolean *is_copy)
{
    jsize length = get_length(env, string);
    jchar *units = jni_copy_space(((size_t)length + 1) * sizeof *units, is_copy);
    if (units) {
        get_region(env, string, 0, length, units);
        units[length] = 0;
    }
    return units;
}

static const char *get_text(JNIEnv *env, jstring string, jboolean *is_copy)
{
    if (!jni_object(string))
        return NULL;
    size_t size = (size_t)get_long_text_length(env, string) + 1;
    char *text = jni_copy_space(size, is_copy);
    if (text)
        string_encode(jni_object(string), ENCODING_MODIFIED_UTF8, text, size);
    return text;
}

static void release_units(JNIEnv *env, jstring string, const jchar *units)
{
    free((void *)units);
}

static void release_text(JNIEnv *env, jstring string, const char *text)
{
    free((void *)text);
}

void jni_add_strings(FunctionTable *table)
{
    table->NewString = new_string;
    table->NewStringUTF = new_string_of_text;
    table->GetStringLength = get_length;
    table->GetStringUTFLength = get_text_length;
    table->GetStringUTFLengthAsLong = get_long_text_length;
    table->GetStringRegion = get_region;
    table->GetStringUTFRegion = get_text_region;
    table->GetStringChars = table->GetStringCritical = get_units;
    table->ReleaseStringChars = table->ReleaseStringCritical = release_units;
    table->GetStringUTFChars = get_text;
    table->ReleaseStringUTFChars = release_text;
}
