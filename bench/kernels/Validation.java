import java.util.Random;

/** Exceptions: checks bookings of which many are bad, by throwing, wrapping and unwinding through finally blocks. */
public class Validation {
    static final class Rejected extends Exception {
        private static final long serialVersionUID = 1;

        Rejected(String reason, Throwable cause) {
            super(reason, cause);
        }
    }

    /** Control flow, so it has no stack trace. */
    static final class SoldOut extends RuntimeException {
        private static final long serialVersionUID = 1;

        SoldOut() {
            super(null, null, false, false);
        }
    }

    static final int[] PRICES = {40, 55, 70, 120, 300};
    static long unwound;

    static int reserve(int seats, int free) {
        try {
            if (free == 0) {
                throw new SoldOut();
            }
            return seats <= 1 ? 1 : 1 + reserve(seats - 1, free - 1);
        } finally {
            unwound++;
        }
    }

    static int price(String seats, int tier, int free) throws Rejected {
        try {
            return PRICES[tier] * reserve(Integer.parseInt(seats), free);
        } catch (NumberFormatException e) {
            throw new Rejected("unreadable count", e);
        } catch (ArrayIndexOutOfBoundsException e) {
            throw new Rejected("no such tier", null);
        }
    }

    public static void main(String[] args) {
        Random random = new Random(8);
        String[] counts = {"1", "2", "2", "3", "4", "4", "6", "8", "12", "two"};
        long takings = 0;
        long rejected = 0;
        long soldOut = 0;
        for (int booking = 0; booking < 2_500_000; booking++) {
            try {
                takings += price(counts[random.nextInt(counts.length)], random.nextInt(41) / 8, random.nextInt(20));
            } catch (Rejected e) {
                rejected += e.getMessage().length();
            } catch (SoldOut e) {
                soldOut++;
            }
        }
        System.out.println(takings + " " + rejected + " " + soldOut + " " + unwound);
    }
}
