package warm;

import static warm.Exercises.expect;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Set;
import java.util.Stack;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import warm.Language.Color;
import warm.Language.Label;

/** Collections, arrays and streams. Each lambda inside the library is linked when it is first reached. */
final class Containers {
    private static final List<String> WORDS = List.of("pear", "fig", "apple", "fig", "plum");

    private Containers() {}

    static void exercise(int round) {
        collections();
        maps();
        queuesAndTrees();
        arrays(round);
        streams();
        collectors();
        numberStreams();
    }

    private static void collections() {
        List<Collection<String>> all = List.of(new ArrayList<>(), new LinkedList<>(), new ArrayDeque<>(), new Stack<>(),
                new PriorityQueue<>(), new HashSet<>(), new LinkedHashSet<>(), new TreeSet<>(),
                new CopyOnWriteArrayList<>());
        for (Collection<String> collection : all) {
            collection.addAll(WORDS);
            collection.removeIf("fig"::equals);
            collection.remove("plum");
            collection.forEach(word -> expect(collection.contains(word), true));
            expect(collection.toString().length(), "[pear, apple]".length());
            expect(collection.stream().sorted().toList(), "[apple, pear]");
        }
        List<String> list = new ArrayList<>(WORDS);
        Collections.sort(list);
        Collections.reverse(list);
        list.sort(Comparator.comparing(String::length).thenComparing(Comparator.naturalOrder()));
        expect(Collections.unmodifiableList(list).subList(0, 3), "[fig, fig, pear]");
        expect(Collections.max(list, Collections.reverseOrder()), Collections.min(Set.copyOf(list)));
        expect(EnumSet.allOf(Color.class), new EnumMap<>(Map.of(Color.RED, 1, Color.GREEN, 2)).keySet());
        expect(Optional.of("a").map(String::length).filter(length -> length > 1).orElseGet(() -> 0), 0);
    }

