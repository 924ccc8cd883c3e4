// stress: 500
package compiler;

import static support.Check.print;

/** More live values than registers, across calls, allocations and instructions that need particular registers. */
public class RegisterPressure {
    static int calls;

    static int opaque(int depth) {
        return depth == 0 ? ++calls : opaque(depth - 1) + 1;
    }

    static long integers(int seed, byte[] bytes) {
        int a = seed, b = seed + 1, c = seed * 3, d = ~seed, e = seed << 4, f = 5, g = -seed, h = seed ^ 77;
        long i = seed, j = 1L << 40, k = -1, l = seed * 0x100000001L, m = 13, n = ~l, o = l >>> 7, p = Long.MIN_VALUE;
        for (int round = 0; round < 6; round++) {
            a += b / (c | 1);
            b ^= c << d;
            c -= d % (e | 1);
            d = d * e + (f >>> g);
            e += (byte) h;
            f ^= (int) (i >> a);
            g += round == 3 ? opaque(2) : (short) b;
            h = Integer.rotateLeft(h, f) + bytes[g & 7];
            bytes[a & 7] = (byte) e;
            i += j / (k | 1);
            j ^= k << c;
            k -= l % (m | 1);
            l = l * 31 + Math.multiplyHigh(n, o);
            m += n >>> h;
            n ^= o < p ? a : b;
            o += p >> l;
            p = p * 3 + i + d;
        }
        return a + 3L * b + 5L * c + 7L * d + 11L * e + 13L * f + 17L * g + 19L * h
            ^ i + 3 * j + 5 * k + 7 * l + 11 * m + 13 * n + 17 * o + 19 * p;
    }

    static double reals(int seed) {
        double a = seed, b = a + 1, c = a / 3, d = -a, e = a * a, f = 0.5, g = a - 9, h = 2, i = a / 7, j = 1e3;
        float k = seed, l = k + 2, m = k / 5, n = -k, o = 0.25f, p = k * 3, q = 9, r = k - 1, s = 4, t = k / 11;
        for (int round = 0; round < 4; round++) {
            a += b * c;
            b -= c / (d * d + 1);
            c = c % 17 + e;
            d += Math.sqrt(Math.abs(f + g));
            e = e / 1000 - h;
            f += round == 2 ? opaque(1) : i;
            g -= j * k;
            h += (int) l;
            i = i > m ? i - m : m - i;
            j += n;
            k = k * o + p;
            l -= q % 5;
            m += r / 3;
            n = s - n;
            o += t / 1024;
            p -= (float) b;
            q += (long) h;
            r = -r + s;
            s += o;
            t -= 1;
        }
        return a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + q + r + s + t;
    }

    /** Any allocation may move every array that is already held in a register or a spill slot. */
    static int references(int seed) {
        int[] a = {seed}, b = {a[0] + 1}, c = {b[0] * 3}, d = {c[0] - 7}, e = {~d[0]}, f = {e[0] ^ 9}, g = {f[0] * 5};
        int[] h = {g[0] + a[0]}, i = {h[0] >> 1}, j = {i[0] + 2}, k = {-j[0]}, l = {k[0] * 7}, m = {l[0] + b[0]};
        int[] n = {opaque(2)}, o = seed % 2 == 0 ? a : new int[] {4}, p = seed % 3 == 0 ? null : c;
        if (seed % 2500 == 2499) {
            System.gc();
        }
        o[0]++;
        return a[0] + 2 * b[0] + 3 * c[0] + 4 * d[0] + 5 * e[0] + 6 * f[0] + 7 * g[0] + 8 * h[0] + 9 * i[0]
            + 10 * j[0] + 11 * k[0] + 12 * l[0] + 13 * m[0] + 14 * n[0] + 15 * o[0] + (p == c ? 1 : 0);
    }

    public static void main(String[] args) {
        byte[] bytes = new byte[8];
        long integerSum = 0;
        long realSum = 0;
        long referenceSum = 0;
        for (int seed = 0; seed < 10_000; seed++) {
            integerSum = integerSum * 31 + integers(seed, bytes);
            realSum = realSum * 31 + Double.doubleToLongBits(reals(seed));
            referenceSum = referenceSum * 31 + references(seed);
        }
        print(integerSum, realSum, referenceSum, bytes, calls);
    }
}
