package jdk.internal.cordon;

import java.io.Serial;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import jdk.internal.cordon.RunState.Slot;
import jdk.internal.loader.BuiltinClassLoader;
import jdk.internal.loader.URLClassPath;
import jdk.internal.ref.CleanerFactory;

/**
 * Launches the jar on the class path as a program is launched, but on a thread and with a loader of its own, so that
 * only its effects on the class library outlast it.
 */
final class WarmUp extends Thread {
    /** The VM finds these among the strings of the image, and takes them for properties that a run must not change. */
    private static final Set<String> NAMES_READ = new HashSet<>();

    private static final Set<MethodType> ERASED_TYPES = new HashSet<>();

    private static final Set<String> SET_BY_EACH_RUN =
            Set.of("user.dir", "user.home", "java.io.tmpdir", "sun.java.command", "java.class.path", "java.vm.info");

    private static Properties unwatched;

    private final String[] arguments;
    private Throwable failure;

    private WarmUp(String[] arguments) {
        super("warm-up");
        this.arguments = arguments;
    }

    private static final class WatchedProperties extends Properties {
        @Serial
        private static final long serialVersionUID = 1;

        @Override
        public String getProperty(String name) {
            if (name.indexOf('.') < 0) {
                throw new InternalError("the library reads a property whose name has no dot: " + name);
            }
            NAMES_READ.add(name);
            return super.getProperty(name);
        }
    }

    /** Starts the thread that the library starts when a program's first class is read. */
    static void prepare() {
        RunState.forget();
        CleanerFactory.cleaner();
    }

    /** {@code argument} may be null for none. */
    static void launch(String argument) throws Throwable {
        watchProperties();
        WarmUp thread = new WarmUp(argument == null ? new String[0] : new String[] {argument});
        thread.start();
        thread.join();
        if (thread.failure != null) {
            throw thread.failure;
        }
        stopWatching();
    }

    static void watchProperties() {
        unwatched = System.getProperties();
        Properties watched = new WatchedProperties();
        watched.putAll(unwatched);
        System.setProperties(watched);
    }

    /** Returns the names that have been read. */
    static String[] stopWatching() {
        System.setProperties(unwatched);
        unwatched = null;
        RunState.forget();
        return NAMES_READ.toArray(new String[0]);
    }

    static URLClassPath classPathOf(ClassLoader loader) {
        return (URLClassPath) Slot.of(loader, BuiltinClassLoader.class.getName(), "ucp").get();
    }

    @Override
    public void run() {
        String jar = System.getProperty("java.class.path");
        ClassLoader loader = newApplicationLoader(ClassLoader.getPlatformClassLoader());
        try {
            Launcher.setClassPath(loader, jar);
            setContextClassLoader(loader);
            Method main = Launcher.findInJar(jar, loader).mainMethod;
            main.setAccessible(true);
            main.invoke(null, (Object) arguments);
            keepMethodTypes();
        } catch (ReflectiveOperationException | RuntimeException | Error e) {
            failure = e;
        }
        setContextClassLoader(null);
        classPathOf(loader).closeLoaders();
    }

    /** The library caches the code for each shape of method handle with an erased type, and holds types weakly. */
    private static void keepMethodTypes() {
        for (Object each : ((Set<?>) Slot.of(MethodType.class, "internTable").get()).toArray()) {
            MethodType type = (MethodType) each;
            if (type == type.erase()) {
                ERASED_TYPES.add(type);
            }
        }
    }

    /** The -D options that a run from the image may have although the library has read their names. */
    static String[] harmlessDefinitions() {
        List<String> definitions =
                new ArrayList<>(List.of("user.timezone=*", "java.library.path=*", "user.home=*", "java.io.tmpdir=*"));
        for (String name : System.getProperties().stringPropertyNames()) {
            if (!SET_BY_EACH_RUN.contains(name)) {
                definitions.add(name + "=" + System.getProperty(name));
            }
        }
        return definitions.toArray(new String[0]);
    }

    private static native ClassLoader newApplicationLoader(ClassLoader parent);
}
