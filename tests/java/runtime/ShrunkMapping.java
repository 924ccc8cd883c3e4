// options: --write .
// cordon-only: 0
package runtime;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import support.Check;

/** Every access to the lost part of a mapped file is an InternalError, by the time that a native method returns. */
public final class ShrunkMapping {
    private static final int SIZE = 1 << 20;

    private ShrunkMapping() {}

    private static void expectFault(Check.Action access) {
        Check.fails(InternalError.class, () -> {
            access.run();
            Thread.yield();
        });
    }

    public static void main(String[] arguments) throws IOException {
        try (FileChannel file = FileChannel.open(Path.of("mapped"), CREATE, READ, WRITE)) {
            ByteBuffer buffer = file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE).put(0, (byte) 7);
            file.truncate(1);
            for (int i = 0; i < 3; i++) {
                expectFault(() -> Check.equal((byte) 0, buffer.get(SIZE / 2)));
                expectFault(() -> buffer.putLong(8188, 1));
                expectFault(() -> buffer.get(0, new byte[SIZE]));
            }
            Check.equal((byte) 7, buffer.get(0));
        }
    }
}
