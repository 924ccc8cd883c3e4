// flags: -Xmx24m
package heap;

import static support.Check.print;
import static support.Check.show;

/** An OutOfMemoryError can be caught, and the whole heap is usable again afterwards. */
public class Exhaustion {
    static Object[] hoard;

    static long fill(int size) {
        long bytes = 0;
        try {
            while (true) {
                hoard = new Object[] {hoard, new byte[size]};
                bytes += size;
            }
        } catch (OutOfMemoryError e) {
            hoard = null;
            print(e);
        }
        return bytes;
    }

    public static void main(String[] args) {
        show("past the VM's limit", () -> new long[Integer.MAX_VALUE]);
        show("past the heap", () -> new long[1 << 29]);
        show("in the second dimension", () -> new int[100][1 << 20]);
        for (int size : new int[] {1000, 100_000, 2 << 20, 1000}) {
            long bytes = fill(size);
            print(size, bytes > 12 << 20, bytes <= 24 << 20);
        }
    }
}
