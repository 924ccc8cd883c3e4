package probe;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.Callable;

/** Goes through the JNI function table, and prints the same on any VM. Its natives are in functions_library.c. */
@SuppressWarnings("restricted")
public class Functions {
    interface Named {
        default String name() {
            return "default";
        }
    }

    static class Base implements Named {
        static long total = 1L << 40;
        static String label = "label";
        boolean flag = true;
        byte tiny = -2;
        char letter = '\uffee';
        short small = -300;
        int number = 70_000;
        long big = -1L << 50;
        float part = 0.5f;
        double real = -0.25;
        Object other;

        Base(int number, double real) {
            this.number = number;
            this.real = real;
        }

        static String show(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object l) {
            System.gc();
            return Arrays.asList(z, b, (int) c, s, i, j, f, d, l).toString();
        }

        byte which() {
            return -1;
        }

        @Override
        public String toString() {
            return show(flag, tiny, letter, small, number, big, part, real, other);
        }
    }

    static class Derived extends Base {
        Derived() {
            super(1, 2);
        }

        @Override
        byte which() {
            return -2;
        }
    }

    static class Defined {}

    static native String echo(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object l, int form);

    static native double spill(int a, double b, long c, float d, int e, long f, int g, long h, byte i, double j, double k,
            double l, double m, double n, double o, float p, double q);

    static native byte overloaded_é(int value);

    static native char overloaded_é(String[] value);

    static native float registered(float value);

    static native void unregister();

    static native void absent();

    native synchronized boolean holdsItself();

    static native String dispatch(Base object);

    static native Object construct(Class<?> type, boolean initialize);

    static native void twiceEachField(Base object);

    static native String strings(String text, int start, int count);

    static native String arrays(int[] ints, double[] doubles, byte[] bytes, int start);

    static native Object[] fill(Object first, Object second, int index);

    static native String classes(String name);

    static native Class<?> define(String name, ClassLoader loader, byte[] bytes);

    static native Object reflect(Object member);

    static native Object rethrow(Callable<?> action, boolean swallow);

    static native String references(Object kept);

    static native ByteBuffer reverse(ByteBuffer buffer);

    static native void locked(Object monitor, Runnable action);

    static native int functionsMissing();

    static void print(Callable<?> action) {
        try {
            Object result = action.call();
            System.out.println(result instanceof Object[] array ? Arrays.toString(array) : result);
        } catch (Throwable e) {
            System.out.println(e.getClass().getName() + (e instanceof IllegalStateException ? e.getMessage() : ""));
        }
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("unload")) {
            unload();
            return;
        }
        print(() -> registered(1));
        System.loadLibrary(args[0]);
        print(Functions::functionsMissing);
        calls();
        data();
        classesAndErrors();
        threads();
    }

    static void calls() {
        for (int form = 0; form < 3; form++) {
            System.out.println(echo(true, (byte) -128, '\uffff', (short) -1, -7, Long.MIN_VALUE, 1.5f, -2.5, "é", form));
        }
        double sum = 0;
        for (int i = 0; i < 30_000; i++) {
            sum += spill(i, 2, 3, 4, 5, 6, 7, 8, (byte) -9, 10, 11, 12, 13, 14, 15, 16, 17);
        }
        System.out.println(sum + " " + overloaded_é(200) + " " + (int) overloaded_é(new String[3]) + " " + registered(3));
        print(() -> new Functions().holdsItself());
        print(() -> dispatch(new Derived()));
        print(() -> dispatch(null));
        print(() -> construct(Base.class, true));
        print(() -> construct(Base.class, false));
        print(() -> construct(Named.class, false));
        print(() -> construct(Derived.class, true));
    }

    static void data() {
        Base base = new Base(3, 4);
        twiceEachField(base);
        System.out.println(base + " " + Base.total + " " + Base.label);
        print(() -> strings("a\0é\u20ac\ud83d\ude00z", 1, 5).chars().boxed().toList());
        print(() -> strings("plain", 5, 0));
        print(() -> strings("plain", 3, 3));
        int[] ints = {1, 2, 3};
        double[] doubles = {1, 2};
        byte[] bytes = {1, 2, 3};
        print(() -> arrays(ints, doubles, bytes, 1) + Arrays.toString(ints) + Arrays.toString(doubles) + bytes[0]);
        print(() -> arrays(ints, doubles, bytes, 2));
        print(() -> fill("a", "b", 1));
        print(() -> fill("a", 1, 1));
        print(() -> fill("a", "b", 3));
        print(() -> references(new StringBuilder("kept")));
        print(() -> reverse(ByteBuffer.allocateDirect(8).putLong(0, 0x0102030405060708L)).getLong());
        print(() -> reverse(ByteBuffer.allocate(8)));
    }

    static void classesAndErrors() throws Exception {
        for (String name : new String[] {"probe/Functions$Derived", "[[Ljava/lang/String;", "probe/Functions$Named",
                                         "java.lang.String", "probe/Missing", "[", ""}) {
            print(() -> classes(name));
        }
        byte[] bytes = Functions.class.getResourceAsStream("Functions$Defined.class").readAllBytes();
        ClassLoader loader = new ClassLoader(null) {};
        print(() -> define("probe/Other", loader, bytes));
        print(() -> define(null, loader, Arrays.copyOf(bytes, 40)));
        print(() -> define("probe/Functions$Defined", loader, bytes).getClassLoader() == loader);
        Method method = Base.class.getDeclaredMethod("which");
        Field field = Base.class.getDeclaredField("big");
        print(() -> reflect(method).equals(method) && reflect(field).equals(field));
        print(() -> rethrow(() -> "fine", false));
        print(() -> rethrow(() -> bytes[-1], false));
        print(() -> rethrow(() -> bytes[-1], true));
        print(() -> {
            absent();
            return null;
        });
        unregister();
        print(() -> registered(1));
    }

    /** Each thread gives up the processor in Java while its native frame holds a mutex. */
    static void threads() throws Exception {
        int[] inside = new int[2];
        Thread[] threads = new Thread[4];
        for (int i = 0; i < threads.length; i++) {
            Object monitor = new Object();
            threads[i] = Thread.ofPlatform().start(() -> {
                for (int round = 0; round < 50; round++) {
                    locked(monitor, () -> {
                        int entered = ++inside[0];
                        Thread.yield();
                        inside[1] += entered == 1 && Thread.holdsLock(monitor) ? 1 : 1000;
                        inside[0]--;
                    });
                }
            });
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println(inside[1]);
    }

    /** Stands in a loader of its own, with which its library goes. */
    public static class Visitor {
        static {
            System.loadLibrary("functions");
        }
    }

    static void unload() throws Exception {
        URL[] path = {Functions.class.getProtectionDomain().getCodeSource().getLocation()};
        for (int round = 0; round < 2; round++) {
            System.clearProperty("unloaded");
            Class.forName(Visitor.class.getName(), true, new URLClassLoader(path, null));
            while (System.getProperty("unloaded") == null) {
                System.gc();
                Thread.sleep(1);
            }
            System.out.println("unloaded " + round);
        }
    }
}
