package jdk.internal.cordon;

import java.security.ProtectionDomain;
import java.util.Arrays;
import jdk.internal.access.SharedSecrets;

/** The part of jdk.internal.misc.Unsafe that is simplest in Java. */
final class InternalUnsafe {
    private InternalUnsafe() {}

    static Class<?> defineClass0(Object unsafe, String name, byte[] bytes, int offset, int length, ClassLoader loader,
            ProtectionDomain domain) {
        byte[] content = Arrays.copyOfRange(bytes, offset, offset + length);
        return SharedSecrets.getJavaLangAccess().defineClass(loader, name, content, domain, null);
    }
}
