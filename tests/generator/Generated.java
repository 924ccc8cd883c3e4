package generator;

import java.util.Arrays;
import support.Edges;

/**
 * The base of every generated program. `Generated FIRST LAST` runs the programs for a range of seeds and prints a
 * line for each: the seed, then for each method a checksum of all that it computed and stored. A wrong value
 * spreads through the fields to other methods, so with a third argument every call prints its checksum.
 */
public abstract class Generated {
    /** An exception without a stack trace, cheap enough to throw in a loop. */
    public static final class Signal extends RuntimeException {
        private static final long serialVersionUID = 1;

        public Signal() {
            super(null, null, false, false);
        }
    }

    protected static final Signal SIGNAL = new Signal();
    protected static int round;
    protected static int failures;
    private static long checksum;

    private final int rounds;
    private final int methods;

    protected Generated(int rounds, int methods) {
        this.rounds = rounds;
        this.methods = methods;
    }

    /** Gives every static field a fresh value, so that none stays null, zero or NaN for good. */
    protected abstract void reset();

    protected abstract void call(int method);

    protected abstract void mixState();

    protected static void mix(long value) {
        checksum = (checksum ^ checksum >>> 29) * 0x9e3779b97f4a7c15L + value;
    }

    protected static void mix(double value) {
        mix(Double.doubleToLongBits(value));
    }

    protected static void mix(boolean value) {
        mix(value ? 1 : 2);
    }

    protected static void mix(int[] values) {
        mix(Arrays.hashCode(values));
    }

    protected static int[] vector(int selector) {
        int from = selector % (Edges.INTS.length - 8);
        return Arrays.copyOfRange(Edges.INTS, from, from + 8);
    }

    /** Creates by name, so that the class is not loaded until now. */
    protected static Object create(String name) {
        try {
            var constructor = Class.forName(name).getDeclaredConstructor();
            constructor.setAccessible(true);
            return constructor.newInstance();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    private void callAndCatch(int method) {
        try {
            call(method);
        } catch (Signal signal) {
            mix(-1);
        } catch (RuntimeException e) {
            mix(e.toString().hashCode());
            mix(e.getStackTrace()[0].getLineNumber());
        }
    }

    private void run(int seed, boolean trace) {
        long[] checksums = new long[methods];
        failures = 0;
        for (round = 0; round < rounds; round++) {
            if (round % 4 == 0) {
                reset();
            }
            for (int method = 0; method < methods; method++) {
                checksum = checksums[method];
                callAndCatch(method);
                if (method == round % methods) {
                    mixState();
                }
                checksums[method] = checksum;
                if (trace) {
                    System.out.println(seed + " round " + round + " method" + method + " "
                        + Long.toHexString(checksum));
                }
            }
        }
        StringBuilder line = new StringBuilder().append(seed);
        for (long sum : checksums) {
            line.append(' ').append(Long.toHexString(sum));
        }
        System.out.println(line);
    }

    public static void main(String[] args) {
        for (int seed = Integer.parseInt(args[0]); seed <= Integer.parseInt(args[1]); seed++) {
            ((Generated) create("Seed".concat(Integer.toString(seed)))).run(seed, args.length > 2);
        }
    }
}
