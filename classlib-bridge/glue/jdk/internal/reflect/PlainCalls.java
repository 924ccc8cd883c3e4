package jdk.internal.reflect;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;

/**
 * Reflective calls that the VM makes by itself. They check no access, and unlike method handles they build nothing on
 * first use, which a function that is reset would do again for every call.
 */
public final class PlainCalls {
    private PlainCalls() {}

    public static MethodAccessor of(Method method) {
        return DirectMethodHandleAccessor.nativeAccessor(method, false);
    }

    public static ConstructorAccessor of(Constructor<?> constructor) {
        return DirectConstructorHandleAccessor.nativeAccessor(constructor);
    }
}
