package compiler;

import java.util.Arrays;
import java.util.SplittableRandom;
import support.Edges;

/** Loops that the compiler runs in vectors, over every remainder, offset and overlap. */
public class Vectors {
    private interface Kernel {
        long run(int from, int to, int shift, boolean same);
    }

    private static final int SIZE = 200;
    private static final SplittableRandom RANDOM = new SplittableRandom(7);
    private static final int[] INTS = RANDOM.ints(SIZE).toArray();
    private static final int[] OTHER_INTS = RANDOM.ints(SIZE).toArray();
    private static final long[] LONGS = RANDOM.longs(SIZE).toArray();
    private static final double[] DOUBLES = RANDOM.doubles(SIZE, -9, 9).toArray();
    private static final float[] FLOATS = new float[SIZE];
    private static final byte[] BYTES = new byte[SIZE];
    private static final byte[] OTHER_BYTES = new byte[SIZE];
    private static final short[] SHORTS = new short[SIZE];
    private static final char[] CHARS = new char[SIZE];
    private static final int[] EDGE_INTS = new int[SIZE];
    private static final double[] EDGE_DOUBLES = new double[SIZE];
    private static final float[] EDGE_FLOATS = new float[SIZE];

    static {
        for (int i = 0; i < SIZE; i++) {
            EDGE_INTS[i] = Edges.INTS[i % Edges.INTS.length];
            EDGE_DOUBLES[i] = Edges.DOUBLES[i % Edges.DOUBLES.length];
            EDGE_FLOATS[i] = Edges.FLOATS[i % Edges.FLOATS.length];
        }
    }

    private static void shifted(int[] to, int[] from, int first, int end, int shift) {
        for (int i = first; i < end; i++) to[i + shift] = from[i] * 3 + (from[i] >>> 7 ^ i);
    }

    private static void storeThenLoad(int[] to, int[] from, int[] out, int first, int end, int shift) {
        for (int i = first; i < end; i++) {
            to[i] += 5;
            out[i] = from[i + shift] - Integer.rotateLeft(out[i], 9);
        }
    }

    private static void bytes(byte[] to, byte[] from, int first, int end, int shift) {
        for (int i = first; i < end; i++) to[i + shift] = (byte) (to[i + shift] + 7 ^ from[i]);
    }

    private static long falling(int[] to, int[] from, byte[] marks, int first, int end, int shift) {
        long total = 3;
        for (int i = end; i >= first; i--) to[i] = Math.max(to[i] >> 1, from[i - shift] + i);
        for (int i = end; i > first; i--) {
            to[i] += 5;
            OTHER_INTS[i] ^= from[i + shift];
        }
        for (int i = end; i > first; i--) marks[i + shift] = (byte) (marks[i + shift] * 2 + 1 ^ marks[i]);
        for (int i = end; i >= first; i--) SHORTS[i] = (short) (to[i] + i);
        for (int i = end; i >= first; i--) total += LONGS[i] ^ to[i] - i ^ SHORTS[i];
        return total + Arrays.hashCode(marks);
    }

    /** The element at `pivot` may be one that the loop stores. */
    private static long fixedElements(int[] to, int[] from, int first, int end, int pivot) {
        for (int i = first; i < end; i++) to[i] += from[pivot] * OTHER_INTS[i] + 1;
        for (int i = end; i > first; i--) {
            to[i] ^= i;
            OTHER_INTS[i] -= from[pivot];
        }
        for (int i = first; i < end; i++) DOUBLES[i] = (DOUBLES[i] + i) / 3 - DOUBLES[pivot] / 2;
        for (int i = end; i >= first; i--) BYTES[i] = (byte) (BYTES[i] + BYTES[pivot] + 3);
        for (int i = first; i < end; i++) CHARS[i] = (char) (CHARS[i] + CHARS[pivot] + 5);
        for (int i = first; i < end; i++) LONGS[i] += LONGS[pivot] ^ to[pivot];
        return Arrays.hashCode(to) + Arrays.hashCode(OTHER_INTS) + Arrays.hashCode(DOUBLES) + Arrays.hashCode(BYTES)
            + Arrays.hashCode(CHARS) + Arrays.hashCode(LONGS);
    }

    private static long narrowAndWide(int from, int to) {
        for (int i = from; i < to; i++) BYTES[i] = (byte) (INTS[i] >> 3);
        for (int i = from; i < to; i++) SHORTS[i] = (short) (INTS[i] + BYTES[i] + CHARS[i]);
        for (int i = from; i < to; i++) CHARS[i] = (char) (CHARS[i] * 5 + (SHORTS[i] << 2));
        for (int i = from; i < to; i++) OTHER_BYTES[i] = (byte) (OTHER_BYTES[i] + BYTES[i] >> 1);
        for (int i = from; i < to; i++) INTS[i] += (byte) OTHER_INTS[i] - (char) INTS[i] + (short) i;
        return Arrays.hashCode(SHORTS) + Arrays.hashCode(CHARS) + Arrays.hashCode(OTHER_BYTES);
    }

