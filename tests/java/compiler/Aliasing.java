// stress: 2000
package compiler;

import static support.Sweep.ints;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Loads that must not be reused, and stores that must not be dropped, because two names reach one location. */
public class Aliasing {
    static final VarHandle INT_VIEW = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    static Cell escaped;
    static int shared;

    static class Cell {
        int value;
        byte tiny;
        char letter;
        Cell next;

        Cell(int value) {
            this.value = value;
        }
    }

    static class Subcell extends Cell {
        Subcell(int value) {
            super(value);
        }
    }

    static void touch(int depth) {
        if (depth > 0) {
            touch(depth - 1);
        } else {
            escaped.value += ++shared;
        }
    }

    static long fields(int a, int b) {
        Subcell one = new Subcell(a);
        Cell two = (b & 1) == 0 ? one : new Cell(b);
        int before = one.value;
        two.value += 5;
        one.tiny = (byte) a;
        two.letter = (char) b;
        return before * 3L + one.value + two.tiny + one.letter + (one == two ? 1 : 0);
    }

    static long elements(int a, int b) {
        int[] one = {1, 2, 3, 4};
        int[] two = a < b ? one : one.clone();
        int before = one[a & 3];
        two[b & 3] = a;
        int after = one[a & 3];
        System.arraycopy(two, 0, one, 1, 3);
        String[] strings = {"a"};
        Object[] objects = strings;
        int length = strings[0].length();
        objects[0] = "longer";
        return before + 3L * after + 5L * one[a & 3] + length + strings[0].length();
    }

    static long views(int a, int b) {
        byte[] bytes = new byte[8];
        bytes[2] = (byte) a;
        int before = bytes[2] + (int) INT_VIEW.get(bytes, 1);
        INT_VIEW.set(bytes, b & 3, b);
        bytes[3]++;
        return before * 3L + bytes[2] + (int) INT_VIEW.get(bytes, 1);
    }

    static long acrossCalls(int a, int b) {
        Cell cell = new Cell(a);
        escaped = (b & 2) == 0 ? cell : new Cell(0);
        shared = b;
        touch(a & 3);
        return cell.value * 3L + shared;
    }

    static long inLoops(int a, int b) {
        Cell first = new Cell(a);
        first.next = new Cell(b);
        first.next.next = first;
        long sum = 0;
        Cell cursor = first;
        for (int i = 0; i < (b & 7); i++) {
            sum = sum * 3 + first.value;
            cursor = cursor.next;
            cursor.value += i;
        }
        return sum;
    }

    static long beforeThrow(int a, int b) {
        Cell cell = new Cell(0);
        try {
            cell.value = 1;
            shared = a / b;
            cell.value = 2;
            shared = a / (b & 1);
            cell.value = 3;
        } catch (ArithmeticException e) {
            cell.value *= 10;
        }
        return cell.value;
    }

    public static void main(String[] args) {
        ints("fields", Aliasing::fields);
        ints("elements", Aliasing::elements);
        ints("views", Aliasing::views);
        ints("across calls", Aliasing::acrossCalls);
        ints("in loops", Aliasing::inLoops);
        ints("before a throw", Aliasing::beforeThrow);
    }
}
