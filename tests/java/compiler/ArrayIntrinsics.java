// stress: 2000
package compiler;

import static support.Check.print;

import java.util.Arrays;
import java.util.Objects;
import support.Digest;
import support.Edges;
import support.Sweep;

/** Copying, filling, comparing and hashing arrays of each element size, at every length and offset that matters. */
public class ArrayIntrinsics {
    static final int[] OFFSETS = {0, 1, 3, 8, -1, Integer.MAX_VALUE};

    static final class Data {
        final byte[] bytes;
        final char[] chars;
        final short[] shorts;
        final int[] ints;
        final long[] longs;
        final double[] doubles;
        final Integer[] boxes;

        Data(int length) {
            bytes = new byte[length];
            chars = new char[length];
            shorts = new short[length];
            ints = new int[length];
            longs = new long[length];
            doubles = new double[length];
            boxes = new Integer[length];
            for (int i = 0; i < length; i++) {
                doubles[i] = longs[i] = (i + 1) * 0x9e3779b97f4a7c15L;
                boxes[i] = ints[i] = (int) longs[i];
                chars[i] = (char) (shorts[i] = (short) longs[i]);
                bytes[i] = (byte) longs[i];
            }
        }
    }

    interface Operation {
        Object apply(Data data, int length, int a, int b);
    }

    static void sweep(String label, Operation operation) {
        Digest digest = new Digest();
        for (int length : Edges.LENGTHS) {
            Data data = new Data(length);
            for (int a : OFFSETS) {
                for (int b : OFFSETS) {
                    try {
                        digest.add(Arrays.deepHashCode(new Object[] {operation.apply(data, length, a, b)}));
                    } catch (RuntimeException e) {
                        digest.add(e);
                    }
                }
            }
        }
        print(label, digest);
    }

    static <T> T overlap(T array, int length, int from, int to) {
        System.arraycopy(array, from, array, to, length - Math.max(from, to));
        return array;
    }

    static void copies() {
        sweep("overlap", (d, n, a, b) -> new Object[] {
            overlap(d.bytes.clone(), n, a, b), overlap(d.chars.clone(), n, a, b), overlap(d.ints.clone(), n, a, b),
            overlap(d.longs.clone(), n, a, b), overlap(d.boxes.clone(), n, a, b)});
        sweep("known type", (d, n, a, b) -> {
            short[] into = new short[n + 3];
            System.arraycopy(d.shorts, a, into, b, n - a);
            System.arraycopy(into, 0, into, 1, 2);
            return into;
        });
        sweep("checked stores", (d, n, a, b) -> {
            Object[] mixed = Arrays.copyOf(d.boxes, n + 1, Object[].class);
            mixed[a] = b == 0 ? "text" : null;
            return Arrays.copyOfRange(mixed, b, n, Number[].class);
        });
        sweep("copyOf", (d, n, a, b) -> {
            int length = (n + a - b) % 1000;
            return new Object[] {Arrays.copyOf(d.bytes, length), Arrays.copyOf(d.doubles, length),
                                 Arrays.copyOf(d.boxes, length), Arrays.copyOf(d.boxes, 0).getClass().getName()};
        });
        sweep("copyOfRange", (d, n, a, b) -> new Object[] {
            Arrays.copyOfRange(d.boxes, a, n + b % 100), Arrays.copyOfRange(d.bytes, a, n + b % 100),
            Arrays.copyOfRange(d.ints, a, n + b % 100)});
        sweep("fill", (d, n, a, b) -> {
            Arrays.fill(d.bytes, a, n - b, (byte) (a - b));
            Arrays.fill(d.chars, a, n - b, (char) ~a);
            Arrays.fill(d.ints, a, n - b, a - b);
            return new Object[] {d.bytes, d.chars, d.ints};
        });
    }

    static void comparisons() {
        sweep("mismatch", (d, n, a, b) -> {
            Data other = new Data(n);
            int at = n - 1 - b;
            other.bytes[at] ^= (byte) 0x80;
            other.chars[at] ^= 0x8000;
            other.ints[at] ^= 1 << 31;
            other.longs[at] ^= 1L << 63;
            other.doubles[at] = d.doubles[at] = Double.NaN;
            return new int[] {
                Arrays.mismatch(d.bytes, a, n, other.bytes, a, n), Arrays.mismatch(d.chars, a, n, other.chars, a, n),
                Arrays.mismatch(d.ints, a, n, other.ints, a, n), Arrays.mismatch(d.longs, other.longs),
                Arrays.mismatch(d.doubles, other.doubles), Arrays.compare(d.bytes, other.bytes),
                Arrays.compareUnsigned(d.bytes, other.bytes), Arrays.mismatch(d.bytes, 0, at, other.bytes, 0, n),
                Sweep.bits(Arrays.equals(d.bytes, other.bytes), Arrays.equals(d.chars, other.chars),
                           Arrays.equals(d.shorts, other.shorts), Arrays.equals(d.bytes, null))};
        });
        Sweep.ints("checkIndex", (a, b) -> {
            try {
                return Objects.checkIndex(a, b) + Objects.checkFromIndexSize(a, a, b);
            } catch (IndexOutOfBoundsException e) {
                return e.getClass().getName().length();
            }
        });
        Sweep.longs("long checkIndex", (a, b) -> {
            try {
                return Objects.checkIndex(a, b);
            } catch (IndexOutOfBoundsException e) {
                return e.getMessage().length();
            }
        });
    }

    public static void main(String[] args) {
        copies();
        comparisons();
    }
}
