package support;

import java.util.Arrays;
import java.util.Objects;

/** Printing for tests that are compared with HotSpot, and assertions for tests that check themselves. */
public final class Check {
    /** Code that may throw anything. */
    public interface Action {
        void run() throws Throwable;
    }

    /** An expression that may throw anything. */
    public interface Value {
        Object get() throws Throwable;
    }

    private Check() {}

    /** Prints the values on one line, arrays by their contents. */
    public static void print(Object... values) {
        StringBuilder line = new StringBuilder();
        for (int i = 0; i < values.length; i++) {
            line.append(i == 0 ? "" : " ").append(text(values[i]));
        }
        System.out.println(line);
    }

    /** Prints the expression's value, or what it throws. */
    public static void show(String label, Value value) {
        try {
            print(label, "=", value.get());
        } catch (Throwable thrown) {
            print(label, "throws", describe(thrown));
        }
    }

    /** Prints what the action throws, or that it completes. */
    public static void attempt(String label, Action action) {
        try {
            action.run();
            print(label, "completes");
        } catch (Throwable thrown) {
            print(label, "throws", describe(thrown));
        }
    }

    public static void that(boolean condition, String claim) {
        if (!condition) {
            throw new AssertionError(claim);
        }
    }

    public static void equal(Object expected, Object actual) {
        if (!Objects.deepEquals(expected, actual)) {
            throw new AssertionError("expected " + text(expected) + ", got " + text(actual));
        }
    }

    /** Returns what the action throws, which must be of the given type. */
    public static <T extends Throwable> T fails(Class<T> type, Action action) {
        try {
            action.run();
        } catch (Throwable thrown) {
            if (type.isInstance(thrown)) {
                return type.cast(thrown);
            }
            throw new AssertionError("expected " + type.getName(), thrown);
        }
        throw new AssertionError("expected " + type.getName() + ", but nothing was thrown");
    }

    /** A throwable and its causes, without the identity hashes and hidden-class addresses that differ by run. */
    public static String describe(Throwable thrown) {
        StringBuilder text = new StringBuilder(thrown.toString());
        for (Throwable cause = thrown.getCause(); cause != null; cause = cause.getCause()) {
            text.append(" <- ").append(cause);
        }
        for (String marker : new String[] {"@0x", "@", "0x"}) {
            for (int at = text.indexOf(marker); at >= 0; at = text.indexOf(marker, at + 1)) {
                int digits = at + marker.length();
                while (digits < text.length() && Character.digit(text.charAt(digits), 16) >= 0) {
                    text.deleteCharAt(digits);
                }
            }
        }
        return text.toString();
    }

    private static String text(Object value) {
        if (value == null || !value.getClass().isArray()) {
            return String.valueOf(value);
        }
        String nested = Arrays.deepToString(new Object[] {value});
        return nested.substring(1, nested.length() - 1);
    }
}
