package threads;

import static support.Check.print;

import support.Await;

/** A thread that never blocks, in a loop or in recursion, keeps neither other threads nor the collector waiting. */
public class Preemption {
    static volatile boolean stop;
    static volatile int started;
    static volatile int turn;
    static long sink;

    static void spin() {
        int[] held = {42};
        while (!stop) {
            held[0] += 0;
        }
        print("kept", held[0]);
    }

    /** Runs for centuries without a backward branch. */
    static long recurse(int depth) {
        return depth == 0 || stop ? 1 : recurse(depth - 1) + recurse(depth - 1);
    }

    static void countedLoops() {
        long value = 1;
        for (int i = 0; i < Integer.MAX_VALUE; i++) {
            for (int j = 0; j < Integer.MAX_VALUE; j++) {
                value = value * 31 + j;
            }
        }
        sink = value;
    }

    static void forever() {
        while (true) {
            continue;
        }
    }

    static void takeTurns(int parity) {
        for (int i = parity; i < 6; i += 2) {
            while (turn != i) {
                continue;
            }
            print("turn", i);
            turn = i + 1;
        }
    }

    static Thread startSpinning(Runnable body) throws InterruptedException {
        int before = started;
        Thread thread = Await.start(Thread.ofPlatform().daemon(), () -> {
            started = before + 1;
            body.run();
        });
        Await.until(() -> started > before);
        Thread.sleep(10);
        System.gc();
        return thread;
    }

    public static void main(String[] args) throws InterruptedException {
        Thread partner = Await.start(() -> takeTurns(1));
        takeTurns(0);
        partner.join();

        Thread spinner = startSpinning(Preemption::spin);
        Thread recursive = startSpinning(() -> recurse(100));
        stop = true;
        spinner.join();
        recursive.join();
        print(startSpinning(Preemption::countedLoops).getState(), startSpinning(Preemption::forever).getState());
    }
}
