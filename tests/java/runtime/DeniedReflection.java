// options: --deny reflection --deny class_loader --deny environment --env NAME=value
// cordon-only: 0
// modes: int default
package runtime;

import static support.Check.equal;
import static support.Check.fails;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import support.Check;
import support.Definer;

/** Without reflection and class loaders a guest's own calls are refused, while the library goes on using both. */
public final class DeniedReflection {
    enum Color { RED, GREEN }

    record Pair(int left, String right) {}

    static final class Spare {}

    private DeniedReflection() {}

    private static void plainJava() {
        Object pair = new Pair(1, "b");
        equal("Pair[left=1, right=b]!", pair + "!");
        equal(1, switch (pair) {
            case Pair(int left, String _) -> left;
            default -> 0;
        });
        equal("RED,GREEN", EnumSet.allOf(Color.class).stream().map(Color::name).collect(Collectors.joining(",")));
        equal(Color.RED, Color.valueOf("RED"));
        equal("1.50 Pair", String.format("%.2f %s", 1.5, Pair.class.getSimpleName()));
        equal(7, CompletableFuture.supplyAsync(() -> 7).join());
        equal(5L, ByteBuffer.allocateDirect(8).putLong(0, 5).getLong(0));
        equal("plainJava", new Throwable().getStackTrace()[0].getMethodName());
    }

    private static void refused(String capability, Check.Action action) {
        String message = fails(SecurityException.class, action).getMessage();
        Check.that(message.contains("'" + capability + "'"), message);
    }

    public static void main(String[] arguments) throws Exception {
        plainJava();
        equal(null, System.getenv("NAME"));
        // The library has listed the members of the first two for itself.
        for (Class<?> type : List.of(DeniedReflection.class, Color.class, String.class)) {
            refused("reflection", type::getDeclaredMethods);
            refused("reflection", () -> type.getMethods());
            refused("reflection", () -> type.getDeclaredField("value"));
            refused("reflection", () -> type.getDeclaredConstructors());
        }
        refused("reflection", () -> MethodHandles.lookup().findVirtual(String.class, "length",
                MethodType.methodType(int.class)));
        refused("reflection", () -> StackWalker.getInstance().walk(frames -> frames.count()));

        byte[] bytes = Definer.bytesOf(Spare.class);
        refused("class_loader", () -> new Definer().define(bytes));
        refused("class_loader", () -> MethodHandles.lookup().defineClass(bytes));
        refused("class_loader", () -> MethodHandles.lookup().defineHiddenClass(bytes, false));
        URL[] classPath = {Pair.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(classPath, null)) {
            refused("class_loader", () -> loader.loadClass(Spare.class.getName()));
        }
        plainJava();
    }
}
