import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Does what its input says, as a function or as a program. The variable INIT is done while it initializes. */
public class Probe {
    private static final List<Object> KEPT = new ArrayList<>();
    private static int calls;

    record Marker() {}

    static {
        try {
            KEPT.add(new Marker());
            act(System.getenv().getOrDefault("INIT", "echo"));
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        System.out.print(act(new String(System.in.readAllBytes())));
        System.err.print(String.join(" ", arguments));
    }

    public static byte[] mirror(byte[] body) {
        return body;
    }

    public static String act(String line) throws IOException, InterruptedException {
        String verb = line.split(" ")[0];
        String rest = line.substring(Math.min(verb.length() + 1, line.length()));
        switch (verb) {
            case "echo" -> {
                return rest;
            }
            case "count" -> {
                return String.valueOf(++calls);
            }
            case "env" -> {
                return System.getenv(rest);
            }
            case "read" -> {
                return Files.readString(Path.of(rest));
            }
            case "write" -> Files.writeString(Path.of(rest), "changed");
            case "print" -> System.out.println(rest);
            case "flood" -> System.out.write(".".repeat(Integer.parseInt(rest)).getBytes());
            case "binary" -> System.out.write(new byte[] {-1, 0});
            case "connect" -> KEPT.add(new Socket("127.0.0.1", Integer.parseInt(rest)));
            case "hold" -> KEPT.add(".".repeat(Integer.parseInt(rest)));
            case "throw" -> throw new IllegalArgumentException(rest);
            case "exit" -> System.exit(Integer.parseInt(rest));
            case "await" -> {
                while (!Files.exists(Path.of(rest))) {
                    Thread.sleep(10);
                }
            }
            case "spin" -> {
                while (true) {
                    Thread.onSpinWait();
                }
            }
            case "hog" -> {
                while (true) {
                    KEPT.add(new byte[1 << 20]);
                }
            }
            default -> throw new UnsupportedOperationException(verb);
        }
        return "done";
    }
}
