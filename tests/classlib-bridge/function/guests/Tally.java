/** Counts its calls in a JNI library. */
@SuppressWarnings("restricted")
public final class Tally {
    static {
        System.load(System.getProperty("library"));
    }

    private Tally() {}

    public static native int next();
}
