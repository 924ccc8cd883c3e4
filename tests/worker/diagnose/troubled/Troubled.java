import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Gets into the trouble that its argument names. */
public class Troubled {
    record Link(long number, Link next) {}

    static long marker = 0x1122334455667788L;
    static volatile long sink;

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "spin" -> spin();
            case "deadlock" -> deadlock();
            case "crowd" -> crowd();
            case "hoard" -> hoard();
            case "direct" -> direct();
            case "recover" -> recover();
            default -> throw new IllegalArgumentException(args[0]);
        }
    }

    static void spin() {
        Thread.currentThread().setName("busy\nthread");
        for (;;) {
            sink++;
        }
    }

    /** A cycle through a monitor and a ReentrantLock, and a thread that only waits behind it. Ends with its input. */
    static void deadlock() throws Exception {
        Object monitor = new Object();
        ReentrantLock lock = new ReentrantLock();
        CountDownLatch held = new CountDownLatch(2);
        Thread left = Thread.ofPlatform().daemon().name("left").start(() -> {
            synchronized (monitor) {
                meet(held);
                lock.lock();
            }
        });
        Thread right = Thread.ofVirtual().name("right").start(() -> {
            lock.lock();
            meet(held);
            synchronized (monitor) {
                sink++;
            }
        });
        held.await();
        Thread behind = Thread.ofPlatform().daemon().name("behind").start(lock::lock);
        while (!lock.hasQueuedThread(left) || !lock.hasQueuedThread(behind) || right.getState() != Thread.State.BLOCKED) {
            Thread.sleep(1);
        }
        System.out.println("stuck");
        System.out.println("read " + System.in.read());
    }

    static void meet(CountDownLatch latch) {
        latch.countDown();
        while (latch.getCount() > 0) {
            Thread.yield();
        }
    }

    static void crowd() {
        for (int i = 0; i < 3000; i++) {
            Thread.startVirtualThread(LockSupport::park);
        }
        spin();
    }

    static void hoard() {
        for (Link chain = null; ; ) {
            chain = new Link(chain == null ? 0 : chain.number() + 1, chain);
        }
    }

    static void direct() {
        for (List<ByteBuffer> buffers = new ArrayList<>(); ; ) {
            buffers.add(ByteBuffer.allocateDirect(1 << 20));
        }
    }

    static void recover() {
        try {
            hoard();
        } catch (OutOfMemoryError e) {
            System.out.println("recovered");
        }
    }
}
