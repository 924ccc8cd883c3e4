package jdk.internal.cordon;

import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;

/** The main thread of a function's worker: its side of shared/function.h. */
final class FunctionRunner {
    private static final int COMMAND_CALL = 1;
    private static final int CALL_AS_LAMBDA = 1 << 8;

    private static final int PAYLOAD_MAX_SIZE = 6 << 20;
    private static final int MOST_FRAMES = 64;
    private static final int MOST_CAUSES = 8;
    private static final int LONGEST_TEXT = 2000;

    private FunctionRunner() {}

    static void run(String handlerName) {
        try {
            begin();
            CracHooks.install();
            Handler handler = Handler.load(handlerName);
            flush();
            checkpoint(false);
            while (true) {
                int command = awaitCommand();
                if ((command & 0xff) == COMMAND_CALL) {
                    call(handler, (command & CALL_AS_LAMBDA) != 0);
                } else {
                    capture();
                }
            }
        } catch (Throwable failure) {
            sendFailure(describe(failure), false);
        }
    }

    private static void capture() throws Throwable {
        CracHooks.beforeCheckpoint();
        flush();
        checkpoint(true);
        CracHooks.afterRestore();
    }

    private static void call(Handler handler, boolean asLambda) {
        Handler.Reply reply;
        try {
            reply = handler.call(takePayload(), asLambda);
            if (reply.body().length > PAYLOAD_MAX_SIZE) {
                throw new IllegalStateException(
                        "the reply has " + reply.body().length + " bytes; the most is " + PAYLOAD_MAX_SIZE);
            }
            flush();
        } catch (Throwable failure) {
            sendFailure(describe(failure), true);
            return;
        } finally {
            Thread.interrupted();
        }
        sendReply(reply.isJson(), reply.body());
    }

    private static void flush() {
        if (System.out != null) {
            System.out.flush();
        }
        if (System.err != null) {
            System.err.flush();
        }
    }

    /** The texts of EVENT_FAILURE. The exception's methods and the streams are the guest's, and may throw too. */
    private static byte[] describe(Throwable thrown) {
        StringBuilder texts = new StringBuilder();
        try {
            describe(thrown, texts);
            flush();
        } catch (Throwable failure) {
            finishIfOutOfMemory(failure);
        }
        if (texts.isEmpty()) {
            add(texts, thrown.getClass().getName());
        }
        return texts.toString().getBytes(StandardCharsets.UTF_8);
    }

    private static void describe(Throwable thrown, StringBuilder texts) {
        Throwable failure = thrown;
        if (failure instanceof InvocationTargetException && failure.getCause() != null) {
            failure = failure.getCause();
        }
        if (failure.getClass() == ExceptionInInitializerError.class && failure.getCause() != null) {
            failure = failure.getCause();
        }
        finishIfOutOfMemory(failure);
        add(texts, failure.getClass().getName());
        add(texts, failure.getMessage() == null ? "" : failure.getMessage());
        addFrames(texts, failure);
        Throwable cause = failure.getCause();
        for (int count = 0; cause != null && count < MOST_CAUSES; count++, cause = cause.getCause()) {
            add(texts, "Caused by: " + cause);
            addFrames(texts, cause);
        }
    }

    /** Leaves out this class's frames, and those of the JDK through which it reached the handler. */
    private static void addFrames(StringBuilder texts, Throwable failure) {
        StackTraceElement[] frames = failure.getStackTrace();
        int count = frames.length;
        if (count > 0 && frames[count - 1].getClassName().equals(FunctionRunner.class.getName())) {
            while (count > 0 && "java.base".equals(frames[count - 1].getModuleName())) {
                count--;
            }
        }
        for (int index = 0; index < Math.min(count, MOST_FRAMES); index++) {
            add(texts, frames[index].toString());
        }
    }

    private static void add(StringBuilder texts, String text) {
        texts.append(text.substring(0, Math.min(text.length(), LONGEST_TEXT)).replace('\0', '?')).append('\0');
    }

    /** Of the call in progress. */
    static native String requestId();

    static native long deadline();

    private static native void begin();

    /**
     * The state that calls start from. It returns again after each reset. With {@code captures} it writes the image,
     * and returns only in the workers that start from that.
     */
    private static native void checkpoint(boolean captures);

    private static native int awaitCommand();

    private static native byte[] takePayload();

    /** Neither of these returns in a worker that resets, and a failure returns only if it is a call's. */
    private static native void sendReply(boolean isJson, byte[] body);

    private static native void sendFailure(byte[] texts, boolean isOfCall);

    private static native void finishIfOutOfMemory(Throwable failure);
}
