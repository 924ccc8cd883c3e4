import warm.Exercises;

/**
 * The program that runs before an image of the JDK is written. Whatever it makes the library load, link, generate and
 * compile, no later program has to. It must leave nothing of one run behind: see docs/images.md.
 *
 * <p>Its argument names the image. Without one it is a rehearsal of the smallest program, in the unnamed package.
 */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) throws Exception {
        if (arguments.length == 0) {
            System.out.println("Hello");
        } else if (arguments[0].equals("javac")) {
            Exercises.forCompiler();
        } else {
            Exercises.forPrograms();
        }
    }
}
