import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** One of two processes that share named pipes and a file lock. The argument says which. */
public class Peer {
    public static void main(String[] args) throws Exception {
        try (FileChannel channel = FileChannel.open(Path.of("lock"), StandardOpenOption.WRITE)) {
            if (args[0].equals("holder")) {
                hold(channel);
            } else {
                contend(channel);
            }
        }
    }

    /** Comes late to each pipe, and keeps the lock until a byte arrives. */
    static void hold(FileChannel channel) throws Exception {
        channel.lock();
        Thread.sleep(200);
        try (OutputStream out = new FileOutputStream("down")) {
            out.write("locked".getBytes());
        }
        Thread.sleep(100);
        try (InputStream in = new FileInputStream("up")) {
            in.read();
        }
    }

    static void contend(FileChannel channel) throws Exception {
        try (InputStream in = new FileInputStream("down")) {
            System.out.print(new String(in.readAllBytes()) + " " + channel.tryLock());
        }
        Thread.ofPlatform().start(() -> {
            try (OutputStream out = new FileOutputStream("up")) {
                out.write(1);
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        });
        System.out.println(" " + channel.lock().isValid());
    }
}
