// options: --deny java.lang.Runtime.availableProcessors --deny java.lang.Float.floatToRawIntBits --deny threads
// cordon-only: 0
package runtime;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.util.function.IntSupplier;
import support.Check;

/** A denied native is denied by every route, and whether or not the compiler has an intrinsic for it. */
@SuppressWarnings("restricted")
public final class DeniedNatives {
    private DeniedNatives() {}

    private static int bits(float value, boolean convert) {
        return convert ? Float.floatToRawIntBits(value) : (int) value;
    }

    public static void main(String[] arguments) throws Throwable {
        Runtime runtime = Runtime.getRuntime();
        String message = Check.fails(SecurityException.class, () -> runtime.availableProcessors()).getMessage();
        Check.that(message.contains("java.lang.Runtime.availableProcessors"), message);

        IntSupplier reference = runtime::availableProcessors;
        Check.fails(SecurityException.class, () -> reference.getAsInt());

        Throwable wrapped = Check.fails(InvocationTargetException.class,
                () -> Runtime.class.getMethod("availableProcessors").invoke(runtime));
        Check.equal(SecurityException.class, wrapped.getCause().getClass());

        MethodHandle handle = MethodHandles.lookup()
                .findStatic(Float.class, "floatToRawIntBits", MethodType.methodType(int.class, float.class));
        int refusals = 0;
        for (int i = 0; i < 100_000; i++) {
            try {
                Check.equal(i, i % 100 == 1 ? (int) handle.invokeExact((float) i) : bits(i, i % 100 == 0));
            } catch (SecurityException e) {
                refusals++;
            }
        }
        Check.equal(2000, refusals);

        Check.fails(SecurityException.class, () -> new Thread().start());
        Check.fails(SecurityException.class, () -> Thread.ofVirtual().start(() -> {}));
        Check.fails(UnsatisfiedLinkError.class, () -> System.loadLibrary("zip"));
        Check.fails(UnsatisfiedLinkError.class, () -> registerNatives());
    }

    /** A guest's native method has no row, whatever it is called. */
    private static native void registerNatives();
}
