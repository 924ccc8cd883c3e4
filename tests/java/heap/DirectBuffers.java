// options: --memory 64m
package heap;

import static support.Check.attempt;
import static support.Check.print;
import static support.Check.show;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Memory outside the heap starts zeroed, reads back in both byte orders, and is freed with its owner. */
public class DirectBuffers {
    static void exercise(ByteBuffer buffer) {
        print(buffer, buffer.getLong(9), buffer.isDirect());
        buffer.put((byte) -1).putChar('語').putShort((short) -2).putInt(0x01020304).putLong(Long.MIN_VALUE + 5)
            .putFloat(1.5f).putDouble(-0.1).flip();
        print(buffer.get(), buffer.getChar(), buffer.getShort(), buffer.getInt(), buffer.getLong(), buffer.getFloat(),
              buffer.getDouble());
        show("underflow", buffer::get);
        buffer.clear().position(32).slice().order(buffer.order()).asLongBuffer().put(new long[] {1, 2, 3, -4});
        int[] ints = new int[15];
        buffer.position(1).asIntBuffer().get(ints);
        byte[] bytes = new byte[20];
        buffer.position(3).compact().get(0, bytes);
        print(ints, bytes, buffer.clear().hashCode(), buffer.mismatch(ByteBuffer.wrap(bytes)));
        show("past the end", () -> buffer.getInt(61));
        attempt("read-only", () -> buffer.asReadOnlyBuffer().put((byte) 0));
    }

    public static void main(String[] args) {
        for (ByteOrder order : new ByteOrder[] {ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN}) {
            exercise(ByteBuffer.allocateDirect(64).order(order));
            exercise(ByteBuffer.allocate(64).order(order));
        }

        // Together these buffers hold twice the memory limit. Only a slice keeps the first alive.
        ByteBuffer slice = ByteBuffer.allocateDirect(1 << 20).putInt(1000, 77).slice(1000, 4);
        int dirty = 0;
        for (int i = 0; i < 64; i++) {
            ByteBuffer buffer = ByteBuffer.allocateDirect(2 << 20);
            dirty |= buffer.getInt(1000);
            buffer.putInt(1000, -1);
        }
        print(dirty, slice.getInt());

        for (Arena arena : new Arena[] {Arena.ofConfined(), Arena.ofShared()}) {
            MemorySegment segment = arena.allocate(16, 8).fill((byte) 1);
            segment.set(ValueLayout.JAVA_INT, 4, 5);
            print(segment.toArray(ValueLayout.JAVA_INT));
            arena.close();
            show("closed", () -> segment.get(ValueLayout.JAVA_INT, 0));
        }
    }
}
