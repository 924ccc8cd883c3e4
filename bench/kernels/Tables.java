import java.util.Arrays;
import java.util.Random;

/** Dynamic programming: edit distance, a knapsack, and a shortest tour over subsets. */
public class Tables {
    static int editDistance(String a, String b) {
        int[][] table = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    table[i][j] = i + j;
                } else {
                    int replace = table[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                    table[i][j] = Math.min(replace, Math.min(table[i - 1][j], table[i][j - 1]) + 1);
                }
            }
        }
        return table[a.length()][b.length()];
    }

    static long knapsack(Random random, int items, int capacity) {
        long[] best = new long[capacity + 1];
        for (int item = 0; item < items; item++) {
            int weight = 1 + random.nextInt(500);
            long value = random.nextInt(1_000_000);
            for (int room = capacity; room >= weight; room--) {
                best[room] = Math.max(best[room], best[room - weight] + value);
            }
        }
        return best[capacity];
    }

    static int shortestTour(int[][] distance) {
        int n = distance.length;
        int[] best = new int[n << n];
        Arrays.fill(best, Integer.MAX_VALUE / 2);
        best[n] = 0;
        for (int visited = 1; visited < 1 << n; visited += 2) {
            for (int last = 0; last < n; last++) {
                for (int next = 0; next < n && (visited >> last & 1) != 0; next++) {
                    if ((visited >> next & 1) == 0) {
                        int slot = (visited | 1 << next) * n + next;
                        best[slot] = Math.min(best[slot], best[visited * n + last] + distance[last][next]);
                    }
                }
            }
        }
        int shortest = Integer.MAX_VALUE;
        for (int last = 1; last < n; last++) {
            shortest = Math.min(shortest, best[((1 << n) - 1) * n + last] + distance[last][0]);
        }
        return shortest;
    }

    static String strand(Random random) {
        StringBuilder strand = new StringBuilder();
        while (strand.length() < 1500) {
            strand.append("ACGT".charAt(random.nextInt(4)));
        }
        return strand.toString();
    }

    public static void main(String[] args) {
        Random random = new Random(3);
        long total = 0;
        for (int round = 0; round < 30; round++) {
            int[][] distance = new int[16][];
            Arrays.setAll(distance, i -> random.ints(distance.length, 1, 1000).toArray());
            total += editDistance(strand(random), strand(random)) + knapsack(random, 400, 30_000)
                + shortestTour(distance);
        }
        System.out.println(total);
    }
}
