/** Integer arithmetic and recursion: bit-mask backtracking, division by constants, and modular powers. */
public class Puzzles {
    static int queens(int all, int columns, int left, int right) {
        if (columns == all) {
            return 1;
        }
        int count = 0;
        for (int free = all & ~(columns | left | right); free != 0; free &= free - 1) {
            int square = free & -free;
            count += queens(all, columns | square, (left | square) << 1, (right | square) >> 1);
        }
        return count;
    }

    static int multiplesOfTheirDigitSum(int limit) {
        int count = 0;
        for (int n = 1; n < limit; n++) {
            int sum = 0;
            for (int rest = n; rest > 0; rest /= 10) {
                sum += rest % 10;
            }
            if (n % sum == 0) {
                count++;
            }
        }
        return count;
    }

    static long power(long base, int exponent, long modulus) {
        long result = 1;
        for (; exponent > 0; exponent >>= 1) {
            if ((exponent & 1) != 0) {
                result = result * base % modulus;
            }
            base = base * base % modulus;
        }
        return result;
    }

    public static void main(String[] args) {
        System.out.println(queens((1 << 14) - 1, 0, 0, 0));
        System.out.println(multiplesOfTheirDigitSum(30_000_000));
        int probablePrimes = 0;
        for (int n = 1_000_000_001; n < 1_002_000_000; n += 2) {
            if (power(2, n - 1, n) == 1) {
                probablePrimes++;
            }
        }
        System.out.println(probablePrimes);
    }
}
