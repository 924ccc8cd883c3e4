// options: --cpus 2 --memory 96m -Xmn1m
// modes: default eager cores
// cordon-only: 0
package cores;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.reflect.Array;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.RandomAccess;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntSupplier;
import support.Check;
import support.Race;

/** One thread changes what the VM is relying on for another. */
public final class Meddling {
    private static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
    private static final IllegalStateException THROWN = new IllegalStateException("constant");
    private static final Arena ARENA = Arena.ofShared();
    /** Large enough to be unmapped when it is freed. */
    private static final MemorySegment SEGMENT = ARENA.allocate(16 << 20);

    private static Object sink;
    private static int turn;

    private record Pair(Object left, Object right) {}

    private static void copiesCheckWhatTheyStore() throws Throwable {
        Object[] source = new Object[200];
        Arrays.fill(source, "text");
        String[] target = new String[source.length];
        Race.against(() -> source[0] = ++turn % 64 == 0 ? source : "text", 20_000, () -> {
            try {
                System.arraycopy(source, 0, target, 0, source.length);
            } catch (ArrayStoreException expected) {
                sink = expected;
            }
            Object first = Array.get(target, 0);
            Check.that(first == null || first.getClass() == String.class, "only strings are stored");
        });
    }

    private static Object leftOf(Pair pair, int[] numbers, int index) {
        Pair loose = new Pair(pair, new int[] {index});
        try {
            if (numbers[index] < 0) {
                throw THROWN;
            }
            return pair.left();
        } catch (NullPointerException | ArrayIndexOutOfBoundsException | IllegalStateException e) {
            Check.that(loose.left() == pair && ((int[]) loose.right())[0] == index, "a frame keeps its objects");
            Check.that(!(e instanceof IllegalStateException) || e == THROWN, "the constant is thrown");
            return pair.right();
        }
    }

    /** A thread that waits for its turn at a trap, a call or a return is collected meanwhile. */
    private static void stoppedFramesSurviveCollections() throws Throwable {
        int[] count = {0};
        Race.against(() -> sink = new byte[30_000], 100_000, () -> {
            int index = count[0]++;
            String text = Integer.toString(index);
            int[] numbers = index > 20_000 && index % 7 == 0 ? null : new int[] {0, index % 11 == 0 ? -1 : 0};
            Check.equal(text, leftOf(new Pair(text, text.intern()), numbers, index > 20_000 ? index % 3 : index % 2));
        });
    }

    /** Each new class makes the tables grow in which the other thread is searching. */
    private static void lookupTablesGrow() throws Throwable {
        Class<?>[] faces = {Runnable.class, Comparable.class, Iterable.class, AutoCloseable.class, Appendable.class,
            Readable.class, CharSequence.class, Cloneable.class, RandomAccess.class, List.class};
        AtomicReference<Object> newest = new AtomicReference<>((IntSupplier) () -> 7);
        Race.against(() -> {
            Object object = newest.get();
            Check.that(((IntSupplier) object).getAsInt() == 7 && !(object instanceof Runnable), "answers stay right");
        }, 60, () -> {
            Object proxy = Proxy.newProxyInstance(new ClassLoader() {}, new Class<?>[] {IntSupplier.class},
                    (self, method, arguments) -> 7);
            newest.set(proxy);
            for (Class<?> face : faces) {
                Check.that(!face.isInstance(proxy), "a proxy has one interface");
            }
        });
    }

    private static void invalidationReachesRunningCode() throws Throwable {
        Race.run(2, number -> {
            for (int value = 1; value <= 20; value++) {
                if (number == 0) {
                    Thread.sleep(2);
                    SITE.setTarget(MethodHandles.constant(int.class, value));
                }
                while (number == 1 && (int) SITE.getTarget().invokeExact() < value) {
                    Thread.onSpinWait();
                }
            }
        });
    }

    private static void stacksAreReadWhileTheyRun() throws Throwable {
        AtomicReference<Thread> runner = new AtomicReference<>();
        Race.against(() -> {
            runner.set(Thread.currentThread());
            sink = List.of(turn++).stream().map(String::valueOf).toList();
        }, 100, () -> {
            while (runner.get() == null) {
                Thread.yield();
            }
            StackTraceElement[] trace = runner.get().getStackTrace();
            Check.equal("java.lang.Thread", trace[trace.length - 1].getClassName());
        });
    }

    private static void closedMemoryIsNotWritten() throws Throwable {
        AtomicReference<MemorySegment> shared = new AtomicReference<>(Arena.global().allocate(64));
        Race.against(() -> {
            try {
                shared.get().set(ValueLayout.JAVA_BYTE, 40, (byte) 1);
            } catch (IllegalStateException closed) {
                sink = closed;
            }
        }, 100, () -> {
            try (Arena arena = Arena.ofShared()) {
                shared.set(arena.allocate(64));
                Thread.yield();
            }
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment successor = arena.allocate(64);
                Thread.yield();
                Check.equal((byte) 0, successor.get(ValueLayout.JAVA_BYTE, 40));
            }
        });
    }

    private static long sumOf(int rounds) {
        long sum = 0;
        for (long i = 0; i < rounds * 1000L; i++) {
            sum += SEGMENT.get(ValueLayout.JAVA_BYTE, i & 0xffff);
        }
        return sum;
    }

    /** The compiler may test the session once, before the loop. */
    private static void loopsNoticeThatMemoryIsClosed() throws Throwable {
        for (int i = 0; i < 300; i++) {
            sumOf(3);
        }
        Race.run(2, number -> {
            if (number == 0) {
                Check.fails(IllegalStateException.class, () -> sumOf(Integer.MAX_VALUE));
            } else {
                Thread.sleep(50);
                ARENA.close();
            }
        });
    }

    public static void main(String[] args) throws Throwable {
        loopsNoticeThatMemoryIsClosed();
        copiesCheckWhatTheyStore();
        stoppedFramesSurviveCollections();
        lookupTablesGrow();
        invalidationReachesRunningCode();
        stacksAreReadWhileTheyRun();
        closedMemoryIsNotWritten();
    }
}
