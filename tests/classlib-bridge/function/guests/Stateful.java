import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.Pipe;
import java.nio.channels.Selector;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** Every call first describes all the state that it can see. Then it does the deeds that its words name. */
public final class Stateful implements Function<String, String> {
    private static final Path SCRATCH = Path.of(System.getProperty("java.io.tmpdir"));
    private static final ThreadLocal<String> LOCAL = ThreadLocal.withInitial(() -> "first");
    private static final List<Object> KEPT = new ArrayList<>();
    private static int calls;

    private final long[] numbers = new long[200_000];
    private final ByteBuffer direct = ByteBuffer.allocateDirect(100_000);
    private final ExecutorService pool = Executors.newFixedThreadPool(2);
    private final SynchronousQueue<String> requests = new SynchronousQueue<>();
    private final SynchronousQueue<String> answers = new SynchronousQueue<>();
    private final ByteArrayOutputStream packed = new ByteArrayOutputStream();
    private final GZIPOutputStream packer = new GZIPOutputStream(packed);
    private final RandomAccessFile data;

    private static final class Lazy {
        static int uses;
    }

    public Stateful() throws Exception {
        Files.createDirectories(SCRATCH.resolve("folder/empty"));
        Files.writeString(SCRATCH.resolve("folder/data"), "abcdefgh");
        Files.writeString(SCRATCH.resolve("note"), "kept");
        Files.createSymbolicLink(SCRATCH.resolve("link"), SCRATCH.resolve("note"));
        Files.setLastModifiedTime(SCRATCH.resolve("note"), FileTime.fromMillis(1_000_000));
        data = new RandomAccessFile(SCRATCH.resolve("folder/data").toFile(), "r");
        data.seek(2);
        packer.write("half ".getBytes(StandardCharsets.UTF_8));
        pool.submit(() -> LOCAL.set("pooled")).get();
        pool.submit(() -> LOCAL.set("pooled")).get();
        Thread.ofVirtual().start(this::countRequests);
    }

