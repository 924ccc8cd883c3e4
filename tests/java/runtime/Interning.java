// options: --memory 16m
package runtime;

import java.lang.ref.WeakReference;
import java.util.Random;
import support.Check;

/** Equal text is one interned string for as long as it is reachable, and costs nothing afterwards. */
public final class Interning {
    private Interning() {}

    private static String randomText(Random random) {
        int[] limits = {0x80, 0x100, 0x10000};
        int limit = limits[random.nextInt(limits.length)];
        char[] text = new char[random.nextInt(20)];
        for (int i = 0; i < text.length; i++) {
            text[i] = (char) random.nextInt(limit);
        }
        return new String(text);
    }

    public static void main(String[] arguments) {
        for (String literal : new String[] {"", "a\0b", "\u00e9", "\u0100", "\0\1", "\ud83d\ude00", "\ud800"}) {
            Check.that(new String(literal.toCharArray()).intern() == literal, "a literal is interned");
        }

        Random random = new Random(1);
        String[] kept = new String[5000];
        for (int i = 0; i < kept.length; i++) {
            kept[i] = randomText(random).intern();
        }
        WeakReference<String> dropped = new WeakReference<>(("dropped " + kept.length).intern());
        // More than the memory limit could hold.
        for (int i = 0; i < 500_000; i++) {
            Integer.toString(i).intern();
        }
        System.gc();
        Check.equal(null, dropped.get());

        random = new Random(1);
        for (String text : kept) {
            Check.that(randomText(random).intern() == text, "a reachable string stays interned");
        }
    }
}
