// stress: 100
package threads;

import static support.Check.attempt;
import static support.Check.print;

import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.locks.LockSupport;
import support.Await;
import support.Check;

/** An interrupt ends each kind of wait, whether it comes before or during it, and leaves monitor entry alone. */
public class Interrupts {
    static final Object LOCK = new Object();

    static void interrupt(Thread.Builder builder, String label, Thread.State state, Check.Action blocking)
        throws InterruptedException {
        Thread thread = Await.start(builder, () -> {
            attempt(label, blocking);
            print("flag", Thread.interrupted());
            Thread.currentThread().interrupt();
            attempt(label, blocking);
            print("flag", Thread.interrupted());
        });
        Await.state(thread, state);
        thread.interrupt();
        thread.join();
    }

    public static void main(String[] args) throws InterruptedException {
        Thread main = Thread.currentThread();
        for (Thread.Builder builder : new Thread.Builder[] {Thread.ofPlatform(), Thread.ofVirtual()}) {
            interrupt(builder, "join", Thread.State.WAITING, main::join);
            interrupt(builder, "take", Thread.State.WAITING, () -> new SynchronousQueue<>().take());
            interrupt(builder, "park", Thread.State.WAITING, () -> {
                do {
                    LockSupport.park();
                } while (!Thread.currentThread().isInterrupted());
            });
            interrupt(builder, "wait", Thread.State.WAITING, () -> {
                synchronized (LOCK) {
                    try {
                        LOCK.wait();
                    } finally {
                        print("lock is held again", Thread.holdsLock(LOCK));
                    }
                }
            });
        }
        interrupt(Thread.ofPlatform(), "sleep", Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE));

        Thread blocked;
        synchronized (LOCK) {
            blocked = Await.start(() -> {
                synchronized (LOCK) {
                    print("entered", Thread.currentThread().isInterrupted());
                }
            });
            Await.state(blocked, Thread.State.BLOCKED);
            blocked.interrupt();
            Thread.sleep(5);
            print("still outside");
        }
        blocked.join();

        Thread unstarted = new Thread(() -> attempt("interrupted before start", () -> Thread.sleep(1_000_000)));
        unstarted.interrupt();
        unstarted.start();
        unstarted.join();
        unstarted.interrupt();
        print("after death", unstarted.isInterrupted());
    }
}
