// stress: 1000
package runtime;

import java.util.ArrayList;
import java.util.List;
import support.Check;

/** Threads that never block, or that never seem to let a lock go, keep no other thread from running. */
public final class Fairness {
    private static final Object LOCK = new Object();
    private static volatile boolean finished;
    private static volatile long sink;

    private Fairness() {}

    private static void spin() {
        while (!finished) {
            sink++;
        }
    }

    private static void holdLockAlmostAlways() {
        while (!finished) {
            synchronized (LOCK) {
                for (int i = 0; i < 10_000; i++) {
                    sink++;
                }
            }
        }
    }

    /** Blocks inside a static initializer, that is with C frames, while another thread collects. */
    private static final class SlowInitializer {
        static final List<String> VALUES = new ArrayList<>();

        static {
            for (int i = 0; i < 5; i++) {
                VALUES.add("value " + i);
                Thread collector = Thread.ofPlatform().start(System::gc);
                while (collector.isAlive()) {
                    Thread.yield();
                }
            }
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        List<Thread> threads = List.of(Thread.ofPlatform().start(Fairness::spin),
                Thread.ofPlatform().start(Fairness::holdLockAlmostAlways),
                Thread.ofPlatform().start(() -> Check.equal(5, SlowInitializer.VALUES.size())));
        Check.print(SlowInitializer.VALUES);
        for (int i = 0; i < 5; i++) {
            Thread.sleep(1);
            synchronized (LOCK) {
                Check.print("locked", i);
            }
        }
        finished = true;
        for (Thread thread : threads) {
            thread.join();
        }
    }
}
