// options: --open-files 1000 -XX:+VerifyHeap
// args: 1 15000
// cordon-only: 0
// modes: default
package runtime;

import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.Pipe;
import java.nio.channels.Selector;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.BaseStream;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import support.Check;
import support.Definer;
import support.Unsafes;

/**
 * WildArguments SEED COUNT [trace]: calls the public methods that lead to natives, with edge values and with whatever
 * earlier calls returned. Any exception will do, but the VM must go on with a sound heap.
 */
public final class WildArguments {
    /** These wait, take long, end the program, or change what this test relies on. */
    private static final Pattern SPARED = Pattern.compile("wait|sleep|join|park|select|lock|poll|take|remove|exit|halt|"
            + "gc|runFinalization|interrupt|start.*|invoke.*|newInstance|set(In|Out|Err|Propert.*|Verbose)|"
            + "clearProperty|run|provider|matches|replace.*|split.*|printStackTrace|dumpStack|configureBlocking|"
            + "throwException|force|sync");
    private static final long[] NUMBERS = {0, 0, 1, 1, 2, 3, 8, 12, 16, 63, 64, 255, 256, 4096, 70_000, -1, -2, -4096,
        Integer.MAX_VALUE, Integer.MAX_VALUE - 7, Integer.MIN_VALUE, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE};
    private static final Class<?>[] STATICS = {Array.class, System.class, Class.class, Thread.class, Files.class,
        MethodHandles.class, MethodType.class, ByteBuffer.class, MemorySegment.class, Arrays.class, StackWalker.class};
    private static final int MOST_RESULTS = 300;
    private static final int CALLS_PER_POOL = 1500;

    record Sample(int number, String text) {}

    private final Random random;
    private final List<Object> pool = new ArrayList<>();
    private final int seeded;

    private WildArguments(long seed) throws Exception {
        random = new Random(seed);
        Path file = Files.write(Files.createTempFile(null, null), new byte[9000]);
        FileChannel channel = new RandomAccessFile(file.toFile(), "rw").getChannel();
        FileChannel mapped = new RandomAccessFile(File.createTempFile("map", null), "rw").getChannel();
        Pipe pipe = Pipe.open();
        Runnable lambda = () -> {};
        pool.addAll(List.of("", "a", "a\0b", "java.lang.String", "[[I", "\ud800", "/", "..", "x".repeat(70_000),
                new byte[0], new byte[64], new char[9], new int[] {3, -1}, new long[] {1, 3, -1}, new boolean[2],
                new double[3], new Object[2], new String[1], new Class<?>[] {int.class, null}, new Sample(1, ""),
                void.class, int.class, int[][].class, Sample.class, Runnable.class, String.class, lambda.getClass(),
                Sample.class.getDeclaredField("text"), new Throwable(), new Thread(lambda),
                Thread.ofVirtual().unstarted(lambda),
                new Definer(), new WeakReference<>(lambda), Object.class.getModule(), MethodHandles.lookup(),
                MethodType.genericMethodType(1), StackWalker.getInstance(), new Inflater(), new Deflater(), new CRC32(),
                new Adler32(), ByteBuffer.allocate(64), ByteBuffer.allocateDirect(64), ValueLayout.JAVA_LONG,
                Arena.ofShared(), Arena.ofConfined(), Arena.ofAuto().allocate(64), FileChannel.MapMode.PRIVATE,
                FileChannel.MapMode.READ_WRITE, mapped.map(FileChannel.MapMode.READ_WRITE, 0, 9000), channel, file,
                file.toFile(), new File(""), new FileDescriptor(), new FileInputStream(file.toFile()),
                new RandomAccessFile(file.toFile(), "rw"), pipe.source().configureBlocking(false),
                pipe.sink().configureBlocking(false), Selector.open(), Unsafes.UNSAFE, Runtime.getRuntime(),
                ManagementFactory.getThreadMXBean(), ManagementFactory.getMemoryPoolMXBeans().getFirst()));
        seeded = pool.size();
    }

    private <T> T anyOf(List<T> list) {
        return list.get(random.nextInt(list.size()));
    }

