package jdk.internal.cordon;

import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;

/** The main thread of a function's worker: its side of shared/function.h. */
final class FunctionRunner {
    private static final int COMMAND_CALL = 1;
    private static final int CALL_AS_LAMBDA = 1 << 8;
    private static final int CALL_THEN_RESET = 2 << 8;
    private static final int EVENT_READY = 1;
    private static final int EVENT_FAILURE = 3;
    private static final int EVENT_CAPTURED = 4;
    private static final int EVENT_REFUSED = 5;

    private static final int PAYLOAD_MAX_SIZE = 6 << 20;
    private static final int MOST_FRAMES = 64;
    private static final int MOST_CAUSES = 8;
    private static final int LONGEST_TEXT = 2000;

    private FunctionRunner() {}

    static void run(String handlerName) {
        Handler handler = null;
        try {
            handler = Handler.load(handlerName);
            announce(EVENT_READY, null);
        } catch (Throwable failure) {
            fail(failure);
        }
        while (true) {
            int command = awaitCommand();
            if ((command & 0xff) != COMMAND_CALL) {
                captureAndResume();
                continue;
            }
            call(handler, (command & CALL_AS_LAMBDA) != 0);
            if ((command & CALL_THEN_RESET) != 0) {
                announce(EVENT_REFUSED, reset());
            } else {
                announce(EVENT_READY, null);
            }
        }
    }

    private static void call(Handler handler, boolean asLambda) {
        try {
            Handler.Reply reply = handler.call(takePayload(), asLambda);
            if (reply.body().length > PAYLOAD_MAX_SIZE) {
                throw new IllegalStateException(
                        "the reply has " + reply.body().length + " bytes; the most is " + PAYLOAD_MAX_SIZE);
            }
            flush();
            sendReply(reply.isJson(), reply.body());
        } catch (Throwable failure) {
            fail(failure);
        }
    }

    private static void captureAndResume() {
        String refusal = capture();
        if (refusal == null) {
            announce(EVENT_READY, null);
        } else {
            announce(refusal.isEmpty() ? EVENT_CAPTURED : EVENT_REFUSED, refusal);
        }
    }

    private static void announce(int event, String text) {
        flush();
        sendEvent(event, text == null ? null : text.getBytes(StandardCharsets.UTF_8));
    }

    private static void flush() {
        if (System.out != null) {
            System.out.flush();
        }
        if (System.err != null) {
            System.err.flush();
        }
    }

    private static void fail(Throwable thrown) {
        Throwable failure = thrown;
        if (failure instanceof InvocationTargetException && failure.getCause() != null) {
            failure = failure.getCause();
        }
        if (failure.getClass() == ExceptionInInitializerError.class && failure.getCause() != null) {
            failure = failure.getCause();
        }
        finishIfOutOfMemory(failure);
        StringBuilder texts = new StringBuilder();
        add(texts, failure.getClass().getName());
        add(texts, failure.getMessage() == null ? "" : failure.getMessage());
        addFrames(texts, failure);
        Throwable cause = failure.getCause();
        for (int count = 0; cause != null && count < MOST_CAUSES; count++, cause = cause.getCause()) {
            add(texts, "Caused by: " + cause);
            addFrames(texts, cause);
        }
        announce(EVENT_FAILURE, texts.toString());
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

    private static native int awaitCommand();

    private static native byte[] takePayload();

    private static native void sendEvent(int kind, byte[] bytes);

    private static native void sendReply(boolean isJson, byte[] body);

    private static native void finishIfOutOfMemory(Throwable failure);

    /**
     * Writes the image and returns the empty string, or returns why it cannot. Returns again, with null, in a worker
     * that is restored from the image, and after each reset.
     */
    private static native String capture();

    /** Goes on in {@link #capture}, or returns why it cannot. */
    private static native String reset();
}
