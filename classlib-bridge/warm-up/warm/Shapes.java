package warm;

import static warm.Exercises.expect;

import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleFunction;
import java.util.function.DoublePredicate;
import java.util.function.Function;
import java.util.function.IntBinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntBiFunction;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;

/**
 * The library generates up to five classes for each new list of erased types in a lambda, a concatenation or a record,
 * and shares them among all programs' sites. These are the lists that programs use most, beyond those of Language.
 */
final class Shapes {
    record NameIntDouble(String name, int count, double share) {}

    record NameNameInt(String name, String group, int count) {}

    record NameNameDouble(String name, String group, double share) {}

    record NameIntInt(String name, int from, int to) {}

    record NameDouble(String name, double share) {}

    record NameLong(String name, long size) {}

    record IntName(int id, String name) {}

    record IntLong(int to, long cost) {}

    record IntDouble(int to, double cost) {}

    record IntIntLong(int from, int to, long cost) {}

    record FourInts(int left, int top, int right, int bottom) {}

    record OneInt(int value) {}

    private Shapes() {}

    static void exercise() {
        lambdas(1, 2, "a", "b");
        concatenations(1, 2, 3.5, 'c', true, "s");
        List<Record> records = List.of(new NameIntDouble("a", 1, 2), new NameNameInt("a", "b", 1),
                new NameNameDouble("a", "b", 1), new NameIntInt("a", 1, 2), new NameDouble("a", 1),
                new NameLong("a", 1), new IntName(1, "a"), new IntLong(1, 2), new IntDouble(1, 2),
                new IntIntLong(1, 2, 3), new FourInts(1, 2, 3, 4), new OneInt(1));
        for (Record record : records) {
            expect(record.equals(record) && record.hashCode() == record.hashCode(), record.toString().endsWith("]"));
        }
    }

    /** Each is linked when it is made, so none needs to be called. */
    private static void lambdas(int i, long j, String s, String t) {
        List<Object> made = List.of(
                (IntConsumer) x -> s.charAt(x), (IntConsumer) x -> s.indexOf(x, i), (IntConsumer) x -> s.indexOf(t, x),
                (IntPredicate) x -> s.isEmpty(), (IntPredicate) x -> s.equals(t), (IntPredicate) x -> s.length() > i,
                (IntPredicate) x -> x > j, (IntUnaryOperator) x -> s.length(), (IntUnaryOperator) x -> i + s.length(),
                (IntFunction<String>) x -> s, (IntFunction<String>) x -> s + t, (IntFunction<Integer>) x -> i,
                (IntToLongFunction) x -> s.length(), (IntToDoubleFunction) x -> x,
                (IntToDoubleFunction) x -> s.length(),
                (IntBinaryOperator) (x, y) -> x, (LongUnaryOperator) x -> x, (LongUnaryOperator) x -> j,
                (LongBinaryOperator) (x, y) -> x, (LongBinaryOperator) (x, y) -> j, (LongPredicate) x -> x > j,
                (LongFunction<Long>) x -> x, (DoubleBinaryOperator) (x, y) -> x, (DoublePredicate) x -> x > 0,
                (DoubleFunction<Double>) x -> x, (ToDoubleFunction<String>) x -> 0,
                (ToDoubleFunction<String>) x -> s.length(), (ToLongFunction<String>) x -> 0,
                (ToLongFunction<String>) x -> s.length(), (ToIntFunction<String>) x -> i,
                (ToIntBiFunction<String, String>) (x, y) -> s.length(), (Predicate<String>) x -> j > 0,
                (Predicate<String>) x -> s.equals(t), (Function<String, Integer>) x -> i,
                (Function<String, String>) x -> s + t, (Consumer<String>) x -> s.indexOf(t),
                (Consumer<String>) x -> x.charAt(i), (BiConsumer<String, String>) (x, y) -> s.indexOf(t));
        expect(made.stream().allMatch(lambda -> lambda.getClass().isHidden()), true);
    }

    private static void concatenations(int i, long j, double d, char c, boolean z, String s) {
        List<String> texts = List.of(d + " " + s, d + " " + i, j + " " + d, i + " " + z, z + " " + z, i + " " + c,
                c + " " + i, c + " " + c, s + s + j, s + s + d, s + i + j, s + i + d, s + j + s, s + j + i, s + j + j,
                s + d + s, s + d + i, s + d + d, s + c + s, i + s + j, i + s + d, i + " " + i + j, i + " " + i + d,
                i + " " + j + j, d + " " + d + d, s + s + s + i, s + s + i + i, s + i + s + i, s + i + i + i,
                i + s + i + s, i + s + s + s, s + s + s + s + s);
        expect(texts.stream().allMatch(text -> text.length() >= 3), true);
    }
}
