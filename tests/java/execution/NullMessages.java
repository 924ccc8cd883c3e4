package execution;

import static support.Check.attempt;
import static support.Check.show;

import java.util.List;
import java.util.Map;

/** A NullPointerException names the failed action and the expression that was null. */
public class NullMessages {
    static NullMessages shared;
    static int[][][] cube = new int[2][2][];
    static int position = 1;

    NullMessages next;
    long count;
    Object[] items;

    static NullMessages nothing(int number, String text, long[] longs, Object object) {
        return null;
    }

    NullMessages self() {
        return this;
    }

    private void hidden(double real, List<String> list) {}

    long viaThis() {
        return next.count;
    }

    static int parameter(long skipped, String text) {
        return text.length();
    }

    static int reassigned(String text) {
        text = position > 0 ? null : text;
        return text.length();
    }

    static void elements(boolean[] z, byte[] b, char[] c, short[] s, int[] i, long[] j, float[] f, double[] d) {
        show("baload", () -> z[0]);
        show("baload", () -> b[0]);
        show("caload", () -> c[0]);
        show("saload", () -> s[0]);
        show("iaload", () -> i[0]);
        show("laload", () -> j[0]);
        show("faload", () -> f[0]);
        show("daload", () -> d[0]);
        show("bastore", () -> b[0] = 1);
        show("castore", () -> c[0] = 1);
        show("sastore", () -> s[0] = 1);
        show("iastore", () -> i[0] = 1);
        show("lastore", () -> j[0] = 1);
        show("fastore", () -> f[0] = 1);
        show("dastore", () -> d[0] = 1);
    }

    public static void main(String[] args) {
        NullMessages one = new NullMessages();
        NullMessages ring = new NullMessages();
        ring.next = ring;
        elements(null, null, null, null, null, null, null, null);
        show("getfield", () -> shared.count);
        show("putfield", () -> one.next.count = 5);
        show("compound", () -> one.self().next.count++);
        show("aaload", () -> one.items[0]);
        show("aastore", () -> one.items[0] = "");
        show("length", () -> one.items.length);
        show("constant index", () -> cube[1][0][0]);
        show("computed index", () -> cube[position][position - 1].length);
        show("call as index", () -> cube["a".length()][0].length);
        show("long chain", () -> ring.next.next.next.next.next.next.items.length);
        show("return value", () -> nothing(1, "", null, null).self());
        show("this", one::viaThis);
        show("parameter", () -> parameter(1, null));
        show("reassigned", () -> reassigned(""));
        show("two sources", () -> (position > 0 ? shared : one.next).count);
        show("cast", () -> ((String) (Object) shared).isEmpty());
        show("constant", () -> ((String) null).isEmpty());
        show("unboxing", () -> 1 + Map.<String, Integer>of().get("key"));
        show("interface", () -> ((List<?>) (Object) shared).toArray(new String[0]));
        attempt("private", () -> one.next.hidden(1, null));
        attempt("monitor", () -> {
            synchronized (shared) {
                position++;
            }
        });
        attempt("athrow", () -> {
            RuntimeException none = null;
            throw none;
        });
        show("explicit", () -> new NullPointerException().getMessage());
        show("with a message", () -> new NullPointerException("given").getMessage());
        show("reflective", () -> NullPointerException.class.getConstructor().newInstance().getMessage());
        show("in the library", () -> "text".contains(null));
        show("in a native", () -> Thread.holdsLock(null));
    }
}
