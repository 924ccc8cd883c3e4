// compare: stderr
// status: 1
package execution;

/** An exception that ends a thread is printed; one that ends main sets the status once the others finish. */
public class Uncaught {
    public static void main(String[] args) throws InterruptedException {
        Thread worker = new Thread(() -> {
            throw new IllegalStateException("in the worker");
        }, "worker");
        worker.start();
        worker.join();

        Thread main = Thread.currentThread();
        support.Await.start(() -> {
            main.join();
            System.out.println("outlived main");
        });
        throw new IllegalArgumentException("in main", new Error("the cause"));
    }
}
