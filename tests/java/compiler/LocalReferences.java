package compiler;

import static support.Check.print;

import java.lang.ref.WeakReference;

/** A weak reference that never leaves its method is cleared all the same, once that method is optimized. */
public class LocalReferences {
    static boolean clears(int round) {
        WeakReference<Object> weak = new WeakReference<>(new int[round & 7]);
        if (round % 5000 != 100) {
            return true;
        }
        System.gc();
        return weak.get() == null;
    }

    public static void main(String[] args) {
        int kept = 0;
        for (int round = 0; round < 40_000; round++) {
            kept += clears(round) ? 0 : 1;
        }
        print(kept);
    }
}
