// modes: int
package cores;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.Exchanger;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;

/** What the JDK marks as contended, a whole class or some fields, has 128 bytes of padding on each side. */
public class Padding {
    static Object kept;

    static long sizeOf(Supplier<Object> maker) {
        ThreadMXBean bean = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long least = Long.MAX_VALUE;
        for (int round = 0; round < 5; round++) {
            long before = bean.getCurrentThreadAllocatedBytes();
            kept = maker.get();
            least = Math.min(least, bean.getCurrentThreadAllocatedBytes() - before);
        }
        return least;
    }

    public static void main(String[] args) {
        System.out.println(sizeOf(Exchanger::new) > 256);
        System.out.println(sizeOf(() -> new ForkJoinPool(1)) > 512);
        System.out.println(sizeOf(LongAdder::new) < 64);
    }
}
