import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Prints what shows whether a run has kept anything of the one that its image was made from. */
public class Afresh {
    static final int STEP = Integer.getInteger("step", 3);
    static final int[] TABLE = new int[STEP];
    static final Object FIRST = new Object();
    static final Object SECOND = STEP == 3 ? new Object() : FIRST;
    static final Shape SHAPE = STEP == 3 ? new Square(2) : new Circle(2);
    static final MethodHandle OPERATION = operation(STEP == 3 ? "max" : "min");
    static int runs;

    interface Shape {
        int area();
    }

    record Square(int side) implements Shape {
        @Override
        public int area() {
            return side * side;
        }
    }

    record Circle(int radius) implements Shape {
        @Override
        public int area() {
            return 3 * radius * radius;
        }
    }

    interface Noisy {
        int NOISE = say("Noisy is initialized");

        void run();

        default void twice() {
            run();
            run();
        }
    }

    static class Base {
        int value() {
            return 1;
        }
    }

    static class Derived extends Base {
        @Override
        int value() {
            return 2;
        }
    }

    static class Late {
        static final int OFFSET = say("Late is initialized") + STEP;
    }

    static class Fragile {
        static final int QUOTIENT = 6 / (STEP - 3);
    }

    static int say(String text) {
        System.out.println(text);
        return 0;
    }

    static MethodHandle operation(String name) {
        try {
            return MethodHandles.lookup().findStatic(Math.class, name,
                    MethodType.methodType(int.class, int.class, int.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static int constant(int i) {
        return i * STEP;
    }

    static int length(int i) {
        return i % TABLE.length;
    }

    static int identity(int i) {
        return FIRST == SECOND ? i : 1;
    }

    static int shape(int i) {
        return SHAPE.area();
    }

    static int handle(int i) {
        try {
            return (int) OPERATION.invokeExact(i, 7);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    static int late(int i) {
        return i < 2000 ? 0 : Late.OFFSET;
    }

    static int asserting(int i) {
        boolean enabled = false;
        assert enabled = true;
        return enabled ? 1 : 0;
    }

    static int virtual(Base base) {
        return base.value();
    }

    static long sum(IntUnaryOperator function) {
        long sum = 0;
        for (int i = 0; i < 3000; i++) {
            sum += function.applyAsInt(i);
        }
        return sum;
    }

    public static void main(String[] arguments) throws Exception {
        say("run " + ++runs + " with " + List.of(arguments) + ", " + System.getenv("COLOUR") + " and "
                + new BufferedReader(new InputStreamReader(System.in)).readLine());
        Base base = STEP == 3 ? new Base()
                : (Base) Class.forName("Afresh$Derived").getDeclaredConstructor().newInstance();
        for (IntUnaryOperator function : List.<IntUnaryOperator>of(Afresh::constant, Afresh::length, Afresh::identity,
                Afresh::shape, Afresh::handle, Afresh::late, Afresh::asserting, i -> virtual(base))) {
            say("" + sum(function));
        }
        Noisy noisy = () -> say("noise");
        noisy.twice();
        try {
            say("quotient " + Fragile.QUOTIENT);
        } catch (ExceptionInInitializerError e) {
            say(e.getCause().toString());
        }
        Shape proxy = (Shape) Proxy.newProxyInstance(Afresh.class.getClassLoader(), new Class<?>[] {Shape.class},
                (self, method, values) -> STEP);
        say(SHAPE + " " + sum(i -> proxy.area()) + " " + proxy.getClass().getName());
        say(Afresh[].class.getProtectionDomain().getCodeSource().getLocation().toString());
        System.exit(arguments.length);
    }
}
