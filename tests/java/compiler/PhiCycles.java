package compiler;

import static support.Sweep.ints;

/** Loops and joins whose variables trade places, so that the moves on an edge form cycles and chains. */
public class PhiCycles {
    static long swap(int a, int b) {
        for (int i = b & 7; i > 0; i--) {
            int t = a;
            a = b;
            b = t;
        }
        return a * 3L + b;
    }

    /** The value from the iteration before the last is still needed after the loop. */
    static long lostCopy(int a, int b) {
        int previous;
        int i = 0;
        do {
            previous = a;
            a = a * 3 + b;
        } while (++i < (b & 3));
        return previous * 5L + a;
    }

    static long twoCycles(int x, int y) {
        double a = x, b = y, c = 0.5;
        Object p = "p", q = "qq", r = null;
        for (int i = 0; i < (x & 7); i++) {
            double t = a;
            a = b;
            b = c;
            c = t;
            if ((y >> i & 1) == 0) {
                continue;
            }
            Object u = p;
            p = q;
            q = r;
            r = u;
        }
        return (long) (a + 3 * b + 7 * c) + (p == null ? 0 : p.hashCode()) + (q == null ? 1000 : 0);
    }

    /** A cycle longer than the register file runs through spill slots. */
    static long longCycle(int x, int y) {
        long a = x, b = y, c = 2, d = 3, e = 4, f = 5, g = 6, h = 7, i = 8, j = 9, k = 10, l = 11, m = 12, n = 13,
             o = 14, p = 15, q = 1L << 40, r = 17;
        for (int round = x & 7; round > 0; round--) {
            long t = a;
            a = b; b = c; c = d; d = e; e = f; f = g; g = h; h = i; i = j;
            j = k; k = l; l = m; m = n; n = o; o = p; p = q; q = r; r = t;
        }
        return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k + 12 * l + 13 * m
            + 14 * n + 15 * o + 16 * p + 17 * q + 18 * r;
    }

    static long stateMachine(int a, int b) {
        int c = 1;
        for (int program = a, steps = 0; steps < 8; steps++, program >>>= 3) {
            int t = a;
            switch (program & 7) {
                case 0 -> { a = b; b = t; }
                case 1 -> { a = b; b = c; c = t; }
                case 2 -> { a = c; c = b; b = t; }
                case 3 -> b = c = t;
                case 4 -> { a = 0; c = t; }
                case 5 -> { continue; }
                case 6 -> { return c - (long) b; }
                default -> a += b;
            }
            c++;
        }
        return a + 3L * b + 7L * c;
    }

    /** The comparison reads a variable that the same edge overwrites. */
    static long compareThenSwap(int a, int b) {
        int steps = 0;
        while (a < b == (steps % 2 == 0) && steps++ < 5) {
            b = a + 0 * (a = b);
        }
        return a * 7L - b + steps;
    }

    public static void main(String[] args) {
        ints("swap", PhiCycles::swap);
        ints("lost copy", PhiCycles::lostCopy);
        ints("two cycles", PhiCycles::twoCycles);
        ints("long cycle", PhiCycles::longCycle);
        ints("state machine", PhiCycles::stateMachine);
        ints("compare, then swap", PhiCycles::compareThenSwap);
    }
}
