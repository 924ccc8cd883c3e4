package compiler;

import static support.Check.print;

import java.util.Arrays;
import java.util.SplittableRandom;
import support.Digest;

/** Sorting ranges of each primitive type, small and large, with every kind of floating value. */
public class SortKernels {
    static final double[] SPECIAL = {0.0, -0.0, Double.NaN, Double.longBitsToDouble(0xfff8000020000000L),
        Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY, Double.MIN_VALUE, -Double.MIN_VALUE, -Float.MIN_VALUE};
    static final SplittableRandom RANDOM = new SplittableRandom(1);

    static void sortAll(Digest digest, int size, long bound, boolean isParallel) {
        int[] ints = new int[size];
        long[] longs = new long[size];
        float[] floats = new float[size];
        double[] doubles = new double[size];
        for (int i = 0; i < size; i++) {
            longs[i] = RANDOM.nextLong() % bound;
            ints[i] = (int) longs[i];
            doubles[i] = i % 11 == 0 ? SPECIAL[i / 11 % SPECIAL.length] : longs[i] / 3.0;
            floats[i] = (float) doubles[i];
        }
        int from = size % 3 == 0 ? 0 : 1;
        int end = size % 4 == 0 ? size : Math.max(from, size - 2);
        if (isParallel) {
            Arrays.parallelSort(ints, from, end);
            Arrays.parallelSort(longs, from, end);
            Arrays.parallelSort(floats, from, end);
            Arrays.parallelSort(doubles, from, end);
        } else {
            Arrays.sort(ints, from, end);
            Arrays.sort(longs, from, end);
            Arrays.sort(floats, from, end);
            Arrays.sort(doubles, from, end);
        }
        digest.add(Arrays.hashCode(ints));
        digest.add(Arrays.hashCode(longs));
        digest.add(Arrays.hashCode(floats));
        digest.add(Arrays.hashCode(doubles));
    }

    public static void main(String[] args) {
        for (long bound : new long[] {2, Long.MAX_VALUE}) {
            Digest digest = new Digest();
            for (int size = 0; size < 200; size++) {
                sortAll(digest, size, bound, false);
            }
            sortAll(digest, 150_001, bound, false);
            sortAll(digest, 150_002, bound, true);
            print("below " + bound, digest);
        }
    }
}
