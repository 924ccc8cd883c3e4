// stress: 500
package linking;

import static support.Check.print;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import support.Check;
import support.Definer;

/** Threads that race to load, link or initialize something all see one outcome. */
public class InitializationRaces {
    private static final int THREADS = 6;
    private static final AtomicInteger RUNS = new AtomicInteger();
    private static volatile CountDownLatch arrived;

    /** Keeps the first thread in until all have come. */
    private static void linger() {
        RUNS.incrementAndGet();
        try {
            arrived.await();
            Thread.sleep(20);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static class Slow {
        static int value;

        static {
            linger();
            value = 42;
        }
    }

    static class SlowParent {
        static {
            linger();
        }
    }

    static class Child extends SlowParent {
        static final Object VALUE = new String("child");
    }

    static class Failing {
        static final Object VALUE = fail();

        static Object fail() {
            linger();
            throw new IllegalStateException("no");
        }
    }

    public static class Plain {}

    /** Not parallel capable, so the VM must call it with its lock held, and only once for a name. */
    static class Serial extends ClassLoader {
        @Override
        public Class<?> loadClass(String name) throws ClassNotFoundException {
            if (!name.equals(Plain.class.getName())) {
                return super.loadClass(name);
            }
            Check.that(Thread.holdsLock(this), "the loader is locked");
            linger();
            byte[] bytes = Definer.bytesOf(Plain.class);
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    private static void race(String label, Check.Value contest) throws InterruptedException {
        RUNS.set(0);
        arrived = new CountDownLatch(THREADS);
        String[] outcomes = new String[THREADS];
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            int index = i;
            threads.add(Thread.ofPlatform().name("racer").start(() -> {
                arrived.countDown();
                try {
                    outcomes[index] = String.valueOf(contest.get());
                } catch (Throwable thrown) {
                    outcomes[index] = Check.describe(thrown);
                }
            }));
        }
        for (Thread thread : threads) {
            thread.join();
        }
        Arrays.sort(outcomes);
        print(label, RUNS.get(), outcomes);
    }

    public static void main(String[] arguments) throws InterruptedException {
        race("slow", () -> Slow.value);
        race("slow superclass", () -> Child.VALUE);
        race("failing", () -> Failing.VALUE);
        ClassLoader serial = new Serial();
        race("serial loader", () -> Class.forName(Plain.class.getName(), true, serial));
    }
}
