// stress: 100
package classes;

import static support.Check.attempt;
import static support.Check.print;
import static support.Check.show;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.CountDownLatch;
import support.Await;

/** JVMS 5.5: what triggers initialization, in which order, and what recursion, failure and other threads see. */
public class Initialization {
    static final CountDownLatch ENTERED = new CountDownLatch(1);
    static volatile boolean released;

    static int note(String name) {
        print("initializing", name);
        return name.length();
    }

    interface Plain { int PLAIN = note("Plain"); }
    interface Grand { int GRAND = note("Grand"); default void grand() {} }
    interface Defaulted extends Grand { int DEFAULTED = note("Defaulted"); default void defaulted() {} }
    interface Above { int ABOVE = note("Above"); default void above() {} }
    interface Below extends Above { int BELOW = note("Below"); }

    static class Parent { static int inherited = note("Parent"); }
    static class Child extends Parent implements Plain, Defaulted { static int own = note("Child"); }
    static class Passive { static final int CONSTANT = 7; static int value = note("Passive"); }
    static class ByStore { static int value = note("ByStore"); }
    static class ByCall { static int value = note("ByCall"); static void call(int argument) {} }
    static class ByNew { static int value = note("ByNew"); ByNew(int argument) {} }
    static class ByHandle { static int value = note("ByHandle"); static void call() {} }
    static class ByField { static int value = note("ByField"); }

    static class CycleA { static int early = 1; static int value = CycleB.value + 10; static int late = 2; }
    static class CycleB { static int value = CycleA.early * 100 + CycleA.late; }

    static class Throws { static int value = 1 / (note("Throws") - 6); }
    static class HeirOfThrows extends Throws { static int own = note("HeirOfThrows"); }
    static class ThrowsError {
        static int value = fail();

        static int fail() {
            throw new InternalError("not wrapped");
        }
    }

    static class Slow {
        static int value;

        static {
            ENTERED.countDown();
            while (!released) {
                Thread.yield();
            }
            value = 99;
        }
    }

    public static void main(String[] args) throws Throwable {
        print("inherited field", Child.inherited);
        print("own field", Child.own);
        print("interface field", Child.PLAIN, Below.BELOW);
        Object array = new Passive[1][1];
        print(Passive.CONSTANT, Passive.class, array instanceof Passive,
              Class.forName(Passive.class.getName(), false, Passive.class.getClassLoader()));
        print(Class.forName(Passive.class.getName()));
        ByStore.value = note("the stored value");
        ByCall.call(note("the call's argument"));
        new ByNew(note("the constructor's argument"));
        MethodHandle call =
            MethodHandles.lookup().findStatic(ByHandle.class, "call", MethodType.methodType(void.class));
        print("handle made");
        call.invokeExact();
        print(ByField.class.getDeclaredField("value").getInt(null));
        print("cycle", CycleA.value, CycleB.value);

        for (int i = 0; i < 2; i++) {
            show("exception", () -> Throws.value);
            show("subclass", () -> HeirOfThrows.own);
            show("error", () -> ThrowsError.value);
            attempt("forName", () -> Class.forName(Throws.class.getName()));
        }

        int[] seen = new int[2];
        Thread first = Await.start(() -> seen[0] = Slow.value);
        ENTERED.await();
        Thread second = Await.start(() -> seen[1] = Slow.value);
        Thread.sleep(20);
        second.interrupt();
        print("second waits", second.isAlive());
        released = true;
        first.join();
        second.join();
        print(seen);
    }
}
