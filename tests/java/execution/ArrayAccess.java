// stress: 50
package execution;

import static support.Check.attempt;
import static support.Check.print;
import static support.Check.show;

import java.io.Serializable;
import java.lang.reflect.Array;
import java.util.List;

/** Arrays of every type: creation, access, type checks, copying, and the message of each failure. */
public class ArrayAccess {
    static void access(int index) {
        show("boolean", () -> (new boolean[2])[index] ^= true);
        show("byte", () -> (new byte[] {1, -128})[index] -= 1);
        show("char", () -> (int) ((new char[] {1, 0xffff})[index] >>= 1));
        show("short", () -> (new short[] {1, -32768})[index] >>= 1);
        show("int", () -> (new int[] {1, -2})[index]++);
        show("long", () -> (new long[] {1, 1L << 40})[index]--);
        show("float", () -> (new float[] {1, -0f})[index] *= 2);
        show("double", () -> (new double[] {1, 1e300})[index] /= 3);
        show("reference", () -> (new String[] {"a", null})[index] += "!");
        attempt("store", () -> (new long[2])[index] = 1);
    }

    static void copy(Object from, int start, Object to, int at, int length) {
        attempt("arraycopy", () -> System.arraycopy(from, start, to, at, length));
        print(to);
    }

    static void types() {
        Object[] values = {new int[0], new int[0][], new String[0], new String[0][], new Runnable[0], "", null};
        for (Object value : values) {
            print(value instanceof Object[], value instanceof Object[][], value instanceof int[],
                  value instanceof long[], value instanceof Cloneable, value instanceof Serializable[],
                  value instanceof Cloneable[], value instanceof CharSequence[], value instanceof Comparable<?>[][]);
            show("cast", () -> (CharSequence[]) value);
            for (Object[] target : new Object[][] {new Object[1], new int[1][], new Cloneable[1], new Object[1][]}) {
                attempt("aastore", () -> target[0] = value);
            }
        }
        show("own class", () -> (List<?>) (Object) new ArrayAccess());
        show("own array", () -> (ArrayAccess[]) values[0]);
        Object[] strings = new String[1];
        attempt("index is checked before type", () -> strings[1] = 1);
    }

    public static void main(String[] args) {
        for (int index : new int[] {1, 2, -1, Integer.MIN_VALUE, Integer.MAX_VALUE}) {
            access(index);
        }
        for (int size : new int[] {0, 2, -1, Integer.MIN_VALUE}) {
            show("newarray", () -> new short[size]);
            show("anewarray", () -> new String[size]);
            show("multianewarray", () -> new double[2][size][1]);
            show("partial", () -> new int[size][2][]);
            show("after an empty dimension", () -> new byte[0][size]);
            show("reflective", () -> Array.newInstance(long.class, 1, size));
        }
        types();

        int[][] nested = {{1, 2}, {3}};
        int[][] clone = nested.clone();
        print(clone, clone != nested, clone[0] == nested[0], clone.getClass(), new char[] {'a', 'b'}.clone());

        int[] digits = {0, 1, 2, 3, 4, 5};
        copy(digits, 0, digits, 2, 4);
        copy(digits, 2, digits, 1, 4);
        copy(digits, 6, digits, 6, 0);
        copy(digits, 7, digits, 0, 0);
        copy(digits, -1, digits, 0, 1);
        copy(digits, 0, digits, -1, 1);
        copy(digits, 0, digits, 0, -1);
        copy(digits, 0, new int[2], 1, 2);
        copy(digits, 1, digits, 1, Integer.MAX_VALUE);
        copy(digits, 0, new long[1], 0, 1);
        copy(digits, 0, new Object[1], 0, 1);
        copy(new String[1], 0, digits, 0, 1);
        copy(new String[1], 1, new Object[1], 0, 1);
        copy("text", 0, digits, 0, 1);
        copy(digits, 0, "text", 0, 1);
        copy(null, 0, digits, 0, 0);
        copy(new Object[] {"a", null, 3, "d"}, 0, new String[] {"w", "x", "y", "z"}, 0, 4);
        copy(new Integer[] {null, 1}, 0, new String[] {"x", "y"}, 0, 2);

        show("widening get", () -> Array.getDouble(digits, 5));
        show("narrowing get", () -> Array.getByte(digits, 5));
        show("bad index", () -> Array.get(digits, 6));
        show("not an array", () -> Array.getLength("text"));
        attempt("set null", () -> Array.set(digits, 0, null));
        attempt("set wrong type", () -> Array.set(new String[1], 0, 1));
        attempt("set widening", () -> Array.set(digits, 0, 'x'));
        show("void", () -> Array.newInstance(void.class, 1));
        show("too many dimensions", () -> Array.newInstance(int.class, new int[256]));
    }
}
