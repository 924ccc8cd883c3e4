// options: --memory 64m
package heap;

import static support.Check.print;

import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.util.function.IntUnaryOperator;
import support.Await;
import support.Definer;

/** A class lives as long as an instance, mirror, array, loader or frame of it, and no longer, even once compiled. */
public class Unloading {
    static Object anchor;

    public static class Plugin implements IntUnaryOperator {
        static final int[] BALLAST = new int[64 << 10];

        @Override
        public int applyAsInt(int value) {
            if (value < 0) {
                System.gc();
            }
            return BALLAST[0] += value;
        }
    }

    static final byte[] BYTES = Definer.bytesOf(Plugin.class);

    static int exercise(Class<?> type, int calls) throws ReflectiveOperationException {
        IntUnaryOperator plugin = (IntUnaryOperator) type.getConstructor().newInstance();
        for (int i = 0; i < calls; i++) {
            plugin.applyAsInt(i);
        }
        return plugin.applyAsInt(1);
    }

    static WeakReference<Class<?>> load(String holder) throws ReflectiveOperationException {
        Class<?> type = holder.startsWith("hidden")
            ? MethodHandles.lookup().defineHiddenClass(BYTES, true).lookupClass() : new Definer().define(BYTES);
        print(holder, exercise(type, 20_000));
        anchor = switch (holder) {
            case "instance", "hidden instance" -> type.getConstructor().newInstance();
            case "array" -> java.lang.reflect.Array.newInstance(type, 0, 0);
            case "loader" -> type.getClassLoader();
            case "method" -> type.getMethod("applyAsInt", int.class);
            default -> type;
        };
        return new WeakReference<>(type);
    }

    public static void main(String[] args) throws Exception {
        for (String holder : new String[] {"instance", "array", "loader", "method", "mirror", "hidden instance"}) {
            WeakReference<Class<?>> type = load(holder);
            System.gc();
            print("kept, with its statics", exercise(type.get(), 0));
            anchor = null;
            print("unloaded", Await.collected(() -> type.refersTo(null)));
        }
        print("kept by its frame",
              ((IntUnaryOperator) new Definer().define(BYTES).getConstructor().newInstance()).applyAsInt(-5));

        // Together these classes hold twice the memory limit.
        int total = 0;
        for (int i = 0; i < 500; i++) {
            total += exercise(new Definer().define(BYTES), 3);
        }
        print(total);
    }
}
