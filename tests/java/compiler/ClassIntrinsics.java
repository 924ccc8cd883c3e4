package compiler;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** Callers, superclasses, lengths, clones and small matrices are the same in compiled code. */
public class ClassIntrinsics {
    private static class Plain {
        long number;
        Object other;

        Object copy() throws CloneNotSupportedException {
            return clone();
        }
    }

    private static final class Sheep extends Plain implements Cloneable {}

    private static final class Elsewhere {
        static Class<?> caller() {
            return MethodHandles.lookup().lookupClass();
        }
    }

    private static int length(Object array) {
        try {
            return Array.getLength(array);
        } catch (IllegalArgumentException | NullPointerException refused) {
            return refused.getClass().getName().length();
        }
    }

    private static int copy(Plain original) {
        try {
            Plain copy = (Plain) original.copy();
            return (copy != original && copy.other == original.other ? 1 : 2) + (int) copy.number;
        } catch (CloneNotSupportedException refused) {
            return refused.getMessage().length();
        }
    }

    private static int matrix(int columns) {
        try {
            long[][] numbers = new long[3][columns];
            String[][][] texts = new String[2][columns][];
            numbers[1][0] = 5;
            return Arrays.deepHashCode(numbers) + Arrays.deepHashCode(texts) + texts[1].getClass().getName().length();
        } catch (NegativeArraySizeException | ArrayIndexOutOfBoundsException refused) {
            return refused.getClass().getName().length();
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Class<?>[] classes = {Object.class, int.class, List.class, ArrayList.class, int[].class, List[][].class};
        Object[] arrays = {new byte[3], new String[0], new long[9], "text", null};
        Method hidden = String.class.getDeclaredMethod("isLatin1");
        Method own = ClassIntrinsics.class.getDeclaredMethod("length", Object.class);
        Supplier<Class<?>> caller = Elsewhere::caller;
        long sum = 0;
        for (int round = 0; round < 60_000; round++) {
            boolean rare = round > 50_000 && round % 50 < 5;
            sum = sum * 3 + String.valueOf(classes[round % 6].getSuperclass()).hashCode();
            sum += length(arrays[round % (rare ? 5 : 3)]) + matrix(rare ? round % 3 - 1 : 2);
            sum += caller.get().getName().length() + MethodHandles.lookup().lookupClass().getName().length();
            Plain original = rare ? new Plain() : new Sheep();
            original.number = round;
            original.other = arrays;
            sum += copy(original);
            try {
                sum += (Integer) (rare ? hidden.invoke("text") : own.invoke(null, arrays[0]));
            } catch (IllegalAccessException refused) {
                sum += refused.getMessage().hashCode();
            }
        }
        System.out.println(sum);
    }
}
