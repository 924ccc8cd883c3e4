// stress: 2000
package compiler;

import static support.Check.print;

import support.Digest;

/** Exceptions on a hot path: handlers see each local as it was at the throw, and traces stay complete. */
public class HotCatch {
    static final int HOT = 12_000;
    static final Signal SIGNAL = new Signal();
    static int finished;

    static final class Signal extends Exception {
        private static final long serialVersionUID = 1;

        Signal() {
            super(null, null, false, false);
        }
    }

    static long implicit(int round, int[] array, Object object) {
        int step = 0;
        long wide = round;
        double real = round;
        try {
            step++;
            wide += array[round % 5];
            step++;
            real /= 100 / (round % 7);
            step++;
            wide *= ((String) object).length();
            step++;
        } catch (ArithmeticException | ClassCastException e) {
            step += 10;
        } catch (NullPointerException e) {
            step += 20;
        } catch (RuntimeException e) {
            step += 30 + e.getStackTrace()[0].getLineNumber() + e.getMessage().length();
        }
        return step + wide * 100 + (long) real;
    }

    static int signal(int round) throws Signal {
        if (round % 3 == 0) {
            throw SIGNAL;
        }
        return round;
    }

    static synchronized int passThrough(int round, int depth) throws Signal {
        try {
            return depth == 0 ? signal(round) : passThrough(round, depth - 1) + 1;
        } catch (IllegalStateException e) {
            return -1;
        } finally {
            finished++;
        }
    }

    /** The handler is the loop's only back edge. */
    static int retry(int round) {
        for (int attempts = 0;; attempts++) {
            try {
                if (attempts < round % 4) {
                    throw SIGNAL;
                }
                return attempts;
            } catch (Signal e) {
                round += 4;
            }
        }
    }

    static int throwInHandler(int round) {
        try {
            try {
                return signal(round);
            } catch (Signal e) {
                return signal(round / 3) + 1;
            } finally {
                round++;
            }
        } catch (Signal e) {
            return -round;
        }
    }

    static Throwable innermost(int round) {
        return round % 100 == 0 ? new Throwable() : null;
    }

    static Throwable inlined(int round) {
        return innermost(round);
    }

    public static void main(String[] args) {
        Digest digest = new Digest();
        int[] array = {1, 2, 3, 4};
        Object[] objects = {"text", "more text", null, 5};
        Throwable last = null;
        for (int round = 0; round < HOT; round++) {
            digest.add(implicit(round, round % 11 == 0 ? null : array, objects[round & 3]));
            try {
                digest.add(passThrough(round, round % 4));
            } catch (Signal e) {
                digest.add(finished);
            }
            digest.add(retry(round)).add(throwInHandler(round));
            Throwable made = inlined(round);
            last = made == null ? last : made;
        }
        print(digest, finished, Thread.holdsLock(HotCatch.class), last.getStackTrace());
    }
}
