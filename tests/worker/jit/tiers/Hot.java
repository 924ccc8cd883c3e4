/** Calls a small method as often as it is told, in a loop of its own. */
public class Hot {
    private static int step(int value) {
        return value * 31 + (value >>> 7) * 17 + (value >>> 13) + 1;
    }

    public static void main(String[] args) {
        int value = 0;
        for (int left = Integer.parseInt(args[0]); left > 0; left--) {
            value = step(value);
        }
        System.out.println(value == 0 ? "zero" : "done");
    }
}
