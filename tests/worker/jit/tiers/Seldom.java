/** Calls one method on both sides of a pause, and another as often but only after it. */
public class Seldom {
    static int spread(int value) {
        return value + 1;
    }

    static int late(int value) {
        return value + 1;
    }

    public static void main(String[] args) throws InterruptedException {
        int total = 0;
        for (int call = 0; call < 400; call++) {
            total = spread(total);
        }
        Thread.sleep(Long.parseLong(args[0]));
        for (int call = 0; call < 200; call++) {
            total = late(late(late(spread(total))));
        }
        System.out.println("done");
    }
}
