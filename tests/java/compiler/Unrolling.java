package compiler;

/** Loops of a few rounds keep their exits, handlers and locks when unrolled, and may turn out to be longer. */
public class Unrolling {
    private static final int[] ROWS = {-1, 0, 1, 0};
    private static final int[] COLUMNS = {0, 1, 0, -1};
    private static final Object LOCK = new Object();

    private static int neighbours(int[][] grid, int row, int column) {
        int sum = 0;
        for (int way = 0; way < ROWS.length; way++) {
            try {
                sum = sum * 7 + grid[row + ROWS[way]][column + COLUMNS[way]];
            } catch (ArrayIndexOutOfBoundsException outside) {
                sum ^= way;
            }
        }
        return sum;
    }

    private static int exits(int seed) {
        int total = seed;
        outer:
        for (int i = -1; i <= 1; i++) {
            for (int j = 3; j > 0; j--) {
                total = total * 31 + i * j;
                if ((total & 31) == 0) {
                    continue outer;
                }
                if ((total & 63) == 1) {
                    break outer;
                }
                if ((total & 127) == 2) {
                    return -total;
                }
                synchronized (LOCK) {
                    total += Thread.holdsLock(LOCK) ? j : 100;
                }
            }
            total ^= i;
        }
        return total;
    }

    private static double scratch(double value, int index) {
        double[] parts = new double[3];
        for (int i = 0; i < parts.length; i++) {
            parts[i] = value * i;
        }
        double sum = 0;
        for (double part : parts) {
            sum += part;
        }
        return index < 0 ? parts[~index] : sum;
    }

    private static int skipping(int seed) {
        int sum = 0;
        for (int i = 0; i < 5; i++) {
            i += seed >> i & 1;
            sum = sum * 5 + i;
        }
        return sum;
    }

    private static int rounds(int count, int seed) {
        for (int i = 0; i < count; i++) {
            seed = seed * 33 + i;
        }
        return seed;
    }

    public static void main(String[] args) {
        int[][] grid = new int[5][6];
        long sum = 0;
        for (int round = 0; round < 80_000; round++) {
            grid[round % 5][round % 6] = round;
            boolean late = round > 70_000;
            sum = sum * 3 + neighbours(grid, late ? round % 5 : 2, late ? round % 6 : 3) + exits(round);
            sum += (long) scratch(round, late ? -round % 3 - 1 : 0) + skipping(round) + rounds(2, round);
            sum += round % 64 == 0 ? rounds(40, round) : 0;
        }
        System.out.println(sum);
    }
}
