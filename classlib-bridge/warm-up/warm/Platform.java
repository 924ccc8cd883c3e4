package warm;

import static warm.Exercises.expect;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.jar.JarFile;

/** Class loading, reflection, files and threads. */
final class Platform {
    public static final class Bean {
        public List<String> names = List.of("a");
        public int count;

        public Bean() {}

        public int getCount() {
            return count;
        }

        public void setCount(int count) {
            this.count = count;
        }
    }

    private Platform() {}

    static void exercise(int round) throws IOException, ReflectiveOperationException, InterruptedException {
        reflection(round);
        loadFromFolder();
        files();
        threads();
    }

    private static void reflection(int round) throws ReflectiveOperationException {
        Object bean = Bean.class.getConstructor().newInstance();
        Method setter = Bean.class.getMethod("setCount", int.class);
        setter.invoke(bean, round);
        expect(Bean.class.getDeclaredMethod("getCount").invoke(bean), Bean.class.getField("count").get(bean));
        Field names = Bean.class.getDeclaredField("names");
        names.set(bean, names.get(bean));
        expect(names.getGenericType(), "java.util.List<java.lang.String>");
        expect(Language.Point.class.getRecordComponents().length, 2);
        expect(MethodHandles.lookup().lookupClass().getPackage().getName(), "warm");
    }

    private static void loadFromFolder() throws IOException, ReflectiveOperationException {
        String entry = Bean.class.getName().replace('.', '/') + ".class";
        File file = new File("classes", entry);
        file.getParentFile().mkdirs();
        try (JarFile jar = new JarFile(System.getProperty("java.class.path"));
                InputStream in = jar.getInputStream(jar.getEntry(entry));
                OutputStream out = new FileOutputStream(file)) {
            in.transferTo(out);
        }
        try (URLClassLoader loader = new URLClassLoader(new URL[] {URI.create("file://" + new File("classes").getAbsolutePath() + "/").toURL()}, null);
                InputStream in = new FileInputStream(file)) {
            expect(loader.loadClass(Bean.class.getName()) == Bean.class, false);
            expect(in.readAllBytes().length, file.length());
        }
    }

    private static void files() throws IOException {
        Path path = Path.of("lines.txt").toAbsolutePath().normalize();
        Files.writeString(path, "a\nb\n");
        expect(Files.readAllLines(path), List.of(Files.readString(path).split("\n")));
        Files.delete(path);
        expect(Files.exists(path), false);
        expect(new File("lines.txt").getName(), new File("./lines.txt").getCanonicalFile().getName());
        expect(ByteBuffer.allocate(8).putLong(1).flip().getLong(), 1);
    }

    /** The thread has a name, since the numbers in default names are counted across the run. */
    private static void threads() throws InterruptedException {
        AtomicInteger count = new AtomicInteger();
        CountDownLatch done = new CountDownLatch(1);
        ReentrantLock lock = new ReentrantLock();
        Thread thread = new Thread(() -> {
            lock.lock();
            count.incrementAndGet();
            lock.unlock();
            done.countDown();
        }, "helper");
        thread.start();
        done.await();
        thread.join();
        expect(ThreadLocal.withInitial(count::get).get(), 1);
    }
}
