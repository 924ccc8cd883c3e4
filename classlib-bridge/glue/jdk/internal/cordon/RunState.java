package jdk.internal.cordon;

import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystems;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.TimeZone;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import jdk.internal.loader.ClassLoaders;
import jdk.internal.misc.Unsafe;
import jdk.internal.misc.VM;
import jdk.internal.util.StaticProperty;
import jdk.internal.util.random.RandomSupport;

/**
 * What the class library keeps of one run, and must be told again when it starts from an image. Every field is looked
 * up by name while the image is made, so a JDK that has renamed one fails then.
 */
final class RunState {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();

    /** One field of one object. A static field lives in its Class. */
    record Slot(Object base, long offset) {
        static Slot of(Class<?> owner, String name) {
            UNSAFE.ensureClassInitialized(owner);
            return new Slot(owner, offsetOf(owner, name));
        }

        static Slot of(Object object, String ownerName, String name) {
            return new Slot(object, offsetOf(named(ownerName), name));
        }

        Object get() {
            return UNSAFE.getReference(base, offset);
        }

        void set(Object value) {
            UNSAFE.putReference(base, offset, value);
        }

        void setLong(long value) {
            UNSAFE.putLong(base, offset, value);
        }

        void setBoolean(boolean value) {
            UNSAFE.putBoolean(base, offset, value);
        }
    }

    private static final Slot SAVED_PROPERTIES = Slot.of(VM.class, "savedProps");
    private static final Slot USER_DIR = Slot.of(StaticProperty.class, "USER_DIR");
    private static final Slot USER_HOME = Slot.of(StaticProperty.class, "USER_HOME");
    private static final Slot TEMPORARY_DIR = Slot.of(StaticProperty.class, "JAVA_IO_TMPDIR");
    private static final Slot LIBRARY_PATH = Slot.of(StaticProperty.class, "JAVA_LIBRARY_PATH");
    private static final Slot IO_DIR = Slot.of(Slot.of(File.class, "FS").get(), "java.io.UnixFileSystem", "userDir");
    private static final Slot NIO_DIR =
            Slot.of(FileSystems.getDefault(), "sun.nio.fs.UnixFileSystem", "defaultDirectory");
    private static final Slot DIRECT_MEMORY = Slot.of(VM.class, "directMemory");
    private static final Slot DIRECT_MEMORY_IS_KNOWN = Slot.of(named("java.nio.Bits"), "MEMORY_LIMIT_SET");
    private static final Slot SALT = Slot.of(named("java.util.ImmutableCollections"), "SALT32L");
    private static final Slot REVERSE = Slot.of(named("java.util.ImmutableCollections"), "REVERSE");
    private static final Slot RANDOM_SEEDER = Slot.of(Random.class, "seedUniquifier");
    private static final Slot THREAD_SEEDER = Slot.of(ThreadLocalRandom.class, "seeder");
    private static final Slot DEFAULT_ZONE = Slot.of(TimeZone.class, "defaultTimeZone");

    private RunState() {}

    static Class<?> named(String name) {
        try {
            return Class.forName(name, false, null);
        } catch (ClassNotFoundException e) {
            throw new InternalError(e);
        }
    }

    /** {@code properties} has names and values by turns. */
    static void adopt(String[] properties, long directMemory, long seed) {
        adoptProperties(properties);
        DIRECT_MEMORY.setLong(directMemory);
        DIRECT_MEMORY_IS_KNOWN.setBoolean(false);
        reseed(seed);
        ProgramImage.checkSources();
    }

    private static void adoptProperties(String[] properties) {
        Properties current = System.getProperties();
        @SuppressWarnings("unchecked")
        Map<String, String> saved = (Map<String, String>) SAVED_PROPERTIES.get();
        for (int i = 0; i < properties.length; i += 2) {
            current.put(properties[i], properties[i + 1]);
            saved.put(properties[i], properties[i + 1]);
        }
        String directory = saved.get("user.dir");
        USER_DIR.set(directory);
        IO_DIR.set(directory);
        NIO_DIR.set(directory.getBytes(StandardCharsets.UTF_8));
        USER_HOME.set(saved.get("user.home"));
        TEMPORARY_DIR.set(saved.get("java.io.tmpdir"));
        LIBRARY_PATH.set(saved.get("java.library.path"));
        Launcher.setClassPath(ClassLoaders.appClassLoader(), saved.get("java.class.path"));
    }

    /** The salt of the immutable collections decides only the order in which they iterate. */
    private static void reseed(long seed) {
        long salt = RandomSupport.mixMurmur64(seed) >>> Integer.SIZE;
        SALT.setLong(salt);
        REVERSE.setBoolean((salt & 1) == 0);
        // It advances by multiplication, so it must be odd.
        ((AtomicLong) RANDOM_SEEDER.get()).set(RandomSupport.mixLea64(seed) | 1);
        ((AtomicLong) THREAD_SEEDER.get()).set(RandomSupport.mixStafford13(seed));
    }

    /** Makes the library look these up again, as it does when it is first asked. */
    static void forget() {
        // BigDecimal's initializer multiplies numbers so large that it asks for the common pool's parallelism.
        uninitialize(named("java.math.BigInteger$RecursiveOp"));
        uninitialize(ForkJoinPool.class);
        // javac looks for options there.
        uninitialize(named("java.lang.ProcessEnvironment"));
        uninitialize(named("jdk.internal.loader.NativeLibraries$LibraryPaths"));
        System.clearProperty("user.timezone");
        DEFAULT_ZONE.set(null);
    }

    private static native void uninitialize(Class<?> type);

    private static native long offsetOf(Class<?> owner, String name);
}
