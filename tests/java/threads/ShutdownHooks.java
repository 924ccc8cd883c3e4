// stress: 50
package threads;

import static support.Check.attempt;
import static support.Check.print;

import support.Await;

/** Hooks run, side by side, once the last thread that is not a daemon has ended. */
public class ShutdownHooks {
    public static void main(String[] args) {
        Runtime runtime = Runtime.getRuntime();
        Thread main = Thread.currentThread();
        Thread first = new Thread(() -> {
            print("first hook", main.getState());
            attempt("late hook", () -> runtime.addShutdownHook(new Thread(() -> {})));
        });
        Thread removed = new Thread(() -> print("removed hook"));
        runtime.addShutdownHook(first);
        runtime.addShutdownHook(removed);
        runtime.addShutdownHook(new Thread(() -> {
            while (first.getState() != Thread.State.TERMINATED) {
                Thread.yield();
            }
            print("second hook");
        }));
        attempt("twice", () -> runtime.addShutdownHook(first));
        print(runtime.removeShutdownHook(removed));
        Await.start(Thread.ofPlatform().daemon(), () -> Thread.sleep(Long.MAX_VALUE));
        Await.start(() -> {
            main.join();
            Thread.sleep(10);
            print("last thread");
        });
    }
}
