// options: --write .
// stress: 500
package files;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static support.Check.attempt;
import static support.Check.print;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.channels.FileLock;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** File channels: positions, vectors, transfers, locks and mappings. */
public class Channels {
    static final Path FILE = Path.of("file");

    public static void main(String[] args) throws Exception {
        try (FileChannel channel = FileChannel.open(FILE, CREATE, READ, WRITE)) {
            positions(channel);
            transfers(channel);
            locks(channel);
            mappings(channel);
            Thread.currentThread().interrupt();
            attempt("interrupted", () -> channel.read(ByteBuffer.allocate(1)));
            print(Thread.interrupted(), channel.isOpen());
        }
        try (AsynchronousFileChannel channel = AsynchronousFileChannel.open(FILE, READ, WRITE)) {
            print(channel.write(bytes("async"), 2).get(), channel.read(ByteBuffer.allocate(7), 0).get());
        }
    }

    static ByteBuffer bytes(String text) {
        return ByteBuffer.wrap(text.getBytes(StandardCharsets.UTF_8));
    }

    static void positions(FileChannel channel) throws IOException {
        print(channel.write(new ByteBuffer[] {bytes("one "), bytes(""), bytes("two ")}), channel.position());
        print(channel.write(bytes("far"), 20), channel.position(), channel.size());
        ByteBuffer[] parts = {ByteBuffer.allocateDirect(2), ByteBuffer.allocate(30)};
        print(channel.position(0).read(parts), parts[1].array(), channel.read(parts), channel.read(parts[1], 23));
        print(channel.truncate(7).size(), channel.position());
        channel.force(false);
        try (FileChannel appending = FileChannel.open(FILE, APPEND)) {
            print(appending.write(bytes("!")), appending.position(), Files.readString(FILE));
        }
    }

    static void transfers(FileChannel channel) throws IOException {
        try (FileChannel other = FileChannel.open(Path.of("other"), CREATE, READ, WRITE)) {
            channel.write(bytes("0123456789".repeat(10_000)), 8);
            print(channel.transferTo(4, Long.MAX_VALUE, other), other.transferFrom(channel.position(0), 1, 3),
                    other.size());
        }
        print(Files.readString(Path.of("other")).substring(0, 16));
    }

    static void locks(FileChannel channel) throws IOException {
        try (FileLock lock = channel.lock(0, 10, false); FileChannel second = FileChannel.open(FILE, READ)) {
            print(lock.isValid(), second.tryLock(10, 5, true).isShared());
            attempt("overlap", () -> second.tryLock(5, 1, true));
        }
        channel.tryLock().release();
    }

    static void mappings(FileChannel channel) throws IOException {
        MappedByteBuffer shared = channel.map(MapMode.READ_WRITE, 5000, 200_000);
        MappedByteBuffer copied = channel.map(MapMode.PRIVATE, 5000, 100);
        MappedByteBuffer reading = channel.map(MapMode.READ_ONLY, 4999, 100);
        shared.putLong(0, 42);
        shared.force();
        copied.putLong(0, 7);
        print(channel.size(), reading.getLong(1), copied.getLong(0), shared.load().isLoaded());
        print(channel.map(MapMode.READ_ONLY, 0, 0).capacity());
        long sum = 0;
        for (int round = 0; round < 50; round++) {
            try (Arena arena = round % 2 == 0 ? Arena.ofConfined() : Arena.ofShared()) {
                MemorySegment segment = channel.map(MapMode.READ_ONLY, round * 1000L, 8192, arena);
                sum = sum * 31 + segment.get(ValueLayout.JAVA_BYTE, round);
            }
        }
        print(sum);
    }
}
