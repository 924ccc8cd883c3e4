// options: --memory 48m
// cordon-only: 0
// modes: int default
package linking;

import static support.Check.that;

import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.function.Supplier;
import support.Definer;

/** Far more classes than the limit holds come and go, while lasting classes and modules keep learning of them. */
public class Churn {
    private static final int ROUNDS = 3000;
    private static final int PADDING = 30_000;

    public interface Marker {}

    public static class Visitor implements Supplier<Object>, Serializable {
        private static final long serialVersionUID = 1;

        @Override
        public Object get() {
            return echo(null);
        }
    }

    /** Its descriptor ties the loaders of the caller and of this class. */
    public static Definer echo(Definer definer) {
        return definer;
    }

    /** Adds a constant that nothing uses. */
    private static byte[] padded(byte[] file) {
        var files = java.lang.classfile.ClassFile.of();
        return files.transformClass(files.parse(file), java.lang.classfile.ClassTransform.endHandler(
                type -> type.constantPool().utf8Entry("x".repeat(PADDING))));
    }

    public static void main(String[] arguments) throws Throwable {
        byte[] visitor = padded(Definer.bytesOf(Visitor.class));
        byte[] marker = Definer.bytesOf(Marker.class);
        WeakReference<Class<?>> first = null;
        for (int round = 0; round < ROUNDS; round++) {
            Definer loader = new Definer();
            Class<?> face = loader.define(marker);
            /* A stale answer about a dead class at the same address would show here. */
            that(!face.isInstance("text") && !face.arrayType().isInstance(arguments), "a string is no Marker");
            if (round % 100 == 0) {
                Object proxy = Proxy.newProxyInstance(loader, new Class<?>[] {face}, (_, _, _) -> null);
                that(Arrays.asList(proxy.getClass().getInterfaces()).contains(face), "the proxy has its interface");
            }
            Class<?> type = round % 2 == 0 ? loader.define(visitor)
                    : MethodHandles.lookup().defineHiddenClass(visitor, true).lookupClass();
            that(((Supplier<?>) type.getConstructor().newInstance()).get() == null, "the class runs");
            first = first == null ? new WeakReference<>(face) : first;
        }
        System.gc();
        that(first.refersTo(null), "the first class is gone");
    }
}