    private static void maps() {
        List<Map<String, Integer>> all = List.of(new HashMap<>(), new LinkedHashMap<>(), new TreeMap<>(),
                new ConcurrentHashMap<>(), new IdentityHashMap<>());
        for (Map<String, Integer> map : all) {
            WORDS.forEach(word -> map.merge(word, 1, Integer::sum));
            map.computeIfAbsent("kiwi", String::length);
            map.put("plum", map.getOrDefault("lime", 3));
            map.remove("pear");
            map.forEach((word, count) -> expect(map.get(word), count));
            expect(map.entrySet().stream()
                    .sorted(Map.Entry.<String, Integer>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()))
                    .limit(2).toList(), "[kiwi=4, plum=3]");
            expect(map.values().stream().mapToInt(Integer::intValue).sum(), 10);
            expect(map.keySet().stream().count(), map.toString().split(",").length);
        }
    }

    private static void queuesAndTrees() {
        PriorityQueue<int[]> heap = new PriorityQueue<>((left, right) -> left[0] - right[0]);
        PriorityQueue<Long> natural = new PriorityQueue<>();
        ArrayDeque<Integer> deque = new ArrayDeque<>();
        LinkedList<Integer> linked = new LinkedList<>();
        TreeSet<Integer> tree = new TreeSet<>();
        for (int i = 0; i < 20; i++) {
            int value = i * 7 % 20;
            heap.add(new int[] {value});
            natural.add((long) value);
            deque.push(value);
            linked.add(value);
            tree.add(value);
        }
        expect(tree.ceiling(5) + tree.floor(5) + tree.higher(5) + tree.lower(5), tree.first() + tree.last() + 1);
        while (!heap.isEmpty()) {
            expect(heap.poll()[0] + " " + natural.poll(), tree.first() + " " + tree.pollFirst());
            expect(deque.peekLast() + " " + deque.pollLast(), linked.peek() + " " + linked.poll());
        }
        expect(new TreeMap<>(Map.of("b", 1, "a", 2)).firstEntry(), "a=2");
    }

    private static void arrays(int round) {
        Random random = new Random(round);
        int[] ints = random.ints(100, 0, 1000).toArray();
        long[] longs = Arrays.stream(ints).asLongStream().toArray();
        double[] doubles = Arrays.stream(longs).asDoubleStream().toArray();
        Integer[] boxed = Arrays.stream(ints).boxed().toArray(Integer[]::new);
        Arrays.sort(ints);
        Arrays.sort(longs);
        Arrays.sort(doubles);
        Arrays.sort(boxed, Comparator.comparingInt(Integer::intValue));
        expect(Arrays.toString(ints), Arrays.toString(longs));
        expect(Arrays.asList(boxed).getFirst(), (int) doubles[0]);
        expect(ints[Arrays.binarySearch(ints, ints[random.nextInt(100)])] >= ints[0], true);
        char[] letters = "cab".toCharArray();
        Arrays.sort(letters);
        expect(new String(letters) + Arrays.deepToString(new int[1][1]), "abc[[0]]");
        BitSet bits = new BitSet();
        bits.set(3, 70);
        expect(bits.cardinality(), 67);
    }

    private static void streams() {
        expect(WORDS.stream().filter(word -> word.length() > 3).map(String::toUpperCase).distinct().skip(1).findFirst().get(), "APPLE");
        expect(Stream.of("a b", "c").flatMap(line -> Arrays.stream(line.split(" "))).reduce("", String::concat), "abc");
        expect(Stream.iterate(1, value -> value * 2).limit(4).reduce(Integer::sum).orElseThrow(), 15);
        expect(WORDS.stream().anyMatch(String::isEmpty) || !WORDS.stream().allMatch(WORDS::contains), false);
        expect(WORDS.stream().noneMatch(String::isBlank), true);
        expect(WORDS.stream().max(Comparator.comparingLong(String::length)).get(),
                WORDS.stream().min(Comparator.comparingDouble(word -> word.charAt(0))).get());
        List<Label> labels = WORDS.stream().map(word -> new Label(word, word.length()))
                .sorted(Comparator.comparingInt(Label::rank).reversed().thenComparing(Label::text).thenComparingInt(Label::rank).thenComparingLong(Label::rank))
                .collect(Collectors.toCollection(ArrayList::new));
        labels.stream().limit(1).forEach(label -> expect(label.text(), "apple"));
        expect(labels.stream().mapToLong(Label::rank).sum(), (long) labels.stream().mapToDouble(Label::rank).sum());
    }

    private static void collectors() {
        expect(WORDS.stream().collect(Collectors.toList()), WORDS);
        expect(WORDS.stream().collect(Collectors.toSet()).size(), 4);
        expect(WORDS.stream().collect(Collectors.joining(", ", "[", "]")), WORDS);
        expect(WORDS.stream().collect(Collectors.joining()).length(), WORDS.stream().collect(Collectors.summingInt(String::length)));
        expect(WORDS.stream().collect(Collectors.groupingBy(String::length)).get(5), "[apple]");
        expect(WORDS.stream().collect(Collectors.groupingBy(Function.identity(), TreeMap::new, Collectors.counting())).get("fig"), 2);
        expect(WORDS.stream().collect(Collectors.partitioningBy(word -> word.length() > 4, Collectors.mapping(String::length, Collectors.toUnmodifiableList()))).get(true), "[5]");
        expect(WORDS.stream().collect(Collectors.toMap(word -> word, String::length, Integer::sum)).get("fig"), 6);
        expect(WORDS.stream().distinct().collect(Collectors.toMap(word -> word, String::length)).size(), 4);
        expect(WORDS.stream().collect(Collectors.averagingInt(String::length)), WORDS.stream().collect(Collectors.averagingDouble(String::length)));
        expect(WORDS.stream().collect(Collectors.summingLong(String::length)), 19);
        expect(WORDS.stream().collect(Collectors.summingDouble(String::length)), 19.0);
    }

    private static void numberStreams() {
        expect(IntStream.rangeClosed(1, 10).filter(value -> value % 2 == 0).map(value -> value * value).sum(), 220);
        expect(IntStream.range(0, 3).mapToObj(Integer::toString).collect(Collectors.joining(" ")), "0 1 2");
        expect(IntStream.of(3, 1, 2).sorted().distinct().summaryStatistics().getMax(), IntStream.of(3, 1).max().getAsInt());
        expect(IntStream.of(1, 2).average().orElse(0), DoubleStream.of(1, 2).map(Math::abs).average().orElse(0));
        expect(IntStream.of(1, 2).min().orElseThrow(), LongStream.of(1, 2).min().orElseThrow());
        expect(LongStream.range(0, 4).filter(value -> value > 0).map(value -> -value).boxed().count(), 3);
        expect(IntStream.range(0, 4).mapToLong(value -> value).summaryStatistics().getMax(), LongStream.of(3).max().getAsLong());
        expect(DoubleStream.of(1, 2).summaryStatistics().getMax(), DoubleStream.of(2).max().getAsDouble());
        expect("abc".chars().anyMatch(Character::isDigit), IntStream.range(0, 2).allMatch(value -> value > 0));
        IntStream.range(0, 1).forEach(value -> expect(value, 0));
    }
}
