package compiler;

import static support.Check.print;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.Objects;
import support.Digest;

/** Loops that run several rounds to a test end, leave and fail in the same round as an interpreter's. */
public class CountedLoops {
    static final int SIZE = 100;
    static final long[] BOUNDS = {0, 1, -1, 2, 3, 4, 5, 6, SIZE - 1, SIZE, SIZE + 1, SIZE + 4, Integer.MAX_VALUE,
        Integer.MAX_VALUE - 2, Integer.MIN_VALUE, Integer.MIN_VALUE + 2, 1L << 31, 1L << 32, (1L << 32) + 9, 1L << 62,
        Long.MAX_VALUE, Long.MAX_VALUE - 2, Long.MIN_VALUE, Long.MIN_VALUE + 2};

    interface Loop {
        long run(int[] array, long from, long to);
    }

    record Pair(long sum, int last) {}

    static int[] filled() {
        int[] array = new int[SIZE];
        Arrays.setAll(array, i -> 3 * i + 1);
        return array;
    }

    /** Bounds come from the most ordinary on, so that the code which was compiled first meets as many as it can. */
    static void sweep(String label, Loop loop) {
        for (int i = 0; i < 4000; i++) {
            loop.run(filled(), 1, SIZE - 10);
        }
        Digest digest = new Digest();
        for (int reach = 0; reach < BOUNDS.length; reach++) {
            for (int other = 0; other <= 2 * reach; other++) {
                int[] array = filled();
                try {
                    long near = BOUNDS[other / 2];
                    digest.add(other % 2 == 0 ? loop.run(array, near, BOUNDS[reach])
                                              : loop.run(array, BOUNDS[reach], near));
                } catch (RuntimeException e) {
                    digest.add(e.getClass().getName().hashCode());
                }
                digest.add(Arrays.hashCode(array));
            }
        }
        print(label, digest);
    }

    static void intCounters() {
        sweep("rising", (array, from, to) -> {
            int place = 0;
            for (int i = (int) from; i < (int) to; i++) {
                array[place++] ^= i;
            }
            return place;
        });
        sweep("inclusive", (array, from, to) -> {
            int place = 0;
            for (int i = (int) from; i <= (int) to; i++) {
                array[place++] += i;
            }
            return place;
        });
        sweep("falling", (array, from, to) -> {
            int place = 0;
            for (int i = (int) to; i >= (int) from; i -= 3) {
                array[place++] -= i;
            }
            return place;
        });
        sweep("tested last", (array, from, to) -> {
            int i = (int) from;
            int place = 0;
            do {
                array[place++] *= i;
                i += 2;
            } while (i < (int) to);
            return i;
        });
        sweep("swapping", (array, from, to) -> {
            long first = 1;
            long second = 2;
            for (int i = (int) from; i < (int) to; i++) {
                long kept = first;
                first = second;
                second = kept + array[i];
            }
            return first * 31 + second;
        });
    }

    static void exits() {
        sweep("search", (array, from, to) -> {
            for (int i = 0; i < array.length; i++) {
                if (array[i] >= 3 * to) {
                    return i;
                }
            }
            return -1;
        });
        sweep("shift", (array, from, to) -> {
            int i = (int) to;
            for (; i > 0 && array[i - 1] > 3 * from; i--) {
                array[i] = array[i - 1];
            }
            return i;
        });
        sweep("leaves after a store", (array, from, to) -> {
            int i = 0;
            for (; i < array.length; i++) {
                if (++array[i] > 3 * to) {
                    break;
                }
            }
            return i;
        });
        sweep("rare branch", (array, from, to) -> {
            long found = 0;
            for (int i = (int) from; i < (int) to; i++) {
                if (array[i] == 13 || array[i] == 16) {
                    array[0] = i;
                    found += i;
                }
            }
            return found;
        });
        sweep("removed object", (array, from, to) -> {
            long total = 0;
            for (int i = 0; i < array.length; i++) {
                Pair pair = new Pair(total, array[i]);
                total += 1000 / (i + (int) from - 4 | (int) to & 2) + pair.sum() + pair.last();
            }
            return total;
        });
    }

    static void longCounters() {
        sweep("long rising", (array, from, to) -> {
            for (long i = from; i < to; i++) {
                array[(int) i] += 5;
            }
            return 0;
        });
        sweep("long inclusive", (array, from, to) -> {
            int place = 0;
            for (long i = from; i <= to; i += 2) {
                array[place++] = (int) (i >> 30);
            }
            return place;
        });
        sweep("long falling", (array, from, to) -> {
            long sum = 0;
            for (long i = to; i > from; i--) {
                sum = sum * 3 + array[(int) (i - 1)];
            }
            return sum;
        });
        sweep("long stride", (array, from, to) -> {
            for (long i = 0; i < to; i += from | 1) {
                array[(int) i % SIZE]++;
                array[(int) i]++;
            }
            return 0;
        });
    }

    static void longIndexes() {
        sweep("segment", (array, from, to) -> {
            MemorySegment segment = MemorySegment.ofArray(array);
            long sum = 0;
            for (long i = from; i < to; i++) {
                sum += segment.getAtIndex(ValueLayout.JAVA_INT, i);
                segment.setAtIndex(ValueLayout.JAVA_INT, SIZE - 1 - i, (int) sum);
            }
            return sum;
        });
        sweep("offset", (array, from, to) -> {
            MemorySegment segment = MemorySegment.ofArray(array);
            long sum = 0;
            for (int i = 0; i < (int) to; i++) {
                sum = sum * 3 + segment.get(ValueLayout.JAVA_INT, from - 1 + 4L * i);
            }
            return sum;
        });
        sweep("wrapping index", (array, from, to) -> {
            long sum = 0;
            for (int i = 0; i < 50; i++) {
                sum = sum * 3 + Objects.checkIndex(from + i, to);
            }
            return sum;
        });
    }

    public static void main(String[] args) {
        intCounters();
        exits();
        longCounters();
        longIndexes();
    }
}
