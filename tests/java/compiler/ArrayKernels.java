package compiler;

import static support.Check.print;

import java.nio.ByteBuffer;
import java.util.Arrays;
import support.Digest;

/** Filling, hashing and comparing each kind of array over every short range, and then over ranges that are not there. */
public class ArrayKernels {
    interface Operation {
        int apply(int from, int to);
    }

    static final int SIZE = 75;

    static void sweep(String label, Operation operation) {
        Digest digest = new Digest();
        for (int margin = 0; margin <= 1; margin++) {
            for (int from = -margin; from <= SIZE + margin; from += 1 + from / 8) {
                for (int to = from - margin; to <= SIZE + margin; to++) {
                    try {
                        digest.add(operation.apply(from, to));
                    } catch (IllegalArgumentException | IndexOutOfBoundsException | NullPointerException e) {
                        digest.add(e.getClass().getName());
                    }
                }
            }
        }
        print(label, digest);
    }

    public static void main(String[] args) {
        boolean[] flags = new boolean[SIZE];
        byte[] bytes = new byte[SIZE];
        char[] chars = new char[SIZE];
        short[] shorts = new short[SIZE];
        int[] ints = new int[SIZE];
        long[] longs = new long[SIZE];
        sweep("boolean", (from, to) -> {
            Arrays.fill(flags, from, to, to % 3 == 0);
            return Arrays.hashCode(flags) + Arrays.mismatch(flags, from, to, flags, 0, to);
        });
        sweep("byte", (from, to) -> {
            Arrays.fill(bytes, from, to, (byte) (to * -77));
            return Arrays.hashCode(Arrays.copyOf(bytes, to)) + Arrays.mismatch(bytes, from, to, bytes, 0, to);
        });
        sweep("char", (from, to) -> {
            Arrays.fill(chars, from, to, (char) (to * -777));
            return Arrays.hashCode(Arrays.copyOf(chars, to)) + Arrays.compare(chars, from, to, chars, 0, to);
        });
        sweep("short", (from, to) -> {
            Arrays.fill(shorts, from, to, (short) (to * -777));
            return Arrays.hashCode(Arrays.copyOf(shorts, to)) + Arrays.mismatch(shorts, from, to, shorts, 0, to);
        });
        sweep("int", (from, to) -> {
            Arrays.fill(ints, from, to, to * -77_777_777);
            return Arrays.hashCode(Arrays.copyOf(ints, to)) + Arrays.mismatch(ints, from, to, ints, 0, to);
        });
        sweep("long", (from, to) -> {
            Arrays.fill(longs, from, to, to * -77_777_777_777_777L);
            return Arrays.hashCode(longs) + Arrays.mismatch(longs, from, to, longs, 0, to);
        });
        sweep("whole", (from, to) -> {
            int[] fresh = from < 0 ? null : new int[Math.abs(to)];
            Arrays.fill(fresh, from - 5);
            return Arrays.hashCode(fresh);
        });
        sweep("double", (from, to) -> {
            double[] left = new double[SIZE];
            double[] right = new double[SIZE];
            left[from] = Double.NaN;
            right[from] = Double.longBitsToDouble(-1);
            right[to] = -0.0;
            return Arrays.mismatch(left, right);
        });
        ByteBuffer direct = ByteBuffer.allocateDirect(SIZE).put(0, bytes);
        sweep("buffer", (from, to) -> (to == SIZE ? direct : ByteBuffer.wrap(bytes)).slice(from, to - from)
                                          .mismatch(ByteBuffer.wrap(bytes, from / 2, to - from)));
        String wide = "\u0161bc".repeat(SIZE / 3);
        sweep("getChars", (from, to) -> {
            (to % 2 == 0 ? wide : "a\u00e9c".repeat(SIZE / 3)).getChars(from, to, chars, from / 2);
            return Arrays.hashCode(chars);
        });
    }
}
