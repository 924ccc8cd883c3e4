// stress: 2000
package compiler;

import static support.Check.attempt;
import static support.Check.print;

/** Methods that are called once and become hot in a loop, with every kind of state to carry into compiled code. */
public class OnStackReplacement {
    static final int HOT = 70_000;
    static final long IN_INITIALIZER;

    static {
        long sum = 0;
        for (int i = 0; i < HOT; i++) {
            sum += (long) i * i;
        }
        IN_INITIALIZER = sum;
    }

    final double inConstructor;

    OnStackReplacement() {
        double sum = 0;
        for (int i = 1; i < HOT; i++) {
            sum += 1d / i;
        }
        inConstructor = sum;
    }

    static void everyKind(long wide, float single, String untouched, double real, byte tiny) {
        Object nothing = null;
        int[] moving = {0};
        long onlyAfter = wide * 3;
        for (int i = 0; i < HOT; i++) {
            wide = wide * 6364136223846793005L + i;
            single += 0.25f;
            real = real * 0.999 + tiny++;
            moving = new int[] {moving[0] ^ i * 7};
            if (i == HOT - 10) {
                System.gc();
            }
        }
        print(wide, single, untouched, real, tiny, nothing, moving, onlyAfter);
    }

    /** The slots of dead locals hold values of other types when the loop is entered. */
    static void reusedSlots(boolean first) {
        if (first) {
            Object stale = new int[1];
            long half = -1L;
            print(stale, half);
        } else {
            double stale = Math.PI;
            print(stale);
        }
        int late;
        Object later;
        long sum = 0;
        for (int i = 0; i < HOT; i++) {
            late = i * 3;
            later = i % 1000 == 0 ? new long[] {late} : null;
            sum += later == null ? late : ((long[]) later)[0] * 2;
        }
        print(sum);
    }

    synchronized void holdingLocks(Object outer, boolean fail) throws InterruptedException {
        int sum = 0;
        synchronized (outer) {
            synchronized (new Object()) {
                for (int i = 0; i < HOT; i++) {
                    synchronized (outer) {
                        sum += i;
                    }
                }
                outer.wait(1);
                print(sum, Thread.holdsLock(this), Thread.holdsLock(outer), sum / (fail ? 0 : 1));
            }
        }
    }

    static void nestedLoops() {
        long sum = 0;
        outer:
        for (int i = 0; i < 4; i++) {
            double scale = i + 0.5;
            for (long j = 0; j < 5; j++) {
                int k = 0;
                do {
                    sum += (long) (k * scale) ^ j;
                    if (i == 2 && k == 99) {
                        continue outer;
                    }
                } while (++k < HOT / 4);
            }
        }
        for (char c = 0; c < 60_000; c++) {
            sum -= c;
        }
        print(sum);
    }

    static long withOperands(long base, int selector) {
        return base * 7 + switch (selector) {
            case 0 -> 0;
            default -> {
                int sum = 0;
                for (int i = 0; i < HOT; i++) {
                    sum += i & selector;
                }
                yield sum;
            }
        };
    }

    static void leftByException(int[] array) {
        int i = 0;
        try {
            while (true) {
                array[i] = i++;
            }
        } catch (ArrayIndexOutOfBoundsException e) {
            for (int j = 0; j < array.length; j++) {
                i += array[j];
            }
            print(i, e);
        }
    }

    public static void main(String[] args) {
        OnStackReplacement object = new OnStackReplacement();
        print(IN_INITIALIZER, object.inConstructor);
        everyKind(1L << 40, 1.5f, "untouched", -2.5, (byte) 100);
        reusedSlots(true);
        reusedSlots(false);
        attempt("locks", () -> object.holdingLocks(args, false));
        attempt("locks", () -> object.holdingLocks(args, true));
        print(Thread.holdsLock(object), Thread.holdsLock(args));
        nestedLoops();
        print(withOperands(1L << 40, 5));
        leftByException(new int[HOT]);
    }
}
