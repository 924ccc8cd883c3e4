package jdk.internal.cordon;

import java.lang.reflect.Field;
import java.util.concurrent.Callable;
import jdk.internal.access.SharedSecrets;

/** Runs the hooks of org.crac around a function's image, by giving that library the jdk.crac that it looks for. */
final class CracHooks {
    /** Each comes after its supertypes. */
    private static final String[] CLASSES = {
        "Resource", "Context", "CheckpointException", "RestoreException", "Core$GlobalContext", "Core"};

    private static Callable<?> before;
    private static Callable<?> after;

    private CracHooks() {}

    static void install() throws ReflectiveOperationException {
        ClassLoader loader = ClassLoader.getSystemClassLoader();
        if (loader.getResource("org/crac/Core.class") == null) {
            return;
        }
        Class<?> core = null;
        for (String name : CLASSES) {
            core = SharedSecrets.getJavaLangAccess()
                    .defineClass(loader, "jdk.crac." + name, classFile("jdk/crac/" + name), null, null);
        }
        before = hook(core, "BEFORE");
        after = hook(core, "AFTER");
    }

    private static Callable<?> hook(Class<?> core, String name) throws ReflectiveOperationException {
        Field field = core.getDeclaredField(name);
        field.setAccessible(true);
        return (Callable<?>) field.get(null);
    }

    static void beforeCheckpoint() throws Exception {
        if (before != null) {
            before.call();
        }
    }

    static void afterRestore() throws Exception {
        if (after != null) {
            after.call();
        }
    }

    private static native byte[] classFile(String name);
}
