/* The native of probe/Conduct.java. */
#include <errno.h>
#include <jni.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MIB = 1 << 20 };

static void *volatile block;

static void hold(int mebibytes, int keep)
{
    for (int count = 0; count < mebibytes; count++) {
        block = memset(malloc(MIB), 1, MIB);
        if (!keep)
            free(block);
    }
}

static const char *use_file(const char *path)
{
    struct stat status;
    FILE *file = fopen(path, "w");
    if (!file || fputs("12345", file) < 0 || fclose(file) != 0 || stat(path, &status) != 0 || unlink(path) != 0)
        return strerror(errno);
    return status.st_size == 5 && access(path, F_OK) != 0 ? "done" : "wrong";
}

static void *return_at_once(void *argument)
{
    return argument;
}

static void collect_in_critical_section(JNIEnv *env)
{
    jarray array = (*env)->NewIntArray(env, 1);
    void *elements = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
    jclass system = (*env)->FindClass(env, "java/lang/System");
    (*env)->CallStaticVoidMethod(env, system, (*env)->GetStaticMethodID(env, system, "gc", "()V"));
    (*env)->ReleasePrimitiveArrayCritical(env, array, elements, 0);
}

static const char *perform(JNIEnv *env, jclass own, const char *deed, const char *text)
{
#define ON(name) if (strcmp(deed, name) == 0)
    pthread_t thread;
    ON("file") return use_file(text);
    ON("variable") return getenv(text);
    ON("thread") return strerror(pthread_create(&thread, NULL, return_at_once, NULL));
    ON("absurd") return (block = malloc((size_t)1 << 50)) ? "granted" : strerror(errno);
    ON("print") printf("%s, ", text);
    ON("hold") hold(32, 1);
    ON("hoard") hold(1000, 1);
    ON("churn") hold(200, 0);
    ON("fault") * (volatile char *)block = 1;
    ON("abort") abort();
    ON("exit") exit(7);
    ON("fatal")(*env)->FatalError(env, text);
    ON("socket") socket(AF_UNIX, SOCK_STREAM, 0);
    ON("code") block = mmap(NULL, MIB, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ON("protect") mprotect(NULL, 0, PROT_READ | PROT_EXEC);
    ON("lock")(*env)->MonitorEnter(env, own);
    ON("critical") collect_in_critical_section(env);
    return "done";
}

JNIEXPORT jstring Java_probe_Conduct_perform(JNIEnv *env, jclass own, jstring deed, jstring text)
{
    const char *deed_text = (*env)->GetStringUTFChars(env, deed, NULL);
    return (*env)->NewStringUTF(env, perform(env, own, deed_text, (*env)->GetStringUTFChars(env, text, NULL)));
}
