// stress: 2000
package library;

import static support.Check.print;
import static support.Check.show;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.random.RandomGeneratorFactory;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Collections, sorting, streams and random numbers. */
public class Streams {
    record Colliding(int id) implements Comparable<Colliding> {
        @Override public int hashCode() { return id % 3; }
        @Override public boolean equals(Object other) { return other instanceof Colliding c && c.id == id; }
        @Override public int compareTo(Colliding other) { return Integer.compare(id, other.id); }
    }

    public static void main(String[] args) {
        Random random = new Random(42);
        int[] ints = random.ints(3000, -500, 500).toArray();
        double[] doubles = random.doubles(500).map(d -> d < 0.01 ? Double.NaN : d - 0.5).sorted().toArray();
        List<Integer> boxed = Arrays.stream(ints).boxed().collect(Collectors.toCollection(ArrayList::new));
        boxed.sort(Comparator.comparingInt(Math::abs));
        Arrays.sort(ints);
        print(Arrays.hashCode(ints), Arrays.hashCode(doubles), boxed.hashCode(),
              Arrays.stream(ints).summaryStatistics());

        Map<Colliding, Integer> colliding = new HashMap<>();
        Map<Object, Integer> identity = new IdentityHashMap<>();
        for (int value : boxed.subList(0, 1000)) {
            colliding.merge(new Colliding(value), 1, Integer::sum);
            identity.put(new Colliding(value), value);
        }
        System.gc();
        print(colliding.size(), colliding.get(new Colliding(7)),
              identity.keySet().stream().mapToInt(identity::get).sum());
        print(boxed.stream().collect(Collectors.groupingBy(i -> i % 4, TreeMap::new, Collectors.counting())),
              Stream.iterate(1, i -> i * 3).limit(7).gather(Gatherers.windowSliding(3)).flatMap(List::stream)
                  .distinct().map(Integer::toHexString).collect(Collectors.joining("/")),
              new PriorityQueue<>(boxed).peek(), EnumSet.complementOf(EnumSet.of(Thread.State.NEW)),
              IntStream.range(0, 200).filter(i -> i % 61 == 0).collect(BitSet::new, BitSet::set, BitSet::or));
        show("modified", () -> boxed.removeIf(boxed::add));
        show("immutable", () -> List.of(1).add(2));
        print(RandomGeneratorFactory.of("L64X128MixRandom").create(1).nextLong(), random.nextGaussian(),
              UUID.randomUUID().version(), UUID.randomUUID().equals(UUID.randomUUID()));
    }
}