    private static long reductions(int from, int to) {
        int sum = 11;
        int least = 1 << 30;
        int bits = 5;
        long total = -3;
        long mixed = 9;
        for (int i = from; i < to; i++) sum += Math.abs(INTS[i] - OTHER_INTS[i]);
        for (int i = from; i < to; i++) least = Math.min(least, INTS[i] + i);
        for (int i = from; i < to; i++) bits ^= -INTS[i];
        for (int i = from; i < to; i++) total = total - INTS[i] + (OTHER_INTS[i] & 0xffffffffL);
        for (int i = from; i < to; i++) mixed ^= LONGS[i] << 5 | LONGS[i] >>> 17;
        INTS[from] += sum;
        return sum + 31L * least + 961L * bits + total * 7 + mixed;
    }

    private static long floating(int from, int to) {
        for (int i = from; i < to; i++) FLOATS[i] = (float) DOUBLES[i] * 0.3f - Math.abs(FLOATS[i]) / 3 + (INTS[i] >> 28);
        for (int i = from; i < to; i++) DOUBLES[i] = -Math.sqrt(Math.abs(DOUBLES[i])) + FLOATS[i] / 7.0 + (i & 3);
        return Arrays.hashCode(FLOATS) + Arrays.hashCode(DOUBLES);
    }

    private static long severalReductions(int from, int to) {
        int least = Integer.MAX_VALUE;
        int most = Integer.MIN_VALUE;
        long squares = 1;
        for (int i = from; i < to; i++) {
            least = Math.min(least, INTS[i] + i);
            most = Math.max(most, INTS[i]);
            squares += (long) INTS[i] * INTS[i];
        }
        long low = 7;
        long high = -7;
        for (int i = to; i > from; i--) {
            low = Math.min(low, LONGS[i]);
            high = Math.max(LONGS[i] + i, high);
        }
        int sum = 0;
        int sumOfSums = 0;
        for (int i = from; i < to; i++) {
            sum += INTS[i];
            sumOfSums += sum;
        }
        for (int i = from; i < to; i++) LONGS[i] = Math.max(LONGS[i] * LONGS[i + 9] + i, Math.min(low * 5, LONGS[i + 8]));
        for (int i = from; i < to; i++) LONGS[i] = LONGS[i] >= LONGS[i + 8] ? LONGS[i] << 1 : LONGS[i + 8] + squares;
        return ((least * 31L + most) * 31 + squares + low) * 31 + high + sumOfSums + Arrays.hashCode(LONGS);
    }

    private static long bitwise(int from, int to, int shift) {
        int[] ints = new int[SIZE];
        long[] longs = new long[SIZE];
        for (int i = from; i < to; i++) ints[i] = (INTS[i] << shift) + (INTS[i] >> OTHER_INTS[i]) + (INTS[i] >>> i);
        for (int i = from; i < to; i++) longs[i] = (LONGS[i] << shift) + (LONGS[i] >> INTS[i]) + (LONGS[i] >>> i);
        for (int i = from; i < to; i++) longs[i] += Math.abs(LONGS[i + shift] >> 9);
        for (int i = from; i < to; i++) ints[i] += Integer.bitCount(INTS[i + shift]);
        for (int i = from; i < to; i++) ints[i] ^= Long.bitCount(longs[i]) + (int) longs[i] + Integer.bitCount(ints[i]);
        for (int i = from; i < to; i++) BYTES[i] = (byte) (BYTES[i] << shift | 1);
        for (int i = from; i < to; i++) SHORTS[i] = (short) (SHORTS[i] << shift | 1);
        return Arrays.hashCode(ints) * 31L + Arrays.hashCode(longs) + Arrays.hashCode(BYTES) + Arrays.hashCode(SHORTS);
    }

    private static long divisions(int[] values, int from, int to) {
        int[] ints = new int[SIZE];
        for (int i = from; i < to; i++) ints[i] = values[i] / 3 + values[i] / -7;
        for (int i = from; i < to; i++) ints[i] += values[i] % 1_000_000_007 + values[i] / Integer.MAX_VALUE;
        for (int i = from; i < to; i++) ints[i] ^= (values[i] >>> 1) / 9 + (values[i] & 255) % 10;
        for (int i = from; i < to; i++) ints[i] += (int) ((values[i] & 0xffffffffL) * 0xfedcba98L >> 35);
        for (int i = from; i < to; i++) ints[i] += (int) (LONGS[i] + values[i] / 5);
        for (int i = from; i < to; i++) BYTES[i] = (byte) (BYTES[i] / 3 + 77);
        return Arrays.hashCode(ints) + Arrays.hashCode(BYTES);
    }

    private static long conditionalSums(int from, int to) {
        int count = 0;
        long sum = 0;
        for (int i = from; i < to; i++) {
            if (INTS[i] > OTHER_INTS[i]) {
                count++;
            }
        }
        for (int i = from; i < to; i++) {
            int value = INTS[i];
            sum = (value & 4) == 0 ? sum : sum + value;
        }
        return sum * 31 + count;
    }

