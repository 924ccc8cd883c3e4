// options: --cpus 3
// modes: default eager stress cores
// stress: 20000
package cores;

import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.ArrayDeque;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.Phaser;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.StampedLock;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import support.Check;
import support.Race;

/** More threads than carriers, on the library's concurrent classes. No update may be lost, and no wake-up. */
public final class Concurrent {
    private static final int THREADS = 4;
    private static final int TIMES = 20_000;

    private static long guarded;

    /** Its thread keeps its C frames, and so its carrier, while the others wait for it. */
    private static final class Slow {
        static final long VALUE = IntStream.range(0, 20).mapToLong(Concurrent::nap).sum();
    }

    private static long nap(int number) {
        LockSupport.parkNanos(100_000);
        return number;
    }

    private static void blockingInC() throws Throwable {
        Pipe[] ring = {Pipe.open(), Pipe.open(), Pipe.open(), Pipe.open()};
        LongAdder sum = new LongAdder();
        ring[0].sink().write(ByteBuffer.allocate(1));
        Race.run(ring.length, number -> {
            sum.add(Slow.VALUE);
            ByteBuffer token = ByteBuffer.allocate(1);
            for (int i = 0; i < 100; i++) {
                sum.add(ring[number].source().read(token.clear()));
                ring[(number + 1) % ring.length].sink().write(token.flip());
            }
        });
        Check.print(sum);
    }

    private static void counters() throws Throwable {
        AtomicLong atomic = new AtomicLong();
        LongAdder adder = new LongAdder();
        AtomicReference<Long> boxed = new AtomicReference<>(0L);
        StringBuffer text = new StringBuffer();
        Race.run(THREADS, number -> {
            for (int i = 0; i < TIMES; i++) {
                atomic.incrementAndGet();
                adder.add(2);
                boxed.updateAndGet(value -> value + 3);
                text.append('x');
            }
        });
        Check.print(atomic, adder, boxed, text.length());
    }

    private static void exclusion(Lock lock) throws Throwable {
        guarded = 0;
        Race.run(THREADS, number -> {
            for (int i = 0; i < TIMES; i++) {
                lock.lock();
                guarded++;
                lock.unlock();
            }
        });
        Check.print(guarded);
    }

    private static void collections() throws Throwable {
        ConcurrentHashMap<Integer, Integer> map = new ConcurrentHashMap<>();
        ConcurrentSkipListSet<Integer> set = new ConcurrentSkipListSet<>();
        ConcurrentLinkedQueue<Integer> queue = new ConcurrentLinkedQueue<>();
        LongAdder taken = new LongAdder();
        Race.run(THREADS, number -> {
            for (int i = 0; i < TIMES; i++) {
                map.merge(i % 5000, 1, Integer::sum);
                set.add(i % 1000 * THREADS + number);
                queue.add(i);
                taken.add(queue.remove());
            }
        });
        Check.print(map.size(), map.values().stream().distinct().toList(), set.size(), taken);
    }

    private static void handOver(BlockingQueue<Integer> queue) throws Throwable {
        LongAdder sum = new LongAdder();
        Race.run(THREADS, number -> {
            for (int i = 0; i < TIMES / 20; i++) {
                if (number % 2 == 0) {
                    queue.put(i);
                } else {
                    sum.add(queue.take());
                }
            }
        });
        Check.print(queue.getClass().getSimpleName(), sum);
    }

    private static void waitAndNotify() throws Throwable {
        ArrayDeque<Integer> buffer = new ArrayDeque<>();
        guarded = 0;
        Race.run(THREADS, number -> {
            for (int i = 0; i < TIMES / 10; i++) {
                synchronized (buffer) {
                    while (buffer.size() == (number % 2 == 0 ? 4 : 0)) {
                        buffer.wait();
                    }
                    if (number % 2 == 0) {
                        buffer.add(i);
                    } else {
                        guarded += buffer.remove();
                    }
                    buffer.notifyAll();
                }
            }
        });
        Check.print(guarded);
    }

    private static void phases() throws Throwable {
        Phaser phaser = new Phaser(THREADS);
        int[] rounds = new int[THREADS];
        Race.run(THREADS, number -> {
            for (int round = 1; round <= 200; round++) {
                rounds[number] = round;
                phaser.arriveAndAwaitAdvance();
                Check.that(rounds[(number + 1) % THREADS] >= round, "a neighbor is behind");
            }
        });
        Check.print(phaser.getPhase());
    }

    private static void pools() throws Exception {
        try (ForkJoinPool pool = new ForkJoinPool(THREADS)) {
            Check.print(pool.submit(() -> IntStream.range(0, 5 * TIMES).parallel().mapToObj(Integer::toString)
                    .collect(Collectors.groupingByConcurrent(String::length, Collectors.counting()))).get());
        }
        Semaphore permit = new Semaphore(1);
        guarded = 0;
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 2000; i++) {
                executor.execute(() -> {
                    permit.acquireUninterruptibly();
                    long before = guarded;
                    Thread.yield();
                    guarded = before + 1;
                    permit.release();
                });
            }
        }
        Check.print(guarded);
    }

    public static void main(String[] args) throws Throwable {
        blockingInC();
        counters();
        exclusion(new ReentrantLock());
        exclusion(new StampedLock().asWriteLock());
        collections();
        handOver(new ArrayBlockingQueue<>(2));
        handOver(new SynchronousQueue<>());
        handOver(new LinkedTransferQueue<>());
        waitAndNotify();
        phases();
        pools();
    }
}
