import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Retrial RECORD [all]: judges each class in a record that Trial wrote, and compares the verdicts. */
public final class Retrial {
    private Retrial() {}

    /** What differs, or null. Capitals mark a failure. */
    private static String difference(Library.Verdict expected, Library.Verdict actual) {
        if (expected.accepted() && actual.detail().contains(": putfield\n  Reason:\n    Type uninitializedThis")) {
            return "refused on purpose"; // HotSpot lets an old class store `this` before it is constructed.
        }
        if (expected.accepted() && actual.detail().contains("inconsistent after an unreachable jsr")) {
            return "refused on purpose"; // HotSpot refuses most such dead code, but not all.
        }
        if (expected.accepted() && actual.detail().contains("that a subroutine left unconstructed")) {
            return "refused on purpose"; // HotSpot waits to see whether the stack above it changes.
        }
        if (expected.accepted() != actual.accepted()) {
            return actual.accepted() ? "WRONGLY ACCEPTED" : "WRONGLY REFUSED";
        }
        if (!expected.outcome().equals(actual.outcome())) {
            return "other error";
        }
        if (expected.detail().equals(actual.detail())
                || expected.detail().equals(Library.before("\nException Details", actual.detail()))) {
            return null;
        }
        if (!actual.accepted()) {
            return expected.detail().startsWith(Library.before("\n", actual.detail())) ? "other details" : "other message";
        }
        return List.of(expected.detail().split(" ")).containsAll(List.of(actual.detail().split(" "))) ? null : "EXTRA LOADS";
    }

    public static void main(String[] args) throws IOException {
        Map<String, Integer> counts = new TreeMap<>();
        boolean failed = false;
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(args[0]), 1 << 16))) {
            Library library = new Library();
            library.read(in);
            for (int number = 0; in.readBoolean(); number++) {
                String name = in.readUTF();
                byte[] bytes = Library.readBytes(in);
                Library.Verdict expected = new Library.Verdict(in.readUTF(), in.readUTF());
                Library.Verdict actual = library.judge(name, bytes);
                String difference = difference(expected, actual);
                if ("EXTRA LOADS".equals(difference) && bytes[7] == 50) {
                    difference = "other loads before the fallback"; // HotSpot takes methods in no fixed order.
                }
                counts.merge("HotSpot: " + expected.outcome(), 1, Integer::sum);
                if (difference == null) {
                    continue;
                }
                counts.merge("Cordon: " + difference, 1, Integer::sum);
                boolean serious = Character.isUpperCase(difference.charAt(0));
                failed |= serious;
                if (serious || args.length > 1) {
                    System.out.printf("%s: case %d, %s%n  < %s %s%n  > %s %s%n", difference, number, name,
                            expected.outcome(), expected.detail(), actual.outcome(), actual.detail());
                    System.out.println("  " + Base64.getEncoder().encodeToString(bytes));
                }
            }
        }
        counts.forEach((what, count) -> System.out.printf("%8d %s%n", count, what));
        System.exit(failed ? 1 : 0);
    }
}
