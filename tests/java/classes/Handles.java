// stress: 2000
package classes;

import static java.lang.invoke.MethodType.methodType;
import static support.Check.print;
import static support.Check.show;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Direct method handles of every kind, lookup failures, and the combinators. */
public class Handles {
    static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
    static double shared = 1.5;

    private long value;

    Handles(long value) {
        this.value = value;
    }

    private long plus(int other) {
        return value + other;
    }

    @Override
    public boolean equals(Object other) {
        return true;
    }

    @Override
    public int hashCode() {
        return 7;
    }

    static int divide(int a, int b) {
        return a / b;
    }

    static int cleanUp(Throwable thrown, int result) {
        print("clean up", thrown, result);
        return result + 1;
    }

    static String mixed(byte b, long j, float f, Object o, double d, char c, boolean z, short s, int i, long k) {
        return List.of(b, j, f, o, d, c, z, s, i, k).toString();
    }

    static void direct() throws Throwable {
        Handles object = (Handles) LOOKUP.findConstructor(Handles.class, methodType(void.class, long.class))
            .invokeExact(1L << 33);
        MethodHandle plus = LOOKUP.findVirtual(Handles.class, "plus", methodType(long.class, int.class));
        MethodHandle size = LOOKUP.findVirtual(List.class, "size", methodType(int.class));
        print((long) plus.invokeExact(object, 1), plus.invoke(object, (byte) 2), size.invoke(new ArrayList<>()),
              size.invoke(List.of(1, 2)), LOOKUP.revealDirect(plus), LOOKUP.revealDirect(size));
        var equals = methodType(boolean.class, Object.class);
        print(LOOKUP.findVirtual(Object.class, "equals", equals).invoke(object, ""),
              LOOKUP.findSpecial(Object.class, "equals", equals, Handles.class).invoke(object, ""),
              LOOKUP.findVirtual(Comparable.class, "toString", methodType(String.class)).invoke(5),
              LOOKUP.findVirtual(int[].class, "clone", methodType(Object.class)).invoke(new int[] {1}));
        LOOKUP.findSetter(Handles.class, "value", long.class).invoke(object, 5);
        LOOKUP.findStaticSetter(Handles.class, "shared", double.class).invoke(2.5f);
        print(LOOKUP.findGetter(Handles.class, "value", long.class).invoke(object),
              LOOKUP.findStaticGetter(Handles.class, "shared", double.class).invoke(),
              MethodHandles.arrayElementGetter(char[].class).invoke(new char[] {'x'}, 0),
              MethodHandles.arrayConstructor(String[].class).invoke(2),
              LOOKUP.unreflect(String.class.getMethod("format", String.class, Object[].class)).invoke("%s-%s", 1, 2));

        show("inexact", () -> (int) plus.invokeExact(object, 1));
        show("inconvertible", () -> plus.invoke(object, 1L));
        show("wrong receiver", () -> size.invoke((Object) "text"));
        show("null receiver", () -> (long) plus.invokeExact((Handles) null, 1));
        show("no method", () -> LOOKUP.findVirtual(Handles.class, "absent", methodType(void.class)));
        show("no field", () -> LOOKUP.findGetter(Handles.class, "value", int.class));
        show("not static", () -> LOOKUP.findStatic(Handles.class, "plus", methodType(long.class, int.class)));
        show("private", () -> LOOKUP.findGetter(String.class, "hash", int.class));
        show("reflective", () -> MethodHandle.class.getMethod("invoke", Object[].class).invoke(plus, (Object) null));
    }

    static void combinators() throws Throwable {
        var binary = methodType(int.class, int.class, int.class);
        MethodHandle divide = LOOKUP.findStatic(Handles.class, "divide", binary);
        MethodHandle sum = LOOKUP.findStatic(Integer.class, "sum", binary);
        MethodHandle negate = MethodHandles.insertArguments(divide, 1, -1);
        MethodHandle fallback = MethodHandles.dropArguments(MethodHandles.constant(int.class, 99), 0, Exception.class);
        MethodHandle guarded = MethodHandles.catchException(divide, ArithmeticException.class, fallback);
        MethodHandle isOdd = MethodHandles.explicitCastArguments(MethodHandles.identity(int.class),
                                                                 methodType(boolean.class, int.class));
        MethodHandle cleanUp = LOOKUP.findStatic(Handles.class, "cleanUp",
                                                 methodType(int.class, Throwable.class, int.class));
        MethodHandle[] all = {
            guarded, MethodHandles.permuteArguments(divide, binary, 1, 0),
            MethodHandles.filterArguments(sum, 1, negate), MethodHandles.filterReturnValue(sum, negate),
            MethodHandles.foldArguments(MethodHandles.collectArguments(sum, 1, sum), negate),
            MethodHandles.guardWithTest(isOdd, sum, divide), MethodHandles.tryFinally(divide, cleanUp),
            sum.asSpreader(int[].class, 2).asCollector(int[].class, 2),
            MethodHandles.exactInvoker(binary).bindTo(divide), MethodHandles.tableSwitch(sum, divide, guarded)};
        for (MethodHandle handle : all) {
            show("combined", () -> (int) handle.invokeExact(21, 4) + " " + (int) handle.invokeExact(1, 0));
        }
        print(MethodHandles.countedLoop(MethodHandles.constant(int.class, 10), null, sum).invoke());

        // The library specializes a handle that has been called 127 times.
        int total = 0;
        for (int i = 0; i < 3000; i++) {
            total += (int) guarded.invokeExact(i, i % 7);
        }
        print(total);

        MethodHandle mixed = LOOKUP.findStatic(Handles.class, "mixed", methodType(String.class, byte.class,
            long.class, float.class, Object.class, double.class, char.class, boolean.class, short.class, int.class,
            long.class));
        print(mixed.invokeWithArguments((byte) -1, 1L << 40, 2f, "o", 3d, 'c', true, (short) -4, 5, 6L));
        print(MethodHandles.identity(long[].class).asCollector(long[].class, 100)
            .invokeWithArguments(Collections.nCopies(100, 3L)));
    }

    public static void main(String[] args) throws Throwable {
        direct();
        combinators();
    }
}
