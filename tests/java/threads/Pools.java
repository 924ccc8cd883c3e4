// stress: 500
package threads;

import static support.Check.print;
import static support.Check.show;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.TreeMap;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;

/** Executors, fork-join, futures, timers and the synchronizers of java.util.concurrent. */
public class Pools {
    static int guarded;

    static void contend(ExecutorService pool) throws Exception {
        ConcurrentHashMap<Integer, Integer> counts = new ConcurrentHashMap<>();
        AtomicLong atomic = new AtomicLong();
        LongAdder adder = new LongAdder();
        ReentrantLock lock = new ReentrantLock();
        CyclicBarrier barrier = new CyclicBarrier(4, () -> print("round", guarded));
        Callable<Void> task = () -> {
            for (int i = 1; i <= 900; i++) {
                counts.merge(i % 7, 1, Integer::sum);
                atomic.accumulateAndGet(i, Long::sum);
                adder.add(i);
                lock.lock();
                guarded++;
                lock.unlock();
                if (i % 300 == 0) {
                    barrier.await();
                }
            }
            return null;
        };
        for (Future<Void> future : pool.invokeAll(Collections.nCopies(4, task))) {
            future.get();
        }
        print(new TreeMap<>(counts), atomic, adder);
    }

    public static void main(String[] args) throws Exception {
        try (ExecutorService pool = Executors.newFixedThreadPool(4)) {
            contend(pool);
            show("failure", () -> pool.submit(() -> 1 / args.length).get());
            Future<?> endless = pool.submit(() -> new CountDownLatch(1).await(1, TimeUnit.DAYS));
            show("timeout", () -> endless.get(5, TimeUnit.MILLISECONDS));
            print(endless.cancel(true), endless.state());

            ArrayBlockingQueue<Integer> queue = new ArrayBlockingQueue<>(2);
            pool.submit(() -> {
                for (int i = 0; i < 20; i++) {
                    queue.put(i);
                }
                return null;
            });
            List<Integer> received = new ArrayList<>();
            while (received.size() < 20) {
                received.add(queue.take());
            }
            print(received);
        }
        try (ForkJoinPool pool = new ForkJoinPool(3)) {
            print(pool.submit(() -> IntStream.range(0, 5000).parallel().mapToLong(i -> (long) i * i).sum()).get());
        }
        print(CompletableFuture.supplyAsync(() -> 6)
                  .thenCombine(CompletableFuture.supplyAsync(() -> 7), (a, b) -> a * b).join(),
              new CompletableFuture<>().completeOnTimeout("late", 2, TimeUnit.MILLISECONDS).join());
        try (ScheduledExecutorService scheduler = Executors.newSingleThreadScheduledExecutor()) {
            scheduler.schedule(() -> print("first"), 1, TimeUnit.MILLISECONDS);
            scheduler.schedule(() -> print("second"), 10, TimeUnit.MILLISECONDS).get();
        }
        Timer timer = new Timer();
        timer.schedule(new TimerTask() {
            @Override
            public void run() {
                print("timer");
                timer.cancel();
            }
        }, 5);
    }
}
