package support;

/**
 * Applies an operation to every edge value or pair of them, often enough for it to be compiled, and prints one
 * checksum of the results. An ArithmeticException counts as a result.
 */
public final class Sweep {
    public interface OfInts {
        long apply(int a, int b);
    }

    public interface OfLongs {
        long apply(long a, long b);
    }

    public interface OfFloats {
        double apply(float a, float b);
    }

    public interface OfDoubles {
        double apply(double a, double b);
    }

    private interface Cell {
        void add(Digest digest, int row, int column);
    }

    private static final int ROUNDS = 3;

    private Sweep() {}

    public static void ints(String label, OfInts operation) {
        sweep(label, Edges.INTS.length, (digest, a, b) -> digest.add(operation.apply(Edges.INTS[a], Edges.INTS[b])));
    }

    public static void longs(String label, OfLongs operation) {
        sweep(label, Edges.LONGS.length,
              (digest, a, b) -> digest.add(operation.apply(Edges.LONGS[a], Edges.LONGS[b])));
    }

    public static void floats(String label, OfFloats operation) {
        sweep(label, Edges.FLOATS.length,
              (digest, a, b) -> digest.add(operation.apply(Edges.FLOATS[a], Edges.FLOATS[b])));
    }

    public static void doubles(String label, OfDoubles operation) {
        sweep(label, Edges.DOUBLES.length,
              (digest, a, b) -> digest.add(operation.apply(Edges.DOUBLES[a], Edges.DOUBLES[b])));
    }

    /** Packs comparison results into one number, the first into the highest bit. */
    public static int bits(boolean... results) {
        int bits = 0;
        for (boolean result : results) {
            bits = bits << 1 | (result ? 1 : 0);
        }
        return bits;
    }

    private static void sweep(String label, int size, Cell cell) {
        Digest digest = new Digest();
        for (int i = 0; i < ROUNDS * size * size; i++) {
            try {
                cell.add(digest, i / size % size, i % size);
            } catch (ArithmeticException e) {
                digest.add(e);
            }
        }
        Check.print(label, digest);
    }
}
