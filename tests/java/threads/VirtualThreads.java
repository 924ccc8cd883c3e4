// stress: 1000
package threads;

import static support.Check.attempt;
import static support.Check.print;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.atomic.AtomicLong;
import support.Await;

/** More virtual threads than the limit on platform threads, each parked with live references on its stack. */
public class VirtualThreads {
    static final int COUNT = 2000;

    static long parkAtDepth(int depth, CountDownLatch arrived, CountDownLatch gate) throws InterruptedException {
        long[] box = {depth};
        if (depth > 0) {
            return parkAtDepth(depth - 1, arrived, gate) + box[0];
        }
        arrived.countDown();
        gate.await();
        return 0;
    }

    public static void main(String[] args) throws Exception {
        ThreadLocal<String> local = ThreadLocal.withInitial(() -> "own");
        local.set("main's");
        Thread named = Await.start(Thread.ofVirtual().name("virtual-", 7), () -> {
            Thread self = Thread.currentThread();
            print(self.getName(), self.isVirtual(), self.isDaemon(), self.getPriority(), self.getState(),
                  self.getThreadGroup().getName(), local.get(), Thread.getAllStackTraces().containsKey(self));
            attempt("not a daemon", () -> self.setDaemon(false));
            synchronized (local) {
                Thread.sleep(2);
                Thread.yield();
                print(Thread.holdsLock(local), self == Thread.currentThread());
            }
        });
        named.join();
        print(named.getState());

        CountDownLatch arrived = new CountDownLatch(COUNT);
        CountDownLatch gate = new CountDownLatch(1);
        AtomicLong total = new AtomicLong();
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < COUNT; i++) {
                int depth = i % 100 == 0 ? 500 : i % 5;
                executor.submit(() -> total.addAndGet(parkAtDepth(depth, arrived, gate)));
            }
            arrived.await();
            System.gc();
            gate.countDown();
        }
        print(total);

        SynchronousQueue<Integer> first = new SynchronousQueue<>();
        SynchronousQueue<Integer> last = first;
        for (int i = 0; i < 100; i++) {
            SynchronousQueue<Integer> in = last;
            SynchronousQueue<Integer> out = last = new SynchronousQueue<>();
            Await.start(Thread.ofVirtual(), () -> out.put(in.take() + 1));
        }
        first.put(0);
        print(last.take());
        Await.start(Thread.ofVirtual(), () -> new CountDownLatch(1).await());
    }
}
