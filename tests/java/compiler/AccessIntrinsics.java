// stress: 2000
package compiler;

import static support.Sweep.bits;
import static support.Sweep.longs;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/** The internal Unsafe's atomic, ordered and unaligned accesses, reached through the library's public classes. */
public class AccessIntrinsics {
    static final VarHandle BYTES = MethodHandles.arrayElementVarHandle(byte[].class);
    static final VarHandle CHARS = MethodHandles.arrayElementVarHandle(char[].class);
    static final VarHandle SHORTS = MethodHandles.arrayElementVarHandle(short[].class);
    static final VarHandle FLAGS = MethodHandles.arrayElementVarHandle(boolean[].class);
    static final VarHandle DOUBLES = MethodHandles.arrayElementVarHandle(double[].class);

    static final AtomicInteger INT = new AtomicInteger();
    static final AtomicLong LONG = new AtomicLong();
    static final AtomicReference<long[]> REFERENCE = new AtomicReference<>(new long[1]);

    static long unaligned(ByteBuffer buffer, long a, long b) {
        int at = (int) b & 7;
        buffer.order(a < b ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        buffer.putLong(at, a).putInt(at + 7, (int) b).putShort(at + 3, (short) b).put(at + 1, (byte) a);
        return buffer.getLong(3) + 3L * buffer.getInt(at + 5) + 5L * buffer.getShort(at) + 7L * buffer.getChar(at + 9)
            + buffer.get(at) + (long) buffer.putDouble(9, a).getDouble(9);
    }

    public static void main(String[] args) {
        longs("int", (a, b) -> {
            INT.lazySet((int) a);
            return bits(INT.compareAndSet((int) b, 1)) + 3L * INT.getAndAdd((int) b) + 5L * INT.getAndSet((int) a)
                + 7L * INT.compareAndExchange((int) b, 2) + 11L * INT.updateAndGet(x -> ~x) + INT.getAcquire();
        });
        longs("long", (a, b) -> {
            LONG.setOpaque(a);
            return bits(LONG.compareAndSet(b, 1)) + 3 * LONG.getAndAdd(b) + 5 * LONG.getAndSet(a)
                + 7 * LONG.compareAndExchangeRelease(b, 2) + 11 * LONG.updateAndGet(x -> ~x) + LONG.getPlain();
        });
        longs("reference", (a, b) -> {
            long[] seen = REFERENCE.getAcquire();
            long[] witness = REFERENCE.compareAndExchange(a < b ? seen : null, new long[] {a});
            return bits(witness == seen, REFERENCE.compareAndSet(seen, new long[] {b})) + 5 * seen[0]
                + REFERENCE.getAndSet(new long[] {a ^ b})[0];
        });
        byte[] bytes = new byte[8];
        longs("byte", (a, b) -> {
            int at = (int) b & 7;
            BYTES.setRelease(bytes, at, (byte) a);
            return bits(BYTES.compareAndSet(bytes, at, (byte) b, (byte) -2))
                + 3L * (byte) BYTES.getAndAdd(bytes, at, (byte) b)
                + 5L * (byte) BYTES.getAndBitwiseXor(bytes, at ^ 1, (byte) a) + ByteBuffer.wrap(bytes).getLong();
        });
        char[] chars = new char[4];
        short[] shorts = new short[4];
        longs("char and short", (a, b) -> {
            int at = (int) a & 3;
            return (char) CHARS.compareAndExchange(chars, at, (char) a, (char) b)
                + 3L * (char) CHARS.getAndSet(chars, at ^ 1, (char) b) + 5L * (char) CHARS.getVolatile(chars, at ^ 2)
                + 7L * (short) SHORTS.compareAndExchange(shorts, at, (short) a, (short) b)
                + 11L * (short) SHORTS.getAndAdd(shorts, at ^ 1, (short) b);
        });
        boolean[] flags = new boolean[4];
        double[] doubles = new double[1];
        longs("boolean and double", (a, b) -> {
            VarHandle.fullFence();
            DOUBLES.setVolatile(doubles, 0, a / -1d);
            return bits((boolean) FLAGS.getAndBitwiseXor(flags, (int) a & 3, a < b),
                        FLAGS.compareAndSet(flags, (int) b & 3, true, false),
                        DOUBLES.compareAndSet(doubles, 0, (double) b, 0.5))
                + (long) (double) DOUBLES.getAndAdd(doubles, 0, 1.5) + (long) doubles[0];
        });
        ByteBuffer heap = ByteBuffer.allocate(24);
        ByteBuffer direct = ByteBuffer.allocateDirect(24);
        longs("heap buffer", (a, b) -> unaligned(heap, a, b));
        longs("direct buffer", (a, b) -> unaligned(direct, a, b));
    }
}
