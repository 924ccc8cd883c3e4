package warm;

import java.io.IOException;

/** What each image is warmed with. */
public final class Exercises {
    /** More than the calls after which the image has a method's code. */
    private static final int ROUNDS = 30;

    private Exercises() {}

    public static void forPrograms() throws IOException, ReflectiveOperationException, InterruptedException {
        Shapes.exercise();
        for (int round = 0; round < ROUNDS; round++) {
            Language.exercise(round);
            Containers.exercise(round);
            Texts.exercise(round);
            Platform.exercise(round);
        }
    }

    public static void forCompiler() throws IOException {
        Compilations.exercise();
    }

    /** Every result is checked, so that a VM that computes wrongly makes no image. */
    static void expect(Object actual, Object expected) {
        if (!String.valueOf(actual).equals(String.valueOf(expected))) {
            throw new AssertionError(actual + " is not " + expected);
        }
    }
}
