// stress: 500
package files;

import static support.Check.attempt;
import static support.Check.print;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousChannelGroup;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.List;
import java.util.concurrent.TimeUnit;
import support.Check;

/** Pipes and selectors: a thread that waits stops no other, and wakes for data, a close or an interrupt. */
public class Selectors {
    public static void main(String[] args) throws Exception {
        for (Thread.Builder builder : List.of(Thread.ofPlatform(), Thread.ofVirtual())) {
            moreThanThePipeHolds(builder);
            Pipe closed = Pipe.open();
            Thread reader = blocked(builder, "closed", () -> closed.source().read(ByteBuffer.allocate(1)));
            closed.source().close();
            reader.join();
            attempt("no reader", () -> closed.sink().write(ByteBuffer.allocate(1)));

            Pipe interrupted = Pipe.open();
            reader = blocked(builder, "interrupted", () -> interrupted.source().read(ByteBuffer.allocate(1)));
            reader.interrupt();
            reader.join();
            select(builder);
        }
        channelGroup();
    }

    /** A group's threads wait in epoll, and are woken through a pipe to end. */
    static void channelGroup() throws Exception {
        AsynchronousChannelGroup group = AsynchronousChannelGroup.withFixedThreadPool(3, Thread::new);
        group.shutdown();
        Check.print("group ended", group.awaitTermination(30, TimeUnit.SECONDS));
    }

    /** Starts a thread, and returns when it is inside a method of a channel or selector that waits. */
    static Thread blocked(Thread.Builder builder, String label, Check.Action action) throws InterruptedException {
        Thread thread = builder.start(() -> attempt(label, action));
        for (;; Thread.sleep(1)) {
            for (StackTraceElement frame : thread.getStackTrace()) {
                if (List.of("read0", "wait", "park").contains(frame.getMethodName())) {
                    return thread;
                }
            }
        }
    }

    static void moreThanThePipeHolds(Thread.Builder builder) throws Exception {
        Pipe pipe = Pipe.open();
        int[] written = new int[1];
        Thread writer = builder.start(() -> {
            try (Pipe.SinkChannel sink = pipe.sink()) {
                for (ByteBuffer rest = ByteBuffer.allocate(1 << 20); rest.hasRemaining(); ) {
                    written[0] += sink.write(rest);
                }
            } catch (IOException e) {
                throw new AssertionError(e);
            }
        });
        long total = 0;
        ByteBuffer buffer = ByteBuffer.allocate(50_000);
        for (int count; (count = pipe.source().read(buffer.clear())) >= 0; ) {
            total += count;
        }
        writer.join();
        print(written[0], total);
    }

    static void select(Thread.Builder builder) throws Exception {
        Pipe pipe = Pipe.open();
        try (Selector selector = Selector.open()) {
            SelectionKey key = pipe.source().configureBlocking(false).register(selector, SelectionKey.OP_READ);
            print(selector.selectNow(), selector.select(5), pipe.source().read(ByteBuffer.allocate(1)));
            Thread waiter = blocked(builder, "woken", () -> print(selector.select()));
            selector.wakeup();
            waiter.join();
            waiter = blocked(builder, "selected", () -> print(selector.select(), key.isReadable()));
            pipe.sink().write(ByteBuffer.allocate(1));
            waiter.join();
        }
    }
}
