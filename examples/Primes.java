import java.util.BitSet;

/** An ordinary program: it needs no grant, and runs under Cordon as it does under java. */
public class Primes {
    public static void main(String[] args) {
        int limit = args.length > 0 ? Integer.parseInt(args[0]) : 10_000_000;
        BitSet primes = new BitSet(limit);
        primes.set(2, limit);
        for (int p = 2; p > 0 && p <= limit / p; p = primes.nextSetBit(p + 1)) {
            for (long multiple = (long) p * p; multiple < limit; multiple += p) {
                primes.clear((int) multiple);
            }
        }
        System.out.printf("There are %,d primes below %,d. The largest is %,d.%n", primes.cardinality(), limit,
                          primes.length() - 1);
    }
}
