// options: --write . --memory 32m
// cordon-only: 0
package files;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static support.Check.equal;
import static support.Check.fails;

import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Path;
import java.util.zip.CRC32;

/** Private mappings draw on the memory limit and shared ones do not; a file that shrinks harms no native. */
public class MappingLimits {
    static final int MIB = 1 << 20;

    public static void main(String[] args) throws Exception {
        try (FileChannel channel = FileChannel.open(Path.of("file"), CREATE, READ, WRITE)) {
            MappedByteBuffer shared = channel.map(MapMode.READ_WRITE, 0, 100 * MIB);
            shared.put(99 * MIB, (byte) 7);
            IOException failure = fails(IOException.class, () -> channel.map(MapMode.PRIVATE, 0, 40 * MIB));
            equal(OutOfMemoryError.class, failure.getCause().getClass());
            for (int i = 0; i < 5; i++) {
                equal((byte) 7, channel.map(MapMode.PRIVATE, 92 * MIB, 8 * MIB).get(7 * MIB));
            }

            channel.truncate(0);
            fails(InternalError.class, () -> new CRC32().update(shared.slice(0, 10_000)));
            fails(IOException.class, () -> channel.write(shared.slice(MIB, 100)));
        }
    }
}
