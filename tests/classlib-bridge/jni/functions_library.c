/* The natives of probe/Functions.java. */
#include <jni.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define NATIVE(Type, name, ...) JNIEXPORT Type Java_probe_Functions_##name(JNIEnv *env, jclass own, ##__VA_ARGS__)
#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)
#define BASE "probe/Functions$Base"
#define STRING "Ljava/lang/String;"

__attribute__((format(printf, 2, 3))) static jstring format(JNIEnv *env, const char *pattern, ...)
{
    char text[256];
    va_list list;
    va_start(list, pattern);
    vsnprintf(text, sizeof text, pattern, list);
    va_end(list);
    return JNI(NewStringUTF, text);
}

static jfloat halve(JNIEnv *env, jclass own, jfloat value)
{
    return value / 2;
}

JNIEXPORT jint JNI_OnLoad(JavaVM *machine, void *reserved)
{
    JNIEnv *env;
    JavaVM *again;
    if ((*machine)->GetEnv(machine, (void **)&env, 0x7fff0000) != JNI_EVERSION ||
        (*machine)->GetEnv(machine, (void **)&env, JNI_VERSION_1_8) != JNI_OK || JNI(GetJavaVM, &again) != JNI_OK ||
        again != machine || JNI(GetVersion) != JNI_VERSION_24)
        return JNI_ERR;
    JNINativeMethod row = {"registered", "(F)F", (void *)halve};
    return JNI(RegisterNatives, JNI(FindClass, "probe/Functions"), &row, 1) == JNI_OK ? JNI_VERSION_1_8 : JNI_ERR;
}

JNIEXPORT void JNI_OnUnload(JavaVM *machine, void *reserved)
{
    JNIEnv *env;
    (*machine)->AttachCurrentThread(machine, (void **)&env, NULL);
    jclass system = JNI(FindClass, "java/lang/System");
    jstring name = JNI(NewStringUTF, "unloaded");
    JNI(CallStaticObjectMethod, system, JNI(GetStaticMethodID, system, "setProperty", "(" STRING STRING ")" STRING),
        name, name);
}

NATIVE(jint, functionsMissing)
{
    enum { RESERVED = 4 };
    void *const *table = (void *const *)*env;
    jint missing = 0;
    for (size_t index = RESERVED; index < sizeof **env / sizeof *table; index++)
        missing += table[index] == NULL;
    return missing;
}

NATIVE(void, unregister)
{
    JNI(UnregisterNatives, own);
}

static jobject call_with_list(JNIEnv *env, jclass class, jmethodID method, ...)
{
    va_list list;
    va_start(list, method);
    jobject result = JNI(CallStaticObjectMethodV, class, method, list);
    va_end(list);
    return result;
}

/* NOLINTBEGIN(readability-function-size): more arguments than there are registers for. */
NATIVE(jstring, echo, jboolean z, jbyte b, jchar c, jshort s, jint i, jlong j, jfloat f, jdouble d, jobject l,
       jint form)
{
    jclass base = JNI(FindClass, BASE);
    jmethodID show = JNI(GetStaticMethodID, base, "show", "(ZBCSIJFDLjava/lang/Object;)" STRING);
    jvalue array[] = {{.z = z}, {.b = b}, {.c = c}, {.s = s}, {.i = i}, {.j = j}, {.f = f}, {.d = d}, {.l = l}};
    JNI(CallStaticObjectMethodA, base, show, array); /* It collects, so all references must follow their objects. */
    if (form == 0)
        return JNI(CallStaticObjectMethodA, base, show, array);
    return form == 1 ? JNI(CallStaticObjectMethod, base, show, z, b, c, s, i, j, f, d, l)
                     : call_with_list(env, base, show, z, b, c, s, i, j, f, d, l);
}

NATIVE(jdouble, spill, jint a, jdouble b, jlong c, jfloat d, jint e, jlong f, jint g, jlong h, jbyte i, jdouble j,
       jdouble k, jdouble l, jdouble m, jdouble n, jdouble o, jfloat p, jdouble q)
{
    const double values[] = {a, b, (double)c, d, e, (double)f, g, (double)h, i, j, k, l, m, n, o, p, q};
    double sum = 0;
    for (size_t index = 0; index < sizeof values / sizeof *values; index++)
        sum = 2 * sum + values[index];
    return sum;
}

/* NOLINTEND(readability-function-size) */

NATIVE(jbyte, overloaded_1_000e9__I, jint value)
{
    return (jbyte)value;
}

NATIVE(jchar, overloaded_1_000e9___3Ljava_lang_String_2, jobjectArray value)
{
    return (jchar)-JNI(GetArrayLength, value);
}

NATIVE(jboolean, holdsItself)
{
    jclass thread = JNI(FindClass, "java/lang/Thread");
    return JNI(CallStaticBooleanMethod, thread, JNI(GetStaticMethodID, thread, "holdsLock", "(Ljava/lang/Object;)Z"),
               own);
}

