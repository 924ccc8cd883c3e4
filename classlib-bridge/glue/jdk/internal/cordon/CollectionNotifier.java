package jdk.internal.cordon;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Tells the listeners of one collector's bean of its collections. Of several between two turns, they hear the last. */
final class CollectionNotifier implements Runnable {
    /** A collection of the old generation alone need not clear the weak reference that wakes this thread. */
    private static final long LONGEST_WAIT_MILLIS = 1000;
    private static final Map<Object, CollectionNotifier> ACTIVE = new ConcurrentHashMap<>();

    private final Object bean;
    private long announced;

    private CollectionNotifier(Object bean) {
        this.bean = bean;
        this.announced = countOf(bean);
    }

    /** Replaces the native of GarbageCollectorExtImpl. */
    static void setNotificationEnabled(Object bean, Object sameBean, boolean enabled) {
        if (!enabled) {
            ACTIVE.remove(bean);
            return;
        }
        CollectionNotifier notifier = new CollectionNotifier(bean);
        ACTIVE.put(bean, notifier);
        Thread.ofVirtual().name("Notification Thread").inheritInheritableThreadLocals(false).start(notifier);
    }

    @Override
    public void run() {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        while (ACTIVE.get(bean) == this) {
            Reference<Object> alarm = new WeakReference<>(new Object(), queue);
            try {
                if (countOf(bean) == announced) {
                    queue.remove(LONGEST_WAIT_MILLIS);
                } else {
                    announced = countOf(bean);
                    announce(bean);
                }
            } catch (InterruptedException | RuntimeException | OutOfMemoryError e) {
                // As on HotSpot, what one notification runs into stops neither the next nor the program.
            }
            Reference.reachabilityFence(alarm);
        }
    }

    private static native long countOf(Object bean);

    private static native void announce(Object bean);
}
