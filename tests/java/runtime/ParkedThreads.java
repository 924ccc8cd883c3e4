// options: --memory 32m
package runtime;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import support.Check;

/** A parked virtual thread costs little more than its frames, and they come through collections intact. */
public final class ParkedThreads {
    private static final int COUNT = 15_000;
    private static final AtomicLong SUM = new AtomicLong();
    private static volatile Object garbage;

    private ParkedThreads() {}

    private static void churn() {
        for (int i = 0; i < 100_000; i++) {
            garbage = new long[100];
        }
    }

    private static void work(int number, CountDownLatch[] arrived, CountDownLatch[] gates) {
        for (int round = 0; round < gates.length; round++) {
            int[] young = {number + round};
            arrived[round].countDown();
            try {
                gates[round].await();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            SUM.addAndGet(young[0]);
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        CountDownLatch[] arrived = {new CountDownLatch(COUNT), new CountDownLatch(COUNT)};
        CountDownLatch[] gates = {new CountDownLatch(1), new CountDownLatch(1)};
        Thread[] threads = new Thread[COUNT];
        for (int i = 0; i < COUNT; i++) {
            int number = i;
            threads[i] = Thread.ofVirtual().start(() -> work(number, arrived, gates));
        }
        for (int round = 0; round < gates.length; round++) {
            arrived[round].await();
            churn();
            gates[round].countDown();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        Check.print(SUM);
    }
}
