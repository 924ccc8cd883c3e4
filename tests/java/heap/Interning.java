// stress: 2000
// Not with -Xcomp, which interns a method's literals before it runs.
// modes: int default eager stress cores
package heap;

import static support.Check.print;

import java.lang.ref.WeakReference;
import support.Await;

/** The intern table gives one string for each value, across classes and collections, and holds it weakly. */
public class Interning {
    static class Elsewhere {
        static String literal() {
            return "shared \0 é 語 \uD83D\uDE00 \uD800";
        }
    }

    static String built(Object value) {
        return new StringBuilder("built ").append(value).toString();
    }

    public static void main(String[] args) throws InterruptedException {
        String literal = "shared \0 é 語 \uD83D\uDE00 \uD800";
        String copy = new String(literal.toCharArray());
        print(literal == Elsewhere.literal(), copy == literal, copy.intern() == literal, literal.chars().toArray(),
              new String(new char[0]).intern() == "", new String(new char[] {'é'}).intern() == "é",
              String.valueOf(true) == "true", Interning.class.getName() == "heap.Interning");

        String first = built("before its literal");
        print(first.intern() == first, first == "built before its literal");

        String[] kept = new String[500];
        for (int i = 0; i < 10_000; i++) {
            String interned = built(i).intern();
            if (i % 20 == 0) {
                kept[i / 20] = interned;
            }
        }
        WeakReference<String> dropped = new WeakReference<>(built("and dropped").intern());
        print("dropped", Await.collected(() -> dropped.refersTo(null)));
        int same = 0;
        for (int i = 0; i < kept.length; i++) {
            same += built(i * 20).intern() == kept[i] ? 1 : 0;
        }
        String again = built(1);
        print(same, again.intern() == again, literal == Elsewhere.literal());
    }
}