    private Object argument(Class<?> type, boolean mayBeLarge) {
        long number = NUMBERS[random.nextInt(NUMBERS.length)];
        number = mayBeLarge || Math.abs(number) < 1 << 20 ? number : -1;
        return switch (type.getName()) {
            case "boolean" -> number % 2 == 0;
            case "byte" -> (byte) number;
            case "short" -> (short) number;
            case "char" -> (char) number;
            case "int" -> (int) number;
            case "long", "float", "double" -> number;
            default -> {
                List<Object> fitting = pool.stream().filter(type::isInstance).toList();
                yield fitting.isEmpty() || random.nextInt(8) == 0 ? null : anyOf(fitting);
            }
        };
    }

    private static final ClassValue<List<Method>> METHODS = new ClassValue<>() {
        @Override
        protected List<Method> computeValue(Class<?> type) {
            List<Method> methods = new ArrayList<>();
            if (Modifier.isPublic(type.getModifiers()) && type.getModule().isExported(type.getPackageName())) {
                Arrays.stream(type.getMethods()).filter(method -> !SPARED.matcher(method.getName()).matches())
                        .filter(method -> method.getDeclaringClass() != Object.class || type == Object.class)
                        .sorted(Comparator.comparing(Method::toString)).forEach(methods::add);
            } else {
                Arrays.stream(type.getInterfaces()).map(this::get).forEach(methods::addAll);
                methods.addAll(type.getSuperclass() == null ? List.of() : get(type.getSuperclass()));
            }
            return methods;
        }
    };

    /** Whether it names a place outside the run's temporary folder, at which later calls would be aimed. */
    private static boolean isForeign(Object result) {
        return switch (result) {
            case Path path -> !path.toAbsolutePath().normalize().startsWith(System.getProperty("java.io.tmpdir"));
            case File file -> isForeign(file.toPath());
            default -> result instanceof URI || result instanceof URL;
        };
    }

    /** Collections and streams lead to no native, and the program's own threads and loaders must stay as they are. */
    private static boolean isWorthKeeping(Object result) {
        return result != null && !(result instanceof Number || result instanceof Boolean || result instanceof Map
                || result instanceof Iterable && !(result instanceof Path) || result instanceof BaseStream
                || result instanceof Thread || result instanceof ThreadGroup || result instanceof ClassLoader);
    }

    /** Returns whether the call returned. */
    private boolean call(boolean trace) {
        Object receiver = random.nextInt(6) == 0 ? null : anyOf(random.nextBoolean() ? pool : pool.subList(0, seeded));
        List<Method> methods = METHODS.get(receiver == null ? anyOf(List.of(STATICS)) : receiver.getClass());
        if (methods.isEmpty()) {
            return false;
        }
        Method method = anyOf(methods);
        // A file that grows past the disk limit ends the run, and one that shrinks under a mapping fails later calls.
        boolean isFile = receiver instanceof FileChannel || receiver instanceof RandomAccessFile;
        Object[] arguments = Arrays.stream(method.getParameterTypes()).map(type -> argument(type, !isFile)).toArray();
        if (trace) {
            System.out.println(method);
        }
        try {
            Object result = method.invoke(receiver, arguments);
            if (!isFile && isWorthKeeping(result) && !isForeign(result)) {
                pool.add(result);
            }
            if (pool.size() > seeded + MOST_RESULTS) {
                pool.remove(seeded + random.nextInt(MOST_RESULTS));
            }
            return true;
        } catch (InvocationTargetException | IllegalAccessException | RuntimeException refused) {
            return false;
        }
    }

    public static void main(String[] arguments) throws Exception {
        long seed = Long.parseLong(arguments[0]);
        int count = Integer.parseInt(arguments[1]);
        int returned = 0;
        for (int done = 0; done < count; done += CALLS_PER_POOL) {
            WildArguments test = new WildArguments(seed * count + done);
            for (int i = 0; i < CALLS_PER_POOL; i++) {
                returned += test.call(arguments.length > 2) ? 1 : 0;
            }
            System.gc();
        }
        Check.that(returned > count / 4, "calls that returned: " + returned);
    }
}
