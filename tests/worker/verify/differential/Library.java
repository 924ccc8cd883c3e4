import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The valid classes that a class on trial may refer to, and the trial itself. Runs on both VMs. */
final class Library {
    static final String ACCEPTED = "accepted";

    /** The outcome is ACCEPTED, with the classes that were asked for, or an error's class, with its message. */
    record Verdict(String outcome, String detail) {
        boolean accepted() {
            return outcome.equals(ACCEPTED);
        }
    }

    final Map<String, byte[]> files = new TreeMap<>();

    /** Defines the class on trial, and whatever it needs afresh, so that no trial affects another. */
    private final class Court extends ClassLoader {
        final Set<String> requested = new TreeSet<>();

        Court() {
            super("court", null);
        }

        Class<?> define(String name, byte[] bytes) {
            return defineClass(name, bytes, 0, bytes.length);
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            requested.add(name);
            byte[] bytes = files.get(name);
            return bytes != null ? define(name, bytes) : getPlatformClassLoader().loadClass(name);
        }
    }

    static String before(String end, String text) {
        return text.contains(end) ? text.substring(0, text.indexOf(end)) : text;
    }

    /** Loads and links a class, and runs none of its code. */
    Verdict judge(String name, byte[] bytes) {
        Court court = new Court();
        try {
            court.define(name, bytes).getFields();
            return new Verdict(ACCEPTED, String.join(" ", court.requested));
        } catch (LinkageError | SecurityException e) {
            String message = String.valueOf(e.getMessage());
            return new Verdict(e.getClass().getName(), before("  Current Frame:", before("  Bytecode:", message)));
        }
    }

    void write(DataOutputStream out) throws IOException {
        out.writeInt(files.size());
        for (Map.Entry<String, byte[]> file : files.entrySet()) {
            out.writeUTF(file.getKey());
            writeBytes(out, file.getValue());
        }
    }

    void read(DataInputStream in) throws IOException {
        for (int count = in.readInt(); count > 0; count--) {
            files.put(in.readUTF(), readBytes(in));
        }
    }

    static void writeBytes(DataOutputStream out, byte[] bytes) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    static byte[] readBytes(DataInputStream in) throws IOException {
        return in.readNBytes(in.readInt());
    }
}
