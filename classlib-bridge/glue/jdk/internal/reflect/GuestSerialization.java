package jdk.internal.reflect;

import java.io.ObjectStreamField;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;
import jdk.internal.cordon.Instantiation;

/**
 * Replaces the methods of sun.reflect.ReflectionFactory, which would skip any constructor and reach any class's private
 * state. These do so for guest classes only. The first argument of each is that factory.
 */
final class GuestSerialization {
    private static final ReflectionFactory FACTORY = ReflectionFactory.getReflectionFactory();

    private GuestSerialization() {}

    /** Puts the refusal on record and throws SecurityException. */
    private static native void refuse(Class<?> type);

    private static Class<?> guest(Class<?> type) {
        if (Instantiation.isTrusted(type)) {
            refuse(type);
        }
        return type;
    }

    private static Class<?> skippable(Class<?> type) {
        if (!Instantiation.maySkipConstructors(type)) {
            refuse(type);
        }
        return type;
    }

    static Constructor<?> newConstructorForSerialization(Object factory, Class<?> type, Constructor<?> toCall) {
        Class<?> owner = toCall.getDeclaringClass();
        boolean isInternal = (toCall.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) == 0;
        if (isInternal) {
            guest(owner);
        }
        return FACTORY.newConstructorForSerialization(owner == type ? guest(type) : skippable(type), toCall);
    }

    static Constructor<?> newConstructorForSerialization(Object factory, Class<?> type) {
        return FACTORY.newConstructorForSerialization(skippable(type));
    }

    static Constructor<?> newConstructorForExternalization(Object factory, Class<?> type) {
        return FACTORY.newConstructorForExternalization(guest(type));
    }

    static MethodHandle readObjectForSerialization(Object factory, Class<?> type) {
        return FACTORY.readObjectForSerialization(guest(type));
    }

    static MethodHandle readObjectNoDataForSerialization(Object factory, Class<?> type) {
        return FACTORY.readObjectNoDataForSerialization(guest(type));
    }

    static MethodHandle defaultReadObjectForSerialization(Object factory, Class<?> type) {
        return FACTORY.defaultReadObjectForSerialization(guest(type));
    }

    static MethodHandle writeObjectForSerialization(Object factory, Class<?> type) {
        return FACTORY.writeObjectForSerialization(guest(type));
    }

    static MethodHandle defaultWriteObjectForSerialization(Object factory, Class<?> type) {
        return FACTORY.defaultWriteObjectForSerialization(guest(type));
    }

    static MethodHandle readResolveForSerialization(Object factory, Class<?> type) {
        return FACTORY.readResolveForSerialization(guest(type));
    }

    static MethodHandle writeReplaceForSerialization(Object factory, Class<?> type) {
        return FACTORY.writeReplaceForSerialization(guest(type));
    }

    static ObjectStreamField[] serialPersistentFields(Object factory, Class<?> type) {
        return FACTORY.serialPersistentFields(guest(type));
    }
}
