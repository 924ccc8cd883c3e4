// stress: 200
package execution;

import static java.lang.StackWalker.Option.DROP_METHOD_INFO;
import static java.lang.StackWalker.Option.RETAIN_CLASS_REFERENCE;
import static java.lang.StackWalker.Option.SHOW_REFLECT_FRAMES;
import static support.Check.print;
import static support.Check.show;

import java.util.stream.Stream;
import support.Await;

/** StackWalker's frames, batches, options and caller classes. */
public class StackWalking {
    static final StackWalker WALKER = StackWalker.getInstance(RETAIN_CLASS_REFERENCE);

    static class Callee {
        static Class<?> caller() {
            return WALKER.getCallerClass();
        }
    }

    static Object deep(int depth) {
        if (depth > 0) {
            return deep(depth - 1);
        }
        // The inner walk starts while the outer one is between batches.
        return WALKER.walk(frames -> frames.skip(298).map(f -> f.getMethodName() + WALKER.walk(Stream::findFirst)
            .orElseThrow().getDeclaringClass().getSimpleName()).toList());
    }

    static void list(long unused, String[] also) {
        WALKER.forEach(frame -> print(frame.getDeclaringClass(), frame.getMethodName(), frame.getDescriptor(),
                                      frame.getMethodType(), frame.getByteCodeIndex(), frame.getLineNumber(),
                                      frame.getFileName(), frame.isNativeMethod(), frame.toStackTraceElement()));
        boolean reflective = StackWalker.getInstance(SHOW_REFLECT_FRAMES)
            .walk(frames -> frames.anyMatch(frame -> frame.getClassName().equals("java.lang.reflect.Method")));
        print("reflective", reflective);
    }

    public static void main(String[] args) throws Exception {
        list(0, args);
        Runnable lambda = () -> list(1, null);
        lambda.run();
        StackWalking.class.getDeclaredMethod("list", long.class, String[].class).invoke(null, 2, args);
        print(deep(300));
        print(Callee.caller(), Callee.class.getDeclaredMethod("caller").invoke(null));
        try {
            WALKER.getCallerClass();
        } catch (IllegalCallerException e) {
            print(e);
        }
        show("no class", () -> StackWalker.getInstance().walk(Stream::findFirst).orElseThrow().getDeclaringClass());
        show("no method", () -> StackWalker.getInstance(DROP_METHOD_INFO)
            .walk(frames -> frames.map(StackWalker.StackFrame::getClassName).toList()));
        show("after the walk", () -> WALKER.walk(frames -> frames).count());
        Await.start(() -> list(3, null)).join();
    }
}
