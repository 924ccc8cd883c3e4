// options: --memory 48m
// stress: 5000
package memory;

import static support.Check.print;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.function.IntSupplier;

/** A class goes when nothing reaches it, and not before. */
public class Unloading {
    public static class Plugin implements IntSupplier {
        static final int[] state = new int[20_000];

        @Override
        public int getAsInt() {
            return ++state[0];
        }
    }

    static final class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    interface Holding {
        Object from(Class<?> type) throws ReflectiveOperationException;
    }

    static Object held;

    static WeakReference<Class<?>> hold(Class<?> type, Holding holding) throws ReflectiveOperationException {
        held = holding.from(type);
        return new WeakReference<>(type);
    }

    static void report(String label, WeakReference<Class<?>> type) {
        System.gc();
        boolean kept = !type.refersTo(null);
        held = null;
        System.gc();
        print(label, "keeps it", kept, "then unloaded", type.refersTo(null));
    }

    static Class<?> hidden(byte[] bytes) throws IllegalAccessException {
        return MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
    }

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        byte[] bytes;
        try (InputStream in = Unloading.class.getResourceAsStream("Unloading$Plugin.class")) {
            bytes = in.readAllBytes();
        }
        report("loader", hold(new Loader().define(bytes), Class::getClassLoader));
        report("array", hold(new Loader().define(bytes), type -> Array.newInstance(type, 0, 0)));
        report("nothing", hold(new Loader().define(bytes), type -> null));
        report("hidden array", hold(hidden(bytes), type -> Array.newInstance(type, 1)));

        // Together their statics are larger than the limit.
        int sum = 0;
        for (int i = 0; i < 1000; i++) {
            Class<?> type = i % 2 == 0 ? new Loader().define(bytes) : hidden(bytes);
            IntSupplier plugin = (IntSupplier) type.getConstructor().newInstance();
            sum += plugin.getAsInt() + plugin.getAsInt();
        }
        print(sum);
    }
}
