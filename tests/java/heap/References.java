// options: --memory 64m
// stress: 200
package heap;

import static support.Check.print;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import support.Await;

/** Weak, soft and phantom references are cleared and queued exactly when their referents become unreachable. */
public class References {
    static final ReferenceQueue<Object> QUEUE = new ReferenceQueue<>();
    static Object strong;

    static void strengths() throws InterruptedException {
        strong = new int[] {7};
        WeakReference<Object> weak = new WeakReference<>(strong, QUEUE);
        PhantomReference<Object> phantom = new PhantomReference<>(strong, QUEUE);
        SoftReference<Object> soft = new SoftReference<>(strong, QUEUE);
        System.gc();
        print("strongly reachable", weak.get(), phantom.get(), phantom.refersTo(strong), QUEUE.poll());
        strong = null;
        System.gc();
        print("softly reachable", weak.get(), soft.get(), phantom.refersTo(null), QUEUE.poll());
        soft.clear();
        System.gc();
        List<Reference<?>> queued = List.of(QUEUE.remove(), QUEUE.remove());
        print("unreachable", weak.get(), phantom.refersTo(null), queued.contains(weak), queued.contains(phantom),
              QUEUE.poll(), weak.enqueue());
        print("by hand", soft.enqueue(), QUEUE.poll() == soft);
    }

    static void unreachableReference() throws InterruptedException {
        WeakReference<Object> outer = new WeakReference<>(new WeakReference<>(new Object(), QUEUE));
        print("a dead reference is not queued", Await.collected(() -> outer.refersTo(null)), QUEUE.remove(10));
    }

    static void weakMap() throws InterruptedException {
        Map<Object, Integer> map = new WeakHashMap<>();
        List<Object> kept = new ArrayList<>();
        for (int i = 0; i < 1000; i++) {
            Object key = new Object();
            map.put(key, i);
            if (i % 10 == 9) {
                kept.add(key);
            }
        }
        print(Await.collected(() -> map.size() == 100), kept.stream().mapToInt(map::get).sum());
    }

    /** Far more than the heap holds, so this ends only if soft references give way. */
    static void softCache() {
        List<SoftReference<byte[]>> cache = new ArrayList<>();
        for (int i = 0; i < 80; i++) {
            cache.add(new SoftReference<>(new byte[4 << 20]));
        }
        print("oldest was cleared", cache.getFirst().refersTo(null));
    }

    public static void main(String[] args) throws InterruptedException {
        strengths();
        unreachableReference();
        weakMap();
        softCache();
    }
}
