import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Supplier;

/** Does all of its work in calls: it loads classes, links lambdas and runs a hot loop. */
public final class Learner {
    private static String request;
    private static int defaults;

    private final Random seeded = new Random(42);

    /** Its initializer belongs to the call that first uses it. */
    private static final class Lazy {
        static final String REQUEST = request;
        static final int[] TABLE = {3, 1, 4, 1, 5, 9, 2, 6};
    }

    /** A lambda that captures nothing initializes it. */
    private interface Greeting extends Supplier<String> {
        int NUMBER = ++defaults;

        default String twice() {
            return get() + get();
        }
    }

    private record Pair(String text, long number) {}

    public Learner() throws Exception {
        Files.writeString(Path.of("note"), "kept");
    }

    public String work(String text) throws Exception {
        request = text;
        int before = defaults;
        Greeting greeting = () -> "hi";
        MethodHandles.lookup().defineClass(ClassFile.of().build(ClassDesc.of("Made" + text), _ -> { }));
        return String.join(" ", new Pair(Lazy.REQUEST, crunch()).toString(), greeting.twice(), before + "" + defaults,
                "" + seeded.nextInt(100), Files.readString(Path.of("note")), UUID.randomUUID().toString());
    }

    /** The JDK reads this property only once, in a static initializer. */
    public int configure() {
        System.setProperty("java.util.concurrent.ForkJoinPool.common.parallelism", "7");
        crunch();
        return ForkJoinPool.getCommonPoolParallelism();
    }

    private static long crunch() {
        long sum = 0;
        for (int index = 0; index < 3_000_000; index++) {
            sum = sum * 31 + Lazy.TABLE[index & 7];
        }
        return sum;
    }
}
