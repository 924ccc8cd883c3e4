import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.Deflater;
import sun.misc.Unsafe;

/** Takes memory by the route that its argument names, until it is stopped. */
@SuppressWarnings("removal")
public class Hoarder extends ClassLoader {
    static final int PIECE = 256 << 10;

    static int descend(int depth) {
        if (depth == 0) {
            while (true) {
                LockSupport.park();
            }
        }
        return descend(depth - 1) + 1;
    }

    static ByteBuffer touched(ByteBuffer buffer) {
        for (int i = 0; i < buffer.capacity(); i += 4096) {
            buffer.put(i, (byte) 1);
        }
        return buffer;
    }

    static Thread started(Thread.Builder builder, int depth) {
        Thread thread = builder.start(() -> descend(depth));
        Thread.yield();
        return thread;
    }

    /** Defines, verifies and runs a fresh copy of one of the classes that Shapes wrote. */
    static Class<?> run(String shape) throws Exception {
        byte[] bytes = read(shape + ".bytes");
        Class<?> type = new Hoarder().defineClass(null, bytes, 0, bytes.length);
        Method run = type.getMethod("run", int.class);
        for (int i = 0; i < 3; i++) {
            run.invoke(null, i);
        }
        return type;
    }

    static byte[] read(String resource) throws IOException {
        try (InputStream in = Hoarder.class.getResourceAsStream(resource)) {
            return in.readAllBytes();
        }
    }

    /** Loads a class in each way that there is. */
    static void load() throws Exception {
        run("Small");
        MethodHandles.lookup().defineHiddenClass(read("Hoarder.class"), true);
        Object proxy = Proxy.newProxyInstance(Hoarder.class.getClassLoader(), new Class<?>[] {Runnable.class},
                (_, method, _) -> "in " + method);
        System.out.println(proxy);
    }

    /** Takes most of 64 MiB in turn as garbage and as a file, so each has to make way for the other. */
    static void alternate() throws IOException {
        for (int round = 0; round < 3; round++) {
            Path file = Files.createTempFile(null, null);
            byte[][] pieces = new byte[160][PIECE];
            pieces = new byte[][] {pieces[0]};
            try (OutputStream out = Files.newOutputStream(file)) {
                for (int i = 0; i < 160; i++) {
                    out.write(pieces[0]);
                }
            }
            Files.delete(file);
        }
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("nothing")) {
            System.out.println("hello");
            return;
        }
        if (args[0].equals("loading")) {
            load();
            return;
        }
        if (args[0].equals("alternate")) {
            alternate();
            return;
        }
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        byte[] bytes = read("Hoarder.class");
        FileChannel file = FileChannel.open(Path.of(System.getProperty("java.io.tmpdir"), "mapped"),
                StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);

        List<Object> held = new ArrayList<>();
        while (true) {
            held.add(switch (args[0]) {
                case "objects" -> new long[8];
                case "arrays" -> new byte[PIECE << held.size() % 5];
                case "strings" -> Integer.toString(held.size()).intern();
                case "classes" -> new Hoarder().defineClass(null, bytes, 0, bytes.length);
                case "hidden" -> MethodHandles.lookup().defineHiddenClass(bytes, true);
                case "code" -> run("Small");
                case "compiler" -> List.of(run("Tangled"), new byte[PIECE]);
                case "verifier" -> run("Wide");
                case "jar" -> Class.forName("Bomb");
                case "file" -> file.write(ByteBuffer.allocate(PIECE));
                case "pipes" -> Pipe.open();
                case "stacks" -> started(Thread.ofPlatform().daemon(), 8000);
                case "virtual" -> started(Thread.ofVirtual(), 20);
                case "direct" -> ByteBuffer.allocateDirect(PIECE);
                case "arena" -> Arena.global().allocate(PIECE).fill((byte) 1);
                case "zlib" -> new Deflater();
                case "mappings" -> touched(file.map(FileChannel.MapMode.PRIVATE, 0, PIECE));
                case "unsafe" -> {
                    unsafe.setMemory(unsafe.allocateMemory(100), 100, (byte) 1);
                    yield null;
                }
                default -> throw new IllegalArgumentException(args[0]);
            });
        }
    }
}
