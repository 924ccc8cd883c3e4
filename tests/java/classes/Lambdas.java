// stress: 500
package classes;

import static support.Check.print;
import static support.Check.show;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.RandomAccess;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongBinaryOperator;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/** Lambdas, every kind of method reference, and string concatenation: javac's uses of invokedynamic. */
public class Lambdas {
    interface Generic<T> { T apply(T value); }
    interface OfText { String apply(String value); }
    interface Bridged extends Generic<String>, OfText {}

    private int calls;

    private int count() {
        return ++calls;
    }

    Supplier<Boolean> viaSuper() {
        Function<Object, Boolean> equals = super::equals;
        return () -> equals.apply(this);
    }

    static Integer boxedSum(Long a, Number b) {
        return a.intValue() + b.intValue();
    }

    static Runnable constant() {
        return () -> {};
    }

    static String capture(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object o) {
        Supplier<String> all = () -> z + "|" + b + c + s + "|" + i + j + "\u0001" + f + "\u0002" + d + o + null;
        return all.get();
    }

    @SuppressWarnings("unchecked")
    public static void main(String[] args) {
        Lambdas owner = new Lambdas();
        Supplier<Integer> bound = owner::count;
        Function<Lambdas, Object> unbound = Lambdas::count;
        Supplier<List<String>> constructor = ArrayList::new;
        IntFunction<long[]> array = long[]::new;
        ToDoubleFunction<Integer> widening = Math::abs;
        LongBinaryOperator boxing = Lambdas::boxedSum;
        BiFunction<String, String, List<String>> varargs = java.util.Arrays::asList;
        Function<Integer, Function<Integer, Integer>> curried = a -> b -> a * b;
        print(bound.get(), unbound.apply(owner), constructor.get(), array.apply(2), widening.applyAsDouble(-4),
              boxing.applyAsLong(1, 2), varargs.apply("a", "b"), curried.apply(6).andThen(x -> -x).apply(7),
              owner.viaSuper().get());

        Bridged bridged = text -> text + text;
        print(((Generic<String>) bridged).apply("ab"), ((OfText) bridged).apply("c"));
        show("wrong type", () -> ((Generic<Object>) (Generic<?>) bridged).apply(1));
        show("null unboxed", () -> widening.applyAsDouble(null));
        Object marked = (Runnable & Serializable & RandomAccess) () -> {};
        Class<?> type = marked.getClass();
        print(type.getInterfaces(), type.isHidden(), type.isSynthetic(), type.getNestHost(), constant() == constant());

        print(capture(true, (byte) -1, 'é', (short) -300, Integer.MIN_VALUE, Long.MIN_VALUE, 1e-5f, -0d, List.of(1)));
        print(capture(false, (byte) 0, '語', (short) 0, 0, 0, Float.NaN, 1e21, null));
        Object silent = new Object() {
            @Override
            public String toString() {
                return null;
            }
        };
        String text = null;
        text += silent;
        text += 1 + 2 + "3" + 4 + 5 + "\0\uD83D\uDE00";
        print(text.length(), text.hashCode(), "" + owner.count() + owner.count(), (text + "") == text);
    }
}
