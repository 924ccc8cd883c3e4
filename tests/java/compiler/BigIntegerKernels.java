package compiler;

import static support.Check.print;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BinaryOperator;
import support.Digest;

/** Arithmetic at odd and even lengths, around each change of algorithm, on digits that carry as far as they can. */
public class BigIntegerKernels {
    static final int[] DIGITS = {1, 2, 3, 4, 5, 8, 9, 10, 16, 17, 21, 32, 33, 79, 80, 127, 128, 241, 1100};

    static List<BigInteger> numbers(int longest) {
        Random random = new Random(1);
        List<BigInteger> numbers = new ArrayList<>();
        for (int digits : DIGITS) {
            if (digits <= longest) {
                BigInteger limit = BigInteger.ONE.shiftLeft(32 * digits);
                numbers.add(limit.subtract(BigInteger.ONE));
                numbers.add(limit.shiftRight(31).add(BigInteger.ONE));
                numbers.add(new BigInteger(32 * digits, random).setBit(0));
            }
        }
        return numbers;
    }

    static void sweep(String label, int longest, BinaryOperator<BigInteger> operation) {
        Digest digest = new Digest();
        List<BigInteger> numbers = numbers(longest);
        for (BigInteger a : numbers) {
            for (BigInteger b : numbers) {
                digest.add(operation.apply(a, b).hashCode());
            }
        }
        print(label, digest);
    }

    public static void main(String[] args) {
        sweep("multiply", 1100, (a, b) -> a.bitLength() + b.bitLength() > 40_000 ? a : a.multiply(b));
        sweep("square", 128, (a, b) -> a.add(b).pow(2));
        sweep("shift", 128, (a, b) -> a.shiftLeft(b.bitCount() % 97).xor(b.negate().shiftRight(a.bitCount() % 97)));
        sweep("divide", 128, (a, b) -> a.divide(b).add(a.mod(b)));
        sweep("modPow", 33, (a, b) -> a.modPow(BigInteger.valueOf(a.intValue() >>> 20), b));
        for (int bits : new int[] {16_384, 16_449}) {
            BigInteger modulus = new BigInteger(bits, new Random(bits)).setBit(0).setBit(bits - 1);
            print(bits, modulus.shiftRight(3).modPow(BigInteger.valueOf(5), modulus).hashCode());
        }
    }
}
