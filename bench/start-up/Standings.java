import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A contest-style program: reads a count and then "team points seconds" lines, and prints a ranking. */
public class Standings {
    record Result(String team, int points, double seconds) {}

    record Total(String team, int points) {}

    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        int count = in.nextInt();
        List<Result> results = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            results.add(new Result(in.next(), in.nextInt(), in.nextDouble()));
        }
        Map<String, Integer> points = results.stream()
                .collect(Collectors.groupingBy(Result::team, TreeMap::new, Collectors.summingInt(Result::points)));
        List<Total> ranking = points.entrySet().stream()
                .map(entry -> new Total(entry.getKey(), entry.getValue()))
                .sorted(Comparator.comparingInt(Total::points).reversed().thenComparing(Total::team))
                .toList();
        for (Total total : ranking) {
            double mean = results.stream()
                    .filter(result -> result.team().equals(total.team()))
                    .mapToDouble(Result::seconds)
                    .average()
                    .orElse(0);
            System.out.printf("%-8s %4d %8.2f%n", total.team(), total.points(), mean);
        }
        System.out.println("best of " + count + ": " + ranking.getFirst());
    }
}
