package jdk.internal.cordon;

import java.security.ProtectionDomain;
import java.util.Arrays;
import jdk.internal.access.SharedSecrets;

/** The parts of jdk.internal.misc.Unsafe that are simplest in Java. */
final class InternalUnsafe {
    private InternalUnsafe() {}

    static Class<?> defineClass0(Object unsafe, String name, byte[] bytes, int offset, int length, ClassLoader loader,
            ProtectionDomain domain) {
        byte[] content = Arrays.copyOfRange(bytes, offset, offset + length);
        return SharedSecrets.getJavaLangAccess().defineClass(loader, name, content, domain, null);
    }

    /** Waits for the reference handler to make progress, or returns false if it has nothing to do. */
    static boolean awaitCleaners() {
        boolean interrupted = Thread.interrupted();
        try {
            return SharedSecrets.getJavaLangRefAccess().waitForReferenceProcessing();
        } catch (InterruptedException e) {
            interrupted = true;
            return true;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
