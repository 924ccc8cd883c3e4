import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** Produces args[1] KiB of output or of disk use, by the route that args[0] names. */
public class Filler {
    static final int KIB = 1024;

    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[1]);
        long size = (long) count * KIB;
        switch (args[0]) {
            case "print" -> fill(new FileOutputStream(FileDescriptor.out), count);
            case "print-and-work" -> printWhileAnotherThreadWorks(count);
            case "stream" -> fill(new FileOutputStream("file"), count);
            case "files" -> {
                for (int i = 0; i < count / 4; i++) {
                    new File("file" + i).createNewFile();
                }
            }
            case "copy" -> {
                fill(new FileOutputStream("file"), count / 8);
                for (int i = 1; i < 8; i++) {
                    Files.copy(Path.of("file"), Path.of("copy" + i));
                }
            }
            default -> extend(args[0], size);
        }
    }

    static void fill(OutputStream out, int count) throws Exception {
        for (int i = 0; i < count; i++) {
            out.write((String.valueOf(i % 10).repeat(KIB - 1) + "\n").getBytes());
        }
    }

    static void extend(String route, long size) throws Exception {
        try (RandomAccessFile file = new RandomAccessFile("file", "rw")) {
            FileChannel channel = file.getChannel();
            switch (route) {
                case "length" -> file.setLength(size);
                case "seek" -> channel.position(size - 1).write(ByteBuffer.allocate(1));
                case "offset" -> channel.write(ByteBuffer.allocate(1), size - 1);
                case "map" -> channel.map(FileChannel.MapMode.READ_WRITE, 0, size).put((byte) 1);
                default -> throw new IllegalArgumentException(route);
            }
        }
    }

    /** The reader starts only once the file "worked" exists, which is made while the printer is held up. */
    static void printWhileAnotherThreadWorks(int count) throws Exception {
        Thread worker = new Thread(() -> {
            try {
                Thread.sleep(200);
                Files.createFile(Path.of("worked"));
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        });
        worker.start();
        fill(new FileOutputStream(FileDescriptor.out), count);
    }
}
