import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.Pipe;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;

/** Its initialization holds what the property "hold" names. */
public final class Holder {
    private final Object held;
    private int calls;

    private static final class Endless {
        static {
            while (!Thread.interrupted()) {
                LockSupport.park();
            }
        }
    }

    public Holder() throws IOException {
        held = open(System.getProperty("hold"));
    }

    private static Object open(String what) throws IOException {
        Path file = Files.writeString(Path.of("file"), "text");
        switch (what) {
            case "socket":
                return SocketChannel.open();
            case "pipe":
                return Pipe.open();
            case "writer":
                return new FileOutputStream("file");
            case "garbage":
                return new FileOutputStream("file").hashCode();
            case "mapping":
                try (FileChannel channel = FileChannel.open(file)) {
                    return channel.map(FileChannel.MapMode.READ_ONLY, 0, 4);
                }
            case "deleted":
                FileInputStream stream = new FileInputStream("file");
                Files.delete(file);
                return stream;
            case "initializer":
                return Thread.ofPlatform().name("slow").start(Endless::new);
            default:
                return new FileInputStream(what);
        }
    }

    public String use() throws IOException {
        return ++calls + (held instanceof FileInputStream stream ? " " + (char) stream.read() : "");
    }
}
