package compiler;

import static support.Check.attempt;
import static support.Check.print;

/** What a test inside a loop proves about an array says nothing of an element that is loaded before the loop. */
public class HoistedTypes {
    static class Holder {
        int value = 7;
    }

    /** With two classes in its profile, a cast is a subtype test. */
    static class Subholder extends Holder {}

    static int sum(Object[] array, boolean[] choices) {
        int total = 0;
        for (boolean choice : choices) {
            if (array instanceof Holder[] holders) {
                total += choice ? holders[0].value : 1;
            } else if (choice) {
                total += ((Holder) array[0]).value;
            }
        }
        return total;
    }

    public static void main(String[] args) {
        boolean[] choices = new boolean[40];
        for (int index = 0; index < choices.length; index++) {
            choices[index] = index % 8 != 0;
        }
        Object[][] arrays = {new Holder[] {new Holder()}, new Holder[] {new Holder()}, new Holder[] {new Holder()},
            {new Holder()}, {new Subholder()}};
        long total = 0;
        for (int round = 0; round < 30_000; round++) {
            total += sum(arrays[round % arrays.length], choices);
        }
        print(total);
        attempt("sum", () -> sum(new Object[] {"text"}, choices));
    }
}