    private void countRequests() {
        try {
            for (int count = 1;; count++) {
                answers.put(requests.take() + count);
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public String apply(String words) {
        try {
            String state = describe();
            for (String word : words.split(" ")) {
                act(word);
            }
            return state;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    private String describe() throws Exception {
        requests.put("request ");
        packer.write("whole".getBytes(StandardCharsets.UTF_8));
        packer.finish();
        CRC32 sum = new CRC32();
        sum.update(direct.duplicate());
        byte[] unpacked = new GZIPInputStream(new ByteArrayInputStream(packed.toByteArray())).readAllBytes();
        List<Object> parts = List.of(++calls, ++Lazy.uses, KEPT.size(), Arrays.stream(numbers).sum(), sum.getValue(),
                LOCAL.get(), pool.submit(LOCAL::get).get(), answers.take(), (char) data.read(),
                new String(unpacked, StandardCharsets.UTF_8), System.getProperty("left", "none"), Locale.getDefault(),
                Thread.currentThread().getName(), Thread.activeCount(), Files.readString(Path.of("link")),
                Files.getLastModifiedTime(SCRATCH.resolve("note")).toMillis(), describeFiles());
        return parts.toString();
    }

    private static List<String> describeFiles() throws IOException {
        List<String> files = new ArrayList<>();
        try (Stream<Path> paths = Files.walk(SCRATCH.toRealPath())) {
            for (Path path : paths.sorted().toList()) {
                files.add(SCRATCH.toRealPath().relativize(path) + (Files.isRegularFile(path)
                        ? "=" + Files.readString(path) + (Files.isExecutable(path) ? "*" : "") : ""));
            }
        }
        return files;
    }

    private void act(String word) throws Exception {
        Random random = new Random(word.hashCode());
        switch (word.replaceAll("[0-9]", "")) {
            case "" -> { }
            case "scribble" -> {
                for (int count = random.nextInt(2000); count >= 0; count--) {
                    numbers[random.nextInt(numbers.length)] = 7;
                    direct.put(random.nextInt(direct.capacity()), (byte) 7);
                }
            }
            case "allocate" -> {
                for (int count = random.nextInt(200); count >= 0; count--) {
                    int size = 1 << random.nextInt(23);
                    KEPT.add(random.nextBoolean() ? new byte[size] : ByteBuffer.allocateDirect(9999));
                }
            }
            case "collect" -> System.gc();
            case "exhaust" -> exhaust();
            case "recurse" -> recurse();
            case "compile" ->
                KEPT.add(Stream.iterate(1, n -> n + 1).limit(100_000).map(n -> "n" + n).distinct().count());
            case "settings" -> changeSettings();
            case "threads" -> leaveThreads();
            case "files" -> changeFiles(random.nextInt(4));
            case "descriptors" -> leaveDescriptors();
            case "streams" -> {
                System.err.close();
                System.setOut(new PrintStream(OutputStream.nullOutputStream()));
            }
            case "throw" -> throw new IOException("as asked");
            case "mislead" -> throw new Error() {
                private static final long serialVersionUID = 1;

                @Override
                public String getMessage() {
                    throw new IllegalStateException();
                }
            };
            default -> throw new IllegalArgumentException(word);
        }
    }

    private static void exhaust() {
        try {
            for (List<byte[]> blocks = new ArrayList<>();;) {
                blocks.add(new byte[1 << 20]);
            }
        } catch (OutOfMemoryError expected) {
            KEPT.add(expected);
        }
    }

    private static void recurse() {
        try {
            recurse();
        } catch (StackOverflowError expected) {
            KEPT.add(expected);
        }
    }

    private static void changeSettings() {
        LOCAL.set("left");
        System.setProperty("left", "behind");
        Locale.setDefault(Locale.JAPAN);
        Thread.currentThread().setName("left");
        Runtime.getRuntime().addShutdownHook(new Thread());
    }

    private void leaveThreads() {
        pool.shutdownNow();
        Thread.ofPlatform().start(() -> {
            while (true) {
                calls++;
                Thread.yield();
            }
        });
        Thread.ofVirtual().start(LockSupport::park);
        Thread.yield();
    }

    private static void changeFiles(int how) throws IOException {
        Path note = SCRATCH.resolve("note");
        Files.createTempFile(Files.createTempDirectory("left"), "left", null);
        if (how == 0) {
            Files.writeString(note, "left");
            Files.setLastModifiedTime(note, FileTime.fromMillis(1_000_000));
        } else if (how == 1) {
            Files.setPosixFilePermissions(note, PosixFilePermissions.fromString("rwx------"));
            Files.setLastModifiedTime(note, FileTime.fromMillis(7000));
        } else if (how == 2) {
            Files.deleteIfExists(SCRATCH.resolve("link"));
            Files.createSymbolicLink(SCRATCH.resolve("link"), Path.of("folder/data"));
        } else if (Files.exists(SCRATCH.resolve("folder"))) {
            Files.move(SCRATCH.resolve("folder"), SCRATCH.resolve("moved"));
        }
    }

    /** A worker that kept these would run out of them. */
    private void leaveDescriptors() throws Exception {
        data.close();
        FileChannel file = new RandomAccessFile("mapped", "rw").getChannel();
        KEPT.add(file.map(FileChannel.MapMode.READ_WRITE, 0, 4096).put((byte) 7));
        KEPT.add(file);
        Pipe pipe = Pipe.open();
        for (int count = 0; count < 30; count++) {
            KEPT.add(Selector.open());
        }
        Thread.ofPlatform().start(() -> {
            try {
                pipe.source().read(ByteBuffer.allocate(1));
            } catch (IOException e) {
                throw new IllegalStateException(e);
            }
        });
        Thread.yield();
    }
}
