// stress: 2000
package compiler;

import static support.Check.print;

import java.util.concurrent.SynchronousQueue;
import support.Await;

/** A class that loads late overrides a method that running, compiled frames have inlined. */
public class LateOverrides {
    static final int HOT = 20_000;

    static class Base { int value() { return 1; } }
    static class Overrides extends Base { @Override int value() { return 1000; } }

    interface Lone { long value(); }
    static class First implements Lone { @Override public long value() { return 2; } }
    static class Second implements Lone { @Override public long value() { return 2000; } }

    interface Defaulted { default int value() { return 3; } }
    interface Refined extends Defaulted { @Override default int value() { return 3000; } }
    static class Plain implements Defaulted {}
    static class ViaInterface extends Plain implements Refined {}

    abstract static class Shape { abstract double value(); }
    static class Only extends Shape { @Override double value() { return 0.5; } }
    static class Between extends Only {}
    static class Grandchild extends Between { @Override double value() { return 500; } }

    static class Leaf {}
    static class NoLongerLeaf extends Leaf {}

    static class Parked { int value() { return 4; } }
    static class WhileParked extends Parked { @Override int value() { return 4000; } }

    static class Initializing {
        static long total;

        static {
            for (int i = 0; i < HOT; i++) {
                add(i);
            }
        }

        static void add(int value) {
            total += value;
        }
    }

    static Object current;

    /** Loads by name, so that verifying this class does not load the subclass early. */
    static void replace(int round, String name) throws ReflectiveOperationException {
        if (round == HOT) {
            current = Class.forName("compiler.LateOverrides$" + name).getDeclaredConstructor().newInstance();
        }
    }

    static long inLoop() throws ReflectiveOperationException {
        current = new Base();
        long total = 0;
        for (int i = 0; i < HOT + 100; i++) {
            replace(i, "Overrides");
            total += ((Base) current).value();
        }
        return total;
    }

    static synchronized long underLock(int round) throws ReflectiveOperationException {
        long before = ((Lone) current).value();
        replace(round, "Second");
        return before * 3 + ((Lone) current).value();
    }

    static int viaDefault(int round) throws ReflectiveOperationException {
        replace(round, "ViaInterface");
        return ((Plain) current).value() + ((Defaulted) current).value();
    }

    /** Many activations of one compiled method are on the stack when it becomes invalid. */
    static double recursive(int depth, int round) throws ReflectiveOperationException {
        if (depth == 0) {
            replace(round, "Grandchild");
            return 0;
        }
        return ((Shape) current).value() + recursive(depth - 1, round) + depth * ((Shape) current).value();
    }

    static int typeTests(int round) throws ReflectiveOperationException {
        replace(round, "NoLongerLeaf");
        Leaf[] array = {(Leaf) current};
        return (current instanceof Leaf ? 1 : 0) + (array[0].getClass() == Leaf.class ? 10 : 2000);
    }

    static void onAnotherThread() throws Exception {
        SynchronousQueue<Object> handover = new SynchronousQueue<>();
        current = new Parked();
        Thread other = Await.start(() -> {
            long total = 0;
            for (int i = 0; i < HOT + 100; i++) {
                if (i % 1000 == 0) {
                    handover.put(i);
                    handover.take();
                }
                total += ((Parked) current).value();
            }
            print("on another thread", total);
        });
        for (int i = 0; i <= HOT; i += 1000) {
            replace((int) handover.take(), "WhileParked");
            handover.put(i);
        }
        other.join();
    }

    interface Step { double run(int round) throws ReflectiveOperationException; }

    static void repeat(String label, Object first, Step step) throws ReflectiveOperationException {
        current = first;
        double total = 0;
        for (int i = 0; i < HOT + 100; i++) {
            total += step.run(i);
        }
        print(label, total);
    }

    public static void main(String[] args) throws Exception {
        print("in a loop", inLoop());
        repeat("second implementation", new First(), LateOverrides::underLock);
        repeat("more specific default", new Plain(), LateOverrides::viaDefault);
        repeat("recursive", new Only(), round -> recursive(round == HOT ? 50 : 2, round));
        repeat("type tests", new Leaf(), LateOverrides::typeTests);
        onAnotherThread();
        print("hot while initializing", Initializing.total, Thread.holdsLock(LateOverrides.class));
    }
}
