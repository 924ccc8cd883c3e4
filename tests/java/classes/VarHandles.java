// stress: 2000
package classes;

import static support.Check.attempt;
import static support.Check.print;
import static support.Check.show;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.invoke.VarHandle.AccessMode;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** Every access mode on fields of every type, and handles to statics, elements and byte-array views. */
public class VarHandles {
    static long counter;

    boolean z;
    byte b;
    char c = 'a';
    short s;
    int i;
    long j;
    float f;
    double d;
    String text = "start";
    final int fixed = 1;

    /** Applies each mode in turn. Weak updates are left out, since they may fail for no reason. */
    static void sweep(VarHandle handle, Object holder, Object one, Object two) throws Throwable {
        List<Object> results = new ArrayList<>();
        for (AccessMode mode : AccessMode.values()) {
            if (!handle.isAccessModeSupported(mode) || mode.methodName().startsWith("weak")) {
                continue;
            }
            Object value = mode.ordinal() % 2 == 0 ? one : two;
            results.add(switch (handle.accessModeType(mode).parameterCount()) {
                case 1 -> handle.toMethodHandle(mode).invoke(holder);
                case 2 -> handle.toMethodHandle(mode).invoke(holder, value);
                default -> handle.toMethodHandle(mode).invoke(holder, handle.get(holder), value);
            });
        }
        print(handle.varType(), results, handle.get(holder));
    }

    static VarHandle field(String name) throws ReflectiveOperationException {
        return MethodHandles.lookup().unreflectVarHandle(VarHandles.class.getDeclaredField(name));
    }

    public static void main(String[] args) throws Throwable {
        VarHandles holder = new VarHandles();
        sweep(field("z"), holder, true, false);
        sweep(field("b"), holder, (byte) -100, (byte) 77);
        sweep(field("c"), holder, 'A', '0');
        sweep(field("s"), holder, (short) -30000, (short) 12345);
        sweep(field("i"), holder, Integer.MIN_VALUE, 0x1234567);
        sweep(field("j"), holder, Long.MAX_VALUE, -1L << 33);
        sweep(field("f"), holder, -0f, 2.5f);
        sweep(field("d"), holder, 1e100, -0.25);
        sweep(field("text"), holder, "one", "two");
        print(holder.z, holder.b, (int) holder.c, holder.s, holder.i, holder.j, holder.f, holder.d, holder.text);

        VarHandle shared = field("counter");
        print((long) shared.getAndAdd(5), shared.compareAndSet(4, 9), (long) shared.compareAndExchange(5, 6), counter);
        VarHandle element = MethodHandles.arrayElementVarHandle(Object[].class);
        Object[] strings = new String[2];
        print(element.compareAndSet(strings, 1, null, "set"), strings);
        attempt("array store", () -> element.setRelease(strings, 0, 1));
        attempt("bad index", () -> element.setVolatile(strings, 2, ""));
        attempt("final", () -> field("fixed").set(holder, 2));
        attempt("wrong type", () -> field("text").set(holder, (Object) 2));
        show("inexact", () -> (int) shared.withInvokeExactBehavior().get());
        for (ByteOrder order : List.of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN)) {
            VarHandle view = MethodHandles.byteArrayViewVarHandle(long[].class, order);
            byte[] bytes = new byte[11];
            view.set(bytes, 3, 0x0102030405060708L);
            print(bytes, (long) view.get(bytes, 1));
            show("past the end", () -> (long) view.get(bytes, 4));
        }
    }
}
