// stress: 20
package threads;

import static support.Check.attempt;
import static support.Check.print;

import java.util.ArrayList;
import java.util.List;
import support.Await;

/** Mutual exclusion, deep re-entry, wait and notify, and locked objects that are hashed and moved. */
public class Monitors {
    private int count;
    private Integer slot;
    private int waiting;
    private int woken;

    synchronized void incrementSlowly() {
        int seen = count;
        if (seen % 16 == 0) {
            Thread.yield();
        }
        count = seen + 1;
    }

    synchronized void put(int value) throws InterruptedException {
        while (slot != null) {
            wait();
        }
        slot = value;
        notifyAll();
    }

    synchronized int take() throws InterruptedException {
        while (slot == null) {
            wait();
        }
        int value = slot;
        slot = null;
        notifyAll();
        return value;
    }

    synchronized void waitOnce() throws InterruptedException {
        waiting++;
        wait();
        woken++;
    }

    synchronized boolean reached(int expectedWaiting, int expectedWoken) {
        return waiting == expectedWaiting && woken == expectedWoken;
    }

    /** wait() must release every level of the lock, and restore them all. */
    synchronized int nest(int depth) throws InterruptedException {
        if (depth > 0) {
            return nest(depth - 1) + (Thread.holdsLock(this) ? 1 : 0);
        }
        Await.start(() -> put(5));
        return take();
    }

    static void lockMany(Object[] locks, int from) {
        if (from == locks.length) {
            System.gc();
            return;
        }
        int early = from % 3 == 0 ? locks[from].hashCode() : 0;
        int during;
        synchronized (locks[from]) {
            during = from % 3 == 2 ? 0 : locks[from].hashCode();
            lockMany(locks, from + 1);
            locks[from].notify();
        }
        int late = locks[from].hashCode();
        support.Check.that((early == 0 || early == late) && (during == 0 || during == late), "the hash is stable");
        support.Check.that(!Thread.holdsLock(locks[from]), "the lock is released");
    }

    static List<Thread> start(int count, support.Check.Action body) {
        List<Thread> threads = new ArrayList<>();
        while (threads.size() < count) {
            threads.add(Await.start(body));
        }
        return threads;
    }

    public static void main(String[] args) throws InterruptedException {
        Monitors shared = new Monitors();
        for (Thread thread : start(4, () -> {
            for (int i = 0; i < 3000; i++) {
                shared.incrementSlowly();
            }
        })) {
            thread.join();
        }
        start(3, () -> {
            for (int i = 1; i <= 100; i++) {
                shared.put(i);
            }
        });
        int sum = 0;
        for (int i = 0; i < 300; i++) {
            sum += shared.take();
        }
        print(shared.count, sum, new Monitors().nest(1000));

        Monitors gate = new Monitors();
        start(5, gate::waitOnce);
        Await.until(() -> gate.reached(5, 0));
        System.gc();
        synchronized (gate) {
            gate.notify();
        }
        Await.until(() -> gate.reached(5, 1));
        Thread.sleep(10);
        synchronized (gate) {
            print("notify woke", gate.woken);
            gate.notifyAll();
            print("woken while the lock is held", gate.woken);
        }
        Await.until(() -> gate.reached(5, 5));

        Object[] locks = new Object[100];
        java.util.Arrays.setAll(locks, i -> i % 2 == 0 ? new Object() : new int[i]);
        lockMany(locks, 0);

        attempt("wait unowned", gate::wait);
        attempt("notifyAll unowned", gate::notifyAll);
        synchronized (gate) {
            Await.start(() -> attempt("owned by another", gate::notify)).join();
            attempt("negative timeout", () -> gate.wait(-1));
            attempt("timeout", () -> gate.wait(1, 1));
            print(Thread.holdsLock(gate));
        }
    }
}
