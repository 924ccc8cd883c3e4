// options: --memory 64m
// cordon-only: 0
package heap;

import static support.Check.equal;
import static support.Check.fails;
import static support.Check.that;

import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Running out of memory is an error that a program can catch, and each use can have what the others gave up. */
public class Recovery {
    static final int MIB = 1 << 20;
    static final int PIECE = MIB / 16;

    /** Returns how many MiB it could hold. */
    static int fill(Supplier<Object> piece) {
        List<Object> held = new ArrayList<>(2048);
        try {
            while (true) {
                held.add(piece.get());
            }
        } catch (OutOfMemoryError e) {
            int count = held.size();
            held.clear();
            return count * PIECE / MIB;
        }
    }

    public static void main(String[] args) {
        for (int round = 0; round < 2; round++) {
            int heap = fill(() -> new byte[PIECE]);
            that(heap >= 40 && heap < 64, "the heap held " + heap);
            int direct = fill(() -> ByteBuffer.allocateDirect(PIECE));
            that(direct >= 40 && direct < 64, "direct buffers held " + direct);
        }
        equal(40 * MIB, new byte[40 * MIB].length);
        equal("Java heap space", fails(OutOfMemoryError.class, () -> equal(0, new long[20 * MIB].length)).getMessage());
        equal("Requested array size exceeds VM limit",
                fails(OutOfMemoryError.class, () -> equal(0, new byte[Integer.MAX_VALUE].length)).getMessage());

        List<SoftReference<byte[]>> cache = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            cache.add(new SoftReference<>(new byte[MIB]));
            equal(MIB, ByteBuffer.allocateDirect(MIB).capacity());
        }
        that(cache.getFirst().get() == null, "soft references give way");
    }
}
