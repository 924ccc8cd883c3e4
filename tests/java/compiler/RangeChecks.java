package compiler;

import static support.Check.print;

import java.util.Arrays;
import support.Digest;

/** Loops that are hot within bounds and then leave them: each fails at the same iteration as an interpreter's. */
public class RangeChecks {
    static final int[] BOUNDS = {
        0, 1, -1, 7, 8, 9, Integer.MAX_VALUE, Integer.MAX_VALUE - 1, Integer.MIN_VALUE, Integer.MIN_VALUE + 1};

    interface Loop {
        void run(int[] array, int from, int to);
    }

    static void sweep(String label, Loop loop) {
        int[] array = new int[8];
        for (int i = 0; i < 4000; i++) {
            loop.run(array, 1, 4);
        }
        Digest digest = new Digest();
        for (int[] target : new int[][] {array, {}, null}) {
            for (int from : BOUNDS) {
                for (int to : BOUNDS) {
                    try {
                        loop.run(target, from, to);
                    } catch (RuntimeException e) {
                        digest.add(e);
                    }
                    digest.add(Arrays.hashCode(target));
                }
            }
        }
        print(label, digest);
    }

    public static void main(String[] args) {
        sweep("up", (array, from, to) -> {
            for (int i = from; i < to; i++) {
                array[i] += i;
            }
        });
        sweep("inclusive", (array, from, to) -> {
            for (int i = from; i <= to; i++) {
                array[i - from]++;
            }
        });
        sweep("down", (array, from, to) -> {
            for (int i = to; i >= from; i--) {
                array[i] ^= array[i - 1] + 1;
            }
        });
        sweep("overflowing stride", (array, from, to) -> {
            for (int i = from; i < array.length; i += to | 1) {
                array[i]++;
            }
        });
        sweep("scaled", (array, from, to) -> {
            for (int i = 0; i < to; i++) {
                array[2 * i + from]++;
            }
        });
        sweep("long counter", (array, from, to) -> {
            for (long i = from; i < to + 1L; i++) {
                array[(int) (i + (1L << 32))]++;
            }
        });
        sweep("neighbours", (array, from, to) -> {
            array[from + 1]++;
            array[from - 1]++;
            array[from + 2] = array[to];
        });
        sweep("guarded", (array, from, to) -> {
            if (from + to < array.length && from >= 0) {
                array[from + to]++;
            }
        });
        sweep("masked", (array, from, to) -> array[from & array.length - 1] += array[to % array.length] + 1);
        sweep("changing array", (array, from, to) -> {
            for (int i = 0; i < array.length; i++) {
                array = i == to + 2 && from != 1 ? new int[2] : array;
                array[i]++;
            }
        });
    }
}
