import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;

/** Sorting: a heap sort, the library's primitive sort, and objects under a chained comparator. */
public class Sorting {
    record Runner(int club, String name, long time) {}

    static void sink(int[] heap, int at, int size) {
        int value = heap[at];
        for (int child = 2 * at + 1; child < size; at = child, child = 2 * at + 1) {
            if (child + 1 < size && heap[child + 1] > heap[child]) {
                child++;
            }
            if (heap[child] <= value) {
                break;
            }
            heap[at] = heap[child];
        }
        heap[at] = value;
    }

    static void heapSort(int[] values) {
        for (int i = values.length / 2 - 1; i >= 0; i--) {
            sink(values, i, values.length);
        }
        for (int size = values.length - 1; size > 0; size--) {
            int largest = values[0];
            values[0] = values[size];
            values[size] = largest;
            sink(values, 0, size);
        }
    }

    public static void main(String[] args) {
        Random random = new Random(2);
        Comparator<Runner> order =
            Comparator.comparingInt(Runner::club).thenComparing(Runner::name).thenComparingLong(Runner::time);
        long checksum = 0;
        for (int round = 0; round < 8; round++) {
            int[] ints = random.ints(250_000).toArray();
            heapSort(ints);
            long[] longs = random.longs(250_000).toArray();
            Arrays.sort(longs);
            List<Runner> runners = new ArrayList<>();
            for (int i = 0; i < 80_000; i++) {
                runners.add(new Runner(random.nextInt(40), Integer.toString(random.nextInt(3000), 36),
                                       random.nextInt()));
            }
            runners.sort(order);
            checksum = checksum * 31 + Arrays.hashCode(ints) + Arrays.hashCode(longs) + runners.get(40_000).time();
        }
        System.out.println(checksum);
    }
}
