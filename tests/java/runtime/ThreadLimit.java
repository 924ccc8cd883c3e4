// options: --threads 5
// cordon-only: 0
package runtime;

import java.lang.ref.Cleaner;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import support.Check;

/** The limit counts the guest's live platform threads, those of its cleaners too, and no others. */
public final class ThreadLimit {
    private ThreadLimit() {}

    public static void main(String[] arguments) throws InterruptedException {
        for (int round = 0; round < 3; round++) {
            Semaphore gate = new Semaphore(0);
            List<Thread> threads = new ArrayList<>();
            for (int i = 0; i < 100; i++) {
                threads.add(Thread.ofVirtual().start(gate::acquireUninterruptibly));
            }
            for (int i = 0; i < 4; i++) {
                threads.add(Thread.ofPlatform().start(gate::acquireUninterruptibly));
            }

            Thread extra = new Thread();
            String message = Check.fails(OutOfMemoryError.class, extra::start).getMessage();
            Check.that(message.contains("--threads"), message);
            Check.equal(Thread.State.NEW, extra.getState());

            gate.release(threads.size());
            for (Thread thread : threads) {
                thread.join();
            }
            extra.start();
            extra.join();
        }

        List<Cleaner> cleaners = new ArrayList<>();
        Check.fails(OutOfMemoryError.class, () -> {
            while (cleaners.size() < 100) {
                cleaners.add(Cleaner.create());
            }
        });
        Check.equal(4, cleaners.size());
    }
}
