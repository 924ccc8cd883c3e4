package compiler;

import static support.Check.print;

import java.io.Serializable;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.RandomAccess;
import support.Digest;
import support.Sweep;

/** Casts, array stores, calls and Class's hot natives at sites that see one class, then two, then many. */
public class TypeChecks {
    static final Object[] VALUES = {
        "text", 1, new ArrayList<>(List.of(1)), List.of(), 2.5, new int[1], new String[1], new Integer[1][1],
        new Object[1], new List<?>[1], Thread.State.NEW, new StringBuilder(), null};

    static int tests(Object value) {
        return Sweep.bits(value instanceof String, value instanceof Number, value instanceof AbstractList,
                          value instanceof RandomAccess, value instanceof Comparable, value instanceof Serializable,
                          value instanceof Object[], value instanceof int[], value instanceof Number[][],
                          value instanceof Comparable<?>[], value instanceof Cloneable[], value instanceof Object);
    }

    static int reflective(Object value, Class<?> type) {
        return Sweep.bits(type.isInstance(value), CharSequence.class.isInstance(value), int.class.isInstance(value),
                          type.isArray(), type.isInterface(), type.isPrimitive(), Number.class.isAssignableFrom(type),
                          type.isAssignableFrom(String[].class), type.getSuperclass() == Object.class,
                          value != null && value.getClass() == type, System.identityHashCode(value) == 0);
    }

    static int failing(Object value, Class<?> type, Object[] array, int which) {
        return switch (which) {
            case 0 -> ((Comparable<?>) value) == null ? 0 : 1;
            case 1 -> ((Object[]) value).length;
            case 2 -> type.cast(value) == null ? 0 : 1;
            case 3 -> CharSequence.class.cast(value).length();
            case 4 -> (array[0] = value) == null ? 0 : 1;
            default -> value.hashCode() == System.identityHashCode(value) ? 0 : value.toString().length();
        };
    }

    public static void main(String[] args) {
        Class<?>[] types = {String.class, Number.class, List.class, Object[].class, int.class, Serializable.class};
        Object[][] arrays = {new String[1], new Object[1], new Serializable[1], new Object[1][], new Number[1]};
        for (int seen : new int[] {1, 2, 3, VALUES.length}) {
            Digest digest = new Digest();
            for (int i = 0; i < 5000; i++) {
                Object value = VALUES[i % seen];
                Class<?> type = types[i / 7 % Math.min(seen, types.length)];
                digest.add(tests(value)).add(reflective(value, type));
                try {
                    digest.add(failing(value, type, arrays[i / 11 % Math.min(seen, arrays.length)], i / 13 % 6));
                } catch (RuntimeException e) {
                    digest.add(e);
                }
            }
            print(seen, digest);
        }
    }
}
