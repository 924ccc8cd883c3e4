package support;

import java.util.function.BooleanSupplier;

/** Waits for what another thread or the collector brings about. The runner's timeout bounds each wait. */
public final class Await {
    private Await() {}

    public static void until(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) {
            Thread.sleep(1);
        }
    }

    public static void state(Thread thread, Thread.State state) throws InterruptedException {
        until(() -> thread.getState() == state);
    }

    /** Collects until the condition holds, and returns false if half a minute is not enough. */
    public static boolean collected(BooleanSupplier condition) throws InterruptedException {
        for (int round = 0; round < 45 && !condition.getAsBoolean(); round++) {
            System.gc();
            Thread.sleep(round * round);
        }
        return condition.getAsBoolean();
    }

    /** Starts a thread that prints whatever its body throws. */
    public static Thread start(Thread.Builder builder, Check.Action body) {
        return builder.start(() -> {
            try {
                body.run();
            } catch (Throwable thrown) {
                Check.print("thread throws", Check.describe(thrown));
            }
        });
    }

    public static Thread start(Check.Action body) {
        return start(Thread.ofPlatform(), body);
    }
}
