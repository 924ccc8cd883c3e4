// options: -XX:CompileThreshold=4 -XX:CollectEvery=1
// modes: default
package compiler;

import static support.Check.print;

import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import support.Definer;

/** Collections come while a trap makes the objects that were removed, when only its code still knows their class. */
public class DyingCode {
    static final int LAST = 130;
    public static IntFunction<IntSupplier> factory;
    public static IntFunction<IntSupplier> nextFactory;

    public static final class Counter implements IntFunction<IntSupplier>, IntSupplier {
        private int value;

        static {
            factory = nextFactory = new Counter();
        }

        @Override
        public IntSupplier apply(int value) {
            Counter number = new Counter();
            number.value = value;
            return number;
        }

        @Override
        public int getAsInt() {
            return value;
        }
    }

    static int sum(int round) {
        IntSupplier first = factory.apply(round);
        int[][] others = {{1}, {2}, {3}, {4}, {5}, {6}, {7}, {8}, {9}, {10}, {11}, {12}, {13}, {14}, {round}};
        factory = nextFactory;
        if (round == LAST) {
            round += Integer.signum(round);
        }
        return first.getAsInt() + others[14][0] + round;
    }

    /** Not by reflection, whose caches would keep the class. */
    static void initializeFreshCopy(Class<?> type) throws ClassNotFoundException {
        Definer loader = new Definer();
        Class.forName(loader.define(Definer.bytesOf(type)).getName(), true, loader);
    }

    public static void main(String[] args) throws ClassNotFoundException {
        initializeFreshCopy(Counter.class);
        int total = 0;
        for (int round = 0; round < LAST; round++) {
            total += sum(round);
        }
        nextFactory = null;
        print(total + sum(LAST));
    }
}
