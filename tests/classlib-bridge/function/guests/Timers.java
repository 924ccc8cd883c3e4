import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Has a task at a fixed rate on each of the library's schedulers. */
public final class Timers {
    private static final int PERIOD = 5;

    private final List<AtomicInteger> counts = new CopyOnWriteArrayList<>();

    public Timers() throws InterruptedException {
        Executors.newScheduledThreadPool(1).scheduleAtFixedRate(counter(), 0, PERIOD, TimeUnit.MILLISECONDS);
        new ForkJoinPool(1).scheduleAtFixedRate(counter(), 0, PERIOD, TimeUnit.MILLISECONDS);
        Runnable counter = counter();
        new Timer().scheduleAtFixedRate(new TimerTask() {
            @Override
            public void run() {
                counter.run();
            }
        }, 0, PERIOD);
        observe();
        for (int count = 0; count < 100_000; count++) {
            compiledTime();
        }
    }

    private static long compiledTime() {
        return System.nanoTime();
    }

    private Runnable counter() {
        AtomicInteger count = new AtomicInteger();
        counts.add(count);
        return count::incrementAndGet;
    }

    /** Waits until each task has run three times. Gives the time at each end, and the most runs of any task. */
    public List<Long> observe() throws InterruptedException {
        long start = System.nanoTime();
        counts.forEach(count -> count.set(0));
        while (counts.stream().anyMatch(count -> count.get() < 3)) {
            Thread.sleep(PERIOD);
        }
        int most = counts.stream().mapToInt(AtomicInteger::get).max().orElseThrow();
        long end = compiledTime();
        return List.of(start, end, (long) most);
    }
}
