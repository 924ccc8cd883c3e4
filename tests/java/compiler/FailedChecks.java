// stress: 500
package compiler;

import static support.Check.print;

import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;

/** Checks that fail often are compiled as branches. Their exceptions keep the interpreter's messages and traces. */
public class FailedChecks {
    static final int HOT = 20_000;
    static final Set<String> SEEN = new TreeSet<>();

    static class Cell {
        long value = 5;
        Cell next;

        synchronized int part(int divisor) {
            return (int) (value % divisor);
        }
    }

    static int element(int[] array, int index) {
        return array[index];
    }

    static int quotientUnder(Object lock, int divisor) {
        synchronized (lock) {
            return 100 / divisor;
        }
    }

    /** Every kind of instruction that has a check, with operands and a removed object waiting under it. */
    static long step(int kind, boolean fails, Cell cell, Object text, int[] array, RuntimeException ready) {
        Cell local = new Cell();
        local.value = kind;
        Cell maybe = fails ? null : cell;
        int[] missing = fails ? null : array;
        return local.value + switch (kind) {
            case 0 -> maybe.value;
            case 1 -> maybe.value = 5;
            case 2 -> maybe.part(3);
            case 3 -> missing.length;
            case 4 -> element(missing, 1);
            case 5 -> element(array, fails ? -1 : 1);
            case 6 -> array[fails ? array.length : 0] = 1;
            case 7 -> cell.part(fails ? 0 : 2);
            case 8 -> local.part(fails ? 0 : 2);
            case 9 -> ((String) (fails ? cell : text)).length();
            case 10 -> ((Comparable<?>) (fails ? array : text)).hashCode();
            case 11 -> quotientUnder(maybe, 4);
            case 12 -> quotientUnder(cell, fails ? 0 : 4);
            default -> throw fails ? null : ready;
        };
    }

    static long looked(int round, Cell cell, int[] array, RuntimeException ready) {
        try {
            return step(round % 14, round % 3 == 0, cell, "text", array, ready);
        } catch (RuntimeException e) {
            if (round % 101 == 0) {
                SEEN.add(e + " " + Arrays.toString(e.getStackTrace()) + " " + e.getCause());
            }
            return -1;
        }
    }

    /** No handler looks at its exception, and one access always fails. */
    static int ignored(int round, int[] array, Cell cell) {
        int total = 0;
        for (int index = -2; index < 6; index++) {
            try {
                total += array[index] / (round & index);
            } catch (ArrayIndexOutOfBoundsException e) {
                total += 100;
            } catch (ArithmeticException e) {
                total ^= index;
            }
        }
        try {
            for (Cell link = cell;; link = link.next) {
                total += (int) link.value;
            }
        } catch (NullPointerException e) {
            total++;
        }
        try {
            return (new int[2][2])[total & 1][2];
        } catch (IndexOutOfBoundsException e) {
            return total;
        }
    }

    public static void main(String[] args) {
        Cell cell = new Cell();
        cell.next = new Cell();
        int[] array = {1, 2, 3, 4};
        RuntimeException ready = new IllegalStateException("ready");
        long total = 0;
        for (int round = 0; round < HOT; round++) {
            total = total * 3 + looked(round, cell, array, ready) + ignored(round, array, cell);
        }
        SEEN.forEach(System.out::println);
        print(total, Thread.holdsLock(cell));
    }
}
