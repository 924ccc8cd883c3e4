package support;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** A class loader for generated classes, and for fresh copies of a test's own. */
public final class Definer extends ClassLoader {
    public Definer() {
        super("definer", Definer.class.getClassLoader());
    }

    public Class<?> define(byte[] bytes) {
        return defineClass(null, bytes, 0, bytes.length);
    }

    public static byte[] bytesOf(Class<?> type) {
        try (InputStream in = ClassLoader.getSystemResourceAsStream(type.getName().replace('.', '/') + ".class")) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