    /** Over the shifts, each edge value meets each other. */
    private static long edgeValues(int from, int to, int shift) {
        double[] doubles = new double[SIZE];
        float[] floats = new float[SIZE];
        int[] ints = new int[SIZE];
        for (int i = from; i < to; i++) doubles[i] = Math.min(EDGE_DOUBLES[i], EDGE_DOUBLES[i + shift]);
        for (int i = from; i < to; i++) floats[i] = Math.min(EDGE_FLOATS[i], EDGE_FLOATS[i + shift]);
        long hash = Arrays.hashCode(doubles) * 31L + Arrays.hashCode(floats);
        for (int i = from; i < to; i++) doubles[i] = Math.max(EDGE_DOUBLES[i], EDGE_DOUBLES[i + shift]);
        for (int i = from; i < to; i++) floats[i] = Math.max(EDGE_FLOATS[i], EDGE_FLOATS[i + shift]);
        hash = (hash * 31 + Arrays.hashCode(doubles)) * 31 + Arrays.hashCode(floats);
        for (int i = from; i < to; i++) doubles[i] = Math.fma(EDGE_DOUBLES[i], 0.1, EDGE_DOUBLES[i + shift]);
        for (int i = from; i < to; i++) floats[i] = Math.fma(EDGE_FLOATS[i], EDGE_FLOATS[i + shift], -0.3f);
        hash = hash * 31 + Arrays.hashCode(doubles);
        for (int i = from; i < to; i++) {
            doubles[i] = Math.floor(EDGE_DOUBLES[i]) + 3 * Math.ceil(EDGE_DOUBLES[i]) + 5 * Math.rint(EDGE_DOUBLES[i]);
        }
        for (int i = from; i < to; i++) ints[i] = (int) EDGE_FLOATS[i];
        for (int i = from; i < to; i++) ints[i] += 3 * (int) EDGE_DOUBLES[i] + 5 * (int) EDGE_FLOATS[i + shift];
        return ((hash * 31 + Arrays.hashCode(doubles)) * 31 + Arrays.hashCode(floats)) * 31 + Arrays.hashCode(ints);
    }

    private static long selections(int from, int to) {
        for (int i = from; i < to; i++) INTS[i] = INTS[i] > OTHER_INTS[i] ? INTS[i] * 77 : OTHER_INTS[i] + i;
        for (int i = from; i < to; i++) OTHER_INTS[i] = (INTS[i] & 1) != 0 ? OTHER_INTS[i] * 31 : INTS[i];
        for (int i = from; i < to; i++) INTS[i] = INTS[i] <= 0 ? INTS[i] * 1001 : ~INTS[i] * 3;
        return Arrays.hashCode(INTS);
    }

    private static void sweep(String name, Kernel kernel) {
        long hash = 0;
        for (int round = 0; round < 6000; round++) {
            int from = 40 + round % 5;
            int length = round < 3000 ? 100 : round % 107 - 3;
            hash = hash * 31 + kernel.run(from, from + length, round % 71 - 35, round % 3 == 0);
        }
        System.out.println(name + " " + Long.toHexString(hash));
    }

    public static void main(String[] args) {
        sweep("shifted", (from, to, shift, same) -> {
            shifted(INTS, same ? INTS : OTHER_INTS, from, to, shift);
            return Arrays.hashCode(INTS);
        });
        sweep("store then load", (from, to, shift, same) -> {
            storeThenLoad(INTS, same ? INTS : OTHER_INTS, OTHER_INTS, from, to, shift);
            return Arrays.hashCode(OTHER_INTS);
        });
        sweep("narrow and wide", (from, to, shift, same) -> narrowAndWide(from, to));
        sweep("bytes", (from, to, shift, same) -> {
            bytes(BYTES, same ? BYTES : OTHER_BYTES, from, to, shift);
            return Arrays.hashCode(BYTES);
        });
        sweep("falling", (from, to, shift, same) -> falling(INTS, same ? INTS : OTHER_INTS, BYTES, from, to, shift));
        sweep("fixed elements",
              (from, to, shift, same) -> fixedElements(INTS, same ? INTS : OTHER_INTS, from, to, 90 + 2 * shift));
        sweep("reductions", (from, to, shift, same) -> reductions(from, to));
        sweep("several reductions", (from, to, shift, same) -> severalReductions(from, to));
        sweep("bitwise", (from, to, shift, same) -> bitwise(from, to, shift));
        sweep("divisions", (from, to, shift, same) -> divisions(same ? EDGE_INTS : INTS, from, to));
        sweep("conditional sums", (from, to, shift, same) -> conditionalSums(from, to));
        sweep("edge values", (from, to, shift, same) -> edgeValues(from, to, shift));
        sweep("floating", (from, to, shift, same) -> floating(from, to));
        sweep("selections", (from, to, shift, same) -> selections(from, to));
        try {
            shifted(INTS, OTHER_INTS, 0, SIZE, 1);
        } catch (ArrayIndexOutOfBoundsException e) {
            System.out.println(e.getMessage() + " " + Arrays.hashCode(INTS));
        }
    }
}
