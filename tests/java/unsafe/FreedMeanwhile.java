// cordon-only: 0
package unsafe;

import static support.Unsafes.UNSAFE;

/** A thread that is preempted between its check and its access never touches memory that has been freed. */
@SuppressWarnings("removal")
public class FreedMeanwhile {
    /** Large enough to be unmapped when it is freed, so that a late access would fault. */
    static final long SIZE = 16 << 20;

    static volatile long block;
    static volatile long accesses;

    public static void main(String[] args) throws InterruptedException {
        Thread writer = Thread.ofPlatform().start(() -> {
            while (block != -1) {
                try {
                    UNSAFE.putLong(block, UNSAFE.getLong(block + SIZE / 2));
                    accesses++;
                } catch (SecurityException e) {
                    Thread.yield();
                }
            }
        });
        for (int round = 0; round < 100 || accesses == 0; round++) {
            block = UNSAFE.allocateMemory(SIZE);
            Thread.yield();
            UNSAFE.freeMemory(block);
            Thread.yield();
        }
        block = -1;
        writer.join();
    }
}
