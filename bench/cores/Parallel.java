import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.zip.Deflater;

/** Runs one case, named by the first argument, several times. Prints its result and its best time in microseconds. */
public final class Parallel {
    private static final int ROUNDS = 6;
    private static final Map<String, LongSupplier> CASES = Map.of("arithmetic", Parallel::arithmetic, "grouping",
            Parallel::grouping, "sorting", Parallel::sorting, "shared-map", Parallel::sharedMap, "deflating",
            Parallel::deflating, "one-monitor", Parallel::oneMonitor, "hand-over", Parallel::handOver,
            "taking-turns", Parallel::takingTurns);

    private Parallel() {}

    private static long collatzSteps(long start) {
        long steps = 0;
        for (long value = start; value != 1; steps++) {
            value = value % 2 == 0 ? value / 2 : 3 * value + 1;
        }
        return steps;
    }

    private static long arithmetic() {
        return LongStream.range(1, 1_000_000).parallel().map(Parallel::collatzSteps).sum();
    }

    private static long grouping() {
        return IntStream.range(0, 3_000_000).parallel().mapToObj(number -> "item-" + number * 31L)
                .collect(Collectors.groupingBy(text -> text.substring(text.length() - 2), Collectors.counting()))
                .hashCode();
    }

    private static long sorting() {
        int[] numbers = new SplittableRandom(1).ints(2_000_000).toArray();
        return Arrays.stream(numbers).parallel().sorted().skip(numbers.length / 2).findFirst().orElseThrow();
    }

    private static long sharedMap() {
        Map<Long, Long> steps = new ConcurrentHashMap<>();
        return LongStream.range(0, 8_000_000).parallel()
                .map(number -> steps.computeIfAbsent(number * 7919 % 50_000 + 1, Parallel::collatzSteps)).sum();
    }

    private static long deflatedSize(int seed) {
        SplittableRandom random = new SplittableRandom(seed);
        byte[] text = new byte[100_000];
        for (int i = 0; i < text.length; i++) {
            text[i] = (byte) ('a' + random.nextInt(16));
        }
        try (Deflater deflater = new Deflater()) {
            deflater.setInput(text);
            deflater.finish();
            return deflater.deflate(new byte[text.length]);
        }
    }

    private static long deflating() {
        return IntStream.range(0, 48).parallel().mapToLong(Parallel::deflatedSize).sum();
    }

    private static long oneMonitor() {
        long[] total = {0};
        LongStream.range(1, 500_000).parallel().map(Parallel::collatzSteps).forEach(steps -> {
            synchronized (total) {
                total[0] += steps;
            }
        });
        return total[0];
    }

    private static long pass(BlockingQueue<Long> queue, boolean puts) {
        long sum = 0;
        try {
            for (long number = 1; number < 300_000; number++) {
                if (puts) {
                    queue.put(number);
                }
                sum += collatzSteps(puts ? number : queue.take());
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        return sum;
    }

    private static long handOver() {
        BlockingQueue<Long> queue = new ArrayBlockingQueue<>(64);
        CompletableFuture<Long> producer =
                CompletableFuture.supplyAsync(() -> pass(queue, true), task -> new Thread(task).start());
        return pass(queue, false) + producer.join();
    }

    private static long takeTurns(Semaphore own, Semaphore other) {
        long sum = 0;
        for (long turn = 1; turn < 2_000; turn++) {
            own.acquireUninterruptibly();
            for (long number = 16 * turn; number < 16 * (turn + 1); number++) {
                sum += collatzSteps(number);
            }
            other.release();
        }
        return sum;
    }

    private static long takingTurns() {
        LongAdder total = new LongAdder();
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int pair = 0; pair < 16; pair++) {
                Semaphore first = new Semaphore(1);
                Semaphore second = new Semaphore(0);
                executor.execute(() -> total.add(takeTurns(first, second)));
                executor.execute(() -> total.add(takeTurns(second, first)));
            }
        }
        return total.sum();
    }

    public static void main(String[] args) {
        long result = 0;
        long best = Long.MAX_VALUE;
        for (int round = 0; round < ROUNDS; round++) {
            long start = System.nanoTime();
            result += CASES.get(args[0]).getAsLong();
            best = Math.min(best, System.nanoTime() - start);
        }
        System.out.println(result + " " + best / 1000);
    }
}
