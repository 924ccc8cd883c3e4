import java.util.Stack;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;

/** Locks: three threads pass items along a monitor and a blocking queue, and each item takes uncontended locks. */
public class Conveyor {
    static final int ITEMS = 2_000_000;

    static final class Belt {
        private final int[] slots = new int[1024];
        private int head;
        private int tail;

        synchronized void put(int item) throws InterruptedException {
            while (tail - head == slots.length) {
                wait();
            }
            slots[tail++ % slots.length] = item;
            notify();
        }

        synchronized int take() throws InterruptedException {
            while (tail == head) {
                wait();
            }
            notify();
            return slots[head++ % slots.length];
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Belt belt = new Belt();
        BlockingQueue<Integer> queue = new ArrayBlockingQueue<>(1024);
        new Thread(new FutureTask<>(() -> {
            for (int i = 0; i < ITEMS; i++) {
                belt.put(i * 0x9e3779b1 >>> 12);
            }
            return null;
        })).start();
        new Thread(new FutureTask<>(() -> {
            StringBuffer label = new StringBuffer();
            for (int i = 0; i < ITEMS; i++) {
                int item = belt.take();
                label.setLength(0);
                queue.put(item + label.append('#').append(item).reverse().charAt(0));
            }
            return null;
        })).start();

        Stack<Integer> falling = new Stack<>();
        long checksum = 0;
        for (int i = 0; i < ITEMS; i++) {
            Integer item = queue.take();
            while (!falling.empty() && falling.peek() <= item) {
                checksum += falling.pop() ^ i;
            }
            falling.push(item);
        }
        System.out.println(checksum);
    }
}
