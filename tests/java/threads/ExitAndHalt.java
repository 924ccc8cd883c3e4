// status: 44
package threads;

import static support.Check.print;

import support.Await;

/** exit() on any thread runs the hooks and no finally block; halt() in a hook has the last word on the status. */
public class ExitAndHalt {
    public static void main(String[] args) throws InterruptedException {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            print("hook");
            Runtime.getRuntime().halt(256 + 44);
        }));
        Await.start(() -> {
            try {
                System.exit(7);
            } finally {
                print("finally");
            }
        }).join();
        print("main resumed");
    }
}
