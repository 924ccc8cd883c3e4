/* The native of guests/Tally.java. Its count is state that no image or reset can reach. */
#include <jni.h>

JNIEXPORT jint JNICALL Java_Tally_next(JNIEnv *environment, jclass class)
{
    static jint count;
    return ++count;
}
