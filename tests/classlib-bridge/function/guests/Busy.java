import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/** Has threads at work when its image is made, and leaves more of them at work when it replies. */
public final class Busy {
    private static final AtomicLong CALLS = new AtomicLong();

    private static volatile Object sink;

    private static final class Endless {
        static final long NEVER = churn();
    }

    public Busy() {
        Thread.ofPlatform().daemon().start(Busy::churn);
    }

    private static long churn() {
        for (long count = 0;; count++) {
            synchronized (Busy.class) {
                sink = new long[] {count};
            }
        }
    }

    public String work(String line) throws InterruptedException {
        CountDownLatch started = new CountDownLatch(1);
        Thread.ofPlatform().daemon().start(() -> {
            started.countDown();
            sink = Endless.NEVER;
        });
        started.await();
        return CALLS.incrementAndGet() + " " + Runtime.getRuntime().availableProcessors() + " "
                + LongStream.range(0, 100_000).parallel().sum();
    }
}
