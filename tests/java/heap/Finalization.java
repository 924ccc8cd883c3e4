// stress: 200
package heap;

import static support.Check.print;

import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicInteger;
import support.Await;

/** Finalizers and cleaning actions run once, in the right order with respect to weak and phantom references. */
public class Finalization {
    static final AtomicInteger FINALIZED = new AtomicInteger();
    static final AtomicInteger CLEANED = new AtomicInteger();
    static volatile Mortal resurrected;
    static WeakReference<Object> weak;
    static PhantomReference<Object> phantom;

    static class Mortal implements Cloneable {
        final int[] payload = {42};

        @Override
        @SuppressWarnings("removal")
        protected void finalize() {
            resurrected = this;
            FINALIZED.incrementAndGet();
            throw new IllegalStateException("ignored");
        }

        Object copy() throws CloneNotSupportedException {
            return clone();
        }
    }

    static class Stillborn extends Mortal {
        Stillborn() {
            throw new IllegalArgumentException("after Object's constructor");
        }
    }

    static void abandon() {
        Mortal mortal = new Mortal();
        weak = new WeakReference<>(mortal);
        phantom = new PhantomReference<>(mortal, null);
    }

    public static void main(String[] args) throws Exception {
        abandon();
        print(Await.collected(() -> FINALIZED.get() == 1), resurrected.payload, weak.get(), phantom.refersTo(null));
        resurrected = null;
        print(Await.collected(() -> phantom.refersTo(null)), FINALIZED, resurrected);

        support.Check.attempt("constructor", Stillborn::new);
        new Mortal().copy();
        Mortal.class.getDeclaredConstructor().newInstance();
        print(Await.collected(() -> FINALIZED.get() == 5));
        for (int i = 0; i < 5000; i++) {
            new Mortal();
        }
        print(Await.collected(() -> FINALIZED.get() == 5005));

        Cleaner cleaner = Cleaner.create();
        Object kept = new Object();
        Cleaner.Cleanable cleanable = cleaner.register(kept, () -> print("cleaned by hand"));
        for (int i = 0; i < 100; i++) {
            cleaner.register(new Object(), CLEANED::incrementAndGet);
        }
        print(Await.collected(() -> CLEANED.get() == 100));
        cleanable.clean();
        cleanable.clean();
        java.lang.ref.Reference.reachabilityFence(kept);
    }
}
