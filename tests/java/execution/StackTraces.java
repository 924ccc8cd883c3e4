// stress: 100
package execution;

import static support.Check.print;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.Objects;
import support.Check;

/** The frames, lines and modules of a trace, with the VM's own frames left out. */
public class StackTraces {
    static class Custom extends RuntimeException {
        private static final long serialVersionUID = 1;

        Custom(boolean writable) {
            super("custom", null, true, writable);
        }
    }

    static class Initializer {
        static final Throwable MADE = new Throwable("in <clinit>");
    }

    static class Constructed {
        Constructed() {
            fail();
        }
    }

    static void fail() {
        throw new Custom(true);
    }

    static Throwable deep(int depth) {
        return depth == 0 ? new Throwable() : deep(depth - 1);
    }

    static void trace(Check.Action action) {
        try {
            action.run();
        } catch (Throwable thrown) {
            thrown.printStackTrace(System.out);
        }
    }

    public static void main(String[] args) {
        trace(StackTraces::fail);
        trace(Constructed::new);
        trace(() -> List.of(1).forEach(element -> fail()));
        trace(() -> Objects.requireNonNull(null, "in the library"));
        trace(() -> System.arraycopy(args, 0, args, 0, 1));
        trace(() -> new Object().notify());
        trace(() -> StackTraces.class.getDeclaredMethod("fail").invoke(null));
        trace(() -> {
            MethodHandles.lookup().findStatic(StackTraces.class, "fail", MethodType.methodType(void.class)).invoke();
        });
        trace(() -> {
            int[] one = {args.length};
            print(one[0]
                  + 1
                        / one[0]);
        });
        trace(() -> {
            throw new Custom(false);
        });
        trace(() -> {
            Exception outer = new Exception("outer", deep(2));
            outer.addSuppressed(Initializer.MADE);
            throw outer;
        });
        trace(() -> {
            throw deep(3).fillInStackTrace();
        });
        print("depth is capped", deep(100).getStackTrace().length, deep(2000).getStackTrace().length);
        for (StackTraceElement frame : Thread.currentThread().getStackTrace()) {
            print(frame.getClassLoaderName(), frame.getModuleName(), frame.getClassName(), frame.getMethodName(),
                  frame.getFileName(), frame.getLineNumber(), frame.isNativeMethod());
        }
    }
}
