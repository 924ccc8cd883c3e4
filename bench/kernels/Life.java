import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** Hash maps: the game of Life on an unbounded board, kept as a set of records. */
public class Life {
    record Cell(int x, int y) {}

    static Set<Cell> step(Set<Cell> live) {
        Map<Cell, Integer> neighbours = new HashMap<>();
        for (Cell cell : live) {
            for (int dx = -1; dx <= 1; dx++) {
                for (int dy = -1; dy <= 1; dy++) {
                    if (dx != 0 || dy != 0) {
                        neighbours.merge(new Cell(cell.x() + dx, cell.y() + dy), 1, Integer::sum);
                    }
                }
            }
        }
        Set<Cell> next = new HashSet<>();
        for (Map.Entry<Cell, Integer> entry : neighbours.entrySet()) {
            if (entry.getValue() == 3 || entry.getValue() == 2 && live.contains(entry.getKey())) {
                next.add(entry.getKey());
            }
        }
        return next;
    }

    public static void main(String[] args) {
        Random random = new Random(4);
        Set<Cell> live = new HashSet<>();
        while (live.size() < 8000) {
            live.add(new Cell(random.nextInt(500), random.nextInt(40)));
        }
        long population = 0;
        for (int generation = 0; generation < 1200; generation++) {
            live = step(live);
            population += live.size();
        }
        System.out.println(population);
    }
}
