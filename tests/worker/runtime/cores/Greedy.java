import java.util.ArrayList;
import java.util.List;

/** Three threads that take all they can of what the argument names. */
public final class Greedy {
    private static volatile long counter;

    private Greedy() {}

    private static void take(String resource) {
        List<long[]> kept = new ArrayList<>();
        for (long round = 0;; round++) {
            switch (resource) {
                case "memory" -> kept.add(new long[100]);
                case "output" -> System.out.println(round);
                default -> counter = round;
            }
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 3; i++) {
            new Thread(() -> take(args[0]), "greedy-" + i).start();
        }
    }
}