NATIVE(jstring, dispatch, jobject object)
{
    jclass base = JNI(FindClass, BASE);
    jmethodID which = JNI(GetMethodID, base, "which", "()B");
    jbyte selected = JNI(CallByteMethod, object, which);
    if (JNI(ExceptionCheck))
        return NULL;
    jstring name = JNI(CallObjectMethod, object, JNI(GetMethodID, base, "name", "()" STRING));
    return format(env, "%d %d %d", selected, JNI(CallNonvirtualByteMethod, object, base, which),
                  JNI(GetStringLength, name));
}

NATIVE(jobject, construct, jclass class, jboolean initialize)
{
    if (!initialize)
        return JNI(AllocObject, class);
    jmethodID constructor = JNI(GetMethodID, class, "<init>", "(ID)V");
    return constructor ? JNI(NewObject, class, constructor, 5, 6.5) : NULL;
}

NATIVE(void, twiceEachField, jobject object)
{
    jclass base = JNI(GetObjectClass, object);
#define TWICE(Name, Type, name, descriptor)                   \
    jfieldID name = JNI(GetFieldID, base, #name, descriptor); \
    JNI(Set##Name##Field, object, name, (Type)(JNI(Get##Name##Field, object, name) * 2))
    TWICE(Byte, jbyte, tiny, "B");
    TWICE(Char, jchar, letter, "C");
    TWICE(Short, jshort, small, "S");
    TWICE(Int, jint, number, "I");
    TWICE(Long, jlong, big, "J");
    TWICE(Float, jfloat, part, "F");
    TWICE(Double, jdouble, real, "D");
    jfieldID flag = JNI(GetFieldID, base, "flag", "Z");
    JNI(SetBooleanField, object, flag, !JNI(GetBooleanField, object, flag));
    jfieldID total = JNI(GetStaticFieldID, base, "total", "J");
    JNI(SetStaticLongField, base, total, JNI(GetStaticLongField, base, total) * 2);
    jfieldID label = JNI(GetStaticFieldID, base, "label", STRING);
    JNI(SetObjectField, object, JNI(GetFieldID, base, "other", "Ljava/lang/Object;"),
        JNI(GetStaticObjectField, base, label));
    JNI(SetStaticObjectField, base, label, format(env, "%d", !JNI(GetFieldID, base, "total", "J")));
    JNI(ExceptionClear);
}

NATIVE(jstring, strings, jstring string, jint start, jint count)
{
    char part[64] = "";
    JNI(GetStringUTFRegion, string, start, count, part);
    if (JNI(ExceptionCheck))
        return NULL;
    jchar region[16];
    JNI(GetStringRegion, string, start, count, region);
    const jchar *units = JNI(GetStringChars, string, NULL);
    jstring copy = JNI(NewString, units, JNI(GetStringLength, string));
    JNI(ReleaseStringChars, string, units);
    units = JNI(GetStringCritical, copy, NULL);
    int is_same = memcmp(units + start, region, (size_t)count * sizeof *region) == 0;
    JNI(ReleaseStringCritical, copy, units);
    const char *text = JNI(GetStringUTFChars, copy, NULL);
    jstring result = format(env, "%s|%s|%d %d %ld", text, part, is_same, JNI(GetStringUTFLength, copy),
                            JNI(GetStringUTFLengthAsLong, copy));
    JNI(ReleaseStringUTFChars, copy, text);
    return result;
}

NATIVE(jstring, arrays, jintArray ints, jdoubleArray doubles, jbyteArray bytes, jint start)
{
    jint pair[2];
    JNI(GetIntArrayRegion, ints, start, 2, pair);
    if (JNI(ExceptionCheck))
        return NULL;
    JNI(SetIntArrayRegion, ints, 0, 2, pair);
    jdouble *elements = JNI(GetDoubleArrayElements, doubles, NULL);
    elements[0] = 10;
    JNI(ReleaseDoubleArrayElements, doubles, elements, JNI_COMMIT);
    elements[1] = 20;
    JNI(ReleaseDoubleArrayElements, doubles, elements, JNI_ABORT);
    jbyte *target = JNI(GetPrimitiveArrayCritical, bytes, NULL);
    jbyte *source = JNI(GetPrimitiveArrayCritical, bytes, NULL);
    target[0] = source[2];
    JNI(ReleasePrimitiveArrayCritical, bytes, target, 0);
    JNI(ReleasePrimitiveArrayCritical, bytes, source, 0);
    return format(env, "%d ", JNI(GetArrayLength, JNI(NewLongArray, 9)));
}

NATIVE(jobjectArray, fill, jobject first, jobject second, jint index)
{
    jobjectArray array = JNI(NewObjectArray, 3, JNI(GetObjectClass, first), first);
    JNI(SetObjectArrayElement, array, index, second);
    if (!JNI(ExceptionCheck))
        JNI(SetObjectArrayElement, array, 0, JNI(GetObjectArrayElement, array, index));
    return array;
}

NATIVE(jstring, classes, jstring name)
{
    const char *text = JNI(GetStringUTFChars, name, NULL);
    jclass class = JNI(FindClass, text);
    JNI(ReleaseStringUTFChars, name, text);
    if (!class)
        return NULL;
    jclass base = JNI(FindClass, BASE);
    return format(env, "%d %d %d %d %d %d", JNI(IsSameObject, JNI(GetSuperclass, class), base),
                  !JNI(GetSuperclass, class), JNI(IsAssignableFrom, class, base), JNI(IsAssignableFrom, base, class),
                  JNI(IsSameObject, JNI(GetModule, class), JNI(GetModule, own)),
                  JNI(IsInstanceOf, NULL, class) + JNI(IsInstanceOf, name, class) + JNI(IsVirtualThread, name));
}

NATIVE(jclass, define, jstring name, jobject loader, jbyteArray bytes)
{
    const char *text = name ? JNI(GetStringUTFChars, name, NULL) : NULL;
    jbyte *elements = JNI(GetByteArrayElements, bytes, NULL);
    jclass class = JNI(DefineClass, text, loader, elements, JNI(GetArrayLength, bytes));
    JNI(ReleaseByteArrayElements, bytes, elements, JNI_ABORT);
    if (text)
        JNI(ReleaseStringUTFChars, name, text);
    return class;
}

NATIVE(jobject, reflect, jobject member)
{
    jclass base = JNI(FindClass, BASE);
    if (JNI(IsInstanceOf, member, JNI(FindClass, "java/lang/reflect/Field")))
        return JNI(ToReflectedField, base, JNI(FromReflectedField, member), JNI_FALSE);
    return JNI(ToReflectedMethod, base, JNI(FromReflectedMethod, member), JNI_FALSE);
}

NATIVE(jobject, rethrow, jobject action, jboolean swallow)
{
    jmethodID call = JNI(GetMethodID, JNI(FindClass, "java/util/concurrent/Callable"), "call", "()Ljava/lang/Object;");
    jobject result = JNI(CallObjectMethod, action, call);
    jthrowable exception = JNI(ExceptionOccurred);
    if (!exception)
        return result;
    JNI(ExceptionDescribe);
    if (swallow)
        JNI(ThrowNew, JNI(FindClass, "java/lang/IllegalStateException"), ": swallowed");
    else
        JNI(Throw, exception);
    return NULL;
}

NATIVE(jstring, references, jobject kept)
{
    jobject global = JNI(NewGlobalRef, kept);
    jweak strong = JNI(NewWeakGlobalRef, kept);
    JNI(PushLocalFrame, 4);
    jweak dying = JNI(NewWeakGlobalRef, JNI(NewByteArray, 1));
    jstring survivor = JNI(PopLocalFrame, JNI(NewStringUTF, "survivor"));
    /* Together far more than the heap holds, so each must really be let go. */
    for (int count = 0; count < 600; count++)
        JNI(DeleteLocalRef, JNI(NewByteArray, 1 << 19));
    jclass system = JNI(FindClass, "java/lang/System");
    JNI(CallStaticVoidMethod, system, JNI(GetStaticMethodID, system, "gc", "()V"));
    jstring result = format(env, "%d%d%d%d %d %d %d %d %d", JNI(GetObjectRefType, kept), JNI(GetObjectRefType, global),
                            JNI(GetObjectRefType, strong), JNI(GetObjectRefType, NULL),
                            JNI(IsSameObject, strong, global), JNI(IsSameObject, dying, NULL), !JNI(NewLocalRef, dying),
                            JNI(GetStringLength, survivor), JNI(EnsureLocalCapacity, 100));
    JNI(DeleteGlobalRef, global);
    JNI(DeleteWeakGlobalRef, strong);
    JNI(DeleteWeakGlobalRef, dying);
    return result;
}

NATIVE(jobject, reverse, jobject buffer)
{
    static char reversed[8];
    const char *bytes = JNI(GetDirectBufferAddress, buffer);
    if (!bytes || JNI(GetDirectBufferCapacity, buffer) != sizeof reversed)
        return NULL;
    for (size_t index = 0; index < sizeof reversed; index++)
        reversed[index] = bytes[sizeof reversed - 1 - index];
    return JNI(NewDirectByteBuffer, reversed, sizeof reversed);
}

NATIVE(void, locked, jobject monitor, jobject action)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    JNI(MonitorEnter, monitor);
    JNI(CallVoidMethod, action, JNI(GetMethodID, JNI(GetObjectClass, action), "run", "()V"));
    JNI(MonitorExit, monitor);
    pthread_mutex_unlock(&mutex);
}
