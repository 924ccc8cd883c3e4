// options: --cpus 2 -XX:CompileThreshold=20 -XX:CompileOnly=cores.*::by*
// modes: default stress
// stress: 3000
// cordon-only: 0
package cores;

import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.function.IntConsumer;
import support.Check;

/** What the compiler took for granted changes while another core is still at work on the method. */
public final class Outdated {
    /** The calls after which a method is optimized. */
    private static final int HOT = 20 + 600;

    static class Base {
        int value() {
            return 1;
        }
    }

    static final class Derived extends Base {
        @Override
        int value() {
            return 2;
        }
    }

    /** Each round has its own loader. */
    public static final class Round implements IntConsumer {
        private static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 10));
        private static final MethodHandle INVOKER = SITE.dynamicInvoker();
        private static final int[] MOVING = {100};

        public Round() {}

        private static int bySubclass(Base base) {
            return base.value() + MOVING[0] + MOVING.length;
        }

        private static int byTarget() throws Throwable {
            return (int) INVOKER.invokeExact();
        }

        private static void repeat(int times, int expected, Check.Value method) throws Throwable {
            for (int i = 0; i < times; i++) {
                Check.equal(expected, method.get());
                if (i == HOT + 100) {
                    Thread.sleep(1);
                }
            }
        }

        @Override
        public void accept(int calls) {
            try (InputStream file = Round.class.getResourceAsStream("Outdated$Derived.class")) {
                byte[] derived = file.readAllBytes();
                MethodHandles.Lookup lookup = MethodHandles.lookup();
                MethodHandle twenty = MethodHandles.constant(int.class, 20);
                repeat(calls, 102, () -> bySubclass(new Base()));
                Class<?> subclass = lookup.defineClass(derived);
                Base instance = (Base) subclass.getDeclaredConstructor().newInstance();
                repeat(2 * HOT, 103, () -> bySubclass(instance));
                repeat(calls, 10, Round::byTarget);
                SITE.setTarget(twenty);
                repeat(2 * HOT, 20, Round::byTarget);
            } catch (Throwable thrown) {
                throw new AssertionError(thrown);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        URL[] path = {Path.of(System.getProperty("java.class.path")).toUri().toURL()};
        for (int round = 0; round < 12; round++) {
            try (URLClassLoader loader = new URLClassLoader(path, null)) {
                Object fresh = loader.loadClass("cores.Outdated$Round").getConstructor().newInstance();
                ((IntConsumer) fresh).accept(HOT + round);
            }
            if (round % 4 == 3) {
                System.gc();
            }
        }
    }
}
