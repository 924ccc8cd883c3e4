package warm;

import java.io.IOException;

/**
 * The program that runs before an image of the JDK is written. Whatever it makes the library load, link, generate and
 * compile, no later program has to. It must leave nothing of one run behind: see docs/images.md.
 */
public final class Main {
    private static final int ROUNDS = 40;

    private Main() {}

    public static void main(String[] arguments) throws IOException, ReflectiveOperationException, InterruptedException {
        for (int round = 0; round < ROUNDS; round++) {
            Language.exercise(round);
            Containers.exercise(round);
            Texts.exercise(round);
            Platform.exercise(round);
        }
    }

    /** Every result is checked, so that a VM that computes wrongly makes no image. */
    static void expect(Object actual, Object expected) {
        if (!String.valueOf(actual).equals(String.valueOf(expected))) {
            throw new AssertionError(actual + " is not " + expected);
        }
    }
}
