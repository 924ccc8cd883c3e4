// stress: 2000
package library;

import static support.Check.print;
import static support.Check.show;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Random;
import support.Sweep;

/** Multi-word arithmetic at the sizes that select each algorithm, digests, and StrictMath. */
public class BigNumbers {
    public static void main(String[] args) throws Exception {
        Random random = new Random(1);
        for (int bits : new int[] {1, 31, 32, 33, 64, 65, 700, 3000, 9000}) {
            BigInteger a = new BigInteger(bits, random).setBit(bits - 1);
            BigInteger b = new BigInteger(bits, random).setBit(0).negate();
            BigInteger product = a.multiply(b);
            print(bits, product.hashCode(), a.multiply(a).hashCode(), product.add(a).divide(b).hashCode(),
                  a.gcd(b), a.sqrt().hashCode(), b.shiftRight(17).xor(a.shiftLeft(45)).bitCount(), b.doubleValue(),
                  new BigInteger(product.toString()).equals(product));
        }
        BigInteger prime = BigInteger.TWO.pow(255).subtract(BigInteger.valueOf(19));
        print(BigInteger.TEN.modPow(prime.shiftRight(3), prime), BigInteger.TEN.modInverse(prime).toString(36));
        print(BigDecimal.TWO.sqrt(new MathContext(50)), new BigDecimal(0.1), new BigDecimal("1.10").pow(20),
              new BigDecimal("2.5").setScale(0, RoundingMode.HALF_EVEN), new BigDecimal("1e-400").doubleValue());
        show("endless", () -> BigDecimal.ONE.divide(BigDecimal.valueOf(3)));
        for (String name : new String[] {"MD5", "SHA-1", "SHA-256", "SHA-512", "SHA3-256"}) {
            print(name, HexFormat.of().formatHex(MessageDigest.getInstance(name).digest(new byte[1000])));
        }
        Sweep.doubles("pow", StrictMath::pow);
        Sweep.doubles("atan2", StrictMath::atan2);
        Sweep.doubles("exp and log", (a, b) -> StrictMath.exp(a) + StrictMath.log(b));
        Sweep.ints("sin", (a, b) -> Double.doubleToLongBits(StrictMath.sin(a / (b + 0.5))));
    }
}
