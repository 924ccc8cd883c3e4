package warm;

import static warm.Exercises.expect;

import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.IntBinaryOperator;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** What javac translates to invokedynamic. The method handles behind it are shared by all sites of the same shape. */
final class Language {
    sealed interface Shape permits Point, Span, Label, Sample, Pair, Triple, Single, Mixed {}

    record Point(int x, int y) implements Shape {}

    record Span(long from, long to) implements Shape {}

    record Label(String text, int rank) implements Shape {}

    record Sample(double value, double weight) implements Shape {}

    record Pair(Object first, Object second) implements Shape {}

    record Triple(int from, int to, int cost) implements Shape {}

    record Single(String name) implements Shape {}

    record Mixed(int id, String name, long size, double share, boolean open, char mark) implements Shape {}

    enum Color { RED, GREEN }

    private final int base;

    private Language(int base) {
        this.base = base;
    }

    static void exercise(int round) {
        lambdas(round, round * 3L, round / 2.0, "text");
        new Language(round).boundLambdas();
        concatenations(1, 2L, 3.5, 'c', true, "s", Color.RED);
        records();
        exceptions();
    }

    private static void lambdas(int number, long wide, double real, String text) {
        Object other = List.of(text);
        Runnable nothing = () -> {};
        nothing.run();
        Function<String, Integer> length = String::length;
        BiFunction<Integer, Integer, Integer> sum = Integer::sum;
        Supplier<StringBuilder> builder = StringBuilder::new;
        IntFunction<int[]> array = int[]::new;
        Predicate<String> empty = String::isEmpty;
        ToLongFunction<Span> start = Span::from;
        expect(sum.apply(length.apply(text), array.apply(2).length), 6);
        expect(empty.negate().test(builder.get().append(start.applyAsLong(new Span(1, 2))).toString()), true);

        IntUnaryOperator oneInt = value -> value + number;
        int next = number + 1;
        IntPredicate twoInts = value -> value >= number && value < next;
        LongSupplier oneLong = () -> wide;
        DoubleUnaryOperator oneDouble = value -> value + real;
        Supplier<String> oneObject = () -> text;
        IntSupplier objectAndInt = () -> text.length() + number;
        IntSupplier intAndObject = () -> number + text.length();
        LongSupplier objectAndLong = () -> text.length() + wide;
        Supplier<Boolean> twoObjects = () -> text.equals(other);
        Supplier<Boolean> threeObjects = () -> text.equals(other) || length.equals(other);
        Supplier<Boolean> fourObjects = () -> text.equals(other) || length.equals(sum);
        IntSupplier twoObjectsAndInt = () -> text.equals(other) ? 0 : number;
        IntBinaryOperator larger = Math::max;
        expect(twoInts.test(oneInt.applyAsInt(0)), true);
        expect(objectAndLong.getAsLong() - oneLong.getAsLong(), oneObject.get().length());
        expect(oneDouble.applyAsDouble(0), real);
        expect(larger.applyAsInt(objectAndInt.getAsInt(), twoObjectsAndInt.getAsInt()), intAndObject.getAsInt());
        expect(twoObjects.get() || threeObjects.get() || fourObjects.get(), false);
    }

    private void boundLambdas() {
        StringBuilder log = new StringBuilder();
        Consumer<String> append = log::append;
        BiConsumer<String, Integer> repeat = (text, count) -> log.repeat(text, count);
        Comparator<String> order = (left, right) -> left.length() - right.length() + base - base;
        Callable<Integer> call = () -> base;
        append.andThen(append).accept("a");
        repeat.accept("b", 2);
        expect(log, "aabb");
        expect(order.reversed().compare("a", "bb"), 1);
        expect(call.getClass().isHidden(), true);
    }

    private static void concatenations(int i, long j, double d, char c, boolean z, String s, Object o) {
        float f = (float) d;
        expect(String.join("|", "" + i, "<" + i, i + ">", "<" + i + ">", "<" + j, j + ">", "<" + d, "<" + f, "<" + c,
                "<" + z, "<" + s, s + ">", "<" + s + ">", "<" + o), "1|<1|1>|<1>|<2|2>|<3.5|<3.5|<c|<true|<s|s>|<s>|<RED");
        expect(String.join("|", s + s, s + i, i + s, s + j, s + c, c + s, s + d, s + o, s + " " + s, s + " " + i,
                i + " " + s, i + " " + i, j + " " + j, i + " " + j, j + " " + i, s + " " + j, j + " " + s, s + " " + d,
                i + " " + d, d + " " + d, s + " " + z, s + " " + c),
                "ss|s1|1s|s2|sc|cs|s3.5|sRED|s s|s 1|1 s|1 1|2 2|1 2|2 1|s 2|2 s|s 3.5|1 3.5|3.5 3.5|s true|s c");
        expect(String.join("|", s + s + s, s + "," + s + "," + i, s + "," + i + "," + s, i + "," + s + "," + s,
                s + "," + i + "," + i, i + "," + i + "," + s, i + "," + s + "," + i, i + "," + i + "," + i,
                j + "," + j + "," + j, s + s + s + s, i + "," + i + "," + i + "," + i),
                "sss|s,s,1|s,1,s|1,s,s|s,1,1|1,1,s|1,s,1|1,1,1|2,2,2|ssss|1,1,1,1");
    }

    private static void records() {
        List<Shape> shapes = List.of(new Point(1, 2), new Span(1, 2), new Label("a", 1), new Sample(1, 2),
                new Pair("a", "b"), new Triple(1, 2, 3), new Single("a"), new Mixed(1, "a", 2, 3, true, 'c'));
        for (Shape shape : shapes) {
            expect(shape.equals(shapes.getFirst()), shape.hashCode() == shapes.getFirst().hashCode() && shape instanceof Point);
            expect(shape.toString().startsWith(shape.getClass().getSimpleName()), true);
            expect(weigh(shape) > 0, true);
        }
        expect(switch (Color.valueOf("GREEN")) {
            case RED -> "stop";
            case GREEN -> "go";
        }, "go");
    }

    private static int weigh(Shape shape) {
        return switch (shape) {
            case Point(int x, int y) when x < y -> y;
            case Label label -> label.rank();
            default -> 1;
        };
    }

    private static void exceptions() {
        List<Runnable> failures = List.of(() -> Integer.parseInt("x"), () -> List.of().get(1), () -> "a".charAt(2),
                () -> new int[0].clone()[0]++, () -> List.of(1).add(2), () -> List.of().iterator().next(),
                () -> Math.floorDiv(1, "".length()), () -> System.getProperty("warm.absent").length(), () -> {
                    throw new IllegalStateException("outer", new IllegalArgumentException("inner"));
                });
        int caught = 0;
        for (Runnable failure : failures) {
            try {
                failure.run();
            } catch (RuntimeException e) {
                caught += e.toString().startsWith("java.") ? 1 : 0;
            }
        }
        expect(caught, failures.size());
    }
}
