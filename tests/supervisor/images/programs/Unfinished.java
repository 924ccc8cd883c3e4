/** Ends while another thread runs compiled code, and while old objects are being marked. */
public class Unfinished {
    static final Object[] RING = new Object[200_000];
    static volatile long result;

    static long fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    public static void main(String[] args) {
        Thread.ofPlatform().daemon().start(() -> {
            while (true) {
                result = fibonacci(25);
            }
        });
        for (int step = 0; step < 1_000_000; step++) {
            RING[step % RING.length] = new Object[4];
        }
        System.out.println(fibonacci(25));
    }
}
