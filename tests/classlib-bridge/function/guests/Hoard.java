import java.lang.management.ManagementFactory;
import java.util.Arrays;

/** Each call replaces what initialization made so many times that the old space must be collected. */
public class Hoard {
    static final int[][] KEPT = new int[8000][];

    static {
        Arrays.setAll(KEPT, index -> new int[] {index});
    }

    public String churn(String input) {
        for (int step = 0; step < 100_000; step++) {
            int index = step * 31 % KEPT.length;
            int[] next = new int[200];
            next[0] = KEPT[index][0] + 1;
            KEPT[index] = next;
        }
        return Arrays.stream(KEPT).mapToInt(entry -> entry[0]).sum() + " "
                + ManagementFactory.getMemoryPoolMXBeans().stream().map(pool -> pool.getName())
                        .filter(name -> name.endsWith("Gen")).findAny().orElseThrow();
    }
}
