package jdk.internal.cordon;

import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.RecursiveAction;

/**
 * Stands in for the library's quicksort of int, long, float and double, which has by then taken out NaNs and negative
 * zeros. A native cannot be interrupted, so the first levels are here, where other threads and the collector get a turn.
 */
final class PrimitiveSort {
    /** About half a millisecond of work. */
    private static final int LARGEST_PIECE = 1 << 16;
    /** Only an input that was made to defeat the choice of pivots gets so deep. */
    private static final int DEEPEST = 48;

    private PrimitiveSort() {}

    /** The library passes a {@code sorter} if the sort is parallel. */
    static void sort(Object sorter, Object array, int libraryDepth, int from, int end) {
        if (end - from <= LARGEST_PIECE) {
            sortPiece(array, from, end);
        } else {
            sortLarge(array, from, end, 0, sorter != null);
        }
    }

    private static void sortLarge(Object array, int from, int end, int depth, boolean isParallel) {
        if (end - from <= LARGEST_PIECE || depth == DEEPEST) {
            sortPiece(array, from, end);
            return;
        }
        int middle = split(array, from, end);
        if (middle < 0) {
            sortLarge(array, from, ~middle, depth + 1, isParallel);
        } else if (isParallel) {
            ForkJoinTask.invokeAll(new Part(array, from, middle, depth + 1), new Part(array, middle, end, depth + 1));
        } else {
            sortLarge(array, from, middle, depth + 1, false);
            sortLarge(array, middle, end, depth + 1, false);
        }
    }

    private static native void sortPiece(Object array, int from, int end);

    /**
     * Returns an index such that no element before it is greater than one from there on; or its complement, if those
     * from there on are sorted.
     */
    private static native int split(Object array, int from, int end);

    @SuppressWarnings("serial")
    private static final class Part extends RecursiveAction {
        private final Object array;
        private final int from;
        private final int end;
        private final int depth;

        Part(Object array, int from, int end, int depth) {
            this.array = array;
            this.from = from;
            this.end = end;
            this.depth = depth;
        }

        @Override
        protected void compute() {
            sortLarge(array, from, end, depth, true);
        }
    }
}
