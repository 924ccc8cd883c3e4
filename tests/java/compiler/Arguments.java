// stress: 2000
package compiler;

import static support.Check.print;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import support.Digest;

/** More arguments than there are registers, passed on in another order through every kind of call. */
public class Arguments {
    static final MethodHandle HANDLE = handle();

    interface Mixed {
        double call(int depth, byte b, double d1, Object o1, long j1, float f1, char c, double d2, short s, float f2,
                    boolean z, double d3, int[] o2, float f3, long j2, double d4, double d5, float f4, double d6);
    }

    static class Swapping implements Mixed {
        @Override
        public double call(int depth, byte b, double d1, Object o1, long j1, float f1, char c, double d2, short s,
                           float f2, boolean z, double d3, int[] o2, float f3, long j2, double d4, double d5, float f4,
                           double d6) {
            if (depth == 0) {
                return b + 2 * d1 + o1.hashCode() + 3 * j1 + 5 * f1 + c + 7 * d2 + s + 11 * f2 + (z ? 13 : 0)
                    + 17 * d3 + o2[0] + 19 * f3 + 23 * j2 + 29 * d4 + 31 * d5 + 37 * f4 + 41 * d6;
            }
            return TARGETS[depth % TARGETS.length].call(depth - 1, (byte) s, d6, o2[0], j2, f4, c, d1, b, f1, !z, d2,
                                                        new int[] {o1.hashCode()}, f2, j1, d3, d4, f3, d5) + d6 + o2[0];
        }
    }

    static class Locking extends Swapping {
        @Override
        public synchronized double call(int depth, byte b, double d1, Object o1, long j1, float f1, char c, double d2,
                                        short s, float f2, boolean z, double d3, int[] o2, float f3, long j2,
                                        double d4, double d5, float f4, double d6) {
            return super.call(depth, b, d2, o1, j1, f2, c, d1, s, f1, z, d3, o2, f3, j2, d5, d4, f4, d6) - j2;
        }
    }

    static final Mixed[] TARGETS = {new Swapping(), new Locking(), new Swapping()::call};

    static long integers(int depth, long a, int b, long c, int d, long e, int f, long g, int h, long i, int j) {
        return depth == 0 ? a + 2L * b + 3 * c + 5L * d + 7 * e + 11L * f + 13 * g + 17L * h + 19 * i + 23L * j
                          : integers(depth - 1, c, j, e, b, g, d, i, f, a, h) * 3 + j;
    }

    static double reals(int depth, double a, double b, double c, double d, double e, double f, double g, double h,
                        double i, double j) {
        return depth == 0 ? a + 2 * b + 3 * c + 5 * d + 7 * e + 11 * f + 13 * g + 17 * h + 19 * i + 23 * j
                          : reals(depth - 1, j, a, b, c, d, e, f, g, h, i) / 3 + i;
    }

    static MethodHandle handle() {
        try {
            return MethodHandles.lookup().findVirtual(Mixed.class, "call", MethodType.fromMethodDescriptorString(
                "(IBDLjava/lang/Object;JFCDSFZD[IFJDDFD)D", null));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws Throwable {
        Digest digest = new Digest();
        for (int n = 0; n < 8000; n++) {
            long wide = (long) n << 32;
            digest.add(integers(n % 6, wide, -n, wide + 1, n + 2, -wide, n * 3, wide * 5, ~n, 7, Integer.MIN_VALUE));
            digest.add(reals(n % 6, n, 0.5, -n, 1e10, n * 0.25, 3, n + 0.125, -7, 1d / (n + 1), n * n));
            Mixed target = TARGETS[n % TARGETS.length];
            digest.add(target.call(n % 5, (byte) n, n, "text", wide, n / 2f, (char) -n, -n, (short) (n * 9), 1.5f,
                                   n % 2 == 0, 0.1, new int[] {n}, -n, ~wide, n / 3d, 1e6, 0.25f, n * 7d));
            digest.add((double) HANDLE.invokeExact(target, 1, (byte) -1, 2d, (Object) n, wide, 3f, 'c', 4d, (short) -5,
                                                   6f, true, 7d, new int[] {n}, 8f, 9L, 10d, 11d, 12f, (double) n));
            if (n % 1000 == 0) {
                print(digest);
            }
        }
        print(digest);
    }
}
