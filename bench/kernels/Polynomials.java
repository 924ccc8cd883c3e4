/** Allocation: multiplies sparse polynomials held as immutable lists, keeping the latest results alive. */
public class Polynomials {
    static final long MODULUS = 998_244_353;

    record Term(int degree, long coefficient, Term rest) {}

    static Term reverseOnto(Term terms, Term tail) {
        for (; terms != null; terms = terms.rest()) {
            tail = new Term(terms.degree(), terms.coefficient(), tail);
        }
        return tail;
    }

    static Term add(Term a, Term b) {
        Term reversed = null;
        while (a != null && b != null) {
            int degree = Math.max(a.degree(), b.degree());
            long sum = 0;
            if (a.degree() == degree) {
                sum += a.coefficient();
                a = a.rest();
            }
            if (b.degree() == degree) {
                sum += b.coefficient();
                b = b.rest();
            }
            reversed = new Term(degree, sum >= MODULUS ? sum - MODULUS : sum, reversed);
        }
        return reverseOnto(reversed, a != null ? a : b);
    }

    static Term multiply(Term a, Term b) {
        Term product = null;
        for (; b != null; b = b.rest()) {
            Term scaled = null;
            for (Term t = a; t != null; t = t.rest()) {
                scaled = new Term(t.degree() + b.degree(), t.coefficient() * b.coefficient() % MODULUS, scaled);
            }
            product = add(product, reverseOnto(scaled, null));
        }
        return product;
    }

    public static void main(String[] args) {
        Term[] history = new Term[64];
        for (int round = 0; round < 1000; round++) {
            Term factor = new Term(20 + round % 7, 3, new Term(7, round + 1, new Term(1, 5, new Term(0, 1, null))));
            Term power = factor;
            for (int exponent = 2; exponent <= 45; exponent++) {
                power = multiply(power, factor);
                history[(round * 45 + exponent) % history.length] = power;
            }
        }
        long checksum = 0;
        for (Term polynomial : history) {
            for (Term t = polynomial; t != null; t = t.rest()) {
                checksum = checksum * 31 + t.coefficient();
            }
        }
        System.out.println(checksum);
    }
}
