package org.crac;

import java.lang.reflect.Proxy;
import java.util.function.Consumer;

/** Stands in for the org.crac library: it finds and uses jdk.crac by the same reflection. */
public final class Core {
    private Core() {}

    /** `hook` is given the name of each method of Resource that is called. */
    public static void register(Consumer<String> hook) throws ReflectiveOperationException {
        Class<?> resource = Class.forName("jdk.crac.Resource");
        Class<?> core = Class.forName("jdk.crac.Core");
        Class.forName("jdk.crac.CheckpointException");
        Class.forName("jdk.crac.RestoreException");
        core.getMethod("checkpointRestore");
        Class<?>[] interfaces = {resource};
        Object proxy = Proxy.newProxyInstance(Core.class.getClassLoader(), interfaces, (_, method, _) -> {
            hook.accept(method.getName());
            return null;
        });
        Class.forName("jdk.crac.Context").getMethod("register", resource)
                .invoke(core.getMethod("getGlobalContext").invoke(null), proxy);
    }
}
