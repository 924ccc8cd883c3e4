// stress: 50
package threads;

import static support.Check.attempt;
import static support.Check.print;

import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import support.Await;

/** A thread's states, stack, group, locals and handlers, from creation to death. */
public class Lifecycle {
    static final Object LOCK = new Object();
    static volatile boolean go;

    static void parkUntilGo() {
        while (!go) {
            LockSupport.park(LOCK);
        }
    }

    static void states() throws InterruptedException {
        Thread thread = new Thread(() -> {
            parkUntilGo();
            synchronized (LOCK) {
                attempt("timed wait", () -> LOCK.wait(1_000_000));
            }
        });
        print(thread.getName(), thread.getState(), thread.isAlive(), thread.getStackTrace());
        thread.start();
        Await.state(thread, Thread.State.WAITING);
        print(thread.isAlive(), LockSupport.getBlocker(thread) == LOCK, thread.getStackTrace());
        print(Thread.getAllStackTraces().get(thread).length, Thread.activeCount());
        synchronized (LOCK) {
            go = true;
            LockSupport.unpark(thread);
            Await.state(thread, Thread.State.BLOCKED);
            print(thread.getStackTrace()[0].getMethodName());
        }
        Await.state(thread, Thread.State.TIMED_WAITING);
        thread.join(2);
        synchronized (LOCK) {
            LOCK.notify();
        }
        thread.join();
        print(thread.getState(), thread.isAlive(), thread.getThreadGroup(), thread.getStackTrace());
        attempt("restart", thread::start);
    }

    static void inheritance() throws InterruptedException {
        ThreadLocal<String> plain = ThreadLocal.withInitial(() -> "initial");
        ThreadLocal<String> inherited = new InheritableThreadLocal<>();
        plain.set("main's");
        inherited.set("main's");
        ThreadGroup group = new ThreadGroup("group") {
            @Override
            public void uncaughtException(Thread thread, Throwable thrown) {
                print("group handles", thread.getName(), thrown, thread.isAlive());
            }
        };
        Thread.ofPlatform().group(group).name("child").priority(3).daemon().start(() -> {
            Thread grandchild = new Thread(() -> {});
            print(plain.get(), inherited.get(), grandchild.getPriority(), grandchild.isDaemon(), group.activeCount());
            Thread.currentThread().setName("renamed");
            throw new IllegalStateException("uncaught");
        }).join();
    }

    public static void main(String[] args) throws InterruptedException {
        Thread main = Thread.currentThread();
        print(main, main.getState(), main.isDaemon(), main.getThreadGroup().getParent());
        states();
        inheritance();

        long start = System.nanoTime();
        Thread.sleep(15, 500_000);
        print("slept long enough", System.nanoTime() - start >= 15_500_000);
        attempt("negative sleep", () -> Thread.sleep(-1));
        LockSupport.unpark(main);
        LockSupport.park();
        LockSupport.parkNanos(1000);
        LockSupport.parkUntil(System.currentTimeMillis() - 1);

        CountDownLatch everyone = new CountDownLatch(100);
        Thread[] crowd = new Thread[100];
        Arrays.setAll(crowd, i -> Await.start(() -> {
            everyone.countDown();
            everyone.await();
        }));
        for (Thread thread : crowd) {
            thread.join();
        }
        print(Arrays.stream(crowd).mapToLong(Thread::threadId).distinct().count());
        Await.start(Thread.ofPlatform().daemon(), () -> Thread.sleep(Long.MAX_VALUE));
    }
}
