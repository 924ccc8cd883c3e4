package execution;

import static support.Check.print;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import support.Await;
import support.Check;

/** Unbounded recursion by any route throws, runs its finally blocks, frees its locks, and can be repeated. */
public class StackOverflow {
    static final Object LOCK = new Object();
    static MethodHandle handle;
    static int open;

    final StackOverflow inner = new StackOverflow();

    static int plain(int depth) {
        return plain(depth + 1) + 1;
    }

    static double wide(long a, double b, long c, double d, Object e) {
        return wide(c, d, a + 1, b * 2, e) + a * b + c * d;
    }

    static void guarded() {
        open++;
        try {
            guarded();
        } finally {
            open--;
        }
    }

    static synchronized void locked() {
        synchronized (LOCK) {
            locked();
        }
    }

    static void throughHandle() throws Throwable {
        handle.invokeExact();
    }

    /** Catches at the very limit, then overflows again from there. */
    static int retry(int[] retries) {
        try {
            return retry(retries);
        } catch (StackOverflowError e) {
            return retries[0]-- > 0 ? retry(retries) : 42;
        }
    }

    static void overflow(String label, Check.Action action) {
        StackOverflowError error = Check.fails(StackOverflowError.class, action);
        print(label, error, error.getStackTrace().length);
    }

    public static void main(String[] args) throws Exception {
        handle = MethodHandles.lookup().findStatic(StackOverflow.class, "throughHandle",
                                                   MethodType.methodType(void.class));
        overflow("plain", () -> plain(0));
        overflow("again", () -> plain(0));
        overflow("wide", () -> wide(1, 2, 3, 4, LOCK));
        overflow("constructor", StackOverflow::new);
        overflow("finally", StackOverflow::guarded);
        overflow("locked", StackOverflow::locked);
        print(open, Thread.holdsLock(LOCK), Thread.holdsLock(StackOverflow.class), retry(new int[] {20}));
        Check.fails(StackOverflowError.class, StackOverflow::throughHandle);
        Await.start(Thread.ofPlatform().stackSize(256 << 10), () -> overflow("thread", () -> plain(0))).join();
        Await.start(Thread.ofVirtual(), () -> overflow("virtual thread", () -> plain(0))).join();
    }
}
