// cordon-only: 0
package execution;

import support.Check;

/** By default the main stack holds 100,000 small frames, and their references survive a collection. */
public class DeepStack {
    static final int DEPTH = 100_000;

    static long sum(int depth) {
        return depth == 0 ? 0 : depth + sum(depth - 1);
    }

    static long sumOfBoxes(int depth) {
        if (depth == 0) {
            System.gc();
            return 0;
        }
        int[] box = {depth};
        return sumOfBoxes(depth - 1) + box[0];
    }

    public static void main(String[] args) {
        for (int round = 0; round < 2; round++) {
            Check.equal((long) DEPTH * (DEPTH + 1) / 2, sum(DEPTH));
            Check.equal((long) DEPTH * (DEPTH + 1) / 2, sumOfBoxes(DEPTH));
        }
    }
}
