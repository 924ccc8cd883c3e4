package compiler;

import java.util.HashMap;
import java.util.Map;

/** Boxes that compiled code does without keep their identities: in the cache, outside it, and after deoptimization. */
public class Boxes {
    private static final Map<Integer, Integer> INTS = new HashMap<>();
    private static final Map<Long, Long> LONGS = new HashMap<>();
    private static Object escaped;

    private static int identities(int value, Integer other, boolean surprise) {
        Integer first = value;
        Integer alias = first;
        Long wide = (long) value << (value & 32);
        int bits = (first == other ? 1 : 0) + (first.equals(other) ? 2 : 0);
        if (surprise) {
            escaped = first;
            bits += (escaped == alias ? 4 : 0) + (first == Integer.valueOf(value) ? 8 : 0);
            bits += (wide == Long.valueOf(wide.longValue()) ? 16 : 0) + 32 * wide.hashCode();
        }
        return bits;
    }

    private static boolean twice(int value) {
        Integer first = value;
        Integer second = value;
        return first == second;
    }

    public static void main(String[] args) {
        for (int i = -300; i < 300; i += 2) {
            INTS.put(i, i * 3);
            LONGS.put((long) i, (long) i << 33);
        }
        long sum = 0;
        for (int round = 0; round < 60_000; round++) {
            int key = round % 601 - 300;
            sum = sum * 31 + INTS.getOrDefault(key, -1) + LONGS.getOrDefault((long) key, 7L);
            sum += identities(key, round % 7 == 0 ? null : Integer.valueOf(key), false) + (twice(key) ? 5 : 0);
        }
        System.out.println(sum);
        for (int value : new int[] {-129, -128, 0, 127, 128, 160, Integer.MIN_VALUE, Integer.MAX_VALUE}) {
            System.out.println(value + " " + identities(value, value, true));
        }
    }
}
