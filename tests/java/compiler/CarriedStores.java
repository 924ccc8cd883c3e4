package compiler;

import java.util.Arrays;
import java.util.Random;

/** A round that reads what the last one stored sees it narrowed, and sees other writers and the array's ends. */
public class CarriedStores {
    private static void sums(int[] values, int from, int end) {
        for (int i = from; i < end; i++) {
            values[i] += values[i - 1];
        }
    }

    private static void falling(long[] values) {
        for (int i = values.length - 1; i >= 2; i -= 2) {
            values[i - 2] ^= values[i] * 3;
        }
    }

    private static int narrow(byte[] bytes, char[] chars, boolean[] flags) {
        int total = 0;
        for (int i = 1; i < bytes.length; i++) {
            total += bytes[i - 1] + chars[i - 1];
            bytes[i] = (byte) (total * 7);
            chars[i] = (char) -total;
        }
        for (int i = 1; i < flags.length; i++) {
            flags[i] ^= flags[i - 1];
        }
        return total;
    }

    private static void aliased(int[] values, int[] other) {
        for (int i = 1; i < values.length; i++) {
            values[i] = values[i - 1] * 3;
            other[i]++;
        }
    }

    private static void sometimes(double[] values) {
        for (int i = 0; i < values.length; i++) {
            values[i] = i > 0 && values[i] < 500 ? values[i - 1] + 1 : values[i] / 3;
        }
        for (int i = 1; i < values.length; i++) {
            if (values[i - 1] > 100) {
                values[i] = 1;
            }
        }
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        long sum = 0;
        for (int round = 0; round < 8000; round++) {
            int length = round > 7000 ? round % 5 : 40;
            int[] ints = random.ints(length, 0, 1000).toArray();
            long[] longs = Arrays.stream(ints).asLongStream().toArray();
            double[] doubles = Arrays.stream(ints).asDoubleStream().toArray();
            boolean[] flags = new boolean[length + 1];
            flags[round % flags.length] = true;
            try {
                sums(ints, round > 6000 ? round % 3 : 1, round > 6500 ? length + round % 2 : length);
            } catch (ArrayIndexOutOfBoundsException outside) {
                sum++;
            }
            falling(longs);
            aliased(ints, round % 2 == 0 ? ints : new int[length]);
            sometimes(doubles);
            byte[] bytes = new byte[length];
            random.nextBytes(bytes);
            sum = sum * 31 + narrow(bytes, new char[length], flags) + Arrays.hashCode(flags);
            sum += Arrays.hashCode(ints) + Arrays.hashCode(longs) + Arrays.hashCode(doubles);
        }
        System.out.println(sum);
    }
}
