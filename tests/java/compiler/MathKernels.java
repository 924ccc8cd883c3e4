package compiler;

import static support.Check.print;
import static support.Check.that;

import java.util.Random;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Math's functions may differ from HotSpot's in the last bit, but not between tiers, nor in their special cases. */
public class MathKernels {
    static final double[] SPECIAL = {Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, 0.0, -0.0, 1, -1, 2, -2,
                                     3, -3, 0.5, -0.5, 1e300, -1e300, Double.MIN_VALUE, Double.MAX_VALUE, 710, -746};

    static void check(String name, DoubleBinaryOperator actual, DoubleBinaryOperator strict) {
        double[] first = new double[500];
        for (int round = 0; round < 40; round++) {
            Random random = new Random(1);
            for (int i = 0; i < first.length; i++) {
                double x = Math.scalb(random.nextDouble(-1, 3), random.nextInt(-8, 9));
                double y = random.nextDouble(-20, 20);
                double result = actual.applyAsDouble(x, y);
                first[i] = round == 0 ? result : first[i];
                that(Double.compare(first[i], result) == 0, name);
                double expected = round == 0 ? strict.applyAsDouble(x, y) : result;
                that(Double.compare(expected, result) == 0 || Math.abs(expected - result) <= Math.ulp(expected), name);
            }
        }
        StringBuilder results = new StringBuilder(name);
        for (double x : SPECIAL) {
            for (double y : name.equals("pow") ? SPECIAL : new double[1]) {
                results.append(' ').append((float) actual.applyAsDouble(x, y));
            }
        }
        print(results);
    }

    /** Angles of every size, and those that lie nearest to a multiple of pi/2, where reducing them loses most bits. */
    static void checkLargeAngles() {
        Random random = new Random(2);
        DoubleStream nearest = DoubleStream.of(0x1.6ac5b262ca1ffp849, 0x1.81ae0dffa3b33p959, 0x1.604759040fb6fp68);
        DoubleStream spread = IntStream.range(20, 1024).mapToDouble(i -> Math.scalb(random.nextDouble(1, 2), i));
        DoubleStream.concat(nearest, spread).flatMap(x -> DoubleStream.of(x, -x)).forEach(x -> {
            that(Math.abs(Math.sin(x) - StrictMath.sin(x)) <= Math.ulp(StrictMath.sin(x)), "sin " + x);
            that(Math.abs(Math.cos(x) - StrictMath.cos(x)) <= Math.ulp(StrictMath.cos(x)), "cos " + x);
            that(Math.abs(Math.tan(x) - StrictMath.tan(x)) <= Math.ulp(StrictMath.tan(x)), "tan " + x);
        });
    }

    public static void main(String[] args) {
        checkLargeAngles();
        check("sin", (x, _) -> Math.sin(x), (x, _) -> StrictMath.sin(x));
        check("cos", (x, _) -> Math.cos(x), (x, _) -> StrictMath.cos(x));
        check("tan", (x, _) -> Math.tan(x), (x, _) -> StrictMath.tan(x));
        check("exp", (x, _) -> Math.exp(x), (x, _) -> StrictMath.exp(x));
        check("log", (x, _) -> Math.log(x), (x, _) -> StrictMath.log(x));
        check("pow", Math::pow, StrictMath::pow);
        for (int base = 2; base < 100; base++) {
            long power = 1;
            for (int exponent = 0; power < 1L << 53; exponent++, power *= base) {
                that(Math.pow(base, exponent) == power, "an integer power is exact");
            }
        }
    }
}
