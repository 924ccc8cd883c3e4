// stress: 500
package memory;

import static support.Check.print;

import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;

/** Each strength of reference lets go when it should, and in the specified order. */
public class References {
    static final Semaphore finalized = new Semaphore(0);
    static volatile Object revived;

    static class Phoenix {
        final Object held = new int[] {42};

        @Override
        @SuppressWarnings("removal")
        protected void finalize() {
            revived = this;
            finalized.release();
        }
    }

    static void weakAndSoft() throws InterruptedException {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Object kept = new Object();
        WeakReference<Object> alive = new WeakReference<>(kept, queue);
        WeakReference<Object> dead = new WeakReference<>(new Object(), queue);
        SoftReference<Object> soft = new SoftReference<>(new Object());
        WeakReference<Object> softlyHeld = new WeakReference<>(soft.get());
        System.gc();
        print("weak", alive.refersTo(kept), dead.get(), queue.remove() == dead, queue.poll());
        print("soft", soft.get() != null, softlyHeld.refersTo(soft.get()));
        alive.clear();
        print("cleared", alive.refersTo(null), alive.enqueue(), alive.enqueue(), queue.poll() == alive);
    }

    static Reference<?>[] watch(ReferenceQueue<Object> queue) {
        Phoenix phoenix = new Phoenix();
        return new Reference<?>[] {
            new WeakReference<>(phoenix), new WeakReference<>(phoenix.held), new PhantomReference<>(phoenix, queue)};
    }

    static void finalization() throws InterruptedException {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Reference<?>[] watchers = watch(queue);
        System.gc();
        finalized.acquire();
        print("revived", ((int[]) ((Phoenix) revived).held)[0], watchers[0].get(), watchers[1].get(), queue.poll());
        revived = null;
        Reference<?> enqueued;
        do {
            System.gc();
        } while ((enqueued = queue.remove(10)) == null);
        print("phantom", enqueued == watchers[2], "finalized again", finalized.availablePermits());
    }

    static void libraryUses() throws InterruptedException {
        CountDownLatch cleaned = new CountDownLatch(100);
        Cleaner cleaner = Cleaner.create();
        Map<Object, Integer> map = new WeakHashMap<>();
        for (int i = 0; i < 100; i++) {
            cleaner.register(new Object(), cleaned::countDown);
            map.put(i == 7 ? "constant" : new Object(), i);
        }
        WeakReference<String> interned = new WeakReference<>(("never" + map.hashCode()).intern());
        System.gc();
        cleaned.await();
        while (map.size() > 1) {
            Thread.sleep(1);
        }
        print(map, "interned", interned.get());
    }

    public static void main(String[] args) throws InterruptedException {
        weakAndSoft();
        finalization();
        libraryUses();
    }
}
