// stress: 1000
package linking;

import static support.Check.attempt;
import static support.Check.show;

import java.lang.reflect.Array;
import java.util.List;

/** The natives of java.lang.reflect.Array, over every kind of array, value and index. */
public class ReflectedArrays {
    public static void main(String[] arguments) {
        Object[] arrays = {null, "text", new boolean[1], new byte[1], new char[1], new short[1], new int[1],
            new long[1], new float[1], new double[1], new Number[1]};
        Object[] values = {null, "text", true, (byte) -3, 'x', (short) -300, 1 << 24 | 1, Long.MAX_VALUE, 1.5f, 2.5};
        for (Object array : arrays) {
            show("length", () -> Array.getLength(array));
            for (int index : new int[] {0, 1, -1}) {
                for (Object value : values) {
                    attempt("set " + value, () -> Array.set(array, index, value));
                    show("get", () -> Array.get(array, index));
                }
                attempt("setChar", () -> Array.setChar(array, index, 'y'));
                attempt("setLong", () -> Array.setLong(array, index, -5));
                attempt("setBoolean", () -> Array.setBoolean(array, index, true));
                show("getShort", () -> Array.getShort(array, index));
                show("getDouble", () -> Array.getDouble(array, index));
            }
        }
        Class<?> deepest = Array.newInstance(int.class, new int[255]).getClass();
        for (Class<?> type : new Class<?>[] {null, void.class, long.class, List.class, deepest}) {
            show("one", () -> Array.newInstance(type, 2));
            show("negative", () -> Array.newInstance(type, -2));
            for (int[] lengths : new int[][] {null, {}, {2, 3}, {0, -1}, new int[256]}) {
                show("several", () -> Array.newInstance(type, lengths));
            }
        }
    }
}
