import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.function.Function;

/** Touches pages that a file has no room for yet: those of its own image, or of a file that it maps. */
public class Roomy implements Function<String, String> {
    private static final byte[] ZEROS = new byte[4 << 20];

    @Override
    public String apply(String input) {
        for (int index = 0; index < ZEROS.length; index += 4096) {
            ZEROS[index]++;
        }
        return "touched " + ZEROS[0];
    }

    public static void main(String[] arguments) throws IOException {
        try (FileChannel file = FileChannel.open(Files.createTempFile("", ""), StandardOpenOption.READ,
                StandardOpenOption.WRITE)) {
            MappedByteBuffer mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, 1 << 20);
            mapped.put(new byte[1 << 20]);
            mapped.force();
            System.out.println("written");
        } catch (InternalError error) {
            System.out.println(error);
        }
    }
}
