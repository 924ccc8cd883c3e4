package support;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;

/** Runs threads against each other. Whatever one of them throws is thrown to the caller. */
public final class Race {
    /** What the thread with that number does. */
    public interface Runner {
        void run(int number) throws Throwable;
    }

    private Race() {}

    public static void run(int threads, Runner runner) throws Throwable {
        AtomicReference<Throwable> failure = new AtomicReference<>();
        Thread[] all = new Thread[threads];
        for (int i = 0; i < threads; i++) {
            int number = i;
            all[i] = Thread.ofPlatform().daemon().start(() -> {
                try {
                    runner.run(number);
                } catch (Throwable thrown) {
                    failure.compareAndSet(null, thrown);
                }
            });
        }
        for (Thread thread : all) {
            while (thread.isAlive() && failure.get() == null) {
                thread.join(100);
            }
        }
        if (failure.get() != null) {
            throw failure.get();
        }
    }

    /** Repeats {@code victim} so many times, while another thread repeats {@code meddler}. */
    public static void against(Check.Action meddler, int times, Check.Action victim) throws Throwable {
        AtomicBoolean done = new AtomicBoolean();
        run(2, number -> {
            while (number == 0 && !done.get()) {
                meddler.run();
            }
            for (int i = 0; number == 1 && i < times; i++) {
                victim.run();
            }
            done.set(true);
        });
    }
}
