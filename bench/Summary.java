import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Prints the benchmark's table from lines of `GROUP CASE VM MICROSECONDS KIBIBYTES`, one for each run. */
public class Summary {
    record Run(String group, String name, String vm, double milliseconds, double mebibytes) {
        static Run parse(String line) {
            String[] words = line.split(" ");
            return new Run(words[0], words[1], words[2], Long.parseLong(words[3]) / 1e3,
                           Long.parseLong(words[4]) / 1024d);
        }
    }

    static final List<String> VMS = List.of("cordon", "hotspot", "quick");

    static double[] medians(List<Run> runs, ToDoubleFunction<Run> figure) {
        return VMS.stream().mapToDouble(vm -> {
            double[] sorted = runs.stream().filter(run -> run.vm().equals(vm)).mapToDouble(figure).sorted().toArray();
            return (sorted[sorted.length / 2] + sorted[(sorted.length - 1) / 2]) / 2;
        }).toArray();
    }

    static double[] geometricMeans(List<double[]> rows) {
        double[] means = new double[VMS.size()];
        for (int i = 0; i < means.length; i++) {
            int vm = i;
            means[vm] = Math.exp(rows.stream().mapToDouble(row -> Math.log(row[vm])).average().orElseThrow());
        }
        return means;
    }

    static void row(String name, double[] time, double[] memory) {
        System.out.printf("%-16s %8.1f %8.1f %8.1f   %7.2fx %7.2fx   %7.1f %7.1f %7.1f%n", name, time[0], time[1],
                          time[2], time[0] / time[1], time[0] / time[2], memory[0], memory[1], memory[2]);
    }

    public static void main(String[] args) {
        Map<String, Map<String, List<Run>>> groups = new LinkedHashMap<>();
        new BufferedReader(new InputStreamReader(System.in)).lines().map(Run::parse)
            .forEach(run -> groups.computeIfAbsent(run.group(), group -> new LinkedHashMap<>())
                .computeIfAbsent(run.name(), name -> new ArrayList<>()).add(run));

        System.out.printf("%-16s %26s   %17s   %23s%n", "", "wall time (ms)", "Cordon's time over", "peak RSS (MiB)");
        System.out.printf("%-16s %8s %8s %8s   %8s %8s   %7s %7s %7s%n", "", "Cordon", "HotSpot", "quick", "HotSpot",
                          "quick", "Cordon", "HotSpot", "quick");
        groups.forEach((group, cases) -> {
            List<double[]> times = new ArrayList<>();
            List<double[]> memories = new ArrayList<>();
            cases.forEach((name, runs) -> {
                times.add(medians(runs, Run::milliseconds));
                memories.add(medians(runs, Run::mebibytes));
                row(name, times.getLast(), memories.getLast());
            });
            if (cases.size() > 1) {
                row(group + " geomean", geometricMeans(times), geometricMeans(memories));
            }
            System.out.println();
        });
        System.out.println("Medians. \"quick\" is HotSpot with -XX:TieredStopAtLevel=1.");
    }
}
